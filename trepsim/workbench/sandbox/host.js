// Hosts the workbench in a page, as anywidget does in JupyterLab. A worker fights, and the address keeps the settings.

const SANDBOX = {
  className: "in-page",
  canCompile: false,
  originalName: "Published",
  firstWait: "Fighting…",
  parts: bench => ({ underChanges: sharingTool(bench) }),
};
const ADDRESS_DELAY = 150; // milliseconds. Browsers limit how often the address may change
// The smallest module with one of WebAssembly's vector instructions.
const USES_VECTORS = Uint8Array.from(atob("AGFzbQEAAAABBQFgAAF7AwIBAAoIAQYAQQD9Dws="), letter => letter.charCodeAt(0));

function whatTheBrowserLacks() {
  if (!globalThis.WebAssembly) return "WebAssembly";
  if (!WebAssembly.validate(USES_VECTORS)) return "WebAssembly's vector instructions";
  if (!globalThis.DecompressionStream || !Array.prototype.toSpliced) return "the JavaScript of 2023";
}

// The workbench's model. `get`, `set`, `save_changes` and `send` are as in anywidget.
class Page {
  state = { scenario: "", edits: {}, answer: {}, mistake: {}, lines: {} };

  constructor(element) {
    this.bench = new Bench(this, SANDBOX);
    element.append(this.bench.element);
    this.startWorker();
    this.readAddress();
    addEventListener("hashchange", () => this.readAddress());
  }

  get(name) {
    const { form, labels } = game.scenarios[this.state.scenario];
    if (name === "form") return { ...form, others: [...everyControl.values()] };
    return name === "labels" ? labels : this.state[name];
  }

  set(name, value) {
    this.state[name] = value;
  }

  save_changes() {
    clearTimeout(this.writing);
    this.writing = setTimeout(() => history.replaceState(null, "", linkTo(this.state)), ADDRESS_DELAY);
    this.fight();
  }

  // The only request here is to take pasted settings.
  send({ text }) {
    const { scenario, edits, refused } = readLines(text);
    const number = (this.state.lines.number ?? 0) + 1;
    if (!text.trim()) return this.show({ lines: { number, text: "Paste the settings in the box first." } });
    if (refused.length > 0) {
      const complaint = `This page has no such setting, so nothing was changed:\n${refused.join("\n")}`;
      return this.show({ lines: { number, text: complaint } });
    }
    Object.assign(this.state, { scenario, edits, lines: { number, is_taken: true } });
    this.save_changes();
  }

  show(changes) {
    Object.assign(this.state, changes);
    this.bench.update();
  }

  startWorker() {
    const lack = whatTheBrowserLacks();
    if (lack) {
      const advice = "Open it in Chrome or Edge 110, Firefox 115, Safari 16.4, or any later version.";
      return this.bench.giveUp(`This page needs ${lack}, which this browser lacks or has switched off. ${advice}`);
    }
    const script = new Blob([document.getElementById("worker").textContent]);
    this.worker = new Worker(URL.createObjectURL(script));
    this.worker.onmessage = ({ data }) => this.hear(data);
    this.worker.onerror = () => this.bench.giveUp("This browser would not run the page's fights in the background.");
    this.worker.postMessage({ game });
  }

  readAddress() {
    clearTimeout(this.writing);
    const { scenario, edits, refused } = readLink(location.href);
    Object.assign(this.state, { scenario, edits });
    if (refused.length === 0) return this.fight();
    const text = `The address sets ${refused.join(", and ")}, which this page can't do.`;
    this.show({ answer: {}, mistake: { text, key: "the address" } });
  }

  fight() {
    const settings = { scenario: this.state.scenario, edits: this.state.edits };
    const mistake = mistakeIn(settings);
    if (!mistake) this.worker?.postMessage(requestFor(settings));
    this.show({ mistake: mistake || {} });
  }

  hear(reply) {
    const { scenario, edits, mistake } = this.state;
    if (reply.scenario !== scenario || !sameEdits(reply.edits, edits) || mistake.text) return;
    if (reply.mistake) this.show({ mistake: { key: Object.keys(edits).at(-1), ...reply.mistake } });
    else this.show({ answer: { ...game.scenarios[scenario].wording, ...reply } });
  }
}

new Page(document.getElementById("sandbox"));
