// The form of filters, and its search, which finds words however they were typed.

// The marks that writers leave out in Latin, Greek, Cyrillic, Hebrew and Arabic, and what never
// shows. Those of the Indic scripts are vowels, and stay.
const IGNORED = /(?=\p{M})[\u0300-\u036f\u0591-\u06ed]|\u0640|\p{Default_Ignorable_Code_Point}/gu;
// Each group is searched as its first character.
const ALIKE = ["'‘’‚ʼ′`", '"“”„«»', "-‐–—−", ".۔", ",،", "?؟", "σς", "iı", "یيىے", "کك", "هہھەةۃ"];
const DIGITS_ALIKE = [..."0123456789"].map((digit, i) => digit + String.fromCharCode(0x660 + i, 0x6f0 + i));
const STAND_INS = new Map([
  ["ß", "ss"],
  ...[...ALIKE, ...DIGITS_ALIKE].flatMap(([first, ...rest]) => rest.map((character) => [character, first])),
]);
const HAS_STAND_IN = new RegExp(`[${[...STAND_INS.keys()].join("")}]`, "g");

// It goes character by character, so a hit can be traced back to the text as written.
function folded(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(IGNORED, "");
  return bare.replace(HAS_STAND_IN, (character) => STAND_INS.get(character));
}

// Matches folded text, or is null for an empty query. A space also matches a hyphen: "low quality".
function patternOf(query) {
  const literal = folded(query).trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return literal ? new RegExp(literal.replace(/\s+/g, "[\\s-]+")) : null;
}

// No hit runs from one text into the next.
const searchable = (texts) => folded(texts.filter((text) => text).join("\0"));

function hitsIn(nodes, pattern) {
  const origins = []; // for each unit of the folded text, the character that it came from
  let text = "";
  for (const node of nodes) {
    for (const { 0: character, index } of node.data.matchAll(/\P{M}\p{M}*|\p{M}+/gu)) {
      const own = folded(character);
      text += own;
      while (origins.length < text.length) origins.push({ node, start: index, end: index + character.length });
    }
  }
  return [...text.matchAll(new RegExp(pattern, "g"))].flatMap(({ 0: hit, index }) => {
    const inNodes = new Map();
    for (const { node, start, end } of origins.slice(index, index + hit.length)) {
      inNodes.set(node, { node, start: inNodes.get(node)?.start ?? start, end });
    }
    return [...inNodes.values()];
  });
}

function textNodesOf(element, skipped) {
  return [...element.childNodes].flatMap((node) => {
    if (node.nodeType === Node.TEXT_NODE) return [node];
    return node.matches(skipped) ? [] : textNodesOf(node, skipped);
  });
}

// An edit reads in two ways: without what was removed, and without what was added.
function highlight(root, pattern) {
  for (const element of pattern ? root.querySelectorAll(".text, bdi") : []) {
    for (const skipped of element.querySelector("del, ins") ? ["del", "ins, .hit"] : ["del"]) {
      for (const { node, start, end } of hitsIn(textNodesOf(element, skipped), pattern).reverse()) {
        const range = new Range();
        range.setStart(node, start);
        range.setEnd(node, Math.min(end, node.length));
        range.surroundContents(make("span", { class: "hit" }));
      }
    }
  }
  return root;
}

// Each control sets the field of `view` that has its id.
const filterControls = [...byId("filters").querySelectorAll("input, select")];
const NO_FILTERS = Object.fromEntries(filterControls.filter(({ id }) => id !== "order").map(({ id }) => [id, ""]));

function drawFilters() {
  for (const control of filterControls) {
    if (control.value !== view[control.id]) control.value = view[control.id];
  }
  byId("clear").disabled = Object.keys(NO_FILTERS).every((id) => !view[id]);
}

// Enter in a box calls `goToResults`.
function connectFilters(draw, goToResults) {
  const change = (changes) => {
    changeView(changes);
    draw();
  };
  const takeFrom = ({ target }) => view[target.id] !== target.value && change({ [target.id]: target.value });
  for (const control of filterControls) control.oninput = control.onchange = takeFrom;
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("filters").onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault();
    goToResults();
  };
  byId("clear").onclick = () => {
    change(NO_FILTERS);
    byId("search").focus({ preventScroll: true });
  };
}

// By what was typed, since on many layouts the slash is a digit's key with Shift.
function searchKey(event) {
  const isSlash = event.key === "/" || (event.code === "Slash" && /^\P{ASCII}$/u.test(event.key));
  return isSlash && (() => byId("search").focus());
}
