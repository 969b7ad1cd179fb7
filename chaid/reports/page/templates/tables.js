// A click on a heading sorts its table, and a second click reverses it. Empty cells always go last.
for (const table of document.querySelectorAll("table.sortable")) {
  table.tHead.addEventListener("click", (event) => {
    const heading = event.target.closest("th");
    if (!heading?.querySelector("button")) return;
    const numeric = heading.classList.contains("number");
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const rows = [...table.tBodies[0].rows].map((row) => {
      const cell = row.cells[heading.cellIndex];
      return { row, key: numeric ? parseFloat(cell.dataset.value) : cell.textContent };
    });
    const words = new Intl.Collator(undefined, { numeric: true });
    rows.sort((a, b) =>
      numeric ? isNaN(a.key) - isNaN(b.key) || sign * (a.key - b.key) : sign * words.compare(a.key, b.key),
    );
    for (const { row } of rows) table.tBodies[0].append(row);
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  });
}
