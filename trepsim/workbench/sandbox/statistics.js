// From sums to intervals and verdicts, as estimates/ has it in Python. Tests hold the two equal.
// An estimate is [value, low, high, whether it is a share].

const BUILT_IN_MEASURES = 2; // which come first: the rounds and the pauses

const clip = (value, low, high) => Math.min(Math.max(value, low), high);

function statistics({ Z, SKEW, FEW_FIGHTS, UNBOUNDED, FREAK }, fights) {
  const weight = (Z * Z) / fights;

  function wilson(mean, variance) {
    const arm = Math.sqrt(weight * Math.max(variance, 0) + (weight * weight) / 4);
    const end = sign => (mean + weight / 2 + sign * arm) / (1 + weight);
    return [clip(end(-1), 0, mean), clip(end(1), mean, 1)];
  }

  function share(count) {
    const mean = count / fights;
    return [mean, ...wilson(mean, mean * (1 - mean)), true];
  }

  // The mean of scores of +1, -1 and 0.
  function lead(ups, downs) {
    const mean = (ups - downs) / fights;
    const variance = (ups + downs) / fights - mean * mean;
    const [low, high] = wilson((1 + mean) / 2, variance / 4);
    return [mean, Math.min(2 * low - 1, mean), Math.max(2 * high - 1, mean), true];
  }

  function varianceOf(total, squares) {
    const biased = Math.max(squares / fights - (total / fights) ** 2, 0);
    return (biased * fights) / Math.max(fights - 1, 1);
  }

  // The fights that were missed are taken to lie at least `leastReach` from the mean: at a bound, if that is Infinity.
  function average(total, squares, { low, high }, leastReach) {
    const mean = total / fights;
    const variance = varianceOf(total, squares);
    const reach = fights < FEW_FIGHTS ? Infinity : Math.max(SKEW * Math.sqrt(variance), 1, leastReach);
    const arm = room => {
      const half = (weight * Math.min(room, reach)) / 2;
      return clip(half + Math.sqrt(half * half + weight * variance), 0, Math.max(room, 0));
    };
    return [mean, mean - arm(mean - low), mean + arm(high - mean), false];
  }

  // The least and the most that a fight too rare to have been seen could give to one measure of a tally.
  function bounds({ measures, sums, squares }, place) {
    const { low, high } = measures[place];
    if (place < BUILT_IN_MEASURES) return { low, high };
    const mostRounds = measures[0].high;
    const stretch = Math.max(FREAK, mostRounds / Math.max(sums[0] / fights, 1));
    const usual = Math.max(Math.sqrt(squares[place] / fights), 1);
    const freak = Math.max(mostRounds, usual * stretch);
    return {
      low: low <= -UNBOUNDED ? Math.max(low, -freak) : low,
      high: high >= UNBOUNDED ? Math.min(high, freak) : high,
    };
  }

  function verdict({ wins_a, wins_b, unresolved }, { tolerance, stalling }) {
    const [, low, high] = lead(wins_a, wins_b).map(end => 100 * end);
    if (unresolved > stalling * fights) return "stalls";
    if (Math.max(high, -low) <= tolerance) return "fair";
    return Math.max(low, -high) > tolerance ? "unfair" : "undecided";
  }

  return { share, lead, varianceOf, average, bounds, verdict };
}
