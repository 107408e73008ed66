// Sorting, searching and ticking. Each worker is one <tbody>: their figures, and then their work.
const workers = [...document.querySelectorAll("tbody")].map((body) => ({
  body,
  name: JSON.parse(body.dataset.worker),
  box: body.querySelector("input"),
  words: searchable(body.textContent),
  isFlagged: body.querySelector(".flags").dataset.sort > 0,
}));
const ticked = () => [...new Set(workers.filter(({ box }) => box.checked).map(({ name }) => name))];
const shown = () => workers.filter(({ body }) => !body.hidden);

function sortBy(heading) {
  const direction = heading.getAttribute("aria-sort") === "descending" ? 1 : -1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const table = heading.closest("table");
  const names = new Intl.Collator(undefined, { numeric: true });
  const bodies = [...table.tBodies].sort((first, second) => {
    const [a, b] = [first, second].map((body) => body.rows[0].cells[heading.cellIndex]);
    if (a.dataset.sort === undefined) return direction * names.compare(a.textContent, b.textContent);
    // An unknown value goes last in either direction.
    const unknown = (a.dataset.sort === "") - (b.dataset.sort === "");
    return unknown || direction * (a.dataset.sort - b.dataset.sort);
  });
  for (const body of bodies) table.append(body);
}

function filter() {
  const wanted = searchable(byId("search").value).trim();
  for (const { body, box, words, isFlagged } of workers) {
    const passes = { Everyone: true, Flagged: isFlagged, Ticked: box.checked }[byId("show").value];
    body.hidden = !(passes && words.includes(wanted));
  }
  showStatus();
}

function showStatus(more = "") {
  const count = `${shown().length} of ${counted(workers.length, "row")} shown. ${ticked().length} ticked.`;
  byId("status").replaceChildren(count, " ", more);
  byId("download").disabled = !ticked().length;
  byId("tick").textContent = `${shown().every(({ box }) => box.checked) ? "Untick" : "Tick"} those shown`;
}

function downloadTicked() {
  const names = ticked().filter((name) => !/[\r\n]/.test(name));
  download("exclude.txt", names.map((name) => `${name}\n`).join(""));
  const lost = ticked().length - names.length;
  const command = make("code", {}, "consensus --exclude-workers exclude.txt FILE");
  const warning = lost && ` Left out ${counted(lost, "name")} with a line break, which that file cannot hold.`;
  showStatus(make("span", {}, "Now run ", command, warning));
}

for (const { body, box, name } of workers) {
  const opener = body.querySelector("th button");
  opener.onclick = () => {
    body.rows[1].hidden = !body.rows[1].hidden;
    opener.setAttribute("aria-expanded", !body.rows[1].hidden);
  };
  // A name is excluded in both of its roles.
  box.onchange = () => {
    for (const other of workers) if (other.name === name) other.box.checked = box.checked;
    showStatus();
  };
}
for (const button of document.querySelectorAll("thead button")) button.onclick = () => sortBy(button.parentNode);
for (const text of document.querySelectorAll(".text")) text.dir = directionOf(text.textContent);
byId("filters").oninput = filter;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("download").onclick = downloadTicked;
byId("tick").onclick = () => {
  const isTicking = !shown().every(({ box }) => box.checked);
  const names = new Set(shown().map(({ name }) => name));
  for (const { box, name } of workers) if (names.has(name)) box.checked = isTicking;
  showStatus();
};
filter();
