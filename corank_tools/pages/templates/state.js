// A page's stored state. Pages are drawn from it and never from their form controls,
// because after Back a browser refills controls by position, even if the rows have moved.

// Values by name, in one of the browser's storages, or in memory where that is refused.
class Store {
  unsaved = new Map();

  constructor(storage) {
    this.storage = storage;
  }

  get(name) {
    if (this.unsaved.has(name)) return this.unsaved.get(name);
    return attempt(() => JSON.parse(window[this.storage].getItem(`corank-tools/${name}`)), null);
  }

  names() {
    const all = attempt(() => Object.keys(window[this.storage]), []);
    return all.flatMap((name) => name.match(/^corank-tools\/(.*)/)?.[1] ?? []);
  }

  // Returns whether the browser stored it.
  set(name, value) {
    try {
      window[this.storage].setItem(`corank-tools/${name}`, JSON.stringify(value));
      this.unsaved.delete(name);
      return true;
    } catch {
      this.unsaved.set(name, value);
      return false;
    }
  }
}

// Ticks and marks are shared by all tabs, and survive a restart.
const work = new Store("localStorage");
let hasUnsavedWork = false;

function saveWork(name, value) {
  if (work.set(name, value)) return;
  hasUnsavedWork = true;
  byId("unsaved").hidden = false;
}

// Filters, order and position belong to one tab.
const views = new Store("sessionStorage");
const view = {};

function changeView(changes) {
  views.set(`view/${data.key}`, Object.assign(view, changes));
}

function restoreView(initial) {
  Object.assign(view, initial, views.get(`view/${data.key}`));
}

// Draws the page now, after Back, and whenever another tab changes the work.
function followWork(draw) {
  draw();
  addEventListener("storage", draw);
  addEventListener("pageshow", draw);
  addEventListener("beforeunload", (event) => hasUnsavedWork && event.preventDefault());
}
