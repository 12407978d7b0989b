// A table as a CSV file that a spreadsheet can chart: a figure and the two ends of its interval get a column each.
function forSpreadsheet(text) {
  if (isNumber(text)) return plain(text).replace("+", "");
  const safe = text.replace(/^[-+=@]/, "'$&"); // so that it is never run as a formula
  return `"${safe.replaceAll('"', '""')}"`;
}

function downloadTable(titles, rows, name) {
  const columns = titles.flatMap((title, place) => {
    const cells = rows.map(row => row.cells[place]);
    const figures = [title, ...cells.map(cell => cell.command ?? cell.text)];
    if (!cells.some(cell => cell.interval.length)) return [figures];
    const lows = [`${title}, low`, ...cells.map(cell => cell.interval[0] ?? "")];
    const highs = [`${title}, high`, ...cells.map(cell => cell.interval[1] ?? "")];
    return [figures, lows, highs];
  });
  const lines = columns[0].map((_, line) => columns.map(column => forSpreadsheet(column[line])).join(",") + "\r\n");
  const file = new Blob(["\ufeff", ...lines], { type: "text/csv" });
  make("a", { href: URL.createObjectURL(file), download: name }).click();
}
