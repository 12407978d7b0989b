// The rest of the answer: how the fights end, each figure beside the original's, and how long the fights last.

const MOST_BARS = 60;

function details(bench) {
  const element = h("div", { className: "details" });
  const draw = redrawing(element, answer => answer.fights && detailParts(answer, bench.host.originalName));
  return { element, update: ({ answer }) => draw(answer) };
}

function detailParts(answer, originalName) {
  const isChanged = answer.altered > 0 || Object.keys(answer.edits ?? {}).length > 0;
  const effort = [
    `${counted(answer.fights)} fights${answer.is_last ? "" : ", and sharpening"}. `,
    "Brackets are 95% intervals.",
    isChanged && " Both rule sets get the same dice. A change in a percentage is in percentage points.",
  ];
  return [
    outcomesBar(answer),
    h("p", {}, verdictInWords(answer)),
    figuresTable(answer, isChanged && originalName),
    lengthsChart(answer.lengths),
    h("p", { className: "dim effort" }, effort),
    answer.remarks?.map(remark => h("p", { className: "remark" }, remark)),
  ];
}

function verdictInWords({ verdict, tolerance, stalling, draws, unresolved, fights, bands, difficulty }) {
  if (verdict === "stalls")
    return `${percentOf(unresolved, fights)} of fights never end. Rules are said to stall when that is over ${100 * stalling}%.`;
  if (draws === fights) return "Every fight is a draw: both sides fall together, and nobody wins.";
  if (bands.length > 0) {
    const meaningOf = name => bands.find(band => band.name === name)?.meaning ?? "";
    return [difficulty.band, ...difficulty.perhaps].map(meaningOf).join(" ").trim();
  }
  if (verdict === "none") return "These fights stop after a set number of rounds, so there is no verdict.";
  const doubt = verdict === "undecided" ? " This one is too near the line to call yet." : "";
  return fairBand(tolerance, 1 - (draws + unresolved) / fights) + doubt;
}

// `decided` is the share of fights that have a winner.
function fairBand(tolerance, decided) {
  const low = Math.max(0, (decided - tolerance / 100) / 2);
  const high = Math.min(decided, (decided + tolerance / 100) / 2);
  const opening = decided > 0.999 ? "A" : `Since ${percentOf(1 - decided, 1)} of these fights have no winner, a`;
  return `${opening} fair fight is one that each side wins ${percentOf(low, 1)} to ${percentOf(high, 1)} of the time.`;
}

function outcomesBar({ sides, fights, wins_a, wins_b, draws, unresolved }) {
  const outcomes = [
    { className: "a", name: sides[0], count: wins_a },
    { className: "neither", name: "drawn", count: draws },
    { className: "neither", name: "unresolved", count: unresolved },
    { className: "b", name: sides[1], count: wins_b },
  ];
  const shown = outcomes.filter(({ className, count }) => count > 0 || className !== "neither");
  const stripe = ({ className, count }) => h("i", { className, style: `flex: ${count}` });
  const label = ({ name, count }) =>
    h("span", { title: `${counted(count)} fights` }, `${name} ${percentOf(count, fights)}`);
  return [
    h("div", { className: "outcomes", ariaHidden: "true" }, shown.map(stripe)),
    h("p", { className: "ends" }, shown.map(label)),
  ];
}

// With an `originalName`, it has columns for the original and the change too.
function figuresTable(answer, originalName) {
  const { figures, original, change } = answer;

  function cell(found, options) {
    if (!found) return h("td");
    const { value, interval } = estimateInWords(found, options);
    return h("td", {}, value, " ", h("small", {}, interval));
  }
  function row(name) {
    const before = lookUp(original, name);
    const compared = originalName && [
      h("td", {}, before && estimateInWords(before).value),
      cell(lookUp(change, name), { isChange: true }),
    ];
    return h("tr", {}, h("th", { scope: "row" }, figureLabel(answer, name)), cell(figures[name]), compared);
  }
  const titles = originalName ? ["Now", originalName, "Change"] : ["Now"];
  const headings = titles.map(title => h("th", {}, title));
  const rows = [originalName && difficultyRow(answer), figuresToShow(answer).map(row)];
  return h("table", {}, h("tr", {}, h("td"), headings), rows);
}

function difficultyRow(answer) {
  if (answer.bands.length === 0 || answer.verdict === "stalls") return null;
  const cell = difficulty => h("td", {}, difficulty && difficultyInWords(difficulty, answer));
  const cells = [answer.difficulty, answer.original_difficulty, null].map(cell);
  return h("tr", {}, h("th", { scope: "row" }, "Difficulty"), cells);
}

// Pauses are left out of a game that has none.
function figuresToShow({ figures, original }) {
  const hasPauses = figures.mean_pauses[0] > 0 || original.mean_pauses?.[0] > 0;
  return Object.keys(figures).filter(name => hasPauses || name !== "mean_pauses");
}

// `counts` has the number of fights that ended in each round.
function lengthsChart(counts) {
  const last = Math.max(1, roundByWhich(0.99, counts));
  const roundsInABar = Math.ceil(last / MOST_BARS);
  const bars = Array(Math.ceil(last / roundsInABar)).fill(0);
  for (let round = 1; round <= last; round++) bars[Math.floor((round - 1) / roundsInABar)] += counts[round];

  const tallest = Math.max(...bars);
  const columns = bars.map(bar => h("i", { style: `height: ${(100 * bar) / tallest}%` }));
  const spread = `Four in five fights end in rounds ${roundByWhich(0.1, counts)} to ${roundByWhich(0.9, counts)}`;
  const labels = [1, spread, bars.length * roundsInABar].map(label => h("span", {}, label));
  return [
    h("div", { className: "lengths", role: "img", ariaLabel: spread }, columns),
    h("p", { className: "ends" }, labels),
  ];
}

// The round by which some share of the fights have ended.
function roundByWhich(share, counts) {
  const total = counts.reduce((sum, count) => sum + count, 0);
  let ended = 0;
  for (const [round, count] of counts.entries()) {
    ended += count;
    if (ended >= share * total) return round;
  }
}
