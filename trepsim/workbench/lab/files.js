// The lab's tools for opening, copying, saving and replaying. Each asks Python.

function openTool(bench) {
  const menu = h("select", { onchange: () => bench.ask("open", { source: menu.value }) });
  const draw = redrawing(menu, games => games.map(({ value, label }) => h("option", { value }, label)));
  const name = h("b");

  function update({ form }) {
    draw(form.games);
    name.textContent = form.name;
    const isBeingChosen = document.activeElement === menu && !bench.model.get("notice").text;
    if (!isBeingChosen) menu.value = form.source;
  }
  return { element: toolbar(name, h("label", {}, "Open ", menu)), update };
}

// Under a fighter or a weapon.
function copyTool({ table, name }, bench) {
  const label = bench.labelOf(table, name);
  const box = h("input", { ariaLabel: `Name for a copy of ${label}`, placeholder: "A name for the copy" });

  function copy() {
    bench.ask("copy", { table, name, wanted: box.value });
    box.value = "";
  }
  return toolbar(box, button(`Copy ${label}`, copy));
}

function saveTool(bench) {
  const box = h("input", { value: "my-tweak" });
  const save = button("Save", () => bench.ask("save", { name: box.value }));
  const message = h("p", { role: "status" });
  let savedAs = null;
  let revealed = null;

  function update({ form }) {
    const notice = bench.model.get("notice");
    if (form.saved_as !== savedAs) box.value = form.saved_as ?? "my-tweak";
    savedAs = form.saved_as;
    const isUnsaved = savedAs && !sameEdits(form.saved, bench.edits);
    message.textContent = notice.text ?? (isUnsaved ? "There are changes to save." : "");
    if (notice.reveal && notice !== revealed && bench.sections.reveal(notice.reveal)) revealed = notice;
  }
  return { element: h("div", {}, toolbar(h("label", {}, "Name ", box), save), message), update };
}

function replayTool(bench) {
  const fight = h("input", { type: "number", min: 0, value: 0 });
  const replay = button("Replay", () => bench.ask("replay", { fight: fight.value }));
  const story = h("div");
  // The one piece of markup that is taken whole: Python has escaped it, as for any notebook.
  const draw = redrawing(story, ({ html, text }) => (html ? Object.assign(h("div"), { innerHTML: html }) : text));

  function update({ isCurrent }) {
    replay.disabled = !isCurrent;
    draw(isCurrent ? bench.model.get("story") : {});
  }
  return { element: h("div", {}, toolbar(h("label", {}, "Fight ", fight), replay), story), update };
}
