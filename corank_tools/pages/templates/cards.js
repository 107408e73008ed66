// One record, as a card. `query` is what the filters ask for; see facets.js.
const FIRST_CANDIDATES = 20;
const STATUS_COLOURS = { finished: "good", unreviewed: "plain", "needs review": "warning", junk: "bad" };
const ROUTE_COLOURS = { accept: "good", retranslate: "bad" };
const OVER_LIMIT = "over the audit's limit";

const exportOf = (card) => card.status && (isExported(card) ? "exported" : "left out");
const fixed = (number, digits = 2) => number.toFixed(digits).replace("-", "\u2212");
const fact = (name, value, kind) =>
  value !== undefined && make("span", {}, `${name} `, make("bdi", { class: kind }, value));
const figure = (name, number, digits) =>
  number !== undefined && make("span", {}, `${name} ${fixed(number, digits)}`);
const labelChip = (prefix, label) =>
  label && chip(prefix + (label > 0 ? "useful (1)" : "useless (\u22121)"), label > 0 ? "good" : "bad");

// Each part is a lead over the segment's mean, so a bar goes right for better and left for worse.
function bars(parts, longest) {
  const drawn = Object.entries(parts).map(([name, lead]) => {
    const length = make("span", { class: lead > 0 ? "up" : "down" });
    length.style.width = `${(50 * Math.abs(lead)) / longest}%`;
    const label = `${name} ${lead > 0 ? "+" : ""}${fixed(lead, 3)}`;
    const bar = make("span", { class: "bar", role: "img", "aria-label": label }, length);
    return make("span", { class: "part", title: label }, name, bar);
  });
  return make("div", { class: "parts note" }, drawn);
}

// The facts that candidates and pairs share.
function factsOf(item, query) {
  const author = (role, name) => fact(role, name, name === query.worker ? "hit" : null);
  const isEdit = item.editor || item.post_edit !== undefined;
  const whose = (name) => isEdit && (item.inherited?.includes(name) ? ", before editing" : ", by its editor");
  const chips = (names, words) => (names ?? []).map((name) => chip([words, make("bdi", {}, name), whose(name)], "bad"));
  return [
    ...chips(item.faults, ""),
    ...chips(item.missing_terms, "lacks the term "),
    ...chips(item.forbidden_used, "has the forbidden "),
    author("by", item.translator),
    author(item.machine_edit ? "edited by the model" : "edited by", item.editor),
    figure("judge", item.judge, 0),
  ];
}

function repairOf(item, text, card, query) {
  if (item.unrepaired === undefined) return null;
  const open = query.pattern?.test(folded(item.unrepaired)) ? "" : null;
  // A re-paired row came with another sentence, so a word diff would be noise.
  const repair = textBlock(item.unrepaired, card.target_lang, item.shift ? null : editOf(item.unrepaired, text ?? ""));
  return make("details", { class: "repair note", open }, make("summary", {}, item.shift ? "the text that it came with" : "repaired"), repair);
}

// What the model said was wrong with the draft, beside the changes that it made.
function errorsOf(item) {
  const errors = item.machine_edit?.errors ?? [];
  return errors.length > 0 && make("ul", { class: "errors note" }, errors.map((error) => make("li", {}, make("bdi", {}, error))));
}

function candidateRow(candidate, card, query, longest) {
  const { text } = candidate;
  const first = card.candidates[0];
  const againstFirst = text && first.text && candidate !== first ? differences(first.text, text) : null;
  const marked = text && candidate.draft ? editOf(candidate.draft, text) : againstFirst;
  const kind = candidate.won ? "winner" : candidate.faults ? "faulty" : "";
  const isChosen = query.worker && [candidate.translator, candidate.editor].includes(query.worker);
  return make(
    "li",
    { class: `candidate ${kind} ${isChosen ? "chosen" : ""}` },
    text ? textBlock(text, card.target_lang, marked) : make("i", {}, "blank"),
    errorsOf(candidate),
    make(
      "div",
      { class: "facts note" },
      candidate.won && chip("winner", "good"),
      candidate.won && (card.decided_by ?? []).map((rule) => chip(`by its ${rule}`, "good")),
      candidate.displaced && chip(`displaced by the ${card.decided_by.join(" and ")}`, "warning"),
      candidate.runner_up && chip("runner-up", "plain"),
      factsOf(candidate, query),
      figure("score", candidate.score, 3),
      candidate.reason && make("i", { class: "reason" }, candidate.reason),
    ),
    candidate.parts && bars(candidate.parts, longest),
    repairOf(candidate, text, card, query),
  );
}

