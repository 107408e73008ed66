// Downloading the user's work, and showing the commands to run on it.

function shellQuote(path) {
  const word = path.startsWith("-") ? `./${path}` : path;
  if (word.startsWith("~/")) return `~/${shellQuote(word.slice(2))}`;
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

// `commandsFor(file, corpus)` takes quoted paths and returns [purpose, command] pairs.
// `corpus` is empty until the user gives it, and empty commands are left out.
function download(stem, extension, content, summary, commandsFor) {
  // A browser would call a second download "judged (1).jsonl", and the commands would read the first.
  const count = (work.get(`downloads/${stem}`) ?? 0) + 1;
  work.set(`downloads/${stem}`, count);
  const name = `${stem}${count > 1 ? `-${count}` : ""}.${extension}`;
  const address = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  make("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
  hasUnsavedWork = false;
  const corpusBox = byId("saved-corpus");
  const drawCommands = () => {
    if (corpusBox) changeView({ corpus: corpusBox.value.trim() });
    const corpus = data.inputs || (view.corpus && shellQuote(view.corpus));
    const commands = commandsFor(shellQuote(byId("saved-name").value || name), corpus).filter(([, line]) => line);
    const blocks = commands.flatMap(([purpose, line]) => [make("p", {}, purpose), make("pre", {}, make("code", {}, line))]);
    byId("commands").replaceChildren(...blocks);
  };
  byId("saved-name").value = name;
  if (corpusBox) corpusBox.value = view.corpus ?? "";
  byId("saved-count").textContent = summary;
  byId("saved").oninput = drawCommands;
  drawCommands();
  byId("saved").hidden = false;
  byId("saved").scrollIntoView({ block: "nearest" });
}
