// What only the lab can do, since it asks Python. Each gives its element, and a function that brings it up to date.

function openTool(bench) {
  const menu = h("select", { onchange: () => bench.model.send({ request: "open", source: menu.value }) });
  const draw = redrawing(menu, games => games.map(([value, label]) => h("option", { value }, label)));
  const name = h("b");
  return [
    h("p", { className: "tool" }, name, h("label", {}, "Open ", menu)),
    form => {
      draw(form.games);
      name.textContent = form.name;
      if (document.activeElement !== menu || bench.model.get("notice").text) menu.value = form.source;
    },
  ];
}

function copyTool({ table, name }, latest, bench) {
  const box = h("input", { ariaLabel: `Name for a copy of ${name}`, placeholder: "A name for the copy" });
  const copy = () => {
    const { entry, taken } = latest();
    const series = name.replace(/_\d+$/, "");
    let title = box.value.trim(),
      number = 2;
    while (!title || taken.includes(title)) title = `${box.value.trim() || series}_${number++}`;
    const key = `${table}.${/[."]/.test(title) ? JSON.stringify(title) : title}`;
    box.value = "";
    bench.awaited = key;
    bench.replace({ ...bench.edits, [key]: entry });
  };
  return h("p", { className: "tool" }, box, button(`Copy ${name}`, copy));
}

function fairTool(bench) {
  const free = () => bench.controls.filter(control => bench.range(control) && !bench.isLocked(control));
  const search = () => {
    const sliders = Object.fromEntries(free().map(one => [one.key, [bench.value(one), ...bench.range(one)]]));
    bench.model.send({ request: "make fair", sliders });
  };
  const offer = ({ settings, win_a }, label) => {
    const moves = Object.entries(settings).map(([key, value]) => [bench.controlOf(key), value]);
    const words = moves.map(([control, value]) => `${control.title} ${bench.value(control)} → ${value}`).join(", ");
    const apply = button(label, () => moves.forEach(move => bench.set(...move)), { ariaLabel: `${label}: ${words}` });
    return h("li", {}, h("span", {}, `${words}: `, h("b", {}, estimate(win_a)[0])), apply);
  };
  const start = button("Make it fair", search);
  const why = h("span", { className: "dim" });
  const found = h("div", { role: "status" });
  const draw = redrawing(found, ({ text, is_searching, is_found, is_whole, offers }) => {
    if (!offers) return (text || is_searching) && h("p", {}, text ?? "Searching…");
    if (is_found)
      return [
        h("p", {}, "The smallest changes found to be fair:"),
        h(
          "ul",
          {},
          offers.map(one => offer(one, "Apply")),
        ),
      ];
    return [
      h("p", {}, `No setting ${is_whole ? "" : "that was tried "}of the free sliders is clearly fair. The nearest:`),
      h(
        "ul",
        {},
        offers.map(one => offer(one, "Apply anyway")),
      ),
      button("Widen their ranges and look again", () => (bench.widen(free()), search())),
    ];
  });
  return [
    h("div", {}, h("p", { className: "tool" }, start, why), found),
    (form, { answer, isCurrent }) => {
      const fairness = isCurrent ? bench.model.get("fairness") : {};
      const count = free().length;
      const settled =
        isCurrent && { fair: "It is fair already.", none: "There is no verdict to aim at." }[answer.verdict];
      start.disabled = !isCurrent || !!settled || !count;
      why.textContent =
        settled ||
        (count ? `by moving the ${count > 1 ? `${count} free sliders` : "free slider"}` : "Free a slider first.");
      draw(fairness);
    },
  ];
}

function saveTool(bench) {
  const box = h("input", { value: "my-tweak" });
  const notice = h("p", { role: "status" });
  const save = button("Save", () => bench.model.send({ request: "save", name: box.value, edits: bench.edits }));
  let savedAs = null;
  return [
    h("div", {}, h("p", { className: "tool" }, h("label", {}, "Name ", box), save), notice),
    form => {
      if (form.saved_as !== savedAs) box.value = (savedAs = form.saved_as) ?? "my-tweak";
      const isUnsaved = savedAs && !sameEdits(form.saved, bench.edits);
      notice.textContent = bench.model.get("notice").text ?? (isUnsaved ? "There are changes to save." : "");
    },
  ];
}

function replayTool(bench) {
  const fight = h("input", { type: "number", min: 0, value: 0 });
  const story = h("div");
  const replay = button("Replay", () => bench.model.send({ request: "replay", fight: fight.value }));
  // The one piece of markup that is taken whole: Python has escaped it, as for any notebook.
  const draw = redrawing(story, ({ html, text }) => (html ? Object.assign(h("div"), { innerHTML: html }) : text));
  return [
    h("div", {}, h("p", { className: "tool" }, h("label", {}, "Fight ", fight), replay), story),
    (form, { isCurrent }) => {
      replay.disabled = !isCurrent;
      draw(isCurrent ? bench.model.get("story") : {});
    },
  ];
}
