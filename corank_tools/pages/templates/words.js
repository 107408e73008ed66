// Texts cut into words, in any script, and what differs between two.
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const MAX_DIFF_CELLS = 1_000_000;
const MAX_LACKING_CHARACTERS = 24;

// Each has the space before it. The last is empty, and holds the space at the end.
function wordsOf(text) {
  const words = [];
  let space = "";
  for (const { segment } of segmenter.segment(text)) {
    if (segment.trim()) {
      words.push({ space, text: segment, key: segment.normalize("NFC") });
      space = "";
    } else {
      space += segment;
    }
  }
  return [...words, { space, text: "", key: "" }];
}

// Pairs of words, by the longest common subsequence. One side is missing where the texts differ.
function aligned(before, after) {
  const width = after.length + 1;
  const common = before.length * width > MAX_DIFF_CELLS ? null : new Uint16Array((before.length + 1) * width);
  const at = (i, j) => common?.[i * width + j] ?? 0;
  for (let i = before.length - 1; common && i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      const isSame = before[i].key === after[j].key;
      common[i * width + j] = isSame ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < before.length; ) {
    if (before[i].key === after[j].key) pairs.push([before[i++], after[j++]]);
    else if (before[i].key && (!after[j].key || at(i + 1, j) >= at(i, j + 1))) pairs.push([before[i++], null]);
    else pairs.push([null, after[j++]]);
  }
  return pairs;
}

// Runs of { removed, added, kept }. The first text is each `removed` and `kept` in turn, and the
// second each `added` and `kept`.
function changes(before, after) {
  const runs = [];
  let [removed, added] = ["", ""];
  for (const [old, now] of aligned(wordsOf(before), wordsOf(after))) {
    if (!now) removed += old.space + old.text;
    else if (!old) added += now.space + now.text;
    else {
      if (old.space === now.space) runs.push({ removed, added, kept: now.space + now.text });
      else runs.push({ removed: removed + old.space, added: added + now.space, kept: now.text });
      [removed, added] = ["", ""];
    }
  }
  return runs;
}

// The spaces around words stay outside the element. Space alone is given something to show.
function wrapped(tag, text) {
  const words = text.trim();
  if (!words) return text ? [make(tag, { class: "space" }, text)] : [];
  const start = text.indexOf(words);
  return [text.slice(0, start), make(tag, {}, words), text.slice(start + words.length)];
}

// The words that were removed and added.
function editOf(before, after) {
  return changes(before, after).flatMap(({ removed, added, kept }) => {
    // The one space before a replaced word belongs to both texts.
    const space = removed.trim() && added.trim() && removed[0] === " " && added[0] === " " ? " " : "";
    const [old, now] = [removed, added].map((text) => text.slice(space.length));
    return [space, ...wrapped("del", old), ...wrapped("ins", now), kept];
  });
}

// What is missing is drawn by the style sheet, so it is neither copied nor found with the text.
function gapFor(lacking) {
  const words = lacking.trim() || "␣";
  const shown = words.length > MAX_LACKING_CHARACTERS ? "…" : words;
  return make("mark", { class: "gap", "data-lacks": shown, title: `lacks: ${words}` });
}

// The text as it is, with its own words marked, and a gap wherever it has fewer than the other.
function differences(other, text) {
  return changes(other, text).flatMap(({ removed, added, kept }) => {
    if (removed.trim() && !added.trim()) return [gapFor(removed), added, kept];
    const [old, now] = [removed, added].map(wordsOf);
    const dropped = old.slice(now.length - 1, -1).map(({ space, text }) => space + text);
    const gap = added ? dropped.join("") : removed;
    return [...wrapped("mark", added), ...(gap ? [gapFor(gap)] : []), kept];
  });
}

// A run of words that pass the test goes in one mark.
function withMarks(words, isMarked) {
  const nodes = [];
  let run = "";
  for (const word of words) {
    if (word.key && isMarked(word)) run += word.space + word.text;
    else {
      nodes.push(...wrapped("mark", run), word.space + word.text);
      run = "";
    }
  }
  return nodes;
}

// By most of the letters: an Urdu sentence may well begin with a Latin name.
function directionOf(text) {
  const rightToLeft = text.match(/[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/g)?.length ?? 0;
  return 2 * rightToLeft > (text.match(/\p{L}/gu)?.length ?? 0) ? "rtl" : "ltr";
}

function textBlock(text, language, nodes, more = "") {
  const block = make("div", { class: `text ${more}`, dir: directionOf(text), lang: language ?? "" }, nodes ?? text);
  block.normalize();
  return block;
}
