// From settings, which are a `scenario` and some `edits`, to a request for the worker. spaces.py describes spaces.

const game = JSON.parse(document.getElementById("game").textContent);

function controlsOf(scenario) {
  const controls = controlsIn(game.scenarios[scenario].form);
  return new Map(controls.filter(({ kind }) => kind !== "text").map(control => [control.key, control]));
}

// Every control of the page. One that several scenarios have is as the first of them has it.
const everyControl = new Map(
  Object.keys(game.scenarios)
    .reverse()
    .flatMap(scenario => [...controlsOf(scenario)]),
);

function isAllowed(control, value) {
  const isWithin = (number, low, high) => Number.isInteger(number) && low <= number && number <= high;
  if (!control) return false;
  if (control.kind === "number") return isWithin(value, ...control.range);
  if (control.kind === "pick") return control.options.some(option => same(option.value, value));
  const nearest = headCounts(control.value).map(({ kind, count }, place) => {
    const given = value?.[place]?.[kind];
    const high = control.highs[place];
    return { [kind]: high && isWithin(given, 0, high) ? given : count };
  });
  return same(value, nearest);
}

// Without those that belong to other scenarios, and can't matter in this one.
function editsThatCount({ scenario, edits }) {
  return editsWhere(edits, key => !game.scenarios[scenario].ignores.includes(key));
}

// The first space that can fight some settings, with the values of its params and the head counts that they give.
function placeOf(settings) {
  const edits = editsThatCount(settings);
  const controls = controlsOf(settings.scenario);
  const setting = key => valueOf(controls.get(key), edits);
  const { spaces } = game.scenarios[settings.scenario];

  const space = spaces.findIndex(({ fixed, inputs }) => {
    const hasFixed = Object.keys(fixed).every(key => same(fixed[key], setting(key)));
    const takes = key => Object.hasOwn(fixed, key) || Object.hasOwn(inputs, key);
    return hasFixed && Object.keys(edits).every(takes);
  });
  const { inputs, head_counts } = spaces[space];
  const params = Object.fromEntries(Object.entries(inputs).flatMap(([key, input]) => paramsFor(input, setting(key))));
  const countOf = ({ names, counts }) => counts[names.map(name => params[name]).join()];
  const present = head_counts.flat().filter(group => countOf(group) > 0);
  return {
    space,
    params,
    counts: head_counts.map(side => side.map(countOf)),
    fighting: present.map(({ kind }) => kind),
  };
}

// The names and values of the params through which one control reaches a program.
function paramsFor({ param, picks, heads }, value) {
  if (picks) return [[param, picks.find(pick => same(pick.value, value)).number]];
  if (!heads) return [[param, value]];
  const pairs = headCounts(value).map(({ count }, place) => [heads[place], count]);
  return pairs.filter(([name]) => name);
}

function requestFor(settings) {
  const { space, params, counts, fighting } = placeOf(settings);
  const published = placeOf({ scenario: settings.scenario, edits: {} });
  const { sides, recounted_sides } = game.scenarios[settings.scenario].spaces[space];
  const names = sides.map((name, side) => (same(counts[side], published.counts[side]) ? name : recounted_sides[side]));
  const isPublished = Object.keys(editsThatCount(settings)).length === 0;
  return { ...settings, space, params, fighting, published, isPublished, sides: names };
}

// What is wrong with some settings, and the `key` of the edit to blame. Nothing, if they can be fought.
function mistakeIn(settings) {
  const edits = editsThatCount(settings);
  const keys = Object.keys(edits);
  const controls = controlsOf(settings.scenario);
  const beyond = keys.find(key => !isAllowed(controls.get(key), edits[key]));
  if (beyond) {
    const text = `This page can't fight this scenario with your change to “${everyControl.get(beyond).title}”.`;
    return { text, key: beyond };
  }
  const text = wrongHeadCount(settings);
  const isTheCause = key => !wrongHeadCount({ ...settings, edits: editsWhere(edits, other => other !== key) });
  return text && { text, key: keys.findLast(isTheCause) ?? keys.at(-1) };
}

function wrongHeadCount(settings) {
  for (const [place, counts] of placeOf(settings).counts.entries()) {
    const size = counts.reduce((sum, count) => sum + count);
    const side = game.sides_by_place[place] ?? `the foes of encounter ${place}`;
    if (counts.some(count => count < 0)) return `A head count of ${side} comes to less than 0.`;
    if (size < 1 || size > game.most_on_a_side)
      return `A side holds 1 to ${game.most_on_a_side} fighters, and ${side} would have ${size}.`;
  }
}
