// The list of what has been changed, with the buttons that go back and forward.

function changesList(bench) {
  const undo = button("Undo", () => bench.undo());
  const redo = button("Redo", () => bench.redo());
  const reset = button("", () => bench.setEdits(bench.saved));
  const list = h("ul");
  const draw = redrawing(list, changes => changes.map(row));

  function row({ key, title, words, isSaved }) {
    const label = isSaved ? "Remove" : "Take back";
    const text = h("span", {}, h("b", {}, title), ` ${words} `, isSaved && h("small", {}, "saved"));
    const takeBack = button(label, () => bench.takeBack(key), { ariaLabel: `${label} ${title}` });
    return h("li", {}, text, takeBack);
  }

  function describe(key) {
    const control = bench.controlOf(key) ?? { title: key, value: null };
    const value = lookUp(bench.edits, key);
    const words = changeInWords(control, value, bench);
    return { key, title: capital(control.title), words, isSaved: same(value, lookUp(bench.saved, key)) };
  }

  function update({ form }) {
    undo.disabled = bench.history.earlier.length === 0;
    redo.disabled = bench.history.later.length === 0;
    reset.disabled = sameEdits(bench.saved, bench.edits);
    reset.textContent = form.saved_as ? "Reset to saved" : "Reset all";
    draw(Object.keys({ ...bench.saved, ...bench.edits }).map(describe));
  }
  const heading = h("h3", {}, "Changes", h("span", { className: "tool" }, undo, redo, reset));
  return { element: h("div", { className: "changes", tabIndex: -1 }, heading, list), update };
}

// A box for lines of a rule file. The host answers in `lines`, with `is_taken` or with the `text` of a mistake.
function linesBox(bench, { title, name, help, example, action }) {
  const box = h("textarea", { rows: 4, spellcheck: false, placeholder: example, ariaLabel: name });
  const fault = h("pre", { className: "mistake", role: "status" });
  const take = button(action, () => bench.ask("lines", { text: box.value }));
  const element = h("details", { className: "lines" }, h("summary", {}, title), aside(help), box, fault, toolbar(take));
  let answered = bench.model.get("lines");

  function update() {
    const reply = bench.model.get("lines");
    if (same(reply, answered)) return;
    answered = reply;
    fault.textContent = reply.text ?? "";
    if (reply.is_taken) box.value = "";
  }
  return { element, update };
}

function scenarioMenu(bench) {
  const menu = h("select", { onchange: () => bench.tell("scenario", menu.value) });
  const draw = redrawing(menu, scenarios => scenarios.map(({ value, label }) => h("option", { value }, label)));
  const choosing = h("label", {}, "Scenario ", menu);
  const fight = h("span", { className: "matchup" });

  function update({ form }) {
    choosing.hidden = form.scenarios.length < 2;
    draw(form.scenarios);
    menu.value = bench.scenario;
    fight.textContent = form.matchup ?? "";
  }
  return { element: toolbar(choosing, fight), update };
}
