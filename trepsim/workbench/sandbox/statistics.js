// From sums to intervals and verdicts, as in estimates/statistics.py and estimates/measures.py. A test holds them equal.

function statistics({ Z, SKEW, FEW_FIGHTS, UNBOUNDED, FREAK }, fights) {
  const weight = (Z * Z) / fights;
  const clip = (value, low, high) => Math.min(Math.max(value, low), high);

  function wilson(mean, variance) {
    const arm = Math.sqrt(weight * Math.max(variance, 0) + (weight * weight) / 4);
    const end = sign => (mean + weight / 2 + sign * arm) / (1 + weight);
    return [clip(end(-1), 0, mean), clip(end(1), mean, 1)];
  }

  function share(count) {
    const mean = count / fights;
    return [mean, ...wilson(mean, mean * (1 - mean)), true];
  }

  function lead(ups, downs) {
    const mean = (ups - downs) / fights;
    const [low, high] = wilson((1 + mean) / 2, ((ups + downs) / fights - mean * mean) / 4);
    return [mean, Math.min(2 * low - 1, mean), Math.max(2 * high - 1, mean), true];
  }

  function varianceOf(total, squares) {
    return (Math.max(squares / fights - (total / fights) ** 2, 0) * fights) / Math.max(fights - 1, 1);
  }

  // The fights that were missed are taken to lie at least `leastReach` from the mean: at a bound, if that is Infinity.
  function average(total, squares, [low, high], leastReach) {
    const mean = total / fights;
    const variance = varianceOf(total, squares);
    const reach = fights < FEW_FIGHTS ? Infinity : Math.max(SKEW * Math.sqrt(variance), 1, leastReach);
    const arm = room => {
      const half = (weight * Math.min(room, reach)) / 2;
      return clip(half + Math.sqrt(half * half + weight * variance), 0, Math.max(room, 0));
    };
    return [mean, mean - arm(mean - low), mean + arm(high - mean), false];
  }

  // Of each measure, from its [name, low, high]. The first two are built in, and the first is the length.
  function bounds(measures, { sums, squares }) {
    const longest = measures[0][2];
    const stretch = Math.max(FREAK, longest / Math.max(sums[0] / fights, 1));
    return measures.map(([, low, high], place) => {
      const freak = place < 2 ? Infinity : Math.max(longest, Math.max(Math.sqrt(squares[place] / fights), 1) * stretch);
      return [low <= -UNBOUNDED ? Math.max(low, -freak) : low, high >= UNBOUNDED ? Math.min(high, freak) : high];
    });
  }

  function verdict([, low, high], unresolved, { tolerance, stalling }) {
    if (unresolved > stalling * fights) return "stalls";
    return Math.max(high, -low) <= tolerance ? "fair" : Math.max(low, -high) > tolerance ? "unfair" : "undecided";
  }

  return { share, lead, varianceOf, average, bounds, verdict };
}
