// Every table sorts, filters and downloads as shown. One that is too wide for the screen becomes a list of cards.
const LONG = 40; // rows, past which a table shows only its first few
const FIRST_ROWS = 10;
const MOST_CHOICES = 24; // in a filter's menu

function make(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

const compare = (a, b) => number(a) - number(b) || a.localeCompare(b, undefined, { numeric: true });

// `text` is what the cell says, without its interval or its links.
function readCell(element) {
  const copy = element.cloneNode(true);
  for (const extra of copy.querySelectorAll("small, .cell-link")) extra.remove();
  return {
    text: copy.textContent.trim(),
    interval: element.querySelector("small")?.textContent.slice(1, -1).split(" to ") ?? [],
    command: element.querySelector(".cell-link code")?.textContent,
  };
}

function filterFor(title, texts) {
  const choices = [...new Set(texts)].filter(Boolean).sort(compare);
  const properties = { autocomplete: "off", ariaLabel: title, hidden: !choices.length };
  if (choices.length <= Math.min(MOST_CHOICES, texts.length / 2)) {
    return make("select", properties, new Option("any", ""), ...choices.map(text => new Option(text)));
  }
  const placeholder = isNumber(texts[0]) ? "such as >50 or 2-5" : "";
  return make("input", { ...properties, type: "search", placeholder });
}

class Table {
  // `place` counts the page's tables, so that Back finds each as it was left.
  constructor(element, place) {
    this.element = element;
    this.place = place;
    this.headings = [...element.tHead.rows[0].cells];
    this.titles = this.headings.map(heading => heading.textContent.trim());
    this.rows = [...element.tBodies[0].rows].map(row => ({ element: row, cells: [...row.cells].map(readCell) }));
    this.state = history.state?.[place] ?? { typed: [], column: -1, way: 1, isWhole: this.rows.length <= LONG };
    this.addSorting();
    this.addTools();
    this.update();
    this.fit();
    addEventListener("resize", () => this.fit());
  }

  addSorting() {
    this.titles.forEach((title, column) => {
      const onclick = () => this.change({ column, way: this.state.column === column ? -this.state.way : 1 });
      if (title) this.headings[column].replaceChildren(make("button", { onclick }, title));
      for (const row of this.rows) row.element.cells[column].dataset.title = title;
    });
  }

  addTools() {
    const panel = this.filterPanel();
    const toggle = make("button", { ariaExpanded: !panel.hidden }, "Filter");
    toggle.onclick = () => {
      panel.hidden = !panel.hidden;
      toggle.ariaExpanded = !panel.hidden;
    };
    const page = decodeURIComponent(location.pathname.split("/").pop()).replace(/\.html$/, "");
    const save = make("button", {}, "Download CSV");
    save.onclick = () => downloadTable(this.titles, this.passing(), `${page}-table-${this.place + 1}.csv`);
    this.count = make("span", { role: "status" });
    this.hint = make("p", {}, FILTER_HINT);
    this.more = make("button", { className: "more", onclick: () => this.change({ isWhole: true }) });
    this.element.before(make("div", { className: "tools" }, this.count, toggle, save), panel);
    this.element.after(this.hint, this.more);
  }

  filterPanel() {
    const textsOf = column => this.rows.map(row => row.cells[column].text);
    this.filters = this.titles.map((title, column) => filterFor(title, textsOf(column)));
    this.search = make("input", { type: "search", autocomplete: "off", ariaLabel: "Any column" });
    const controls = [...this.filters, this.search];
    controls.forEach((control, index) => {
      control.value = this.state.typed[index] ?? "";
      control.oninput = () => this.change({ typed: controls.map(({ value }) => value) });
    });
    const labels = controls.filter(({ hidden }) => !hidden).map(one => make("label", {}, one.ariaLabel, one));
    const hidden = this.rows.length <= LONG && !this.state.typed.some(Boolean);
    return make("div", { className: "filters", hidden }, ...labels);
  }

  change(changes) {
    Object.assign(this.state, changes);
    this.update();
    history.replaceState({ ...history.state, [this.place]: this.state }, "");
  }

  sorted() {
    const { column, way } = this.state;
    if (column < 0) return this.rows;
    return [...this.rows].sort((a, b) => way * compare(a.cells[column].text, b.cells[column].text));
  }

  // The rows that pass every filter, in the order shown.
  passing() {
    let rows = this.sorted();
    this.filters.forEach(({ value, tagName }, column) => {
      const tests = tagName === "SELECT" && value ? [text => text === value] : testsIn(value);
      rows = rows.filter(row => tests.every(test => test(row.cells[column].text)));
    });
    const tests = testsIn(this.search.value);
    return rows.filter(row => tests.every(test => row.cells.some(cell => test(cell.text))));
  }

  update() {
    const passing = this.passing();
    const visible = new Set(this.state.isWhole ? passing : passing.slice(0, FIRST_ROWS));
    for (const row of this.rows) row.element.hidden = !visible.has(row);
    if (this.state.column >= 0) {
      this.element.tBodies[0].append(...this.sorted().map(row => row.element));
      for (const heading of this.headings) heading.ariaSort = null;
      this.headings[this.state.column].ariaSort = this.state.way > 0 ? "ascending" : "descending";
    }
    const all = `${this.rows.length} row${this.rows.length === 1 ? "" : "s"}`;
    this.count.textContent = passing.length < this.rows.length ? `${passing.length} of ${all}` : all;
    this.hint.hidden = passing.length > 0;
    this.more.hidden = visible.size === passing.length;
    this.more.textContent = `Show all ${passing.length} rows`;
  }

  fit() {
    const box = this.element.parentElement;
    box.classList.remove("cards");
    box.classList.toggle("cards", this.element.offsetWidth > box.clientWidth);
  }
}

function isPlainGrid(table) {
  return table.tHead?.rows.length === 1 && table.tBodies[0]?.rows.length && !table.querySelector("[rowspan], [colspan]");
}

// A DataFrame that a notebook shows as it is gets the same treatment.
for (const table of document.querySelectorAll("table.dataframe")) {
  table.parentElement.classList.add("table");
  table.parentElement.parentElement.classList.add("trepsim");
  table.removeAttribute("border");
}
[...document.querySelectorAll(".table > table")].filter(isPlainGrid).forEach((table, place) => new Table(table, place));
