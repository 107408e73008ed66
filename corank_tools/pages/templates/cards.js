// One record, as a card.
const FIRST_CANDIDATES = 20;

const fixed = (number, digits = 2) => number.toFixed(digits).replace("-", "\u2212");
const chip = (text, kind) => make("span", { class: `chip ${kind}` }, text);
const fact = (name, value) => value !== undefined && make("span", {}, `${name} `, make("bdi", {}, value));
const figure = (name, number) => number !== undefined && fact(name, fixed(number));
const faultChips = (item) => (item.faults ?? []).map((fault) => chip(fault, "bad"));
const verdict = (prefix, label) =>
  label && chip(prefix + (label > 0 ? "useful" : "useless"), label > 0 ? "good" : "bad");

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

function candidateRow(candidate, card, firstWords, longest) {
  const isFirst = candidate === card.candidates[0];
  const steps = isFirst ? null : editScript(firstWords, wordsOf(candidate.text ?? ""));
  const own = steps?.filter(({ tag }) => tag !== "del").map(({ word, tag }) => ({ word, tag: tag && "mark" }));
  const kind = candidate.won ? "winner" : candidate.faults ? "faulty" : "";
  return make(
    "li",
    { class: `candidate ${kind}` },
    candidate.text ? textBlock(candidate.text, card.target_lang, own) : make("i", {}, "blank"),
    make(
      "div",
      { class: "facts note" },
      candidate.won && chip("winner", "good"),
      faultChips(candidate),
      fact("by", candidate.translator),
      fact("edited by", candidate.editor),
      candidate.score !== undefined && fact("score", fixed(candidate.score, 3)),
      candidate.reason && make("i", {}, candidate.reason),
    ),
    candidate.parts && bars(candidate.parts, longest),
  );
}

function segmentBody(card) {
  if (!card.candidates.length) return [make("i", {}, "No candidates.")];
  const firstWords = wordsOf(card.candidates[0].text ?? "");
  const longest = Math.max(...card.candidates.flatMap(({ parts }) => Object.values(parts ?? {}).map(Math.abs)));
  const rows = (candidates) => candidates.map((each) => candidateRow(each, card, firstWords, longest));
  const list = make("ol", { class: "candidates" }, rows(card.candidates.slice(0, FIRST_CANDIDATES)));
  const rest = card.candidates.slice(FIRST_CANDIDATES);
  const more = rest.length > 0 && make("button", { type: "button" }, `Show ${rest.length} more`);
  if (more) {
    more.onclick = () => {
      list.append(...rows(rest));
      more.remove();
      list.children[FIRST_CANDIDATES].tabIndex = -1;
      list.children[FIRST_CANDIDATES].focus();
    };
  }
  return [list, more];
}

function pairBody(card) {
  const isEdited = card.post_edit !== undefined;
  const steps = isEdited ? editScript(wordsOf(card.mt), wordsOf(card.post_edit)) : null;
  const text = textBlock(card.post_edit || card.mt, card.target_lang, steps);
  return [make("div", { class: "candidate" }, card.mt || card.post_edit ? text : make("i", {}, "blank"))];
}

function cardOf(card) {
  const facts = make(
    "div",
    { class: "facts note" },
    make("h2", {}, make("bdi", {}, card.id)),
    figure("confidence", card.confidence),
    figure("HTER", card.hter),
    verdict("", card.label),
    verdict("predicted ", card.predicted),
    figure("predicted score", card.predicted_score),
    faultChips(card),
    fact("by", card.translator),
    fact("edited by", card.editor),
    fact("in", card.doc),
  );
  const source = card.source && textBlock(card.source, card.source_lang, null, "source");
  const body = card.candidates ? segmentBody(card) : pairBody(card);
  return make("article", { class: "card", tabindex: -1 }, facts, source, body);
}
