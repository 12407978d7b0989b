// Fights away from the page, a little at a time, so that new settings are heard soon. Each fight is set beside the
// same one under the published rules, whose records are kept.

const STEP_TIME = 25; // milliseconds
const BETWEEN_ANSWERS = 120;
const FEWEST = 256; // fights in a step

// One scenario's kernel, and its fights under the published rules.
class Arena {
  fought = 0;

  constructor(game, request) {
    const { spaces, measures } = game.scenarios[request.scenario];
    this.scenario = request.scenario;
    this.spaces = spaces;
    this.width = 1 + measures.length;
    this.kernel = new Kernel(game.modules, game.seed, this.width);
    this.published = { ...this.jobOf(request.published), measures };
    this.records = new Int32Array(game.fights * this.width);
  }

  jobOf({ space, params, fighting }) {
    return { ...this.spaces[space], params, fighting, narrowest: 0 };
  }

  async publishedRecords(first, end) {
    if (this.fought < end) {
      const more = await this.kernel.fight(this.published, this.fought, end - this.fought);
      this.records.set(more, this.fought * this.width);
      this.fought = end;
    }
    return this.records.subarray(first * this.width, end * this.width);
  }
}

let game;
let arena;
let wanted; // the latest request
let isBusy = false;

// Unlike a timer's, this wait isn't drawn out in a tab that is out of sight.
function letMessagesIn() {
  const { port1, port2 } = new MessageChannel();
  return new Promise(resolve => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

async function sharpen(request) {
  const { scenario, edits, sides, isPublished } = request;
  if (arena?.scenario !== scenario) arena = new Arena(game, request);
  const job = isPublished ? arena.published : arena.jobOf(request);
  const pairs = new Pairs(arena.published, job);
  let step = FEWEST;
  let toldAt = -Infinity;

  while (pairs.fights < game.fights && request === wanted) {
    const began = performance.now();
    const first = pairs.fights;
    const count = Math.min(step, game.fights - first);
    const before = await arena.publishedRecords(first, first + count);
    pairs.add(before, isPublished ? before : await arena.kernel.fight(job, first, count));

    const fitting = Math.round((step * STEP_TIME) / (performance.now() - began));
    step = clip(fitting, FEWEST, Math.min(MOST_AT_ONCE, 8 * step));
    const is_last = pairs.fights === game.fights;
    if (is_last || performance.now() - toldAt >= BETWEEN_ANSWERS) {
      const answer = pairs.answer(game.constants, game.scenarios[scenario].wording);
      postMessage({ scenario, edits, sides, is_last, ...answer });
      toldAt = performance.now();
    }
    await letMessagesIn();
  }
}

async function answer(request) {
  try {
    await sharpen(request);
  } catch (error) {
    const is_outside = !(error instanceof RuleError);
    const text = is_outside ? `This browser could not run the page's programs: ${error.message}` : error.message;
    postMessage({ scenario: request.scenario, edits: request.edits, mistake: { text, is_outside } });
  }
}

// The first message has the game. Each later one is a request to fight with some settings.
onmessage = async ({ data }) => {
  if (data.game) {
    game = data.game;
    return;
  }
  wanted = data;
  if (isBusy) return;
  isBusy = true;
  let answered;
  while (answered !== wanted) {
    answered = wanted;
    await answer(answered);
  }
  isBusy = false;
};
