// Blind judging. Every mark is stored at once, so a reload loses nothing.
const tasks = JSON.parse(byId("data").textContent);
const STORAGE_KEY = `corank-tools/judge/${byId("data").dataset.key}`;
const HUMAN = { best: 1, unusable: -1 }; // any other text of a judged segment gets 0

// `marks` is by task, and then by option. `at` is one past the last task when all have been seen.
let state = { at: 0, marks: {} };
let isUnkept = false;

function restore() {
  try {
    state = JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? state;
  } catch {
    byId("unkept").hidden = false;
  }
}

function keep() {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(state));
  } catch {
    isUnkept = true;
    byId("unkept").hidden = false;
  }
}

const isJudged = (place) => Object.keys(state.marks[place] ?? {}).length > 0;
const judgedPlaces = () => [...tasks.keys()].filter(isJudged);
const optionRows = () => [...byId("segment").querySelectorAll(".option")];

function toggle(option, mark) {
  if (!tasks[state.at]?.options[option]) return;
  const marks = (state.marks[state.at] ??= {});
  if (marks[option] === mark) delete marks[option];
  else marks[option] = mark;
  keep();
  showMarks();
}

function goTo(place) {
  state.at = Math.max(0, Math.min(place, tasks.length));
  keep();
  showTask();
  byId("segment").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function skip() {
  delete state.marks[state.at];
  goTo(state.at + 1);
}

function optionRow(task, place, words) {
  const others = words.filter((_, other) => other !== place).map((own) => new Set(own.map(({ key }) => key)));
  const isRare = ({ key }) => 2 * others.filter((keys) => keys.has(key)).length < others.length;
  const steps = words[place].map((word) => ({ word, tag: isRare(word) && "mark" }));
  const button = (mark, label) => make("button", { type: "button", "data-mark": mark }, label);
  const row = make(
    "li",
    { class: "option", tabindex: -1 },
    place < 9 && make("kbd", {}, `${place + 1}`),
    textBlock(task.options[place].text, task.target_lang, steps),
    button("best", "Best"),
    button("unusable", "Unusable"),
  );
  row.onclick = (event) => {
    const mark = event.target.closest("button")?.dataset.mark;
    if (mark || getSelection().isCollapsed) toggle(place, mark ?? "best");
  };
  return row;
}

function ending() {
  const skipped = [...tasks.keys()].filter((place) => !isJudged(place));
  const again = make("button", { type: "button" }, "Go to the first that you skipped");
  again.onclick = () => goTo(skipped[0]);
  const text = tasks.length ? "That was the last segment. Save downloads your judgements." : "There is nothing to judge.";
  return [make("p", {}, text), ...(skipped.length ? [again] : [])];
}

function showTask() {
  const task = tasks[state.at];
  if (task) {
    const words = task.options.map(({ text }) => wordsOf(text));
    const rows = task.options.map((_, place) => optionRow(task, place, words));
    const source = task.source ? textBlock(task.source, task.source_lang, null, "source") : "";
    byId("segment").replaceChildren(source, make("ol", {}, rows));
  } else {
    byId("segment").replaceChildren(...ending());
  }
  showMarks();
}

function showMarks() {
  optionRows().forEach((row, place) => {
    row.dataset.mark = state.marks[state.at]?.[place] ?? "";
    for (const button of row.querySelectorAll("button")) {
      button.setAttribute("aria-pressed", button.dataset.mark === row.dataset.mark);
    }
  });
  const done = judgedPlaces().length;
  const isOver = state.at >= tasks.length;
  Object.assign(byId("progress"), { max: tasks.length || 1, value: done });
  byId("count").textContent = `${isOver ? "" : `Segment ${state.at + 1}. `}${done} of ${tasks.length} judged.`;
  byId("back").disabled = state.at === 0;
  byId("skip").disabled = byId("next").disabled = isOver;
  byId("save").disabled = !done;
  byId("save").classList.toggle("main", isOver);
  byId("saved").hidden = true;
}

// The record comes as pieces of JSON text and is never parsed, since JavaScript would round its numbers.
function judgedLine(place) {
  const bytes = Uint8Array.from(atob(tasks[place].record), (character) => character.charCodeAt(0));
  const [opening, ...candidates] = JSON.parse(new TextDecoder().decode(bytes));
  tasks[place].options.forEach(({ indices }, option) => {
    const human = HUMAN[state.marks[place][option]] ?? 0;
    for (const index of indices) candidates[index] = `${candidates[index].slice(0, -1)},"human":${human}}`;
  });
  return `${opening}${candidates.join(",")}]}\n`;
}

function save() {
  const lines = judgedPlaces().map(judgedLine);
  if (!lines.length) return;
  download("judged.jsonl", lines.join(""));
  isUnkept = false;
  byId("saved-count").textContent = `Saved ${counted(lines.length, "segment")} as judged.jsonl.`;
  byId("saved").hidden = false;
  byId("saved").scrollIntoView({ block: "nearest" });
}

function actionFor(event) {
  const rows = optionRows();
  const current = rows.indexOf(document.activeElement.closest(".option"));
  const focusOn = (place) => rows.at(place % rows.length)?.focus();
  const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code);
  if (digit) return () => toggle(digit[1] - 1, event.shiftKey ? "unusable" : "best");
  return {
    ArrowDown: () => focusOn(current + 1),
    ArrowUp: () => focusOn(Math.max(current, 0) - 1),
    ArrowRight: () => goTo(state.at + 1),
    ArrowLeft: () => goTo(state.at - 1),
    Enter: event.target.matches("button") ? null : () => goTo(state.at + 1),
    b: () => toggle(current, "best"),
    u: () => toggle(current, "unusable"),
    s: save,
  }[event.key];
}

document.onkeydown = (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionFor(event);
  if (action) {
    event.preventDefault();
    action();
  }
};
byId("back").onclick = () => goTo(state.at - 1);
byId("next").onclick = () => goTo(state.at + 1);
byId("skip").onclick = skip;
byId("save").onclick = save;
// Another tab may be judging the same sample.
addEventListener("storage", () => {
  restore();
  showTask();
});
addEventListener("beforeunload", (event) => isUnkept && event.preventDefault());
restore();
showTask();
