// Asking Python for the smallest moves of the free sliders that reach a goal.

// A goal is a `word`, such as "fair" or "hard", or else a `figure` that is to have some value.
function goalsOf(answer) {
  if (!answer.fights) return [];
  const verdicts = answer.verdict === "none" ? [] : ["fair"];
  const words = answer.bands.length > 0 ? answer.bands.map(({ name }) => name) : verdicts;
  const figures = figuresToShow(answer).map(figure => {
    const [, , , isShare] = answer.figures[figure];
    return { label: `${figureLabel(answer, figure)}…`, figure, isShare };
  });
  return [...words.map(word => ({ label: word, word })), ...figures];
}

function goalChooser(bench) {
  const menu = h("select", { ariaLabel: "Aim for", onchange: () => bench.update() });
  const number = h("input", {
    type: "number",
    step: "any",
    ariaLabel: "Value to aim for",
    oninput: () => bench.update(),
  });
  const unit = h("span", {}, "%");
  let goals = [];
  const draw = redrawing(menu, labels => labels.map(label => h("option", {}, label)));

  // Gives the goal as it now stands.
  function update(answer) {
    const chosen = goals[menu.selectedIndex]?.label;
    goals = goalsOf(answer);
    const labels = goals.map(({ label }) => label);
    const middleBand = Math.floor(Math.max(0, (answer.bands?.length ?? 0) - 1) / 2);
    draw(labels);
    menu.selectedIndex = labels.includes(chosen) ? labels.indexOf(chosen) : middleBand;
    const { word, figure, isShare } = goals[menu.selectedIndex] ?? {};
    number.hidden = !figure;
    unit.hidden = !isShare;
    if (!figure) return { word };
    return { figure, value: number.value && number.value + (isShare ? "%" : "") };
  }
  return { elements: ["Aim for", menu, number, unit], update };
}

function searchTool(bench) {
  const chooser = goalChooser(bench);
  const start = button("", search);
  const stop = button("Stop", () => bench.ask("stop"));
  const why = h("span", { className: "dim" });
  const found = h("div", { role: "status" });
  const draw = redrawing(found, report);
  const free = () => bench.levers.all().filter(lever => bench.levers.isFree(lever));
  let goal;

  function search() {
    const described = ({ id, control, place, value, range }) => ({ id, path: control.path, place, value, range });
    bench.ask("search", { goal, levers: free().map(described) });
  }

  function widenAndSearch() {
    for (const lever of free()) bench.levers.widen(lever);
    search();
  }

  function offerRow({ moves, outcome }, action) {
    const levers = bench.levers.all().filter(lever => Object.hasOwn(moves, lever.id));
    const words = levers.map(lever => `${lever.title} ${lever.value} → ${moves[lever.id]}`).join(", ");
    const withMove = (edits, lever) => bench.levers.moved(edits, lever, moves[lever.id]);
    const apply = () => bench.setEdits(levers.reduce(withMove, bench.edits));
    const text = h("span", {}, h("b", {}, words), h("br"), outcome);
    return h("li", {}, text, button(action, apply, { ariaLabel: `${action}: ${words}` }));
  }

  function report({ text, share, offers, is_found, is_whole }) {
    const progress = share !== undefined && h("progress", { value: share, ariaLabel: "Searching" });
    if (!offers) return [text && h("p", {}, text), progress];
    const rows = offers.map(offer => offerRow(offer, is_found ? "Apply" : "Apply anyway"));
    if (is_found) return [h("p", {}, "The smallest changes that were found to do it:"), h("ul", {}, rows)];
    const tried = is_whole ? "" : " that was tried";
    return [
      h("p", {}, `No setting of the free sliders${tried} clearly does it. The nearest:`),
      h("ul", {}, rows),
      button("Widen their ranges and look again", widenAndSearch),
    ];
  }

  // Why there is no searching just now, if there isn't.
  function obstacle(answer) {
    if (goal.word && goal.word === judgement(answer).word) return `It is ${goal.word} already.`;
    if (goal.figure && !goal.value) return "Type the value that you want.";
    if (free().length === 0) return "First free a slider, by clicking “locked” beside it.";
  }

  function update({ answer, isCurrent }) {
    goal = chooser.update(answer);
    const state = isCurrent ? bench.model.get("search") : {};
    const isSearching = state.share !== undefined;
    const hindrance = isCurrent && obstacle(answer);
    const count = free().length;
    start.textContent = goal.word ? `Make it ${goal.word}` : "Reach it";
    start.disabled = !isCurrent || isSearching || !!hindrance;
    stop.hidden = !isSearching;
    why.textContent = hindrance || `by moving the ${count === 1 ? "free slider" : `${count} free sliders`}`;
    draw(state);
  }
  const element = h("div", { className: "search" }, toolbar(chooser.elements), toolbar(start, stop, why), found);
  return { element, update };
}
