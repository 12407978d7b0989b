// Each kind of control that form.py describes. Each gives its `element`, and an `update` that takes the control anew.

const LONGEST_MENU = 30; // with more to choose from, a designer types part of a name

function caption(control) {
  return h("span", { title: control.key }, control.label);
}

// Shows a value, and lets a designer type another where the host can compile. A typed value counts once it is entered.
function valueBox(bench, enter) {
  if (!bench.host.canCompile) {
    const output = h("output", { ariaHidden: "true" });
    return { element: h("span", { className: "box" }, output), update: value => (output.value = value) };
  }
  const box = h("textarea", { rows: 1, spellcheck: false });
  const element = h("span", { className: "box" }, box); // its hidden copy of the text gives the box its height

  function enterText() {
    if (!bench.typing.delete(box)) return;
    const text = box.value.trim();
    enter(/^-?\d{1,10}$/.test(text) ? Number(text) : text);
  }
  box.onblur = enterText;
  box.onkeydown = event => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    enterText();
  };
  box.oninput = () => {
    element.dataset.text = box.value;
    bench.typing.add(box);
    bench.update();
  };

  function update(value, title) {
    box.ariaLabel = `${title}, typed`;
    if (bench.typing.has(box)) return;
    box.value = value ?? "";
    element.dataset.text = box.value;
  }
  return { element, update };
}

// A number with its slider, or a formula. An emptied box goes back to the original.
function numberControl(control, bench) {
  const sliding = slider(bench);
  const box = valueBox(bench, value => bench.set(control, value === "" ? control.value : value));
  const element = h("div", { className: "number" }, caption(control), sliding.element, box.element);

  function update(latest) {
    control = latest;
    const lever = bench.levers.ofNumber(control);
    sliding.update(lever);
    box.update(bench.value(control), control.title);
    element.classList.toggle("formula", !lever && !control.is_idle);
    element.classList.toggle("idle", !!control.is_idle);
  }
  return { element, update };
}

// Part of the rules that can be read here, but not changed.
function textControl(control) {
  const text = h(control.is_formula ? "code" : "span", {}, control.text);
  return { element: h("div", { className: "pick" }, caption(control), text), update: () => {} };
}

function pickControl(control, bench) {
  const menu = h("select", { onchange: () => bench.set(control, options[menu.selectedIndex].value) });
  const draw = redrawing(menu, listed => listed.map(({ label }) => h("option", {}, label)));
  let options;

  function update(latest) {
    control = latest;
    const value = bench.value(control);
    const isChosen = option => same(option.value, value);
    options = control.options.some(isChosen) ? control.options : [...control.options, { value, label: plainly(value) }];
    draw(options);
    menu.selectedIndex = options.findIndex(isChosen);
  }
  return { element: h("label", { className: "pick" }, caption(control), menu), update };
}

// A way to pick one of the game's fighters, weapons or traits: a menu, or for a whole bestiary a box to search it.
function adder(bench, { table, title, except = [], add }) {
  const names = Object.keys(bench.model.get("labels")[table]).filter(name => !except.includes(name));
  const labels = names.map(name => bench.labelOf(table, name));
  const options = () => labels.map(label => h("option", {}, label));
  const ariaLabel = `Add to ${title}`;
  if (names.length === 0) return null;
  if (names.length <= LONGEST_MENU) {
    const menu = h("select", { ariaLabel }, h("option", {}, "Add…"), options());
    menu.onchange = () => add(names[menu.selectedIndex - 1]);
    return menu;
  }
  const suggestions = h("datalist", { id: `workbench-${Math.random()}` });
  const box = h("input", { ariaLabel, placeholder: `Add one of ${counted(names.length)}…` });
  box.setAttribute("list", suggestions.id);
  box.onfocus = () => fill(suggestions, options());
  box.oninput = () => box.setCustomValidity("");
  box.onchange = () => {
    const found = matching(labels, box.value.trim());
    if (found.length === 1) return add(names[labels.indexOf(found[0])]);
    if (box.value) box.setCustomValidity(`${counted(found.length)} names have that in them. Pick one from the list.`);
    box.reportValidity();
  };
  return [box, suggestions];
}

