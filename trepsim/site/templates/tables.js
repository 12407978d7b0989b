// Every table sorts, filters and downloads as shown. One that is too wide for the screen becomes a list of cards.
const FIRST_ROWS = 10, LONG = 40, MOST_CHOICES = 24;
const make = (name, properties, ...children) => {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
};
const number = text => parseFloat(text.replace("−", "-").replace(/,(?=\d{3})/g, ""));
const compare = (a, b) => number(a) - number(b) || a.localeCompare(b, undefined, { numeric: true });
const textOf = cell => (cell.querySelector("code") ?? cell).textContent.trim();

// "<5" and ">50" compare numbers. Words match from their start, so that "fair" is not "unfair".
function matches(text, wanted) {
  const [, sign, equal, limit] = wanted.match(/^\s*([<>])(=?)\s*(.+)/) ?? [];
  if (sign) return (equal && number(text) === number(limit)) || (sign === "<" ? number(text) < number(limit) : number(text) > number(limit));
  return wanted.toLowerCase().replaceAll("−", "-").split(/\s+/).every(word => ` ${text.toLowerCase().replaceAll("−", "-")}`.includes(` ${word}`));
}

function download(lines, name) {
  // An apostrophe keeps a spreadsheet from running text as a formula.
  const safe = text => /^[-+−]?[\d.]+%?$/.test(text) ? text.replace("−", "-") : text.replace(/^[-+=@]/, "'$&");
  const csv = lines.map(line => line.map(text => `"${safe(text).replaceAll('"', '""')}"`).join(",") + "\r\n");
  make("a", { href: URL.createObjectURL(new Blob(["\ufeff", ...csv], { type: "text/csv" })), download: name }).click();
}

function filterFor(title, texts) {
  const choices = [...new Set(texts)].filter(Boolean).sort(compare);
  if (choices.length > MOST_CHOICES || choices.length > texts.length / 2) {
    return make("input", { type: "search", autocomplete: "off", ariaLabel: title, placeholder: isNaN(number(texts[0])) ? "" : "such as >50" });
  }
  return make("select", { autocomplete: "off", ariaLabel: title }, new Option("any", ""), ...choices.map(text => new Option(text)));
}

function enhance(table, place) {
  const box = table.parentElement, body = table.tBodies[0], headings = [...table.tHead.rows[0].cells], titles = headings.map(textOf);
  const rows = [...body.rows].map(row => ({ row, texts: [...row.cells].map(textOf) }));
  const search = make("input", { type: "search", autocomplete: "off", ariaLabel: "Any column" });
  const filters = titles.map((title, column) => filterFor(title, rows.map(({ texts }) => texts[column])));
  const controls = [...filters, search], count = make("span", { role: "status" }), more = make("button", { className: "more" });
  const state = history.state?.[place] ?? { wanted: [], column: -1, way: 1, isWhole: rows.length <= LONG };
  let shown = rows;

  function update() {
    state.wanted = controls.map(control => control.value);
    const passes = texts => filters.every(({ value, tagName }, column) =>
      !value || (tagName === "SELECT" ? texts[column] === value : matches(texts[column], value)));
    const sorted = state.column < 0 ? rows : [...rows].sort((a, b) => state.way * compare(a.texts[state.column], b.texts[state.column]));
    shown = sorted.filter(({ texts }) => passes(texts) && matches(texts.join(" "), search.value));
    const isCut = !state.isWhole && shown.length > FIRST_ROWS, visible = new Set(isCut ? shown.slice(0, FIRST_ROWS) : shown);
    for (const entry of sorted) entry.row.hidden = !visible.has(entry);
    if (state.column >= 0) body.append(...sorted.map(({ row }) => row));
    headings.forEach((heading, column) => heading.ariaSort = column !== state.column ? null : state.way > 0 ? "ascending" : "descending");
    count.textContent = `${shown.length < rows.length ? `${shown.length} of ` : ""}${rows.length} row${rows.length === 1 ? "" : "s"}`;
    Object.assign(more, { hidden: !isCut, textContent: `Show all ${shown.length} rows` });
  }
  const change = changes => {
    Object.assign(state, changes);
    update();
    history.replaceState({ ...history.state, [place]: state }, "");  // so that Back finds the table as it was left
  };
  const fit = () => {
    box.classList.remove("cards");
    box.classList.toggle("cards", table.offsetWidth > box.clientWidth);
  };

  headings.forEach((heading, column) => {
    const onclick = () => change({ column, way: state.column === column ? -state.way : 1 });
    if (titles[column]) heading.replaceChildren(make("button", { onclick }, titles[column]));
    for (const { row } of rows) row.cells[column].dataset.title = titles[column];
  });
  controls.forEach((control, index) => Object.assign(control, { value: state.wanted[index] ?? "", oninput: () => change() }));
  more.onclick = () => change({ isWhole: true });
  const name = `${decodeURIComponent(location.pathname.split("/").pop()).replace(/\.html$/, "")}-table-${place + 1}.csv`;
  const save = make("button", { onclick: () => download([titles, ...shown.map(({ texts }) => texts)], name) }, "Download CSV");
  const labelled = controls.map(control => make("label", {}, control.ariaLabel, control));
  const panel = make("div", { className: "filters", hidden: rows.length <= LONG && !state.wanted.some(Boolean) }, ...labelled);
  const toggle = make("button", { ariaExpanded: !panel.hidden, onclick: () => toggle.ariaExpanded = !(panel.hidden = !panel.hidden) }, "Filter");
  box.prepend(make("div", { className: "tools" }, count, toggle, save), panel);
  box.append(more);
  update();
  fit();
  addEventListener("resize", fit);
}

// A DataFrame that a notebook shows as it is gets the same treatment, if its cells make a plain grid.
for (const table of document.querySelectorAll("table.dataframe")) {
  table.parentElement.classList.add("table");
  table.parentElement.parentElement.classList.add("trepsim");
  table.removeAttribute("border");
}
[...document.querySelectorAll(".table > table")]
  .filter(table => table.tHead?.rows.length === 1 && table.tBodies[0]?.rows.length && !table.querySelector("[rowspan], [colspan]"))
  .forEach(enhance);

// Pressing a cell of the heatmap shows its row of the table, whatever the table's filters hide.
document.addEventListener("click", event => {
  const link = event.target.closest(".map a"), row = link && document.getElementById(link.hash.slice(1));
  if (!row) return;
  event.preventDefault();
  const facts = [...row.cells].flatMap(cell => [make("dt", {}, cell.dataset.title), make("dd", { innerHTML: cell.innerHTML })]);
  const card = make("dialog", { className: "trepsim", ariaLabel: "One rule set", onclose: () => card.remove() });
  card.append(make("div", {}, make("dl", {}, ...facts), make("button", { onclick: () => card.close(), autofocus: true }, "Close")));
  card.querySelector("details")?.setAttribute("open", "");
  card.addEventListener("click", ({ target }) => {
    if (target === card) card.close();
  });
  document.body.append(card);
  card.showModal();
});
