// Storing marks, undoing changes to them, and downloading them.
const MAX_UNDO = 200;
const HUMAN = { best: 1, unusable: -1 }; // any other text of a judged segment gets 0
const PAGE_NAME = unescapedPath() + (data.inputs && ` (from ${data.inputs})`);

function unescapedPath() {
  try {
    return decodeURIComponent(location.pathname);
  } catch {
    return location.pathname; // not UTF-8
  }
}

// Version 1 stored marks as marks/SAMPLE/RECORD, by candidate index. They are read until the
// segment is marked again. Where several samples marked one record, this page's sample wins.
const v1Names = new Map();
for (const name of work.names()) {
  const [kind, sample, record] = name.split("/");
  if (kind !== "marks" || !Object.keys(work.get(name) ?? {}).length) continue;
  if (sample === data.v1_sample || !v1Names.has(record)) v1Names.set(record, name);
}

function v1Marks(task) {
  if (!v1Names.has(task.v1_key)) return {};
  const byIndex = work.get(v1Names.get(task.v1_key)) ?? {};
  const marked = task.options.filter(({ indices }) => byIndex[indices[0]]);
  return Object.fromEntries(marked.map(({ key, indices }) => [key, byIndex[indices[0]]]));
}

// Version 2 keys them by the segment's texts, so every page with those texts shares them.
const marksOf = (task) => work.get(`marks-v2/${task.key}`) ?? v1Marks(task);
const markOn = (task, option) => marksOf(task)[option.key] ?? "";
const isJudged = (task) => Object.keys(marksOf(task)).length > 0;

// The pages that have shown a segment's marks, so that Erase can name them.
const pagesOf = (task) => work.get(`pages/${task.key}`) ?? [];

function registerPage(task) {
  if (!pagesOf(task).includes(PAGE_NAME)) work.set(`pages/${task.key}`, [...pagesOf(task), PAGE_NAME]);
}

// An edit changes one text's mark, unless another tab has changed that mark since.
function applyEdits(edits) {
  for (const { index, key, from, to } of edits) {
    const task = data.tasks[index];
    const { [key]: current = "", ...others } = marksOf(task);
    if (current === from) saveWork(`marks-v2/${task.key}`, to ? { ...others, [key]: to } : others);
  }
}

function changeMarks(edits) {
  applyEdits(edits);
  changeView({ undo: [...view.undo, { at: view.at, edits }].slice(-MAX_UNDO), redo: [] });
}

function toggleMark(index, option, mark) {
  const from = markOn(data.tasks[index], option);
  changeMarks([{ index, key: option.key, from, to: from === mark ? "" : mark }]);
}

function eraseMarks() {
  const erasures = (task, index) => Object.entries(marksOf(task)).map(([key, from]) => ({ index, key, from, to: "" }));
  changeMarks(data.tasks.flatMap(erasures));
}

// Reverts the last change on the stack "undo" or "redo". Returns the position where it was made.
function revertChange(stack) {
  const other = stack === "undo" ? "redo" : "undo";
  const { at, edits } = view[stack].at(-1);
  const inverse = edits.map((edit) => ({ ...edit, from: edit.to, to: edit.from }));
  applyEdits(inverse);
  changeView({ [stack]: view[stack].slice(0, -1), [other]: [...view[other], { at, edits: inverse }] });
  return at;
}

// The record comes as pieces of JSON text and is never parsed, since JavaScript would round its numbers.
function judgedLine(task) {
  const bytes = Uint8Array.from(atob(task.record), (character) => character.charCodeAt(0));
  const [opening, ...candidates] = JSON.parse(new TextDecoder().decode(bytes));
  for (const option of task.options) {
    const human = HUMAN[markOn(task, option)] ?? 0;
    for (const index of option.indices) candidates[index] = `${candidates[index].slice(0, -1)},"human":${human}}`;
  }
  return `${opening}${candidates.join(",")}]}\n`;
}

// Rating the workers on the sample alone would give other winners, so unselected records
// are scored with a model of the whole corpus.
function judgingCommands(file, corpus) {
  const measure = "bleu-eval --judged human --table";
  const selectAgain =
    `consensus --save-model untaught.json ${corpus} > /dev/null &&\n` +
    `consensus --model untaught.json ${file} | ${measure}`;
  const taught = `taught${file.match(/(?:-seed-?\d+)?(?:-\d+)?(?=\.jsonl)/)?.[0] ?? ""}.jsonl`;
  return [
    ["To teach the selector:", corpus && `consensus --calibrate-on ${file} --judged human -o ${taught} ${corpus}`],
    ["To see how far it agreed with you:", data.is_selected ? `${measure} ${file}` : corpus && selectAgain],
  ];
}

function saveJudgements() {
  const lines = data.tasks.filter(isJudged).map(judgedLine);
  if (!lines.length) return;
  downloadWithCommands(nextFileName(data.stem, "jsonl"), lines.join(""), `Saved ${counted(lines.length, "segment")}.`, judgingCommands);
}
