// Blind judging, one segment at a time. `view.at` is one past the last when all have been seen.
const { tasks } = data;
const OPTION_KEYS = "1234567890acdefghijklmnopqrtvwxyz"; // all but b, s and u
let drawnAt = null;

const opening = (text) => [...text].slice(0, 24).join("") + ([...text].length > 24 ? "…" : "");
const optionRows = () => [...byId("options").children];

function markOption(place, mark) {
  const task = tasks[view.at];
  if (!task?.options[place]) return;
  toggleMark(task, task.options[place], mark);
  byId("saved").hidden = true;
  drawJudging();
  optionRows()[place].scrollIntoView({ block: "nearest" });
}

function goTo(place) {
  changeView({ at: Math.max(0, Math.min(place, tasks.length)) });
  work.set(`reached/${data.key}`, view.at);
  byId("saved").hidden = true;
  drawJudging();
  byId("segment").focus();
}

function goToUnjudged(from) {
  const place = tasks.findIndex((task, place) => place >= from && !isJudged(task));
  goTo(place < 0 ? tasks.length : place);
}

function optionRow(task, place, words, users) {
  const isRare = ({ key }) => 2 * (users.get(key) - 1) < task.options.length - 1;
  const button = (mark, label) => {
    const element = make("button", { type: "button", "data-mark": mark }, label);
    onSingleClick(element, () => markOption(place, mark));
    // With the focus left on the button, the next Space or Enter would take the mark off.
    element.addEventListener("click", () => element.parentNode.focus({ preventScroll: true }));
    return element;
  };
  return make(
    "li",
    { class: "option", tabindex: -1 },
    OPTION_KEYS[place] && make("kbd", {}, OPTION_KEYS[place]),
    textBlock(task.options[place].text, task.target_lang, withMarks(words, isRare)),
    button("best", "Best"),
    button("unusable", "Unusable"),
  );
}

function drawTexts(task) {
  const words = task?.options.map(({ text }) => wordsOf(text)) ?? [];
  const users = new Map(); // for each word, the number of options that have it
  for (const own of words) {
    for (const key of new Set(own.map((word) => word.key))) users.set(key, (users.get(key) ?? 0) + 1);
  }
  byId("options").replaceChildren(...words.map((own, place) => optionRow(task, place, own, users)));
  byId("source").replaceChildren(textBlock(task?.source ?? "", task?.source_lang, null, "source"));
  byId("source").hidden = !task?.source;
  byId("source").scrollTop = byId("segment").scrollTop = 0;
}

// A marked text may be out of view, so a line that never is names them all.
function drawMarks() {
  const named = (mark) =>
    optionRows().flatMap((row, place) => (row.dataset.mark === mark ? [`“${opening(tasks[view.at].options[place].text)}”`] : []));
  const [best, unusable] = [named("best"), named("unusable")];
  const bestLine = best.length > 1 ? `A tie of ${best.length} for best: ` : "Best: ";
  const parts = [best.length && bestLine + best.join(", "), unusable.length && `Unusable: ${unusable.length}`];
  byId("marks").textContent = parts.filter((part) => part).join(". ") || "No mark yet.";
}

function undo() {
  if (view.changes.length) goTo(undoMarks());
}

function drawJudging() {
  const task = tasks[view.at];
  const isNew = drawnAt !== view.at;
  if (isNew) drawTexts(task);
  drawnAt = view.at;
  optionRows().forEach((row, place) => {
    row.dataset.mark = markOn(task, task.options[place]);
    for (const button of row.querySelectorAll("button")) {
      button.setAttribute("aria-pressed", button.dataset.mark === row.dataset.mark);
    }
  });
  drawMarks();
  const marked = (mark) => optionRows().find((row) => row.dataset.mark === mark);
  if (isNew) (marked("best") ?? marked("unusable"))?.scrollIntoView({ block: "nearest" });
  byId("undo").disabled = !view.changes.length;
  const done = tasks.filter(isJudged).length;
  Object.assign(byId("progress"), { max: tasks.length || 1, value: done });
  byId("count").textContent = `${task ? `Segment ${view.at + 1}. ` : ""}${done} of ${tasks.length} judged.`;
  byId("ending").hidden = Boolean(task);
  byId("resume").hidden = done === tasks.length;
  byId("back").disabled = view.at === 0;
  byId("skip").disabled = byId("next").disabled = !task;
  byId("save").disabled = byId("erase").hidden = !done;
  byId("save").classList.toggle("main", !task);
}

function judgingAction(key, event) {
  const rows = optionRows();
  const current = rows.indexOf(event.target.closest(".option"));
  const focusOn = (place) => rows.at(place % rows.length)?.focus();
  // A key that is held down must not take its own mark off again.
  const marking = (place, mark) => () => event.repeat || markOption(place, mark);
  if (key.length === 1 && OPTION_KEYS.includes(key)) {
    return marking(OPTION_KEYS.indexOf(key), event.shiftKey ? "unusable" : "best");
  }
  if (key.startsWith("Arrow") && event.target === byId("source")) return null;
  return {
    ArrowDown: () => focusOn(current + 1),
    ArrowUp: () => focusOn(Math.max(current, 0) - 1),
    ArrowRight: () => goTo(view.at + 1),
    ArrowLeft: () => goTo(view.at - 1),
    Enter: event.target.matches("button") ? null : () => event.repeat || goTo(view.at + 1),
    b: marking(current, "best"),
    u: marking(current, "unusable"),
    s: () => event.repeat || saveJudgements(),
  }[key];
}

onKeys(judgingAction);
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && !event.shiftKey && keyOf(event) === "z" && !event.target.matches("input")) undo();
});
onSingleClick(byId("undo"), undo);
byId("back").onclick = () => goTo(view.at - 1);
byId("next").onclick = () => goTo(view.at + 1);
byId("skip").onclick = () => goToUnjudged(view.at + 1);
byId("resume").onclick = () => goToUnjudged(0);
onSingleClick(byId("save"), saveJudgements);
byId("erase").onclick = () => {
  if (!confirm(`Erase your marks on ${counted(tasks.filter(isJudged).length, "segment")}?`)) return;
  eraseMarks();
  goTo(0);
};
restoreView({ at: work.get(`reached/${data.key}`) ?? 0, changes: [] });
followWork(drawJudging);
