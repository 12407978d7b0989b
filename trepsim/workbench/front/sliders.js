// Sliders. Each moves a lever: a control's whole number, or one head count of a side.

const LARGEST_NUMBER = 1e9;
const SIDEWAYS = 8; // pixels that a finger goes along a slider before that counts as sliding

// The levers of the controls, with the ranges that a designer has widened and the locks that they have changed.
class Levers {
  ranges = new Map();
  locks = new Map();

  constructor(bench) {
    this.bench = bench;
  }

  all() {
    const levers = this.bench.controls.flatMap(control => {
      if (control.kind !== "side") return this.ofNumber(control);
      return headCounts(this.bench.value(control)).map((_, place) => this.ofHeadCount(control, place));
    });
    return levers.filter(Boolean);
  }

  // A formula has no lever, and nor has a param that nothing reads.
  ofNumber(control) {
    const value = this.bench.value(control);
    if (!control.range || control.is_idle || !Number.isInteger(value)) return null;
    const lever = { id: control.key, control, title: control.title, value, most: LARGEST_NUMBER };
    return this.withRange(lever, control.range);
  }

  // Its range comes from the count that the side began with, so the slider's end stays put while it moves.
  ofHeadCount(control, place) {
    const { kind, count } = headCounts(this.bench.value(control))[place];
    if (typeof count !== "number") return null;
    const first = headCounts(control.value).find(group => group.kind === kind)?.count;
    const usual = Math.min(control.most, Math.max(6, 2 * (Number(first) || 1)));
    const id = JSON.stringify([control.key, kind, place]);
    const title = `${control.title}: how many ${this.bench.labelOf("fighters", kind)}`;
    const lever = { id, control, place, title, value: count, most: control.most };
    return this.withRange(lever, [0, control.highs?.[place] ?? usual]);
  }

  // A range gives way to a number that is typed beyond it.
  withRange(lever, usual) {
    const [low, high] = this.ranges.get(lever.id) ?? usual;
    const range = [Math.min(low, lever.value), Math.min(Math.max(high, lever.value), lever.most)];
    const isNew = lever.control.value === null; // then its usual range would follow the slider about
    if (isNew || !same(range, usual)) this.ranges.set(lever.id, range);
    return { ...lever, range };
  }

  // The edits that there would be with a lever at some value.
  moved(edits, { control, place }, value) {
    if (place === undefined) return editsWith(edits, control, value);
    const groups = headCounts(valueOf(control, edits));
    groups[place].count = value;
    return editsWith(edits, control, sideWith(control, groups));
  }

  move(lever, value, gesture) {
    this.bench.setEdits(this.moved(this.bench.edits, lever, value), gesture);
  }

  widen(lever) {
    const [low, high] = lever.range;
    const more = Math.max(2, high - low);
    const lower = low < 0 ? Math.max(low - more, -lever.most) : 0;
    this.ranges.set(lever.id, [lower, Math.min(high + more, lever.most)]);
    this.bench.update();
  }

  // Whether a search may move it. A number that has just been changed is locked, or the search would change it back.
  isFree({ id, control }) {
    const wasChanged = control.kind === "number" && Object.hasOwn(this.bench.edits, control.key);
    return this.locks.get(id) ?? (!!control.starts_free && !wasChanged);
  }

  toggleLock(lever) {
    this.locks.set(lever.id, !this.isFree(lever));
    this.bench.update();
  }
}

// Its `update` takes the lever, or null to hide it.
function slider(bench) {
  const input = h("input", { type: "range" });
  const widen = button("↔", () => bench.levers.widen(lever), { title: "Widen the range" });
  const lock = button("", () => bench.levers.toggleLock(lever), { className: "lock" });
  const element = h("span", { className: "sliding" }, input, bench.host.canCompile && [widen, lock]);
  let lever;
  lock.title = "A search for settings leaves a locked slider alone";
  listenToSliding(input, {
    slide: () => bench.levers.move(lever, Number(input.value), lever.id),
    putBack: () => (input.value = lever.value),
  });

  function update(latest) {
    element.hidden = !latest;
    if (!latest) return;
    lever = latest;
    const [min, max] = lever.range;
    const isFree = bench.levers.isFree(lever);
    Object.assign(input, { min, max, value: lever.value, title: `${min} to ${max}`, ariaLabel: lever.title });
    widen.ariaLabel = `Widen ${lever.title}`;
    lock.ariaLabel = `Lock ${lever.title}`;
    lock.ariaPressed = !isFree;
    lock.textContent = isFree ? "free" : "locked";
  }
  return { element, update };
}

// A browser moves a slider as soon as a finger lands on it, though that finger may only be scrolling the page.
// So a touch counts once it has gone sideways, or has been lifted without scrolling.
function listenToSliding(input, { slide, putBack }) {
  let landing = null; // of a touch that doesn't count yet

  function count() {
    const touched = landing?.value;
    landing = null;
    if (touched === undefined) return;
    input.value = touched;
    slide();
  }
  input.addEventListener("input", () => {
    if (!landing) return slide();
    landing.value = input.value;
    putBack();
  });
  input.addEventListener("keydown", () => (landing = null));
  input.addEventListener("pointerdown", event => {
    landing = event.pointerType === "touch" ? { x: event.clientX, y: event.clientY } : null;
  });
  input.addEventListener("pointermove", event => {
    if (!landing || event.pointerType !== "touch") return;
    const across = Math.abs(event.clientX - landing.x);
    const down = Math.abs(event.clientY - landing.y);
    if (across > SIDEWAYS && across > down) count();
  });
  input.addEventListener("pointerup", count);
}
