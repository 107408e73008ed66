// The marks, and the file that they make.
const MAX_UNDO = 200;
const HUMAN = { best: 1, unusable: -1 }; // any other text of a judged segment gets 0

// Marks are kept by sample, segment and text.
const placeOf = (task) => `marks/${data.sample}/${task.key}`;
const marksOf = (task) => work.get(placeOf(task)) ?? {};
const markOn = (task, option) => marksOf(task)[option.indices[0]] ?? "";
const isJudged = (task) => Object.keys(marksOf(task)).length > 0;

function toggleMark(task, option, mark) {
  const marks = { ...marksOf(task), [option.indices[0]]: mark };
  if (markOn(task, option) === mark) delete marks[option.indices[0]];
  changeMarks([task], marks);
}

const eraseMarks = () => changeMarks(data.tasks.filter(isJudged), null);

function changeMarks(some, marks) {
  const before = some.map((task) => [placeOf(task), marksOf(task)]);
  changeView({ changes: [...view.changes, { at: view.at, before }].slice(-MAX_UNDO) });
  for (const task of some) keepWork(placeOf(task), marks);
}

// Returns where the change was made.
function undoMarks() {
  const { at, before } = view.changes.at(-1);
  for (const [place, marks] of before) keepWork(place, marks);
  changeView({ changes: view.changes.slice(0, -1) });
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

// The sample alone would teach consensus other things of the workers, and so give other winners.
// Where the records have no winners, the model therefore comes from the whole corpus.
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
  handOver(freshName(data.stem, "jsonl"), lines.join(""), `Saved ${counted(lines.length, "segment")}.`, judgingCommands);
}
