// Hosts the workbench in a page, as anywidget does in JupyterLab. The edits live in the address.

const game = JSON.parse(document.getElementById("game").textContent);
const controls = new Map(
  game.form.sections.flatMap(section => section.controls).map(control => [control.key, control]),
);
const worker = new Worker(URL.createObjectURL(new Blob([document.getElementById("worker").textContent])));
const state = { form: game.form, edits: {}, answer: {}, mistake: {} };
const listeners = {};
let trouble; // with the browser, and not with the settings

// The smallest module with one of WebAssembly's vector instructions.
const USES_VECTORS = Uint8Array.from(atob("AGFzbQEAAAABBQFgAAF7AwIBAAoIAQYAQQD9Dws="), letter => letter.charCodeAt(0));
const NEWER = "Open it in Chrome or Edge 110, Firefox 115, Safari 16.4, or any later version.";

// What this browser lacks, if anything.
function browserTrouble() {
  if (!globalThis.WebAssembly)
    return `This page needs WebAssembly, which this browser lacks or has switched off. ${NEWER}`;
  if (!WebAssembly.validate(USES_VECTORS))
    return `This page needs WebAssembly's vector instructions, which this browser lacks or has switched off. ${NEWER}`;
  if (!globalThis.DecompressionStream || !Array.prototype.toSpliced)
    return `This browser is too old for this page. ${NEWER}`;
}

function tell(name, value) {
  state[name] = value;
  listeners[`change:${name}`]?.();
}

function isAllowed(control, value) {
  const isWithin = (number, low, high) => Number.isInteger(number) && low <= number && number <= high;
  if (control?.kind === "number") return isWithin(value, ...control.range);
  if (control?.kind !== "side") return !!control?.options.some(([one]) => same(one, value));
  const wanted = heads(control.value).map(([kind, count], place) => {
    const given = value?.[place]?.[kind];
    const high = control.highs[place];
    return { [kind]: high && isWithin(given, 0, high) ? given : count };
  });
  return same(value, wanted);
}

// The first space that has these settings, and its params for them.
function requestFor(edits) {
  const valueOf = key => (Object.hasOwn(edits, key) ? edits[key] : controls.get(key).value);
  const space = game.spaces.findIndex(
    ({ fixed, inputs }) =>
      Object.keys(fixed).every(key => same(fixed[key], valueOf(key))) &&
      Object.keys(edits).every(key => Object.hasOwn(fixed, key) || Object.hasOwn(inputs, key)),
  );
  const { inputs, head_counts, sides } = game.spaces[space];
  const params = {};
  for (const [key, { param, picks, heads: names }] of Object.entries(inputs)) {
    if (names) heads(valueOf(key)).forEach(([, count], place) => names[place] && (params[names[place]] = count));
    else params[param] = picks ? picks.find(([one]) => same(one, valueOf(key)))[1] : valueOf(key);
  }
  const countOf = ([names, table]) => table[names.map(name => params[name]).join()];
  return { edits, space, params, sides, counts: head_counts.map(side => side.map(countOf)) };
}

// A side that is named for who is in it needs another name once its head counts change.
function sideNames({ space, sides, counts }) {
  const usual = requestFor({}).counts;
  return sides.map((name, side) => {
    const isPicked = Object.hasOwn(game.spaces[space].fixed, `matchup.${"ab"[side]}`);
    const holds = game.is_named[side] || isPicked || same(counts[side], usual[side]);
    return holds ? name : ["the first side", "the second side"][side];
  });
}

function wrongHeadCount(edits) {
  return requestFor(edits)
    .counts.map((counts, place) => {
      const size = counts.reduce((a, b) => a + b);
      const side = ["the first side", "the second side"][place] ?? `the foes of encounter ${place}`;
      if (counts.some(count => count < 0)) return `A head count of ${side} comes to less than 0.`;
      if (size < 1 || size > game.most_on_a_side)
        return `A side holds 1 to ${game.most_on_a_side} fighters, and ${side} would have ${size}.`;
    })
    .find(Boolean);
}

