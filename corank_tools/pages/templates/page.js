function sortBy(heading) {
  const direction = heading.getAttribute("aria-sort") === "descending" ? 1 : -1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const names = new Intl.Collator(undefined, { numeric: true });
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (a.dataset.sort === undefined) return direction * names.compare(a.textContent, b.textContent);
    // An unknown value goes last in either direction.
    const unknown = (a.dataset.sort === "") - (b.dataset.sort === "");
    return unknown || direction * (a.dataset.sort - b.dataset.sort);
  });
  for (const row of rows) body.append(row);
}

for (const heading of document.querySelectorAll("thead th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
for (const link of document.querySelectorAll(".flags a")) {
  link.addEventListener("click", () => (document.querySelector(link.hash).open = true));
}
