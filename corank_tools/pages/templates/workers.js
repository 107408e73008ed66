// Sorting, searching and ticking. Each worker is one <tbody>: their figures, and then their work.
const MAX_OPENED = 5; // a search of the texts shows its hits at once, if so few workers have any
const tables = [...document.querySelectorAll("table")];
const workers = tables
  .flatMap((table) => [...table.tBodies])
  .map((body, index) => ({ ...data.workers[index], index, body, table: body.parentNode }));

function answerItem({ worker, id, source, original, text }) {
  const names = [worker, id].filter((name) => name).map((name) => make("bdi", {}, name));
  const edit = text !== undefined && original !== undefined ? editOf(original, text) : null;
  return make(
    "li",
    { class: "answer" },
    make("div", { class: "note" }, names.flatMap((name) => [name, " "])),
    source && textBlock(source, null, null, "note"),
    text === undefined ? make("i", {}, "blank") : textBlock(text, null, edit),
  );
}

const answerList = (answers, kind) => make("ul", { class: kind }, answers.map(answerItem));

function workOf({ flags, samples }) {
  const flagged = flags.flatMap(({ flag, evidence, examples }) => [
    make("h3", {}, chip(flag, "bad"), " ", evidence),
    answerList(examples),
  ]);
  const heading = make("h3", {}, samples.length ? "Sample answers" : "No answer to show");
  return make("div", {}, flagged, heading, answerList(samples));
}

// Not the evidence, which names other workers.
function textsOf({ flags, samples }) {
  const answers = [...flags.flatMap(({ examples }) => examples), ...samples];
  return answers.flatMap(({ id, source, original, text }) => [id, source, original, text]);
}

// By name, so that a worker is excluded in both roles, and wherever their row has been sorted to.
const tickedNames = () => new Set(work.get(`ticked/${data.key}`));
const shownWorkers = () => workers.filter(({ body }) => !body.hidden);
const areTicked = (some, ticked) => some.every(({ name }) => ticked.has(name));

// Ticks them all or, if they all are ticked, unticks them.
function toggleTicks(some) {
  const names = tickedNames();
  const action = areTicked(some, names) ? "delete" : "add";
  for (const { name } of some) names[action](name);
  saveWork(`ticked/${data.key}`, [...names]);
  byId("saved").hidden = true;
  drawWorkers();
}

// A whole name finds that worker alone, and a list of names those workers.
function namedIn(search) {
  const foldedName = (worker) => (worker.folded ??= folded(worker.name).trim());
  const known = new Set(workers.map(foldedName));
  const isKnown = (name) => known.has(folded(name).trim());
  const listed = isKnown(search) ? [search] : search.split(/[,;]/);
  const names = listed.flatMap((part) => (isKnown(part) ? [part] : part.split(/\s+/))).filter((name) => name.trim());
  const wanted = new Set(names.map((name) => folded(name).trim()));
  return { named: workers.filter((each) => wanted.has(foldedName(each))), unknown: names.filter((name) => !isKnown(name)) };
}

function found(pattern) {
  if (!pattern) return { matches: new Set(workers), inTexts: [] };
  const { named, unknown } = namedIn(view.search);
  if (named.length && !unknown.length) return { matches: new Set(named), inTexts: [] };
  const inTexts = workers.filter((each) => pattern.test((each.words ??= searchable(textsOf(each)))));
  const inRows = workers.filter(({ name, flags }) => pattern.test(searchable([name, ...flags.map(({ flag }) => flag)])));
  if (named.length && !inTexts.length && !inRows.length) return { matches: new Set(named), inTexts, unknown };
  return { matches: new Set([...inRows, ...inTexts]), inTexts };
}

function inOrder(table, { column, direction }) {
  const own = workers.filter((worker) => worker.table === table);
  if (column === undefined) return own;
  if (column === 0) return own.sort((a, b) => direction * naturalOrder(a.name, b.name));
  const valueOf = ({ body }) => body.rows[0].cells[column].dataset.sort;
  const isUnknown = (worker) => valueOf(worker) === ""; // those go last in either direction
  return own.sort((a, b) => isUnknown(a) - isUnknown(b) || direction * (valueOf(a) - valueOf(b)));
}

