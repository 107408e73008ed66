// The histogram of scores, and the pairs on either side of a cut that the user moves.
// `data.cut` counts all the records by hundredths of the score, even if the page has a sample.
const STEPS_A_BAR = 5;
const PAIRS_A_SIDE = 4;

const sum = (counts) => counts.reduce((total, count) => total + count, 0);
const isBelowCut = (card) => Boolean(data.cut) && !(card.cut_score >= view.cut); // or it has no score
const isExported = (card) => card.is_exported && !isBelowCut(card);

// The highest cut that drops nothing more than a plain export does.
const initialCut = () => Math.max(0, data.cut.exported.findIndex((count) => count)) / 100;

function histogram(kept) {
  const bars = Array.from({ length: 100 / STEPS_A_BAR }, (_, index) => {
    const [start, end] = [index * STEPS_A_BAR, (index + 1) * STEPS_A_BAR];
    const within = (counts) => sum(counts.slice(start, end < 100 ? end : undefined));
    return { start, end, total: within(data.cut.total), kept: within(kept) };
  });
  const tallest = Math.max(...bars.map(({ total }) => total));
  const part = (kind, count) => count > 0 && make("span", { class: kind, style: `height: max(2px, ${(100 * count) / tallest}%)` });
  return bars.map(({ start, end, total, kept }) => {
    const title = `${fixed(start / 100)} to ${fixed(end / 100)}: ${counted(total, "pair")}, ${kept.toLocaleString("en")} kept`;
    return make("span", { title }, part("down", total - kept), part("up", kept));
  });
}

const samplePair = (card) =>
  make(
    "li",
    { class: "sample" },
    make("div", { class: "facts note" }, fixed(card.cut_score, 4), card.status === "junk" && chip("junk", "bad")),
    textBlock(card.source ?? "", card.source_lang, null, "note"),
    textBlock(card.post_edit ?? card.mt, card.target_lang),
  );

function connectCut(onChange) {
  const scored = data.cards.filter((card) => card.cut_score !== undefined && !card.candidates);
  scored.sort((a, b) => a.cut_score - b.cut_score);
  const draw = () => {
    const keptByStep = data.cut.exported.map((count, step) => (step / 100 >= view.cut ? count : 0));
    const [kept, exported, total] = [sum(keptByStep), sum(data.cut.exported), data.total];
    byId("cut").value = view.cut;
    byId("histogram").replaceChildren(...histogram(keptByStep));
    byId("kept").textContent =
      `A cut at ${fixed(view.cut)} keeps ${kept.toLocaleString("en")} of ${counted(total, "pair")} (${Math.round((100 * kept) / total)}%). ` +
      `It drops ${(exported - kept).toLocaleString("en")}, and ${(total - exported).toLocaleString("en")} are left out at any cut.`;
    byId("below").replaceChildren(...scored.filter(isBelowCut).slice(-PAIRS_A_SIDE).reverse().map(samplePair));
    byId("above").replaceChildren(...scored.filter(isExported).slice(0, PAIRS_A_SIDE).map(samplePair));
    const rejects = data.needs_rejects ? " --rejects unscored.jsonl" : "";
    byId("cut-command").textContent = `mt-export tsv --min-confidence ${fixed(view.cut)}${rejects} -o kept.tsv ${data.inputs}`.trim();
  };
  byId("cut").oninput = ({ target }) => {
    changeView({ cut: Number(target.value) });
    draw();
    onChange();
  };
  addEventListener("pageshow", draw);
  draw();
}
