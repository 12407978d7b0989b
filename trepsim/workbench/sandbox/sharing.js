// How settings travel: in the page's address, and as lines of a rule file. Reading either gives the `scenario` and
// the `edits`, and lists whatever was `refused`.

const SCENARIO_LINE = "# Scenario: ";
const ELSEWHERE = "~"; // in a link, before an edit that is for other scenarios than the one that is shown
const LONGEST_QUOTE = 200;

// Takes each setting as { key, value, written }.
function settingsFrom(given) {
  const settings = { scenario: "", edits: {}, refused: [] };
  const scenario = given.findLast(({ key }) => key === game.scenario_key);
  if (scenario && Object.hasOwn(game.scenarios, scenario.value)) settings.scenario = String(scenario.value);
  else if (scenario) settings.refused.push(scenario.written.slice(0, LONGEST_QUOTE));

  const controls = controlsOf(settings.scenario);
  for (const { key, value, written } of given.filter(({ key }) => key !== game.scenario_key)) {
    const control = controls.get(key) ?? everyControl.get(key);
    if (isAllowed(control, value)) settings.edits = editsWith(settings.edits, control, value);
    else settings.refused.push(written.slice(0, LONGEST_QUOTE));
  }
  return settings;
}

// Text that is not JSON stands for itself, as a formula does that was typed without its quotes.
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function linkTo({ scenario, edits }) {
  const marked = key => (game.scenarios[scenario].ignores.includes(key) ? ELSEWHERE + key : key);
  const pairs = Object.entries(edits).map(([key, value]) => [marked(key), JSON.stringify(value)]);
  if (scenario) pairs.unshift([game.scenario_key, JSON.stringify(scenario)]);
  return `${location.href.split("#")[0]}#${new URLSearchParams(pairs)}`;
}

// A link from another page names keys as `--set` does, so there they are laid over the scenario.
function readLink(link) {
  const address = new URLSearchParams(link.split("#")[1]);
  const scenario = String(parsed(address.get(game.scenario_key) ?? ""));
  const shown = Object.hasOwn(game.scenarios, scenario) ? [...controlsOf(scenario).values()] : [];
  const keyOf = name => {
    if (name.startsWith(ELSEWHERE)) return name.slice(ELSEWHERE.length);
    return shown.find(({ setting }) => setting === name)?.key ?? name;
  };
  return settingsFrom(
    [...address].map(([name, text]) => ({ key: keyOf(name), value: parsed(text), written: `${name} to ${text}` })),
  );
}

function toml(value) {
  if (Array.isArray(value)) return `[${value.map(toml).join(", ")}]`;
  if (!isTable(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, item]) => `${toml(key)} = ${toml(item)}`);
  return `{ ${entries.join(", ")} }`;
}

// A whole variant, which a project's data folder, the lab and this page can all take.
function linesOf({ scenario, edits }) {
  const opening = Object.entries(game.variant).map(([key, value]) => `${key} = ${toml(value)}`);
  const changes = Object.entries(edits).map(([key, value]) => `${everyControl.get(key).toml} = ${toml(value)}`);
  const ending = scenario ? [SCENARIO_LINE + scenario] : [];
  return [...opening, ...changes, ...ending].join("\n") + "\n";
}

// Reads what `linesOf` writes, as mail and chat may have passed it on; or a link.
function readLines(text) {
  if (/^\s*(https?|file):\S*\s*$/.test(text)) return readLink(text.trim());
  const unquoted = line => line.replace(/^[>\s]+/, "").trimEnd();
  const lines = text.replaceAll("\u00a0", " ").split("\n").map(unquoted);
  return settingsFrom(lines.map(readLine).filter(Boolean));
}

const QUOTED = /"(?:\\.|[^"\\])*"/.source;
const KEY_AND_VALUE = new RegExp(`^((?:${QUOTED}|[^="])+?)\\s*=\\s*(.*)$`);
const KEY_OR_TEXT = new RegExp(`(${QUOTED}|[\\w-]+)\\s*=|${QUOTED}`, "g");

function readLine(written) {
  if (written.startsWith(SCENARIO_LINE))
    return { key: game.scenario_key, value: written.slice(SCENARIO_LINE.length), written };
  if (written === "" || written.startsWith("#")) return null;
  const straight = written.includes('"') ? written : written.replace(/[“”]/g, '"');
  const [, name, value = ""] = straight.match(KEY_AND_VALUE) ?? [];
  if (Object.hasOwn(game.variant, name)) return null;
  const control = [...everyControl.values()].find(({ key, toml }) => name === toml || name === key);
  const asJson = (whole, key) => (key ? `${key.startsWith('"') ? key : `"${key}"`}:` : whole);
  return { key: control?.key, value: parsed(value.replace(KEY_OR_TEXT, asJson)), written };
}

function sharingTool(bench) {
  const message = h("span", { className: "dim", role: "status" });
  const fallback = h("pre");
  const isOnline = location.protocol !== "file:"; // a link to a file on this disk would be no use to anyone else
  const settings = () => ({ scenario: bench.scenario, edits: bench.edits });
  let shared;

  async function copy(text) {
    try {
      await navigator.clipboard.writeText(text);
      message.textContent = "Copied.";
    } catch {
      message.textContent = "This browser won't copy for you. Copy it from here:";
      fallback.textContent = text;
    }
  }

  function download() {
    const href = `data:application/toml;charset=utf-8,${encodeURIComponent(linesOf(settings()))}`;
    h("a", { href, download: "my-tweak.toml" }).click();
  }
  const buttons = [
    isOnline && button("Copy link", () => copy(linkTo(settings()))),
    button("Copy settings", () => copy(linesOf(settings()))),
    button("Download as a variant", download),
  ].filter(Boolean);
  const pasting = linesBox(bench, {
    title: "Paste someone's settings",
    name: "Settings to use",
    help: "They take the place of yours. Undo brings yours back.",
    example: "The text that Copy settings gave them",
    action: "Use these settings",
  });

  function update({ mistake }) {
    for (const one of buttons) one.disabled = !!mistake && !mistake.is_outside;
    pasting.update();
    if (same(shared, settings())) return;
    shared = settings();
    message.textContent = "";
    fallback.textContent = "";
  }
  const help = "Settings are plain text, to send to anyone who has this page. A variant is the same text as a file.";
  return { element: h("div", {}, toolbar(buttons, message), fallback, aside(help), pasting.element), update };
}