function drawOrder() {
  tables.forEach((table, index) => {
    const order = view.orders[index] ?? {};
    for (const heading of table.tHead.rows[0].cells) {
      if (heading.cellIndex !== order.column) heading.removeAttribute("aria-sort");
      else heading.setAttribute("aria-sort", order.direction > 0 ? "ascending" : "descending");
    }
    for (const { body } of inOrder(table, order)) table.append(body);
  });
}

function drawWork(worker, isOpen, pattern) {
  const [figures, answers] = worker.body.rows;
  const opener = figures.querySelector("button");
  opener.setAttribute("aria-expanded", isOpen);
  answers.hidden = !isOpen;
  if (worker.drawnFor === `${isOpen} ${pattern}`) return;
  worker.drawnFor = `${isOpen} ${pattern}`;
  opener.replaceChildren(make("bdi", {}, worker.name));
  answers.cells[0].replaceChildren(isOpen ? workOf(worker) : "");
  highlight(worker.body, pattern);
}

function drawWorkers() {
  drawFilters();
  const pattern = patternOf(view.search);
  const { matches, inTexts, unknown } = found(pattern);
  const ticked = tickedNames();
  for (const worker of workers) {
    const passes = { Flagged: worker.flags.length > 0, Ticked: ticked.has(worker.name) }[view.show] ?? true;
    worker.body.hidden = !(passes && matches.has(worker));
    worker.body.querySelector("input").checked = ticked.has(worker.name);
    const showsHits = inTexts.length <= MAX_OPENED && inTexts.includes(worker);
    if (!worker.body.hidden) drawWork(worker, view.opened[worker.index] ?? showsHits, pattern);
  }
  const shown = shownWorkers();
  const notFound = unknown ? ` No worker is called ${unknown.join(" or ")}.` : "";
  byId("status").textContent = `${shown.length} of ${counted(workers.length, "row")} shown. ${ticked.size} ticked.${notFound}`;
  byId("download").disabled = !ticked.size;
  byId("tick").disabled = !shown.length;
  byId("tick").textContent = `${shown.length && areTicked(shown, ticked) ? "Untick" : "Tick"} those shown`;
}

function downloadTicked() {
  const ticked = [...tickedNames()].sort(naturalOrder);
  const names = ticked.filter((name) => !/[\r\n]/.test(name));
  const lost = ticked.length - names.length;
  const warning = lost ? ` Left out ${counted(lost, "name")} with a line break, which that file cannot hold.` : "";
  const commandsFor = (file, corpus) => [
    ["To select without their work:", corpus && `consensus --exclude-workers ${file} -o reselected.jsonl ${corpus}`],
  ];
  const lines = names.map((name) => `${name}\n`).join("");
  download("exclude", "txt", lines, `Saved ${counted(names.length, "name")}.${warning}`, commandsFor);
}

for (const worker of workers) {
  const [box, opener] = worker.body.querySelectorAll("input, button");
  box.onclick = (event) => (event.detail < 2 ? toggleTicks([worker]) : event.preventDefault());
  opener.onclick = () => {
    changeView({ opened: { ...view.opened, [worker.index]: worker.body.rows[1].hidden } });
    drawWorkers();
  };
}
tables.forEach((table, index) => {
  for (const button of table.tHead.querySelectorAll("button")) {
    button.onclick = () => {
      const column = button.parentNode.cellIndex;
      const last = view.orders[index];
      const direction = last?.column === column ? -last.direction : -1;
      changeView({ orders: { ...view.orders, [index]: { column, direction } } });
      drawOrder();
      // Back to the first row. A table scrolls in its box on a narrow screen, and with the page on a wide one.
      table.parentNode.scrollTop = 0;
      scrollBy(0, Math.min(0, table.getBoundingClientRect().top));
    };
    // The browser would leave a heading half out of view, or under the sticky column of names.
    button.onfocus = () => {
      const mayBeCovered = button.parentNode.cellIndex > 0 && button.matches(":focus-visible");
      if (mayBeCovered) button.parentNode.scrollIntoView({ block: "nearest", inline: "end" });
    };
  }
});
for (const [title, edits] of data.edits) byId("edits").append(make("h2", {}, title), answerList(edits, "card"));
onSingleClick(byId("download"), downloadTicked);
onSingleClick(byId("tick"), () => toggleTicks(shownWorkers()));
connectFilters(drawWorkers, () => document.querySelector("tbody:not([hidden]) button")?.focus());
onKeys((_, event) => searchKey(event));
restoreView({ ...NO_FILTERS, orders: {}, opened: {} });
drawOrder();
followWork(drawWorkers);
