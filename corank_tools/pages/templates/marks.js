// Storing marks, undoing changes to them, and downloading them.
const MAX_UNDO = 200;
const HUMAN = { best: 1, unusable: -1 }; // any other text of a judged segment gets 0
const PAGE_PATH = attempt(() => decodeURIComponent(location.pathname), location.pathname); // if it is UTF-8
const PAGE_NAME = PAGE_PATH + (data.inputs && ` (from ${data.inputs})`);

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

// Reverts the last change on the stack "undo" or "redo", and goes to where it was made.
function revert(stack) {
  if (!view[stack].length) return;
  const other = stack === "undo" ? "redo" : "undo";
  const { at, edits } = view[stack].at(-1);
  const inverse = edits.map((edit) => ({ ...edit, from: edit.to, to: edit.from }));
  applyEdits(inverse);
  changeView({ [stack]: view[stack].slice(0, -1), [other]: [...view[other], { at, edits: inverse }] });
  goTo(at);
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
  download(data.stem, "jsonl", lines.join(""), `Saved ${counted(lines.length, "segment")}.`, judgingCommands);
}
