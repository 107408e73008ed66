// Which cards, and which of their candidates, the filters ask for.
const ANY_FAULT = "any fault";
const itemsOf = (card) => card.candidates ?? [card];
const breaksTerms = (item) => item.missing_terms || item.forbidden_used;

// For each menu, the values that a candidate or pair answers to. One must answer to all the menus.
const FACETS = {
  status: (_, card) => [card.status],
  worker: (item) => [item.translator, item.editor],
  fault: (item) => (item.faults ? [ANY_FAULT, ...item.faults] : []),
  note: (item, card) => [
    breaksTerms(item) && "breaking the terms",
    breaksTerms(item) && item.won && "whose winner breaks the terms",
    item.unrepaired && "repaired",
    item.machine_edit && "edited by a model",
    item.audit && "drawn for the audit",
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
const answering = (card) => (itemsOf(card).length ? itemsOf(card) : [{}]);

function valuesOf(facet) {
  const values = data.cards.flatMap((card) => answering(card).flatMap((item) => FACETS[facet](item, card)));
  return [...new Set(values)].filter((value) => value).sort(naturalOrder);
}

// With only the flaws that are this worker's doing. An edit's other flaws were in its original.
function chargedTo(worker, item) {
  if (!worker || !(item.inherited || item.editor)) return item;
  const isTheirs = (name) => worker === (item.inherited?.includes(name) ? item.translator : item.editor);
  const theirs = (names) => (names?.some(isTheirs) ? names.filter(isTheirs) : undefined);
  return { ...item, faults: theirs(item.faults), missing_terms: theirs(item.missing_terms), forbidden_used: theirs(item.forbidden_used) };
}

function wordsIn(item) {
  item.words ??= searchable([item.text, item.mt, item.post_edit, item.unrepaired, item.translator, item.editor]);
  return item.words;
}

// What the view asks for. `singlesOut` tells the candidates that made a card match.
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
    admits: (card) =>
      (!view.confidence || card.confidence <= Number(view.confidence)) &&
      answering(card).some((item) => fitsMenus(item, card)) &&
      (!pattern || isFound(card)),
    singlesOut: (item, card) =>
      (menus.some((facet) => facet !== "doc" && facet !== "status") && fitsMenus(item, card)) || pattern?.test(wordsIn(item)),
  };
}
