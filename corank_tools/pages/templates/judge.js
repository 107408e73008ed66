// Blind judging, one segment at a time. `view.at` is one past the last when all have been seen.
const { tasks } = data;
const OPTION_KEYS = "1234567890acdefghijklmnopqrtvwxyz"; // all but b, s and u
let drawnAt = null;

const opening = (text) => [...text].slice(0, 24).join("") + ([...text].length > 24 ? "…" : "");
const optionRows = () => [...byId("options").children];

function markOption(index, mark) {
  const task = tasks[view.at];
  if (!task?.options[index]) return;
  const from = markOn(task, task.options[index]);
  changeMarks([{ index: view.at, key: task.options[index].key, from, to: from === mark ? "" : mark }]);
  byId("saved").hidden = true;
  drawJudging();
  optionRows()[index].scrollIntoView({ block: "nearest" });
}

function goTo(index) {
  changeView({ at: Math.max(0, Math.min(index, tasks.length)) });
  work.set(`reached/${data.key}`, view.at);
  byId("saved").hidden = true;
  drawJudging();
  byId("segment").focus();
}

function goToUnjudged(from) {
  const index = tasks.findIndex((task, index) => index >= from && !isJudged(task));
  goTo(index < 0 ? tasks.length : index);
}

function optionRow(task, index, words, users) {
  const isRare = ({ key }) => 2 * (users.get(key) - 1) < task.options.length - 1;
  const button = (mark, label) => {
    const element = make("button", { type: "button", "data-mark": mark }, label);
    onSingleClick(element, () => markOption(index, mark));
    // If the button kept the focus, the next Space or Enter would remove the mark.
    element.addEventListener("click", () => element.parentNode.focus({ preventScroll: true }));
    return element;
  };
  return make(
    "li",
    { class: "option", tabindex: -1 },
    OPTION_KEYS[index] && make("kbd", {}, OPTION_KEYS[index]),
    textBlock(task.options[index].text, task.target_lang, withMarks(words, isRare)),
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
  byId("options").replaceChildren(...words.map((own, index) => optionRow(task, index, own, users)));
  byId("source").replaceChildren(textBlock(task?.source ?? "", task?.source_lang, null, "source"));
  byId("source").hidden = !task?.source;
  byId("source").scrollTop = byId("segment").scrollTop = 0;
}

// A marked text may be scrolled out of view, so a fixed line lists the marks.
function drawMarks() {
  const named = (mark) =>
    optionRows().flatMap((row, index) => (row.dataset.mark === mark ? [`“${opening(tasks[view.at].options[index].text)}”`] : []));
  const [best, unusable] = [named("best"), named("unusable")];
  const bestLine = best.length > 1 ? `A tie of ${best.length} for best: ` : "Best: ";
  const parts = [best.length && bestLine + best.join(", "), unusable.length && `Unusable: ${unusable.length}`];
  byId("marks").textContent = parts.filter((part) => part).join(". ") || "No mark yet.";
}

function eraseMarks() {
  const judged = tasks.filter(isJudged);
  const others = new Set(judged.flatMap(pagesOf).filter((name) => name !== PAGE_NAME));
  const shared = [...others].map((name) => {
    const count = judged.filter((task) => pagesOf(task).includes(name)).length;
    return `\n${counted(count, "segment")} in ${name}`;
  });
  const effect = "Any other page with the same texts loses these marks too";
  const question = `Erase your marks on ${counted(judged.length, "segment")}?`;
  if (!confirm(`${question}\n\n${effect}${others.size ? ":" : "."}${shared.join("")}`)) return;
  const erasures = (task, index) => Object.entries(marksOf(task)).map(([key, from]) => ({ index, key, from, to: "" }));
  changeMarks(tasks.flatMap(erasures));
  goTo(0);
}

function drawJudging() {
  const task = tasks[view.at];
  const isNew = drawnAt !== view.at;
  if (isNew) drawTexts(task);
  drawnAt = view.at;
  optionRows().forEach((row, index) => {
    row.dataset.mark = markOn(task, task.options[index]);
    for (const button of row.querySelectorAll("button")) {
      button.setAttribute("aria-pressed", button.dataset.mark === row.dataset.mark);
    }
  });
  drawMarks();
  const marked = (mark) => optionRows().find((row) => row.dataset.mark === mark);
  if (isNew) (marked("best") ?? marked("unusable"))?.scrollIntoView({ block: "nearest" });
  for (const stack of ["undo", "redo"]) byId(stack).disabled = !view[stack].length;
  const judged = tasks.filter(isJudged);
  judged.forEach(registerPage);
  const done = judged.length;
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
  const focusOn = (index) => rows.at(index % rows.length)?.focus();
  // A held key must not toggle its mark off again.
  const marking = (index, mark) => () => event.repeat || markOption(index, mark);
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
  const stack = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[keyOf(event)];
  if (!stack || !(event.ctrlKey || event.metaKey) || event.altKey || event.target.matches("input")) return;
  event.preventDefault();
  if (!event.repeat) revert(stack); // a held key would wipe segment after segment
});
for (const stack of ["undo", "redo"]) byId(stack).onclick = () => revert(stack);
byId("back").onclick = () => goTo(view.at - 1);
byId("next").onclick = () => goTo(view.at + 1);
byId("skip").onclick = () => goToUnjudged(view.at + 1);
byId("resume").onclick = () => goToUnjudged(0);
onSingleClick(byId("save"), saveJudgements);
byId("erase").onclick = eraseMarks;
restoreView({ at: work.get(`reached/${data.key}`) ?? 0, undo: [], redo: [] });
followWork(drawJudging);