// The label that is just this text; or else all that have it in them, in either case.
function matching(labels, text) {
  if (labels.includes(text)) return [text];
  const alike = labels.filter(label => label.toLowerCase().includes(text.toLowerCase()));
  const whole = alike.filter(label => label.length === text.length);
  return whole.length > 0 ? whole : alike;
}

// Weapons or traits. A new one goes first, since a fighter uses the first weapon that it can. But a routine is a
// sequence, in which a new attack goes last, and may be one that it has already.
function listControl(control, bench) {
  const chips = h("span", { className: "chips" });

  function chip(name, place, names) {
    const label = bench.labelOf(control.table, name);
    const others = names.toSpliced(place, 1);
    const remove = button("×", () => bench.set(control, others), { ariaLabel: `Take ${label} from ${control.title}` });
    const promote = button("←", () => bench.set(control, [name, ...others]), {
      ariaLabel: `Put ${label} first in ${control.title}`,
      title: "Put it first",
    });
    return h("span", { className: "chip" }, place > 0 && promote, label, remove);
  }
  const draw = redrawing(chips, ({ names }) => {
    const add = name => bench.set(control, control.is_sequence ? [...names, name] : [name, ...names]);
    const except = control.is_sequence ? [] : names;
    const adding = adder(bench, { table: control.table, title: control.title, except, add });
    return [names.map(chip), adding];
  });

  function update(latest) {
    control = latest;
    draw({ names: [bench.value(control)].flat(), choices: bench.labelsVersion });
  }
  return { element: h("div", { className: "pick" }, caption(control), chips), update };
}

function sideControl(control, bench) {
  const legend = h("legend");
  const rows = h("div");
  const adding = h("div");
  const kept = keeping();
  const groups = () => headCounts(bench.value(control));
  const setGroups = changed => bench.set(control, sideWith(control, changed));

  function groupRow(kind, place) {
    const label = bench.labelOf("fighters", kind);
    const sliding = slider(bench);
    const box = valueBox(bench, count => setGroups(groups().with(place, { kind, count: count === "" ? 1 : count })));
    const follows = h("span", { className: "follows" });
    const remove = button("×", () => setGroups(groups().toSpliced(place, 1)), {
      ariaLabel: `${control.title}: remove ${label}`,
    });
    const name = h("span", { className: "chip" }, label, bench.host.canCompile && remove);
    const element = h("div", { className: "number" }, name, sliding.element, follows, box.element);

    function update(count) {
      const lever = bench.levers.ofHeadCount(control, place);
      sliding.update(lever);
      box.update(count, lever?.title);
      box.element.hidden = !lever;
      follows.hidden = !!lever;
      follows.textContent = `as many as “${bench.controlOf(count)?.title ?? count}”`;
    }
    return { element, update };
  }
  const drawAdding = redrawing(adding, ({ waves }) => {
    const add = kind => setGroups([...groups(), { kind, count: 1 }]);
    return [
      bench.host.canCompile && adder(bench, { table: "fighters", title: control.title, add }),
      waves.map(wave => aside(`Then ${wave}`)),
    ];
  });

  function update(latest) {
    control = latest;
    legend.textContent = capital(control.label);
    const elements = groups().map(({ kind, count }, place) => {
      const row = kept([kind, place], () => groupRow(kind, place));
      row.update(count);
      return row.element;
    });
    arrange(rows, elements);
    drawAdding({ waves: control.waves, size: elements.length, choices: bench.labelsVersion });
  }
  return { element: h("fieldset", {}, legend, rows, adding), update };
}

const CONTROLS = { number: numberControl, text: textControl, pick: pickControl, list: listControl, side: sideControl };
