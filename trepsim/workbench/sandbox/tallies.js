// Adding up the records of fights, and making an answer of the sums.

const A_WON = 1; // an outcome, as engine/totals.py numbers them

function byName(win_a, measured, withNoValue) {
  return { win_a, ...Object.fromEntries(measured.filter(([name]) => !withNoValue.includes(name))) };
}

// Of the fights under one set of rules.
class Tally {
  outcomes = [0, 0, 0, 0];
  lengths = []; // how many fights ended in each round

  constructor({ measures, has_verdict, fighting }) {
    const isOfNobody = ({ kinds }) => kinds.length > 0 && !kinds.some(kind => fighting.includes(kind));
    this.measures = measures;
    this.withNoValue = measures.filter(isOfNobody).map(({ name }) => name);
    this.hasVerdict = has_verdict;
    this.sums = new Float64Array(measures.length);
    this.squares = new Float64Array(measures.length);
  }

  add(records) {
    const { outcomes, lengths, sums, squares } = this;
    for (let at = 0; at < records.length; at += 1 + sums.length) {
      const rounds = records[at + 1];
      outcomes[records[at]]++;
      lengths[rounds] = (lengths[rounds] ?? 0) + 1;
      for (let place = 0; place < sums.length; place++) {
        sums[place] += records[at + 1 + place];
        squares[place] += records[at + 1 + place] ** 2;
      }
    }
  }

  get counts() {
    const [draws, wins_a, wins_b, unresolved] = this.outcomes;
    return { draws, wins_a, wins_b, unresolved };
  }

  // How far from a measure's mean the fights that were missed may lie. Once one has stalled, they may lie anywhere.
  reach(estimators, place) {
    if (this.hasVerdict && this.counts.unresolved > 0) return Infinity;
    return Math.sqrt(estimators.varianceOf(this.sums[place], this.squares[place]));
  }

  figures(estimators) {
    const measured = this.measures.map(({ name, is_share }, place) => {
      if (is_share) return [name, estimators.share(this.sums[place])];
      const bounds = estimators.bounds(this, place);
      return [name, estimators.average(this.sums[place], this.squares[place], bounds, this.reach(estimators, place))];
    });
    return byName(estimators.share(this.counts.wins_a), measured, this.withNoValue);
  }

  difficulty(estimators, bands) {
    const shares = Object.entries(this.counts).map(([name, count]) => [name, estimators.share(count)]);
    return difficultyOf(bands, { ...Object.fromEntries(shares), ...this.figures(estimators) });
  }

  verdict(estimators, wording) {
    return this.hasVerdict ? estimators.verdict(this.counts, wording) : "none";
  }
}

// Of the same fights under the published rules and under the present ones.
class Pairs {
  fights = 0;
  altered = 0; // the fights that went differently
  swung = 0; // those that side a won under just one of the rule sets

  constructor(published, present) {
    this.before = new Tally(published);
    this.now = new Tally(present);
    this.squares = new Float64Array(present.measures.length); // of the changes in each measure
  }

  add(before, now) {
    const { squares } = this;
    this.before.add(before);
    this.now.add(now);
    for (let at = 0; at < now.length; at += 1 + squares.length) {
      let isAltered = now[at] !== before[at];
      for (let place = 0; place < squares.length; place++) {
        const change = now[at + 1 + place] - before[at + 1 + place];
        squares[place] += change ** 2;
        isAltered ||= change !== 0;
      }
      this.fights++;
      if (isAltered) this.altered++;
      if ((now[at] === A_WON) !== (before[at] === A_WON)) this.swung++;
    }
  }

  changes(estimators) {
    const { before, now, squares } = this;
    const shift = (total, moved) => estimators.lead((moved + total) / 2, (moved - total) / 2);
    const measured = now.measures.map(({ name, is_share }, place) => {
      const total = now.sums[place] - before.sums[place];
      if (is_share && before.measures[place].is_share) return [name, shift(total, squares[place])];
      const ours = estimators.bounds(now, place);
      const theirs = estimators.bounds(before, place);
      const bounds = { low: ours.low - theirs.high, high: ours.high - theirs.low };
      const reach = Math.max(now.reach(estimators, place), before.reach(estimators, place));
      return [name, estimators.average(total, squares[place], bounds, reach)];
    });
    const inWins = shift(now.counts.wins_a - before.counts.wins_a, this.swung);
    return byName(inWins, measured, [...before.withNoValue, ...now.withNoValue]);
  }

  // In the shape that lab/answers.py gives too.
  answer(constants, wording) {
    const { before, now, fights, altered } = this;
    const estimators = statistics(constants, fights);
    const hadStalled = before.verdict(estimators, wording) === "stalls";
    return {
      fights,
      altered,
      ...now.counts,
      verdict: now.verdict(estimators, wording),
      difficulty: now.difficulty(estimators, wording.bands),
      original_difficulty: hadStalled ? null : before.difficulty(estimators, wording.bands),
      figures: now.figures(estimators),
      original: before.figures(estimators),
      change: this.changes(estimators),
      lengths: Array.from(now.lengths, count => count ?? 0),
    };
  }
}
