// The spread of pair scores, with the pairs on either side of a cut that the user moves.
const BINS = 20;
const PAIRS_A_SIDE = 4;

function connectCut() {
  const scored = data.cards.filter((card) => card.pair_score !== undefined).sort((a, b) => a.pair_score - b.pair_score);
  const counts = Array(BINS).fill(0);
  for (const card of scored) counts[Math.max(0, Math.min(BINS - 1, Math.floor(card.pair_score * BINS)))]++;

  const column = (count, bin) => {
    const title = `${fixed(bin / BINS)} to ${fixed((bin + 1) / BINS)}: ${counted(count, "pair")}`;
    const filled = make("span", { class: (bin + 0.5) / BINS < view.cut ? "down" : "up" });
    filled.style.height = count ? `max(2px, ${(100 * count) / Math.max(...counts)}%)` : 0;
    return make("span", { title }, filled);
  };
  const pair = (card) =>
    make(
      "li",
      { class: "sample" },
      make("div", { class: "note" }, fixed(card.pair_score, 3)),
      textBlock(card.source ?? "", card.source_lang),
      textBlock(card.mt, card.target_lang),
    );
  const draw = () => {
    const below = scored.filter((card) => card.pair_score < view.cut).length;
    const share = Math.round((100 * below) / scored.length);
    byId("cut").value = view.cut;
    byId("histogram").replaceChildren(...counts.map(column));
    byId("kept").textContent = `A cut at ${fixed(view.cut)} drops ${below.toLocaleString("en")} of ${counted(scored.length, "pair")} (${share}%).`;
    byId("below").replaceChildren(...scored.slice(Math.max(0, below - PAIRS_A_SIDE), below).reverse().map(pair));
    byId("above").replaceChildren(...scored.slice(below, below + PAIRS_A_SIDE).map(pair));
    const lowered = view.cut < data.cut ? "mt-check --ignore unrelated | " : "";
    byId("cut-command").textContent = `${lowered}mt-export tsv --min-confidence ${fixed(view.cut)}`;
  };
  byId("cut").oninput = ({ target }) => {
    changeView({ cut: Number(target.value) });
    draw();
  };
  addEventListener("pageshow", draw);
  draw();
}
