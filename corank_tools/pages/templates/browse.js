// Filtering, ordering and paging. Only the cards in view are ever built.
const PAGE_CARDS = 20;
const PAGE_ROWS = 60; // candidates; building more at each keystroke would be felt
const cards = JSON.parse(byId("data").textContent);
const itemsOf = (card) => card.candidates ?? [card];
const ANY_FAULT = "any fault";

// For each menu, the values that a card answers to.
const FACETS = {
  worker: (card) => itemsOf(card).flatMap((item) => [item.translator, item.editor]),
  fault: (card) => itemsOf(card).flatMap((item) => (item.faults ? [ANY_FAULT, ...item.faults] : [])),
  doc: (card) => [card.doc],
  label: (card) => [
    card.label && (card.label > 0 ? "useful" : "useless"),
    card.predicted && (card.predicted > 0 ? "predicted useful" : "predicted useless"),
  ],
};
const ORDERS = [
  ["Least confident", "confidence", 1],
  ["Most confident", "confidence", -1],
  ["Most edited", "hter", -1],
  ["Least edited", "hter", 1],
  ["Lowest prediction", "predicted_score", 1],
  ["As in the file", "place", 1],
].filter(([, key]) => cards.some((card) => card[key] !== undefined));

let matches = [];

function wordsIn(card) {
  const texts = itemsOf(card).flatMap((item) => [item.text, item.mt, item.post_edit, item.translator, item.editor]);
  return (card.searchable ??= searchable([card.id, card.source, ...texts].join("\n")));
}

function filter() {
  const wanted = searchable(byId("search").value).trim();
  const most = byId("confidence").valueAsNumber;
  const chosen = Object.entries(FACETS).filter(([id]) => byId(id).selectedIndex > 0);
  const values = chosen.map(([id]) => byId(id).value);
  matches = cards.filter(
    (card) =>
      (Number.isNaN(most) || card.confidence <= most) &&
      chosen.every(([, valuesOf], place) => valuesOf(card).includes(values[place])) &&
      (!wanted || wordsIn(card).includes(wanted)),
  );
  const [, key, direction] = ORDERS[byId("order").selectedIndex] ?? [];
  const lacks = (card) => card[key] === undefined;
  matches.sort((a, b) => lacks(a) - lacks(b) || direction * (a[key] - b[key]) || a.place - b.place);
  const noun = cards.every((card) => card.candidates) ? "segment" : "record";
  byId("count").textContent = `${matches.length.toLocaleString("en")} of ${counted(cards.length, noun)}.`;
  byId("cards").replaceChildren();
  showMore();
}

function showMore() {
  const start = byId("cards").children.length;
  const added = [];
  let rows = 0;
  for (const card of matches.slice(start, start + PAGE_CARDS)) {
    added.push(cardOf(card));
    if ((rows += itemsOf(card).length) >= PAGE_ROWS) break;
  }
  byId("cards").append(...added);
  byId("more").hidden = start + added.length >= matches.length;
  return added[0];
}

function step(direction) {
  const current = document.activeElement.closest("article");
  const beside = () => (direction > 0 ? current.nextElementSibling ?? showMore() : current.previousElementSibling);
  const next = current ? beside() : byId("cards").firstElementChild;
  next?.focus({ preventScroll: true });
  next?.scrollIntoView();
}

for (const [id, valuesOf] of Object.entries(FACETS)) {
  const values = [...new Set(cards.flatMap(valuesOf))].filter((value) => value);
  for (const value of values.sort(new Intl.Collator("en", { numeric: true }).compare)) {
    byId(id).append(new Option(value, value));
  }
  byId(id).parentNode.hidden = !values.length;
}
byId("order").append(...ORDERS.map(([name]) => new Option(name)));
byId("confidence").parentNode.hidden = !cards.some((card) => card.confidence !== undefined);
byId("legend").append(
  ...(cards.some((card) => card.candidates) ? [make("mark", {}, "Marked"), " words differ from the first text. "] : []),
  ...(cards.some((card) => card.post_edit) ? ["Editors ", make("del", {}, "removed"), " and ", make("ins", {}, "added"), " words. "] : []),
  make("kbd", {}, "j"), " and ", make("kbd", {}, "k"), " move between cards.",
);
byId("filters").oninput = filter;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("more").onclick = () => showMore()?.focus();
document.onkeydown = (event) => {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = { "/": () => byId("search").focus(), j: () => step(1), k: () => step(-1) }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
};
filter();
// Reading on to the end brings the next cards.
new IntersectionObserver(([end]) => end.isIntersecting && scrollY > 0 && showMore()).observe(byId("more"));
