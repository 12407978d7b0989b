// Every table sorts by a click on a heading. A long one also gets a filter.
const number = text => parseFloat(text.replace("−", "-").replace(/,(?=\d{3})/g, ""));
const compare = (a, b) => number(a) - number(b) || a.localeCompare(b, undefined, { numeric: true });

for (const box of document.querySelectorAll(".table")) {
  const body = box.querySelector("tbody"), headings = [...box.querySelectorAll("th")];
  headings.forEach((heading, column) => {
    heading.tabIndex = 0;
    heading.onkeydown = event => event.key === "Enter" && heading.click();
    heading.onclick = () => {
      const way = heading.ariaSort === "ascending" ? -1 : 1, text = row => row.cells[column].textContent;
      headings.forEach(other => other.removeAttribute("aria-sort"));
      heading.ariaSort = way > 0 ? "ascending" : "descending";
      body.append(...[...body.rows].sort((a, b) => way * compare(text(a), text(b))));
    };
  });
  if (!box.classList.contains("long")) continue;
  const filter = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  filter.oninput = () => {
    const wanted = filter.value.toLowerCase().split(/\s+/);  // from a word's start, so "fair" is not "unfair"
    for (const row of body.rows) {
      const text = " " + [...row.cells].map(cell => cell.textContent).join(" ").toLowerCase();
      row.hidden = !wanted.every(word => text.includes(" " + word));
    }
  };
  box.before(filter);
}
