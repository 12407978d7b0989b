// Which of a game's difficulty bands an answer is in, as estimates/difficulty.py has it. Tests hold the two equal.

const HAIR = 1e-6; // by which "under 5" leaves out 5 itself

// `spans` has the estimate of each figure that the bands speak of. Gives the `band`, and those that it is `perhaps`.
function difficultyOf(bands, spans) {
  const statements = bands.flatMap(band => band.statements);
  const figures = [...new Set(statements.map(({ figure }) => figure))];
  const spanOf = figure => spans[figure] ?? [NaN, NaN, NaN]; // a measure of nobody is in no range
  const band = firstBand(bands, Object.fromEntries(figures.map(figure => [figure, spanOf(figure)[0]])));

  let points = [{}];
  for (const figure of figures) {
    const own = statements.filter(statement => statement.figure === figure);
    const values = valuesToTry(own, spanOf(figure));
    points = points.flatMap(point => values.map(value => ({ ...point, [figure]: value })));
  }
  const reached = new Set(points.map(point => firstBand(bands, point)));
  const names = [...bands.map(({ name }) => name), ""];
  return { band, perhaps: names.filter(name => reached.has(name) && name !== band) };
}

function firstBand(bands, values) {
  const holds = ({ figure, scale, low, high }) => {
    const value = Number((values[figure] * scale).toFixed(7));
    return (low ?? -Infinity) <= value && value <= (high ?? Infinity);
  };
  return bands.find(({ statements }) => statements.every(holds))?.name ?? "";
}

// A value from each stretch of an interval, between the edges of bands that cross it.
function valuesToTry(statements, [, lowest, highest]) {
  const besideEdges = statements.flatMap(({ scale, low, high }) => {
    const edges = [low, high].filter(edge => edge !== null);
    return edges.flatMap(edge => [(edge - 2 * HAIR) / scale, (edge + 2 * HAIR) / scale]);
  });
  return [lowest, ...besideEdges.filter(value => lowest < value && value < highest)];
}
