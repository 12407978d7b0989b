// Pressing a cell of the heatmap shows its row of the table, whatever the table's filters hide.
function showCard(row) {
  const facts = [...row.cells].flatMap(cell => [
    make("dt", {}, cell.dataset.title),
    make("dd", { innerHTML: cell.innerHTML }),
  ]);
  const card = make("dialog", { className: "trepsim", ariaLabel: "One rule set", onclose: () => card.remove() });
  const close = make("button", { onclick: () => card.close(), autofocus: true }, "Close");
  card.append(make("div", {}, make("dl", {}, ...facts), close));
  card.querySelector("details")?.setAttribute("open", "");
  card.addEventListener("click", ({ target }) => {
    if (target === card) card.close();
  });
  document.body.append(card);
  card.showModal();
}

document.addEventListener("click", event => {
  const link = event.target.closest(".map a");
  const row = link && document.getElementById(link.hash.slice(1));
  if (!row) return;
  event.preventDefault();
  showCard(row);
});
