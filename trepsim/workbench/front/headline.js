// The answer in one line, which stays in sight; or why there is no answer to the settings as they stand.

function headline(bench) {
  const shown = h("div");
  const spoken = h("p", { className: "spoken", role: "status" }); // for screen readers, who want just the last answer
  const sameness = new Sameness();
  const draw = redrawing(shown, state => headlineParts(state, bench));

  function update({ answer, mistake, isTyping, isCurrent }) {
    const remark = isCurrent && sameness.remarkOn(answer);
    const canShow = !!mistake?.key && !!bench.controlOf(mistake.key);
    draw({ answer, mistake, isTyping, isCurrent, remark, canShow });
    if (isCurrent && answer.is_last) spoken.textContent = shown.textContent;
  }
  return { element: h("div", { className: "headline", tabIndex: -1 }, shown, spoken), update };
}

function headlineParts({ answer, mistake, isTyping, isCurrent, remark, canShow }, bench) {
  const typingAlert = isTyping && alertOf("Out of date. Press Enter to try what you typed.");
  const alert = mistake ? mistakeAlert(mistake, canShow, bench) : typingAlert;
  if (!answer.fights) return alert || h("p", { className: "finding" }, bench.host.firstWait);
  const waiting = !isCurrent && !alert && h("p", { className: "waiting" }, "Out of date. Fighting…");
  return [finding(answer), remark && h("p", { className: "remark" }, remark), waiting, alert];
}

function alertOf(title, ...more) {
  return h("div", { className: "mistake", role: "alert" }, h("b", {}, title), more);
}

function mistakeAlert({ text, key, is_outside }, canShow, bench) {
  if (is_outside) return alertOf("No fights can be fought.", h("p", {}, text));
  const show = canShow && button("Show me", () => bench.sections.reveal(key));
  const undo = key && button("Undo it", () => bench.undoMistake(key));
  return alertOf("Out of date. Mend this mistake:", h("pre", {}, text), toolbar(show, undo));
}

// Fights that are cut short on purpose have no winner to speak of, so those lead with the game's first measure.
function finding(answer) {
  const hasValue = name => Object.hasOwn(answer.figures, name);
  const measure = answer.verdict === "none" ? answer.own_measures.find(hasValue) : undefined;
  const subject = measure ? `${figureLabel(answer, measure)}:` : figureLabel(answer, "win_a");
  const { value, interval } = estimateInWords(answer.figures[measure ?? "win_a"]);
  const { word, tone } = judgement(answer);
  const verdict = word && [": ", h("b", { className: `verdict ${tone}` }, word)];
  return h("p", { className: "finding" }, `${subject} ${value} `, h("small", {}, interval), verdict);
}

// The designer's own word for the fight where the game has bands, and otherwise whether it is fair.
function judgement(answer) {
  const { verdict, draws, fights, bands } = answer;
  if (draws === fights) return { word: "all draws", tone: "" };
  if (bands.length > 0 && verdict !== "stalls")
    return { word: difficultyInWords(answer.difficulty, answer), tone: "band" };
  return verdict === "none" ? {} : { word: verdict, tone: verdict };
}

// Notices a change that makes no difference, since its slider would otherwise look broken.
class Sameness {
  earlier = null; // the settings before these, with their results at each number of fights
  present = null;

  remarkOn(answer) {
    const { edits, scenario, fights } = answer;
    if (!sameEdits(edits, this.present?.edits) || scenario !== this.present.scenario) {
      if (this.present?.isFinished) this.earlier = this.present;
      this.present = { edits, scenario, results: new Map() };
    }
    const values = Object.values(answer.figures).map(([value]) => value);
    this.present.results.set(fights, [answer.draws, answer.unresolved, ...values]);
    this.present.isFinished = answer.is_last;

    if (answer.altered === 0 && Object.keys(edits).length > 0)
      return `Your changes make no difference to any of these ${counted(fights)} fights.`;
    const alike = this.fightsAlike();
    return alike && `Your last change made no difference to the results of ${counted(alike)} fights.`;
  }

  // The most fights that were fought with both settings, if those gave just the same results.
  fightsAlike() {
    const { earlier, present } = this;
    if (earlier?.scenario !== present.scenario || sameEdits(earlier.edits, present.edits)) return null;
    const shared = [...present.results.keys()].filter(fights => earlier.results.has(fights));
    const isAlike = fights => same(present.results.get(fights), earlier.results.get(fights));
    return shared.every(isAlike) ? shared.at(-1) : null;
  }
}