function segmentBody(card, query) {
  const { candidates } = card;
  if (!candidates.length) return [make("i", {}, "No candidates.")];
  const longest = Math.max(...candidates.flatMap(({ parts }) => Object.values(parts ?? {}).map(Math.abs)));
  const rows = (some) => some.map((each) => candidateRow(each, card, query, longest));
  // The candidates that match the filters come first, however low they rank.
  const ordered = [...new Set([...candidates.filter((each) => query.singlesOut(each, card)), ...candidates])];
  const shown = ordered.slice(0, FIRST_CANDIDATES);
  const list = make("ol", { class: "candidates" }, rows(shown));
  if (shown.length === candidates.length) return [list];
  const more = make("button", { type: "button" }, `Show ${candidates.length - shown.length} more`);
  more.onclick = () => {
    list.replaceChildren(...rows(ordered));
    highlight(list, query.pattern);
    more.remove();
    list.children[FIRST_CANDIDATES].tabIndex = -1;
    list.children[FIRST_CANDIDATES].focus();
  };
  return [list, more];
}

function pairBody(card, query) {
  const edit = card.post_edit === undefined || card.from_scratch ? null : editOf(card.mt, card.post_edit);
  const text = card.post_edit || card.mt;
  const block = text ? textBlock(text, card.target_lang, edit) : make("i", {}, "blank");
  return [make("div", { class: "candidate" }, block, errorsOf(card), repairOf(card, card.mt, card, query))];
}

function termList(terms) {
  const item = ([term, allowed]) => make("span", {}, make("bdi", {}, term), " → ", make("bdi", {}, allowed.join(" / ")));
  return make("div", { class: "facts note terms" }, "terms:", terms.map(item));
}

function cardOf(card, query) {
  const facts = make(
    "div",
    { class: "facts note" },
    make("h2", {}, make("bdi", {}, card.id)),
    card.status && chip(exportOf(card), `export ${isExported(card) ? "good" : "bad"}`),
    card.status && chip(card.status, `status ${STATUS_COLOURS[card.status]}`),
    figure("confidence", card.confidence),
    figure("pair score", card.pair_score),
    card.is_audits_hter ? figure("audit's HTER", card.hter, 3) : figure("HTER", card.hter),
    card.from_scratch && chip("from scratch", "plain"),
    labelChip("", card.label),
    labelChip("predicted ", card.predicted),
    figure("predicted score", card.predicted_score),
    card.route && chip(`route: ${card.route}`, ROUTE_COLOURS[card.route] ?? "plain"),
    card.audit && chip(card.audit, card.audit === OVER_LIMIT ? "bad" : "plain"),
    card.shift && chip(card.shift, "warning"),
    card.candidates ? null : factsOf(card, query),
    fact("in", card.doc),
  );
  const reasons = [...(card.why ?? []), ...(card.is_exported && isBelowCut(card) ? [card.cut_score === undefined ? "has no score for the cut" : "scores below the cut"] : [])];
  const why = reasons.length > 0 && make("div", { class: "note why" }, reasons.map((reason) => make("bdi", {}, reason)));
  const source = card.source && textBlock(card.source, card.source_lang, null, "source");
  const body = card.candidates ? segmentBody(card, query) : pairBody(card, query);
  const terms = card.terms && termList(card.terms);
  return highlight(make("article", { class: "card", tabindex: 0 }, facts, why, source, terms, body), query.pattern);
}
