// Each kind of control that form.py describes. Each gives its element, and a function that brings it up to date.

const CONTROLS = { number: numberControl, pick: pickControl, list: listControl, side: sideControl };

const tooltip = ({ key, description }) => `${key}\n${description}`.trim();
const optionLabel = (control, value) => control.options.find(([one]) => same(one, value))?.[1] ?? String(value);

// A box, with a slider for a plain number. What is typed counts once it is entered, so never while half typed.
function numberControl(first, bench) {
  const { key, title } = first;
  let control = first;
  const slider = h("input", { type: "range", ariaLabel: title, oninput: () => bench.set(control, +slider.value, key) });
  const box = bench.isLab
    ? h("textarea", { rows: 1, spellcheck: false, ariaLabel: `${title}, typed` })
    : h("output", { ariaHidden: "true" });
  const enter = () =>
    bench.typing.delete(box) && bench.set(control, box.value.trim() ? typed(box.value) : control.value);
  const mirror = h("span", { className: "box" }, box); // its hidden copy of the text gives the box its height
  box.oninput = () => {
    mirror.dataset.text = box.value;
    bench.typing.add(box);
    bench.update();
  };
  box.onblur = enter;
  box.onkeydown = event => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    enter();
  };
  const lock = button("", () => bench.lock(control), { className: "lock", ariaLabel: `Lock ${title}` });
  lock.title = "Make it fair leaves a locked slider alone";
  const widen = button("↔", () => bench.widen([control]), { ariaLabel: `Widen ${title}`, title: "Widen the range" });
  const sliding = h("span", { className: "sliding" }, slider, bench.isLab && [widen, lock]);
  const element = h("div", { className: "number" }, h("span", { title: tooltip(first) }, first.label), sliding, mirror);
  return [
    element,
    latest => {
      const value = bench.value((control = latest));
      const range = bench.range(control);
      sliding.hidden = !range;
      element.classList.toggle("formula", !range);
      if (range) Object.assign(slider, { min: range[0], max: range[1], value, title: range.join(" to ") });
      if (!bench.typing.has(box)) mirror.dataset.text = box.value = value ?? "";
      lock.ariaPressed = bench.isLocked(control);
      lock.textContent = bench.isLocked(control) ? "locked" : "free";
    },
  ];
}

function pickControl(first, bench) {
  const menu = h("select", { onchange: () => bench.set(control, control.options[menu.selectedIndex][0]) });
  const draw = redrawing(menu, options => options.map(([, label]) => h("option", {}, label)));
  let control = first;
  return [
    h("label", { className: "pick", title: tooltip(first) }, h("span", {}, first.label), menu),
    latest => {
      const value = bench.value((control = latest));
      const isListed = control.options.some(([one]) => same(one, value));
      draw(isListed ? control.options : [...control.options, [value, String(value)]]);
      menu.selectedIndex = isListed ? control.options.findIndex(([one]) => same(one, value)) : control.options.length;
    },
  ];
}

function addingMenu(label, options, add) {
  const menu = h(
    "select",
    { ariaLabel: label },
    h("option", {}, "Add…"),
    options.map(([, text]) => h("option", {}, text)),
  );
  const chosen = () => menu.selectedIndex > 0 && add(options[menu.selectedIndex - 1][0]);
  return options.length > 0 && Object.assign(menu, { onchange: chosen });
}

// Weapons or traits. A new one goes first, since a fighter uses the first weapon that it can.
function listControl(first, bench) {
  const chips = h("span", { className: "chips" });
  const draw = redrawing(chips, ([control, names]) => [
    names.map(name => {
      const label = optionLabel(control, name);
      const others = names.filter(other => other !== name);
      return button(`${label} ×`, () => bench.set(control, others), {
        ariaLabel: `Take ${label} from ${control.title}`,
      });
    }),
    addingMenu(
      `Add to ${control.title}`,
      control.options.filter(([name]) => !names.includes(name)),
      name => bench.set(control, [name, ...names]),
    ),
  ]);
  const element = h("div", { className: "pick" }, h("span", {}, first.label), chips);
  return [element, control => draw([control, [bench.value(control)].flat()])];
}

