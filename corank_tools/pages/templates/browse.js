// Ordering, paging and moving about. Only the cards in view are ever built.
const PAGE_CARDS = 20;
const PAGE_ROWS = 60; // candidates; more would make typing lag
const MAX_RETURN_CARDS = 500; // more would make Back slow
const NEAR_TOP = 16; // pixels; a card that starts there is the one being read
const { cards } = data;
const ORDERS = [
  ["Lowest pair score", "pair_score", 1],
  ["Least confident", "confidence", 1],
  ["Most confident", "confidence", -1],
  ["Most edited", "hter", -1],
  ["Least edited", "hter", 1],
  ["Lowest prediction", "predicted_score", 1],
  ["Lowest judge's score", "judge", 1],
  ["As in the file", "number", 1],
].filter(([, key]) => cards.some((card) => card[key] !== undefined));

let query;
let matches = [];

const shownCards = () => [...byId("cards").children];
const isInView = (card) => card.getBoundingClientRect().bottom > 1 && card.getBoundingClientRect().top < innerHeight;

// A document is read in its own order, until the user asks for another.
function orderForDocument() {
  if (view.doc === view.orderedDoc) return;
  const before = view.orderedDoc ? view.usualOrder : view.order;
  changeView({ orderedDoc: view.doc, usualOrder: before, order: view.doc ? "As in the file" : before });
}

function drawCards() {
  orderForDocument();
  drawFilters();
  query = currentQuery();
  const [, key, direction] = ORDERS.find(([name]) => name === view.order) ?? [];
  const lacks = (card) => card[key] === undefined;
  matches = cards.filter(query.accepts);
  matches.sort((a, b) => lacks(a) - lacks(b) || direction * (a[key] - b[key]) || a.number - b.number);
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
    added.push(cardOf(card, query));
    if ((rows += itemsOf(card).length) >= PAGE_ROWS) break;
  }
  byId("cards").append(...added);
  byId("more").hidden = start + added.length >= matches.length;
  return added[0];
}

function goToCard(card) {
  card?.focus({ preventScroll: true });
  card?.scrollIntoView();
}

// On a phone the filters fill the screen, and a choice would seem to do nothing.
function showFirstMatch() {
  (byId("cards").querySelector(".candidate .text") ?? byId("count")).scrollIntoView({ block: "nearest" });
}

// From the card that has the focus or, if that was scrolled away, from the first in view.
function step(direction) {
  const focused = document.activeElement.closest("article");
  const current = focused && isInView(focused) ? focused : shownCards().find(isInView);
  if (!current) return goToCard(shownCards()[0]);
  const { top } = current.getBoundingClientRect();
  if (current !== focused && direction * top > NEAR_TOP) return goToCard(current);
  goToCard(direction > 0 ? (current.nextElementSibling ?? showMore()) : current.previousElementSibling);
}

// The browser cannot scroll back to a card that is not yet built.
function returnToCard() {
  if (!view.reading || view.reading > MAX_RETURN_CARDS) return;
  while (byId("cards").children.length <= view.reading + 1 && showMore());
  shownCards()[view.reading]?.scrollIntoView();
}

for (const facet of Object.keys(FACETS)) {
  for (const value of valuesOf(facet)) byId(facet).append(new Option(value, value));
  byId(facet).parentNode.hidden = byId(facet).length < 2;
}
byId("order").append(...ORDERS.map(([name]) => new Option(name)));
byId("confidence").parentNode.hidden = !cards.some((card) => card.confidence !== undefined);
// Tab must find the next card there, or it would go on to the end of the page.
byId("cards").addEventListener("focusin", ({ target }) => target.closest("article").nextElementSibling || showMore());
byId("more").onclick = () => showMore()?.focus();
connectFilters(drawCards, () => goToCard(shownCards()[0]));
byId("filters").addEventListener("change", ({ target }) => target.matches("select") && showFirstMatch());
for (const button of document.querySelectorAll("[data-note]")) {
  button.onclick = () => {
    changeView({ ...NO_FILTERS, orderedDoc: "", note: button.dataset.note, order: button.dataset.order });
    drawCards();
    goToCard(shownCards()[0]);
  };
}
onKeys((key, event) => searchKey(event) || { j: () => step(1), k: () => step(-1) }[key]);
restoreView({ ...NO_FILTERS, order: ORDERS[0]?.[0] ?? "", orderedDoc: "", cut: data.cut && initialCut() });
if (data.cut) connectCut(drawCards);
drawCards();
returnToCard();
addEventListener("pagehide", () => changeView({ reading: Math.max(0, shownCards().findIndex(isInView)) }));
// Reading on to the end brings the next cards.
new IntersectionObserver(([end]) => end.isIntersecting && scrollY > 0 && showMore()).observe(byId("more"));
