// Presses every control of a page, and checks that each does what it says. clicking.py runs it, and takes over where
// a link leaves the page or gives a file. `mostAlike` limits how many controls of one kind are tried.
async ({ mostAlike, patience }) => {
  const CONTROLS = "a, button, summary, input, select, textarea, [role=button], [role=link], [onclick]";
  const report = { pressed: {}, faults: [], links: [], files: [] };
  const seen = new Set();
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const text = selector => document.querySelector(selector)?.textContent ?? "";
  const nameOf = control => (control.ariaLabel ?? control.textContent).trim();
  const isShown = element => element.checkVisibility();
  const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

  function check(holds, otherwise) {
    if (!holds) throw new Error(otherwise);
  }

  async function until(holds, otherwise) {
    const deadline = performance.now() + patience;
    while (!holds()) {
      check(performance.now() < deadline, otherwise);
      await new Promise(resolve => setTimeout(resolve, 2));
    }
  }

  // A mouse driven from outside would take ten times as long, so this checks that one could reach the control.
  function reach(control) {
    control.scrollIntoView({ block: "center" });
    const isOnTop = box => control.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    check([...control.getClientRects()].some(isOnTop), "is covered by something else");
    check(!control.disabled, "is disabled");
  }

  function press(control) {
    reach(control);
    control.click();
  }

  function enter(control, value) {
    reach(control);
    control.value = value;
    for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
  }

  // Presses a control, and stops the browser as it sets off.
  async function departure(control) {
    let leaving;
    navigation.onnavigate = event => {
      if (event.navigationType === "replace" && event.destination.sameDocument) return; // the page notes its state
      event.preventDefault();
      leaving = { url: event.destination.url, name: event.downloadRequest };
    };
    try {
      press(control);
      await until(() => leaving, "leads nowhere");
    } finally {
      navigation.onnavigate = null;
    }
    return leaving;
  }

  // Links and downloads

  async function link(control) {
    const { url } = await departure(control);
    report.links.push({ says: nameOf(control), url, isProse: !!control.closest("main p") });
  }

  function anchor(control) {
    press(control);
    const box = document.querySelector(":target")?.getBoundingClientRect();
    check(box && box.bottom > 0 && box.top < innerHeight, "doesn't bring its place into sight");
  }

  async function download(control) {
    const { url, name } = await departure(control);
    const rows = control.closest(".table")?.querySelector("tbody").rows.length;
    report.files.push({ says: nameOf(control), name, rows, text: await (await fetch(url)).text() });
  }

  // Things that open and close

  async function toggle(control, isOpen, inside) {
    const wasOpen = isOpen();
    for (const wanted of [!wasOpen, wasOpen]) {
      press(control);
      check(isOpen() === wanted, wanted ? "doesn't open" : "doesn't close");
      if (wanted && inside) await tryAll(inside);
    }
  }

  function summary(control) {
    const details = control.parentElement;
    return toggle(control, () => all(":scope > :not(summary)", details).some(isShown), details);
  }

  async function cell(control) {
    const row = document.getElementById(control.hash.slice(1));
    press(control);
    const card = document.querySelector("dialog[open]");
    check(card, "opens no card");
    const textsOf = cells => [...cells].map(one => one.textContent);
    check(same(textsOf(all("dd", card)), textsOf(row.cells)), "opens the card of another row");
    await tryAll(card);
    card.querySelector("button").click(); // in case enough of those have been tried
  }

  function close(control) {
    const card = control.closest("dialog");
    press(control);
    check(!card.open, "leaves the card open");
  }

  // Tables

  const rowsOf = control => all("tbody tr", control.closest(".table"));
  const columnOf = (rows, place) => rows.map(row => row.cells[place].cloneNode(true)).map(bareText);

  function bareText(cell) {
    for (const extra of all("small, .cell-link", cell)) extra.remove();
    return cell.textContent.trim();
  }

  function sort(control) {
    for (const way of [1, -1]) {
      press(control);
      const texts = columnOf(rowsOf(control), control.parentElement.cellIndex);
      const values = texts.map(one => parseFloat(one.replace("−", "-").replaceAll(",", "")));
      const numbers = values.filter(value => !isNaN(value));
      const words = texts.filter((_, place) => isNaN(values[place]));
      const alphabetical = new Intl.Collator("en", { numeric: true }).compare;
      check(same(numbers, numbers.toSorted((a, b) => way * (a - b))), `leaves numbers out of order: ${texts}`);
      check(same(words, words.toSorted((a, b) => way * alphabetical(a, b))), `leaves words out of order: ${texts}`);
    }
  }

  function filterButton(control) {
    const panel = control.closest(".table").querySelector(".filters");
    return toggle(control, () => isShown(panel), panel);
  }

  function filter(control) {
    const shown = () => rowsOf(control).filter(row => !row.hidden);
    const before = shown();
    if (control.matches("select")) {
      const choice = control.options[control.length - 1].value;
      const place = all("thead th", control.closest(".table")).findIndex(one => nameOf(one) === nameOf(control));
      enter(control, choice);
      check(same([...new Set(columnOf(shown(), place))], [choice]), `doesn't keep just the rows with ${choice}`);
    } else {
      enter(control, "zzzz");
      check(shown().length === 0, "keeps rows that don't match");
    }
    enter(control, "");
    check(shown().length === before.length, "doesn't bring the rows back");
  }

  function showAll(control) {
    const promised = Number(nameOf(control).match(/\d+/));
    press(control);
    check(rowsOf(control).filter(isShown).length === promised, "shows another number of rows");
  }

  // The encounter builder

  function builder(control) {
    const before = text(".builder output b");
    enter(control, control.matches("select") ? control.options[control.length - 1].value : Number(control.value) + 9);
    check(text(".builder output b") !== before, "leaves the total as it was");
  }

  // The sandbox

  const changes = () => all(".workbench .changes li b").map(nameOf);
  const buttonCalled = name => all(".workbench button").find(one => nameOf(one).startsWith(name));
  const answered = () => until(() => !document.querySelector(".out-of-date"), "gets no answer");

  async function withChange(control, job) {
    const before = control.value;
    if (control.matches("select")) enter(control, [...control.options].find(one => !one.selected).value);
    else enter(control, Number(before) + (before === control.max ? -1 : 1));
    check(changes().length === 1, "isn't listed as a change");
    await job();
    if (changes().length > 0) press(buttonCalled("Take back"));
    check(changes().length === 0 && control.value === before, "can't be taken back");
  }

  const withSomeChange = job => withChange(all(".workbench [type=range]").find(isShown), job);

  // One scenario may be the game's own fight over again, but they can't all be.
  async function scenario(control) {
    const answers = new Set();
    for (const option of [...control.options].reverse()) {
      enter(control, option.value);
      await answered();
      answers.add(text(".matchup") + text(".finding"));
      await tryAll(document.querySelector(".sections"));
    }
    check(answers.size > 1, "has one answer for every scenario");
  }

  function stepBack(control) {
    return withSomeChange(() => {
      press(control);
      check(changes().length === 0, "leaves the change");
    });
  }

  function redo(control) {
    return withSomeChange(() => {
      press(buttonCalled("Undo"));
      press(control);
      check(changes().length === 1, "doesn't bring the change back");
    });
  }

  // What is copied must give the same change once it is pasted.
  function copyAndPaste(copy) {
    return withSomeChange(async () => {
      const wanted = text(".changes ul");
      await navigator.clipboard.writeText("");
      press(copy);
      await until(() => text(".workbench").includes("Copied."), "copies nothing");
      press(buttonCalled("Reset"));
      const lines = document.querySelector(".lines");
      const wasOpen = lines.open;
      lines.open = true;
      enter(lines.querySelector("textarea"), await navigator.clipboard.readText());
      press(lines.querySelector("button"));
      lines.open = wasOpen;
      check(text(".changes ul") === wanted, "doesn't carry the settings");
    });
  }

  // Each kind of control, with how to know one and how to try it. The first that fits is taken.
  const is = (selector, name = /./s) => control => control.matches(selector) && name.test(nameOf(control) || "?");
  const KINDS = [
    ["download", is("a[download]"), download],
    ["link to another site", control => control.matches("a[href]") && control.origin !== location.origin, () => {}],
    ["heatmap cell", is(".map a[href^='#']"), cell],
    ["link within the page", is("a[href^='#']"), anchor],
    ["link of the menu", is("nav a[href]"), link],
    ["link of a row", is(".cell-link a[href]"), link],
    ["link", is("a[href]"), link],
    ["summary", is("details > summary"), summary],
    ["Show code", is("#code"), control => toggle(control, () => all(".input").some(isShown))],
    ["Close", is("dialog button", /^Close$/), close],
    ["sortable heading", is(".table th button"), sort],
    ["Filter", is(".table button", /^Filter$/), filterButton],
    ["filter", is(".filters :is(input, select)"), filter],
    ["download", is(".table button", /^Download CSV$/), download],
    ["Show all", is(".table button", /^Show all \d+ rows$/), showAll],
    ["encounter builder", is(".builder :is(input, select)"), builder],
    ["sandbox setting", is(".workbench .row :is([type=range], select)"), control => withChange(control, answered)],
    ["sandbox scenario", is(".workbench > .tool select"), scenario],
    ["sandbox button", is(".workbench button", /^(Undo|Reset all)$/), stepBack],
    ["sandbox button", is(".workbench button", /^Redo$/), redo],
    ["sandbox button", is(".workbench button", /^Copy (link|settings)$/), copyAndPaste],
    ["sandbox button", is(".workbench .lines :is(textarea, button)"), () => copyAndPaste(buttonCalled("Copy settings"))],
    ["download", is(".workbench button", /^Download as a variant$/), control => withSomeChange(() => download(control))],
  ];

  async function tryOne(control) {
    const [kind, , attempt] = KINDS.find(([, fits]) => fits(control)) ?? [];
    if (report.pressed[kind] >= mostAlike) return;
    try {
      check(kind, "is a kind of control that this test doesn't know");
      report.pressed[kind] = (report.pressed[kind] ?? 0) + 1;
      await attempt(control);
    } catch (error) {
      report.faults.push(`<${control.localName}> “${nameOf(control)}” ${error.message}`.slice(0, 400));
    }
  }

  // Until there are no more, since one control may bring others into sight.
  async function tryAll(within) {
    const isWaiting = control => !seen.has(control) && isShown(control);
    for (let waiting; (waiting = all(CONTROLS, within).filter(isWaiting)).length > 0; ) {
      for (const control of waiting) {
        if (!isWaiting(control)) continue;
        seen.add(control);
        await tryOne(control);
      }
    }
  }

  await answered();
  await tryAll(document);
  for (const control of all(CONTROLS).filter(one => !seen.has(one) && !one.closest("[hidden]"))) {
    report.faults.push(`<${control.localName}> “${nameOf(control)}” never came into sight`);
  }
  return report;
}