// A side as [kind, count] pairs, in its order. A count may be a formula.
function heads(side) {
  const pairs = [];
  for (const entry of [side].flat()) {
    if (typeof entry !== "string") pairs.push(...Object.entries(entry));
    else if (pairs.at(-1)?.[0] === entry && typeof pairs.at(-1)[1] === "number") pairs.at(-1)[1]++;
    else pairs.push([entry, 1]);
  }
  return pairs;
}

function sideControl(first, bench) {
  const legend = h("legend");
  const rows = h("div");
  const adding = h("div");
  const element = h("fieldset", {}, legend, rows, adding);
  let control = first;
  const current = () => heads(bench.value(control));
  const set = (pairs, gesture) => {
    const isUnchanged = same(pairs, heads(control.value));
    bench.set(control, isUnchanged ? control.value : pairs.map(([kind, count]) => ({ [kind]: count })), gesture);
  };
  const row = ([kind, formula], place) => {
    const label = optionLabel(control, kind);
    const ariaLabel = `${control.title}: how many ${label}`;
    const oninput = event => set(current().with(place, [kind, +event.target.value]), control.key);
    const remove = button("×", () => set(current().toSpliced(place, 1)), {
      ariaLabel: `${control.title}: remove ${label}`,
    });
    const count = formula
      ? h("span", {}, `as many as ${formula}`)
      : h("input", { type: "range", min: 0, ariaLabel, oninput });
    return h(
      "div",
      { className: "number" },
      h("span", {}, label),
      h("span", { className: "sliding" }, count, bench.isLab && remove),
      h("span", { className: "box" }, h("output", { ariaHidden: "true" })),
    );
  };
  const drawRows = redrawing(rows, pairs => pairs.map(row));
  const drawAdding = redrawing(adding, ([options, waves]) => [
    bench.isLab && addingMenu(`Add to ${control.title}`, options, kind => set([...current(), [kind, 1]])),
    waves.map(wave => h("p", { className: "dim" }, `Then ${wave}`)),
  ]);
  return [
    element,
    latest => {
      control = latest;
      legend.textContent = capital(control.label);
      const labelOf = name => bench.controls.find(other => other.key === name)?.title ?? name;
      drawRows(current().map(([kind, count]) => [kind, typeof count === "string" && `“${labelOf(count)}”`]));
      drawAdding([control.options, control.waves, current().length]);
      current().forEach(([, count], place) => {
        const slider = rows.children[place].querySelector("input");
        if (!slider) return;
        const max =
          control.highs?.[place] ?? Math.min(control.most, Math.max(6, +slider.getAttribute("max"), count + 1));
        Object.assign(slider, { max, value: count });
        rows.children[place].querySelector("output").value = count;
      });
    },
  ];
}

function changeInWords(control, value) {
  if (value === undefined) return "is no longer changed";
  if (!control && value?.constructor === Object) return "is new";
  if (!control) return value === false ? "is off" : `is ${inWords(null, value)}`;
  if (same(control.value, value)) return `stays ${inWords(control, value)}`;
  return `${inWords(control, control.value)} → ${inWords(control, value)}`;
}

// A control's value in words, for the list of changes.
function inWords(control, value) {
  if (value === null || value === undefined) return "not set";
  if (control?.kind === "side")
    return heads(value)
      .map(([kind, count]) => `${/\W/.test(count) ? `(${count})` : count} × ${optionLabel(control, kind)}`)
      .join(", ");
  if (control?.kind === "list")
    return (
      [value]
        .flat()
        .map(name => optionLabel(control, name))
        .join(", ") || "none"
    );
  if (control?.kind === "pick") return optionLabel(control, value);
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
