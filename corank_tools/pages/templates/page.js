// What every page shares. Users' text only ever becomes a text node, never HTML.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child));
  return element;
}

// The action's result, or `fallback` if it throws.
function attempt(action, fallback) {
  try {
    return action();
  } catch {
    return fallback;
  }
}

const chip = (text, kind) => make("span", { class: `chip ${kind}` }, text);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

// A letter is the one that was typed or, on a layout with no Latin letters, the one that a US
// keyboard has there. A digit goes by its physical key, since Shift changes it.
function keyOf(event) {
  const [, digit, letter] = /^(?:Digit(\d)|Key([A-Z]))$/.exec(event.code) ?? [];
  if (digit) return digit;
  if (/^[a-z]$/i.test(event.key)) return event.key.toLowerCase();
  return letter && !/^[ -~]$/.test(event.key) ? letter.toLowerCase() : event.key;
}

// `actionFor` gives the function that a key runs, or nothing to leave that key to the browser.
function onKeys(actionFor) {
  document.onkeydown = (event) => {
    const isTyping = event.target.matches("input:not([type=checkbox]), select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actionFor(keyOf(event), event);
    if (!action) return;
    event.preventDefault();
    action();
  };
}

// The second click of a double click would undo or repeat the first.
function onSingleClick(element, action) {
  element.onclick = (event) => event.detail < 2 && action(event);
}

// A finger cannot hover, so a tap shows what the pointer would.
document.addEventListener("click", ({ target }) => {
  const title = target.closest("[title]:not(button)")?.title;
  Object.assign(byId("tip"), { textContent: title ?? "", hidden: !title });
});
