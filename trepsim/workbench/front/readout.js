// The answer: who wins, the measures beside the original's, how long fights last, and what was changed.

function headline({ answer, mistake, isTyping, isCurrent }, bench) {
  const status = mistake
    ? mistake.is_outside
      ? "No fights can be fought."
      : "Out of date. Mend this mistake:"
    : isTyping
      ? "Out of date. Press Enter to try what you typed."
      : "";
  const fault =
    status &&
    h(
      "div",
      { className: "mistake", role: "alert" },
      h("b", {}, status),
      mistake && [
        h("pre", {}, mistake.text),
        mistake.key && [
          bench.controlOf(mistake.key) && button("Show me", () => bench.reveal(mistake.key)),
          " ",
          button("Undo it", () => bench.undoMistake(mistake.key)),
        ],
      ],
    );
  if (!answer.fights)
    return (
      fault ||
      h(
        "p",
        { className: "finding" },
        `Fighting…${bench.isLab ? " The very first run compiles for half a minute." : ""}`,
      )
    );
  const [measure] = answer.verdict === "none" ? Object.keys(answer.figures).slice(3) : [];
  const name = measure ?? "win_a";
  const [value, interval] = estimate(answer.figures[name]);
  const subject = measure ? `${answer.labels[measure]}:` : `${capital(answer.sides[0])} wins`;
  const verdict = answer.verdict !== "none" && [
    ": ",
    h("b", { className: `verdict ${answer.verdict}` }, answer.draws === answer.fights ? "all draws" : answer.verdict),
  ];
  return [
    h("p", { className: "finding" }, `${subject} ${value} `, h("small", {}, interval), verdict),
    !isCurrent && !fault && h("p", { className: "waiting" }, "Out of date. Fighting…"),
    fault,
  ];
}

function verdictInWords({ verdict, tolerance, stalling, draws, unresolved, fights }) {
  if (verdict === "none") return "These fights stop after a set number of rounds, so there is no verdict.";
  if (verdict === "stalls")
    return `${((100 * unresolved) / fights).toFixed(1)}% of fights never end. Past ${100 * stalling}% the rules stall, and are neither fair nor unfair.`;
  if (draws === fights) return "Every fight is a draw: both sides fall together, and nobody wins.";
  const noWinner = (100 * (draws + unresolved)) / fights;
  const low = Math.max(0, (100 - noWinner - tolerance) / 2);
  const high = Math.min(100 - noWinner, (100 - noWinner + tolerance) / 2);
  const opening = noWinner < 0.1 ? "A" : `Since ${noWinner.toFixed(1)}% of these fights have no winner, a`;
  const doubt = verdict === "undecided" ? " This one is too near the line to call yet." : "";
  return `${opening} fair fight is one that each side wins ${low.toFixed(1)}% to ${high.toFixed(1)}% of the time.${doubt}`;
}

function outcomes({ sides, fights, wins_a, wins_b, draws, unresolved }) {
  const parts = [
    ["a", sides[0], wins_a],
    ["neither", "drawn", draws],
    ["neither", "unresolved", unresolved],
    ["b", sides[1], wins_b],
  ].filter(([kind, , count]) => count || kind !== "neither");
  return [
    h(
      "div",
      { className: "outcomes", ariaHidden: "true" },
      parts.map(([className, , count]) => h("i", { className, style: `flex: ${count}` })),
    ),
    h(
      "p",
      { className: "ends" },
      parts.map(([, name, count]) =>
        h("span", { title: `${counted(count)} fights` }, `${name} ${((100 * count) / fights).toFixed(1)}%`),
      ),
    ),
  ];
}

function figuresTable({ figures, original, change, labels, sides }, isChanged, originalName) {
  const cell = (found, isChange) => {
    const [value, interval] = found ? estimate(found, isChange) : ["", ""];
    return h("td", {}, value, " ", h("small", {}, interval));
  };
  const names = Object.keys(figures).filter(name => name !== "mean_pauses" || figures[name][0] || original[name]?.[0]);
  const titles = ["", "Now", ...(isChanged ? [originalName, "Change"] : [])];
  return h(
    "table",
    {},
    h(
      "tr",
      {},
      titles.map(title => h(title ? "th" : "td", {}, title)),
    ),
    names.map(name =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, labels[name] ?? `${capital(sides[0])} wins`),
        cell(figures[name]),
        isChanged && [h("td", {}, original[name] && estimate(original[name])[0]), cell(change[name], true)],
      ),
    ),
  );
}

// `counts` has the fights that ended in each round.
function lengthsChart(counts) {
  const total = counts.reduce((sum, count) => sum + count, 0);
  const roundBy = share => {
    let sum = 0;
    return counts.findIndex(count => (sum += count) >= share * total);
  };
  const last = Math.max(1, roundBy(0.99));
  const size = Math.ceil(last / 60);
  const bars = Array(Math.ceil(last / size)).fill(0);
  counts.slice(1, last + 1).forEach((count, index) => (bars[Math.floor(index / size)] += count));
  const tallest = Math.max(...bars);
  const spread = `Four in five fights end in rounds ${roundBy(0.1)} to ${roundBy(0.9)}`;
  return [
    h(
      "div",
      { className: "lengths", role: "img", ariaLabel: spread },
      bars.map(bar => h("i", { style: `height: ${(100 * bar) / tallest}%` })),
    ),
    h("p", { className: "ends" }, h("span", {}, "1"), h("span", {}, spread), h("span", {}, bars.length * size)),
  ];
}

function details([answer, originalName]) {
  if (!answer.fights) return [];
  const isChanged = Object.values(answer.change).some(([value]) => value) || Object.keys(answer.edits ?? {}).length > 0;
  return [
    outcomes(answer),
    h("p", {}, verdictInWords(answer)),
    figuresTable(answer, isChanged, originalName),
    lengthsChart(answer.lengths),
    h(
      "p",
      { className: "dim effort" },
      `${counted(answer.fights)} fights${answer.is_last ? "" : ", and sharpening"}. `,
      "Brackets are 95% intervals.",
      isChanged && " Changes are on the same dice, and a share's is in points.",
    ),
    answer.remarks?.map(remark => h("p", { className: "remark" }, remark)),
  ];
}

function changesList({ changes, canUndo, canRedo, isSaved, hasFile }, bench) {
  const reset = button(hasFile ? "Reset to saved" : "Reset all", () => bench.replace(bench.saved), {
    disabled: isSaved,
  });
  const steps = [
    button("Undo", () => bench.undo(), { disabled: !canUndo }),
    button("Redo", () => bench.redo(), { disabled: !canRedo }),
  ];
  const row = ({ key, title, words, isSaved }) => {
    const label = isSaved ? "Remove" : "Take back";
    return h(
      "li",
      {},
      h("span", {}, h("b", {}, title), ` ${words} `, isSaved && h("small", {}, "saved")),
      button(label, () => bench.takeBack(key), { ariaLabel: `${label} ${title}` }),
    );
  };
  return [h("h3", {}, "Changes", h("span", { className: "tool" }, steps, reset)), h("ul", {}, changes.map(row))];
}
