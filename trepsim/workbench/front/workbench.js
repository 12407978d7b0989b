// The workbench, which both hosts show. A host gives a `model` with the `form`. It answers each change of `edits` or
// of `scenario` with an `answer` that names both, or with a `mistake`. So no result can pass for another's.
//
// A host also says whether it `canCompile` new rules, and what it calls the rules before any edits. Its `parts` go
// `above`, `amongControls`, `underAnswer`, `underChanges` and `below`. Each part has an `element` and an `update`.

class Bench {
  typing = new Set(); // boxes whose text has not been entered
  histories = new Map(); // by the file that was open
  answered = {}; // the edits of the last answer
  start = null; // the game that the edits are to
  labelsVersion = 0; // which goes up when there are other things to add
  trouble = null; // with the host, when it can fight no fights at all

  constructor(model, host) {
    this.model = model;
    this.host = host;
    const own = host.parts(this);
    this.sections = new Sections(this, own.amongControls);
    const scenarios = scenarioMenu(this);
    const head = headline(this);
    const rest = [details(this), own.underAnswer, changesList(this), own.underChanges].filter(Boolean);
    this.parts = [this.sections, scenarios, head, ...rest, own.above, own.amongControls, own.below].filter(Boolean);

    const underHeadline = rest.map(part => part.element);
    const result = h("div", { className: "result" }, head.element, h("div", {}, underHeadline));
    const panes = h("div", { className: "panes" }, this.sections.element, result);
    // The last two classes keep MathJax from reading a name such as $x$ as mathematics.
    const className = `workbench ${host.className} mathjax_ignore tex2jax_ignore`;
    this.element = h("div", { className }, own.above?.element, scenarios.element, panes, own.below?.element);
    this.listen();
    this.update();
  }

  listen() {
    const { element } = this;
    element.addEventListener("keydown", event => this.undoByKeyboard(event));
    for (const ending of ["change", "touchend"]) element.addEventListener(ending, () => this.history.endGesture());
    // Entering a box's text moves things about, so it waits until a press on a button has become a click.
    const interruptsTyping = event => this.typing.size > 0 && event.target.closest("button, summary");
    const keepFocus = event => interruptsTyping(event) && event.preventDefault();
    const enterText = event => interruptsTyping(event) && document.activeElement.blur();
    element.addEventListener("mousedown", keepFocus);
    element.addEventListener("click", enterText, { capture: true });
  }

  get edits() {
    return this.model.get("edits");
  }

  get scenario() {
    return this.model.get("scenario");
  }

  get saved() {
    return this.model.get("form").saved ?? {};
  }

  // `others` describes the edited keys that have no control in sight, such as those of another scenario.
  controlOf(key) {
    const hasKey = control => control.key === key && control.kind !== "text";
    return this.controls.findLast(hasKey) ?? this.model.get("form").others.find(hasKey);
  }

  labelOf(table, name) {
    return lookUp(this.model.get("labels")[table], name) ?? name;
  }

  value(control) {
    return valueOf(control, this.edits);
  }

  set(control, value) {
    this.setEdits(editsWith(this.edits, control, value));
  }

  setEdits(edits, gesture) {
    this.history.note(edits, gesture);
    this.tell("edits", edits);
  }

  tell(name, value) {
    this.model.set(name, value);
    this.model.save_changes();
    this.update();
  }

  // A request may overtake a change of the edits on its way to the host, so it brings them along.
  ask(request, given = {}) {
    this.model.send({ request, edits: this.edits, scenario: this.scenario, ...given });
  }

  giveUp(text) {
    this.trouble = { text, is_outside: true };
    this.update();
  }

  undo() {
    this.tell("edits", this.history.undo());
  }

  redo() {
    this.tell("edits", this.history.redo());
  }

  undoByKeyboard(event) {
    const isInText = event.target.matches("textarea, input:not([type=range])"); // which has its own undo
    const isCommand = event.ctrlKey || event.metaKey;
    const letter = event.key?.toLowerCase();
    if (isInText || !isCommand || !["y", "z"].includes(letter)) return;
    event.preventDefault();
    event.stopPropagation();
    if (letter === "y" || event.shiftKey) this.redo();
    else this.undo();
  }

  // Return one key to its value in some earlier edits. If they have no other value for it, it goes, with its parts.
  takeBack(key, earlier = this.saved) {
    const before = lookUp(earlier, key);
    const isOutside = other => other !== key && !other.startsWith(`${key}.`);
    if (before === undefined || same(before, lookUp(this.edits, key))) this.setEdits(editsWhere(this.edits, isOutside));
    else this.setEdits({ ...this.edits, [key]: before });
  }

  undoMistake(key) {
    this.takeBack(key, { ...this.saved, ...this.answered });
  }

  // Each file has its own history. Saving under a new name changes the file, and the history goes along.
  followHistory(form) {
    if (!this.histories.has(form.source)) {
      const history = new History(this.edits);
      const wasSavedAs = form.start === this.start && sameEdits(this.history?.present, this.edits);
      if (wasSavedAs) history.earlier = [...this.history.earlier];
      this.histories.set(form.source, history);
    }
    this.history = this.histories.get(form.source);
    this.history.note(this.edits); // which the host may have changed
  }

  followGame(form) {
    const labels = this.model.get("labels");
    if (labels !== this.labels) this.labelsVersion++;
    this.labels = labels;
    this.controls = controlsIn(form);
    if (form.start === this.start) return;
    this.start = form.start;
    this.answered = {};
    this.levers = new Levers(this);
    this.sections.forget();
    this.typing.clear();
  }

  update() {
    const form = this.model.get("form");
    const answer = this.model.get("answer");
    this.followHistory(form);
    this.followGame(form);
    const mistake = [this.trouble, this.model.get("mistake")].find(one => one?.text);
    const isTyping = this.typing.size > 0;
    const isAsAsked = sameEdits(answer.edits, this.edits) && answer.scenario === this.scenario;
    const isCurrent = isAsAsked && !mistake && !isTyping;
    if (isCurrent) this.answered = this.edits;
    this.element.classList.toggle("out-of-date", !isCurrent);
    for (const part of this.parts) part.update({ form, answer, mistake, isTyping, isCurrent });
  }
}
