// The workbench. Its host gives a `model` with the `form`, and answers each change of `edits` with an `answer` that
// names those edits, or with a `mistake`. So a result can never pass for that of other settings.

const CUT_OFF = {
  text: "The kernel has stopped, so nothing can be fought or saved. Choose Run → Run All Cells.",
  is_outside: true, // of the rules, so there is nothing in them to mend
};

class Bench {
  typing = new Set(); // boxes whose text has not been entered
  ranges = new Map(); // by key, once widened
  locks = new Map(); // by key, once chosen
  views = new Map(); // of controls and sections, kept so that a new form doesn't disturb them
  histories = new Map(); // by the file that was open
  answered = {}; // the edits of the last answer
  isCutOff = false; // from Python

  constructor(model, element) {
    this.model = model;
    this.isLab = "games" in model.get("form");
    const part = (className, draw) => {
      const holder = h("div", { className, tabIndex: -1 });
      return [holder, redrawing(holder, data => draw(data, this))];
    };
    const [head, drawHeadline] = part("headline", headline);
    const [more, drawDetails] = part("details", details);
    const [list, drawChanges] = part("changes", changesList);
    const [open, fair, save, replay] = (this.tools = this.isLab
      ? [openTool, fairTool, saveTool, replayTool].map(tool => tool(this))
      : []);
    Object.assign(this, { drawHeadline, drawDetails, drawChanges, sections: h("div", { className: "sections" }) });
    this.spoken = h("p", { className: "spoken", role: "status" });
    const rest = h(
      "div",
      { className: "rest" },
      more,
      fair?.[0],
      list,
      save?.[0],
      !this.isLab && model.get("extras"),
      this.spoken,
    );
    const panes = h("div", { className: "panes" }, this.sections, h("div", { className: "result" }, head, rest));
    // The last two classes keep MathJax from reading a name such as $x$ as mathematics.
    this.root = h(
      "div",
      { className: `workbench ${this.isLab ? "in-lab" : ""} mathjax_ignore tex2jax_ignore` },
      open?.[0],
      panes,
      replay?.[0],
    );
    // JupyterLab would take the arrows and Enter for its own shortcuts.
    this.root.addEventListener("keydown", event => event.ctrlKey || event.metaKey || event.stopPropagation());
    this.root.addEventListener("keydown", event => this.undoByKeyboard(event));
    this.root.addEventListener("change", () => this.history.endGesture());
    // Entering a box's text moves things about, so it waits until a press on a button has become a click.
    const isPressed = event => this.typing.size && event.target.closest("button, summary");
    this.root.addEventListener("mousedown", event => isPressed(event) && event.preventDefault());
    this.root.addEventListener("click", event => isPressed(event) && document.activeElement.blur(), { capture: true });
    element.append(this.root);
    this.update();
  }

  get edits() {
    return this.model.get("edits");
  }

  get saved() {
    return this.model.get("form").saved ?? {};
  }

  controlOf(key) {
    return this.controls.findLast(control => control.key === key);
  }

  value(control) {
    return Object.hasOwn(this.edits, control.key) ? this.edits[control.key] : control.value;
  }

  // A slider's ends, which give way to a number that is typed beyond them. A formula has none.
  range(control) {
    const value = this.value(control);
    const range = this.ranges.get(control.key) ?? control.range;
    if (!range || !Number.isInteger(value)) return null;
    if (value < range[0] || value > range[1])
      this.ranges.set(control.key, [Math.min(range[0], value), Math.max(range[1], value)]);
    return this.ranges.get(control.key) ?? range;
  }

  widen(controls) {
    for (const control of controls) {
      const [low, high] = this.range(control);
      const more = Math.max(2, high - low);
      this.ranges.set(control.key, [low < 0 ? Math.max(low - more, -1e9) : 0, Math.min(high + more, 1e9)]);
    }
    this.update();
  }

  // Params start free, but not one that has just been moved: the smallest change would be to move it back.
  isLocked(control) {
    return this.locks.get(control.key) ?? (!control.is_param || Object.hasOwn(this.edits, control.key));
  }

  lock(control) {
    this.locks.set(control.key, !this.isLocked(control));
    this.update();
  }

  set(control, value, gesture) {
    const { [control.key]: _, ...others } = this.edits;
    this.replace(same(value, control.value) ? others : { ...others, [control.key]: value }, gesture);
  }

  // An unsaved change goes back to what was saved. A saved one is removed, with any changes to its parts.
  takeBack(key) {
    const wasChanged = Object.hasOwn(this.saved, key) && !same(this.saved[key], this.edits[key]);
    if (wasChanged) return this.replace({ ...this.edits, [key]: this.saved[key] });
    const others = Object.entries(this.edits).filter(([other]) => !`${other}.`.startsWith(`${key}.`));
    this.replace(Object.fromEntries(others));
  }

  undo() {
    this.replace(this.history.undo());
  }

  redo() {
    this.replace(this.history.redo());
  }

  undoByKeyboard(event) {
    const isInText = event.target.matches("textarea, input:not([type=range])"); // which has its own undo
    const letter = event.key.toLowerCase();
    if (isInText || !(event.ctrlKey || event.metaKey) || !["y", "z"].includes(letter)) return;
    event.preventDefault();
    event.stopPropagation();
    if (letter === "y" || event.shiftKey) this.redo();
    else this.undo();
  }

