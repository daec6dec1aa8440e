// The list of edits: undone and redone by replaying it, and kept in the browser across reloads.

export class Journal extends EventTarget {
  constructor(draft, key) {
    super();
    this.draft = draft;
    this.key = `sat-edits-1:${key}`;
    this.kept = true; // Whether the browser has managed to store the edits.
    this.#load();
    addEventListener("storage", (event) => event.key === this.key && this.#load()); // another tab
    addEventListener("beforeunload", (event) => !this.kept && this.unsaved && event.preventDefault());
  }

  get unsaved() {
    return this.done !== this.saved;
  }

  record(edit) {
    this.edits.splice(this.done, Infinity, edit);
    if (this.saved > this.done) this.saved = -1;
    this.done++;
    this.draft.apply(edit);
    this.#store();
  }

  /** Undo with -1, redo with 1. */
  step(by) {
    if (this.done + by < 0 || this.done + by > this.edits.length) return;
    this.done += by;
    this.#replay();
    this.#store();
  }

  markSaved() {
    this.saved = this.done;
    this.#store();
  }

  #replay() {
    this.draft.reset();
    for (const edit of this.edits.slice(0, this.done)) this.draft.apply(edit);
  }

  #load() {
    let stored = null;
    try {
      stored = JSON.parse(localStorage.getItem(this.key));
    } catch {
      this.kept = false;
    }
    Object.assign(this, { edits: [], done: 0, saved: 0 }, stored);
    this.#replay();
    this.#announce();
  }

  #store() {
    const { edits, done, saved } = this;
    try {
      localStorage.setItem(this.key, JSON.stringify({ edits, done, saved }));
      this.kept = true;
    } catch {
      this.kept = false;
    }
    this.#announce();
  }

  #announce() {
    this.draft.settle();
    this.dispatchEvent(new Event("change"));
  }
}
