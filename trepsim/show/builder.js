// The encounter builder of a rating's page. Its data comes from builder.py.

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function sumOf(counts, valueOf) {
  return [...counts].reduce((sum, [fighter, count]) => sum + count * valueOf(fighter), 0);
}

// The figure for a ratio of totals, between the two nearest points of the curve. It is undefined past a mean's ends.
function predicted(rating, ratio) {
  const next = rating.curve.findIndex(([at]) => at >= ratio);
  if (next < 1) return rating.isShare ? rating.curve.at(next)[1] : undefined;
  const [from, low] = rating.curve[next - 1];
  const [to, high] = rating.curve[next];
  return low + ((high - low) * (ratio - from)) / (to - from);
}

function inWords(rating, value) {
  if (!rating.isShare) return `about ${value.toPrecision(3)}`;
  if (value < 0.05) return "under 5% of the time";
  return value > 0.95 ? "over 95% of the time" : `about ${Math.round(100 * value)}% of the time`;
}

function verdict(rating, sides) {
  if (sides.some((counts) => !counts.size)) return ["Add a fighter."];
  const totals = sides.map((counts) => sumOf(counts, (fighter) => fighter.cost));
  const total = totals.at(-1);
  const band = rating.bands.find(([, start]) => total >= start);
  const value = predicted(rating, total / (sides.length > 1 ? totals[0] : rating.par));
  const lines = [`Total cost: ${totals.map(Math.round).join(" against ")}${band ? `, which is ${band[0]}` : ""}.`];
  lines.push(value === undefined ? "That is outside the totals that were tried." : `${rating.figure} ${inWords(rating, value)}.`);
  if (rating.listed) {
    const listed = sides.map((counts) => sumOf(counts, (fighter) => fighter.listed).toLocaleString("en"));
    lines.push(`Total of the listed ${rating.listed}: ${listed.join(" against ")}.`);
  }
  return [...lines, ...new Set(sides.flatMap((counts) => doubts(rating, counts)))];
}

function doubts(rating, counts) {
  const fighters = [...counts.keys()];
  const found = fighters.filter((one) => one.isTooStrong).map((one) => `${one.name} costs at least that much.`);
  if (fighters.every((one) => one.isHarmless)) found.push("But none of these can do harm by itself.");
  if (sumOf(counts, () => 1) > rating.most) found.push(`No group of over ${rating.most} was tried.`);
  return found;
}

// One side's fighters, with a box for each head count and a menu to add another kind.
function sideForm(rating, title, counts, changed) {
  const rows = element("div", {});
  const addRow = (fighter) => {
    const box = element("input", { type: "number", min: 0, max: 99, value: counts.get(fighter) });
    box.oninput = () => {
      const count = Math.max(0, Math.floor(Number(box.value)));
      if (count) counts.set(fighter, count);
      else counts.delete(fighter);
      changed();
    };
    boxes.set(fighter, box);
    rows.append(element("label", {}, box, ` × ${fighter.name}, at a cost of ${fighter.cost.toFixed(1)} each`));
  };
  const boxes = new Map();
  [...counts.keys()].forEach(addRow);

  const options = rating.fighters.map((one) => new Option(`${one.name} (${one.cost.toFixed(1)})`));
  const menu = element("select", {}, new Option("Add a fighter…"), ...options);
  menu.setAttribute("aria-label", `Add a fighter: ${title}`);
  menu.onchange = () => {
    const fighter = rating.fighters[menu.selectedIndex - 1];
    menu.selectedIndex = 0;
    counts.set(fighter, (counts.get(fighter) ?? 0) + 1);
    if (boxes.has(fighter)) boxes.get(fighter).value = counts.get(fighter);
    else addRow(fighter);
    changed();
  };
  return element("fieldset", {}, element("legend", {}, title), rows, menu);
}

function build(place) {
  const rating = JSON.parse(place.dataset.rating);
  delete place.dataset.rating; // so that another builder's script leaves this one alone
  const sides = rating.sides.map(([, names]) => {
    const counts = rating.fighters.map((fighter) => [fighter, names.filter((name) => name === fighter.name).length]);
    return new Map(counts.filter(([, count]) => count));
  });
  const answer = element("output", {});
  const changed = () => {
    const [first, ...rest] = verdict(rating, sides);
    answer.replaceChildren(element("b", {}, first), " ", rest.join(" "));
  };
  const forms = rating.sides.map(([title], side) => sideForm(rating, title, sides[side], changed));
  place.replaceChildren(...forms, answer);
  changed();
}

document.querySelectorAll(".builder[data-rating]").forEach(build);