  // Each file has its own history. Saving under a new name changes the file, and the history goes along.
  followHistory(form) {
    const isSavedAs = form.start === this.start && sameEdits(this.history?.present, this.edits);
    if (!this.histories.has(form.source)) {
      const history = new History(this.edits);
      if (isSavedAs) history.earlier = [...this.history.earlier];
      this.histories.set(form.source, history);
    }
    this.history = this.histories.get(form.source);
    this.history.note(this.edits); // which Python or the page's address may have changed
  }

  // Back to what it was at the last answer, which may itself be a change.
  undoMistake(key) {
    const wasGood = Object.hasOwn(this.answered, key) && !same(this.answered[key], this.edits[key]);
    if (wasGood) this.replace({ ...this.edits, [key]: this.answered[key] });
    else this.takeBack(key);
  }

  replace(edits, gesture) {
    this.history.note(edits, gesture);
    this.model.set("edits", edits);
    this.model.save_changes();
    this.update();
  }

  reveal(key) {
    const row =
      [...this.sections.querySelectorAll(".row")].findLast(row => row.dataset.key === key) ??
      [...this.sections.querySelectorAll(".row")].find(row => row.dataset.key.startsWith(`${key}.`));
    if (!row) return false;
    row.closest("details").open = true;
    (row.querySelector("textarea") ?? row.querySelector("input, select, button"))?.focus();
    return true;
  }

  view(identity, make) {
    const key = JSON.stringify(identity);
    if (!this.views.has(key)) this.views.set(key, make());
    return this.views.get(key);
  }

  drawControl(control, mistake) {
    const { row, update, fault } = this.view([control.kind, control.key], () => {
      const [element, update] = CONTROLS[control.kind](control, this);
      const fault = h("pre", { className: "mistake" });
      const about = control.is_param && h("p", { className: "dim" }, control.description);
      return { row: h("div", { className: "row", "data-key": control.key }, element, about, fault), update, fault };
    });
    update(control);
    row.classList.toggle("changed", Object.hasOwn(this.edits, control.key));
    fault.textContent = mistake?.key === control.key ? mistake.text : "";
    return row;
  }

  drawSection(section, mistake) {
    const view = this.view([section.group, section.copy?.name ?? section.title], () => {
      const rows = h("div");
      const copy = section.copy && copyTool(section.copy, () => view.copy, this);
      return { rows, element: h("details", { open: !!section.is_open }, h("summary", {}, section.title), rows, copy) };
    });
    view.copy = section.copy;
    arrange(
      view.rows,
      section.controls.map(control => this.drawControl(control, mistake)),
    );
    return view.element;
  }

  update() {
    const form = this.model.get("form");
    const answer = this.model.get("answer");
    this.followHistory(form);
    if (form.start !== this.start) for (const kept of [this.views, this.ranges, this.locks, this.typing]) kept.clear();
    this.start = form.start;
    this.controls = form.sections.flatMap(section => section.controls);
    const mistake = [this.isCutOff && CUT_OFF, this.model.get("mistake")].find(one => one.text);
    const isTyping = this.typing.size > 0;
    const state = {
      answer,
      mistake,
      isTyping,
      isCurrent: !mistake && !isTyping && sameEdits(answer.edits, this.edits),
    };
    if (state.isCurrent) this.answered = this.edits;
    arrange(
      this.sections,
      form.sections.flatMap((section, place) => [
        ...(section.group && section.group !== form.sections[place - 1]?.group
          ? [this.view(section.group, () => h("h3", {}, section.group))]
          : []),
        this.drawSection(section, mistake),
      ]),
    );
    if (this.awaited && this.reveal(this.awaited)) this.awaited = null;
    this.root.classList.toggle("out-of-date", !state.isCurrent);
    this.drawHeadline(state);
    this.drawDetails([answer, this.isLab ? "Original" : "Published"]);
    this.drawChanges({
      changes: Object.keys({ ...this.saved, ...this.edits }).map(key => this.change(key)),
      canUndo: this.history.earlier.length > 0,
      canRedo: this.history.later.length > 0,
      isSaved: sameEdits(this.saved, this.edits),
      hasFile: !!form.saved_as,
    });
    if (state.isCurrent && answer.is_last) this.spoken.textContent = this.root.querySelector(".finding").textContent;
    for (const [, update] of this.tools) update(form, state);
  }

  change(key) {
    const control = this.controlOf(key);
    const value = this.edits[key];
    const title = control?.kind === "side" ? capital(control.label) : (control?.title ?? key);
    return { key, title, words: changeInWords(control, value), isSaved: same(value, this.saved[key]) };
  }
}

// Give an element these children, without moving any that stay: a slider that is moved is let go of.
function arrange(parent, children) {
  for (const old of [...parent.children]) if (!children.includes(old)) old.remove();
  children.forEach(
    (child, place) => parent.children[place] === child || parent.insertBefore(child, parent.children[place] ?? null),
  );
}

function render({ model, el }) {
  const bench = new Bench(model, el);
  for (const name of ["form", "edits", "answer", "mistake", "notice", "story", "fairness"])
    model.on(`change:${name}`, () => bench.update());
  model.on("comm_live_update", () => Object.assign(bench, { isCutOff: true }).update());
}

export default { render };
