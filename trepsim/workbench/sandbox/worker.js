// Fights away from the page, a little at a time, so that new settings are heard soon. Each fight is set beside the
// same one under the published rules, whose records are kept.

const STEP = 25;
const BETWEEN_ANSWERS = 120; // milliseconds
const FEWEST = 256; // fights in a step
const A_WON = 1;
const UNRESOLVED = 3;
let game, kernel, published, wanted, isBusy;

const jobOf = ({ space, params }) => ({ ...game.spaces[space], params, narrowest: 0 });

class Tally {
  outcomes = [0, 0, 0, 0];
  lengths = [];

  constructor(count) {
    [this.sums, this.squares] = [new Float64Array(count), new Float64Array(count)];
  }

  add(records) {
    const { outcomes, lengths, sums, squares } = this;
    for (let at = 0; at < records.length; at += 1 + sums.length) {
      outcomes[records[at]]++;
      lengths[records[at + 1]] = (lengths[records[at + 1]] ?? 0) + 1;
      for (let place = 0; place < sums.length; place++) {
        sums[place] += records[at + 1 + place];
        squares[place] += records[at + 1 + place] ** 2;
      }
    }
  }
}

// `moved` sums the squares of the changes, fight by fight: in whether side a won, and then in each measure.
function addChanges(moved, records, others) {
  for (let at = 0; at < records.length; at += moved.length) {
    moved[0] += (records[at] === A_WON) !== (others[at] === A_WON);
    for (let place = 1; place < moved.length; place++) moved[place] += (records[at + place] - others[at + place]) ** 2;
  }
}

function answerOf(job, fights, now, before, moved) {
  const { share, lead, varianceOf, average, bounds, verdict } = statistics(game.constants, fights);
  const [draws, wins_a, wins_b, unresolved] = now.outcomes;
  const [ours, theirs] = [bounds(job.measures, now), bounds(game.measures, before)];
  const byName = (win_a, each) => ({
    win_a,
    ...Object.fromEntries(job.measures.map(([name], place) => [name, each(place)])),
  });
  const metAStall = tally => (tally === now ? job : published).has_verdict && tally.outcomes[UNRESOLVED] > 0;
  const deviation = (tally, place) =>
    metAStall(tally) ? Infinity : Math.sqrt(varianceOf(tally.sums[place], tally.squares[place]));
  const figures = (tally, measures, ends) =>
    byName(share(tally.outcomes[A_WON]), place =>
      measures[place][3]
        ? share(tally.sums[place])
        : average(tally.sums[place], tally.squares[place], ends[place], deviation(tally, place)),
    );
  const shift = (total, squares) => lead((squares + total) / 2, (squares - total) / 2);
  const change = byName(shift(wins_a - before.outcomes[A_WON], moved[0]), place => {
    const total = now.sums[place] - before.sums[place];
    const [[low, high], [oldLow, oldHigh]] = [ours[place], theirs[place]];
    if (job.measures[place][3] && game.measures[place][3]) return shift(total, moved[1 + place]);
    const leastReach = Math.max(deviation(now, place), deviation(before, place));
    return average(total, moved[1 + place], [low - oldHigh, high - oldLow], leastReach);
  });
  const edge = [
    ...lead(wins_a, wins_b)
      .slice(0, 3)
      .map(end => 100 * end),
    false,
  ];
  return {
    fights,
    draws,
    wins_a,
    wins_b,
    unresolved,
    edge,
    change,
    verdict: job.has_verdict ? verdict(edge, unresolved, game.wording) : "none",
    figures: figures(now, job.measures, ours),
    original: figures(before, game.measures, theirs),
    lengths: Array.from(now.lengths, count => count ?? 0),
    is_last: fights === game.fights,
  };
}

// Unlike a timer's, this wait isn't drawn out in a tab that is out of sight.
function letMessagesIn() {
  const { port1, port2 } = new MessageChannel();
  return new Promise(resolve => ((port1.onmessage = () => resolve(port1.close())), port2.postMessage(0)));
}

async function sharpen(request) {
  const job = jobOf(request);
  const width = kernel.width;
  const isPublished = Object.keys(request.edits).length === 0;
  const [now, before, moved] = [new Tally(width - 1), new Tally(width - 1), new Float64Array(width)];
  if (isPublished) job.measures = game.measures;
  for (let done = 0, step = FEWEST, told = -Infinity; done < game.fights && request === wanted; await letMessagesIn()) {
    const began = performance.now();
    const count = Math.min(step, game.fights - done);
    const end = done + count;
    if (published.fights < end) {
      published.records.set(
        await kernel.fight(published, published.fights, end - published.fights),
        published.fights * width,
      );
      published.fights = end;
    }
    const others = published.records.subarray(done * width, end * width);
    const records = isPublished ? others : await kernel.fight(job, done, count);
    now.add(records);
    before.add(others);
    addChanges(moved, records, others);
    done = end;
    step = Math.round(Math.max(FEWEST, Math.min(MOST_AT_ONCE, 8 * step, (step * STEP) / (performance.now() - began))));
    if (done < game.fights && performance.now() - told < BETWEEN_ANSWERS) continue;
    postMessage({ edits: request.edits, sides: request.sides, ...answerOf(job, done, now, before, moved) });
    told = performance.now();
  }
}

// The first message has the game, and the published settings. Each later one has settings to try.
onmessage = async ({ data }) => {
  if (!game) {
    game = data.game;
    kernel = new Kernel(game.modules, game.seed, 1 + game.measures.length);
    published = { ...jobOf(data), records: new Int32Array(game.fights * kernel.width), fights: 0 };
    return;
  }
  wanted = data;
  if (isBusy) return;
  isBusy = true;
  for (let request; request !== wanted;) {
    request = wanted;
    await sharpen(request).catch(error => postMessage({ edits: request.edits, mistake: error.message }));
  }
  isBusy = false;
};
