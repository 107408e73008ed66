// Texts cut into words, in any script, and the words that differ between two.
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const MAX_DIFF_CELLS = 1_000_000;

// Each has the spaces that follow it.
function wordsOf(text) {
  const words = [];
  for (const { segment } of segmenter.segment(text)) {
    if (words.length && !segment.trim()) words.at(-1).gap += segment;
    else words.push({ text: segment, key: segment.normalize("NFC"), gap: "" });
  }
  return words;
}

// The steps from one to the other, by their longest common subsequence.
function editScript(before, after) {
  const width = after.length + 1;
  const common = before.length * width > MAX_DIFF_CELLS ? null : new Uint16Array((before.length + 1) * width);
  const at = (i, j) => common?.[i * width + j] ?? 0;
  for (let i = before.length - 1; common && i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      const isSame = before[i].key === after[j].key;
      common[i * width + j] = isSame ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
    }
  }
  const steps = [];
  for (let i = 0, j = 0; i < before.length || j < after.length; ) {
    if (before[i] && before[i].key === after[j]?.key) {
      steps.push({ word: after[j++] });
      i++;
    } else if (before[i] && (!after[j] || at(i + 1, j) >= at(i, j + 1))) {
      steps.push({ word: before[i++], tag: "del" });
    } else {
      steps.push({ word: after[j++], tag: "ins" });
    }
  }
  return steps;
}

// A run of words with one tag goes in one element.
function markedUp(steps) {
  const nodes = [];
  steps.forEach(({ word, tag }, place) => {
    if (!tag) return nodes.push(word.text + word.gap);
    if (steps[place - 1]?.tag !== tag) nodes.push(make(tag, {}));
    const goesOn = steps[place + 1]?.tag === tag;
    nodes.at(-1).append(word.text + (goesOn ? word.gap : ""));
    if (!goesOn) nodes.push(word.gap);
  });
  return nodes;
}

function textBlock(text, language, steps, more = "") {
  const attributes = { class: `text ${more}`, dir: directionOf(text), lang: language ?? "" };
  return make("div", attributes, steps ? markedUp(steps) : text);
}