function ask() {
  if (trouble) return tell("mistake", { text: trouble, is_outside: true });
  const request = requestFor(state.edits);
  const text = wrongHeadCount(state.edits);
  const without = key => Object.fromEntries(Object.entries(state.edits).filter(([other]) => other !== key));
  const keys = Object.keys(state.edits);
  if (text) return tell("mistake", { text, key: keys.findLast(key => !wrongHeadCount(without(key))) ?? keys.at(-1) });
  tell("mistake", {});
  worker.postMessage({ ...request, sides: sideNames(request) });
}

function link() {
  const settings = Object.entries(state.edits).map(([key, value]) => [key, JSON.stringify(value)]);
  return `${location.href.split("#")[0]}#${new URLSearchParams(settings)}`;
}

let writing;
function edited() {
  clearTimeout(writing); // browsers limit how often the address may change
  writing = setTimeout(() => history.replaceState(null, "", link()), 150);
  notice.textContent = "";
  ask();
}

function readAddress() {
  const edits = {};
  const refused = [];
  for (const [key, text] of new URLSearchParams(location.hash.slice(1))) {
    let value = text;
    try {
      value = JSON.parse(text);
    } catch {} // a formula that was typed without its quotes
    if (!isAllowed(controls.get(key), value)) refused.push(`${key} to ${text}`.slice(0, 200));
    else if (!same(value, controls.get(key).value)) edits[key] = value;
  }
  tell("edits", edits);
  if (!refused.length) return ask();
  tell("answer", {});
  tell("mistake", {
    text: `The address sets ${refused.join(", and ")}, which this page can't do.`,
    key: "the address",
  });
}

function toml(value) {
  if (Array.isArray(value)) return `[${value.map(toml).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  return `{ ${Object.entries(value)
    .map(([key, item]) => `${toml(key)} = ${toml(item)}`)
    .join(", ")} }`;
}

function downloadVariant() {
  if (state.mistake.text && !trouble) return (notice.textContent = "Mend the mistake first.");
  const pairs = [
    ...Object.entries(game.variant),
    ...Object.entries(state.edits).map(([key, value]) => [controls.get(key).toml, value]),
  ];
  const text = pairs.map(([key, value]) => `${key} = ${toml(value)}\n`).join("");
  h("a", {
    href: `data:application/toml;charset=utf-8,${encodeURIComponent(text)}`,
    download: "my-tweak.toml",
  }).click();
}

const notice = h("span", { className: "dim", role: "status" });
async function copyLink() {
  notice.textContent = link(); // which stays, where the browser allows no copying
  await navigator.clipboard?.writeText(link()).then(() => (notice.textContent = "Copied."));
}

state.extras = [
  h(
    "p",
    { className: "tool" },
    button("Copy link", copyLink),
    button("Download as a variant", downloadVariant),
    notice,
  ),
  h(
    "p",
    { className: "dim" },
    `The address holds your settings. The variant is a rule file, to keep in the game's data folder. Seed ${game.seed}.`,
  ),
];

worker.onmessage = ({ data }) => {
  if (!sameEdits(data.edits, state.edits) || state.mistake.text) return;
  if (data.mistake) tell("mistake", { text: data.mistake, key: Object.keys(state.edits).at(-1) });
  else tell("answer", { ...game.wording, ...data });
};
worker.onerror = ({ message }) => {
  trouble = `This browser could not start the fights: ${message ?? "it allows no background work"}`;
  ask();
};
trouble = browserTrouble();
if (!trouble) worker.postMessage({ game, ...requestFor({}) });
addEventListener("hashchange", readAddress);
readAddress();
render({
  el: document.getElementById("sandbox"),
  model: {
    get: name => state[name],
    set: (name, value) => (state[name] = value),
    save_changes: edited,
    on: (event, listener) => (listeners[event] = listener),
  },
});
