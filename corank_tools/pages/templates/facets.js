// Which cards, and which of their candidates, the filters ask for.
const ANY_FAULT = "any fault";
const itemsOf = (card) => card.candidates ?? [card];
const breaksTerms = (item) => item.missing_terms || item.forbidden_used;

// Each menu's values for a candidate or pair. A card is shown if one item matches all the menus.
const FACETS = {
  status: (_, card) => [card.status, exportOf(card)],
  worker: (item) => [item.translator, item.editor],
  fault: (item) => (item.faults ? [ANY_FAULT, ...item.faults] : []),
  note: (item, card) => [
    breaksTerms(item) && "breaking the terms",
    breaksTerms(item) && item.won && "whose winner breaks the terms",
    item.unrepaired && "repaired",
    item.machine_edit && "edited by a model",
    item.audit && "drawn for the audit",
    item.audit,
    item.shift && "in shifted lines",
    item.judge !== undefined && "read by the judge",
    ...(item.won ? (card.decided_by ?? []).map((rule) => `won by their ${rule}`) : []),
  ],
  doc: (_, card) => [card.doc],
  label: (item) => [
    item.label && (item.label > 0 ? "useful" : "useless"),
    item.predicted && (item.predicted > 0 ? "predicted useful" : "predicted useless"),
  ],
  route: (item) => [item.route],
};

// A segment with no candidates still has a document.
const itemsOrBlank = (card) => (itemsOf(card).length ? itemsOf(card) : [{}]);

function valuesOf(facet) {
  const values = data.cards.flatMap((card) => itemsOrBlank(card).flatMap((item) => FACETS[facet](item, card)));
  if (facet === "status" && data.cut) values.push("exported", "left out"); // the cut may move
  return [...new Set(values)].filter((value) => value).sort(naturalOrder);
}

// The item with only this worker's faults. An editor is not charged with those of the original.
function chargedTo(worker, item) {
  if (!worker || !(item.inherited || item.editor)) return item;
  const isTheirs = (name) => worker === (item.inherited?.includes(name) ? item.translator : item.editor);
  const theirs = (names) => (names?.some(isTheirs) ? names.filter(isTheirs) : undefined);
  return { ...item, faults: theirs(item.faults), missing_terms: theirs(item.missing_terms), forbidden_used: theirs(item.forbidden_used) };
}

const wordsIn = (item) =>
  (item.words ??= searchable([item.text, item.mt, item.post_edit, item.unrepaired, item.translator, item.editor]));

// The current filters. `singlesOut` says whether a candidate is why its card matched.
function currentQuery() {
  const pattern = patternOf(view.search);
  const menus = Object.keys(FACETS).filter((facet) => view[facet]);
  const fitsMenus = (item, card) =>
    menus.every((facet) => FACETS[facet](chargedTo(view.worker, item), card).includes(view[facet]));
  const isFound = (card) =>
    pattern.test((card.heading ??= searchable([card.id, card.source]))) ||
    itemsOf(card).some((item) => pattern.test(wordsIn(item)));
  return {
    pattern,
    worker: view.worker,
    accepts: (card) =>
      (!view.confidence || card.confidence <= Number(view.confidence)) &&
      itemsOrBlank(card).some((item) => fitsMenus(item, card)) &&
      (!pattern || isFound(card)),
    singlesOut: (item, card) =>
      (menus.some((facet) => facet !== "doc" && facet !== "status") && fitsMenus(item, card)) || pattern?.test(wordsIn(item)),
  };
}
