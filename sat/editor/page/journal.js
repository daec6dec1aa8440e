// The edits: undone, redone, counted off as they are saved, and kept in the browser until then.
import { applied, digest, reversed, stateOf } from "changes.js";
import { forced, newNames, rebased, summary } from "rebasing.js";
import { keep, keysFrom, recall } from "storage.js";

const PREFIX = "sat-edits-2:";
const HISTORY = 200; // edits that can still be undone after a reload

const blank = () => ({
  written: [], // On disk: saved in a download, and so not in this page's own copy of the transcript.
  pending: [], // Not saved. An undo is an edit here too.
  done: [],
  undone: [],
  clashes: [], // Set aside, as the same thing was changed elsewhere.
  missing: [], // Set aside: saved, but the page was written again without them.
  sent: null, // A save whose outcome isn't known yet: a summary, and how many of `pending` it holds.
});

/** Sends "change" when the transcript has changed, and "status" when only its saving has. */
export class Journal extends EventTarget {
  kept = true; // Whether the browser has managed to store the edits.

  /** `key` names the page's place and its recording. Only a page on disk has a time of `writing`. */
  constructor(draft, key, writing) {
    super();
    const base = draft.state;
    const saved = summary(base);
    Object.assign(this, blank(), { draft, key: PREFIX + key, base, saved, page: { digest: saved.digest, writing } });
    const stored = recall(this.key) ?? (writing && this.#fromBeforeAMove());
    if (stored) {
      this.#load(stored);
      this.#store();
    }
    if (writing) addEventListener("storage", (event) => event.key === this.key && this.#followOtherTab());
  }

  /** Make an edit. It may be null, for a change that turned out to be none. */
  record(edit) {
    if (!edit) return;
    const made = { ...edit, id: Math.random(), back: false };
    if (this.#make(made)) {
      this.done.push(made);
      this.undone = [];
    }
    this.#announce("change");
  }

  /** Undo with -1, redo with 1. Returns the edit, and whether it still `fits`, if there is one. */
  step(by) {
    const [from, to] = by < 0 ? [this.done, this.undone] : [this.undone, this.done];
    if (!from.length) return null;
    const original = from.pop();
    const edit = by < 0 ? reversed(original) : original;
    const fits = this.#make(edit);
    if (fits) to.push(original);
    this.#announce("change");
    return { edit, fits };
  }

  /** Apply, or else forget, the edits that were set aside as "clashes" or as "missing". */
  resolve(list, apply) {
    const edits = this[list].splice(0);
    if (apply) for (const edit of edits) this.record(forced(this.draft.state, edit));
    this.#announce("status");
  }

  /** Set edits aside as "missing". */
  offer(edits) {
    this.missing.push(...edits);
    this.#announce("status");
  }

  /** The document to save. Call `markSaved` once it is. */
  beginSaving() {
    this.sent = { ...summary(this.draft.state), count: this.pending.length };
    this.#store();
    return this.draft.toDocument();
  }

  markSaved() {
    const edits = this.#countOff();
    if (this.page.writing) this.written.push(...edits);
    this.#announce("status");
  }

  /** Go on from a newer version of the JSON. */
  adopt(stored) {
    this.draft.stored = stored;
    this.#rebase(stateOf(stored));
    this.#announce("change");
  }

  #make(edit) {
    const state = applied(this.draft.state, edit);
    if (!state) return false;
    this.draft.show(state);
    const last = this.pending.length > (this.sent?.count ?? 0) && this.pending.at(-1);
    if (last && last.id === edit.id && last.back !== edit.back) this.pending.pop();
    else this.pending.push(edit);
    return true;
  }

  #countOff() {
    const { count, ...saved } = this.sent;
    Object.assign(this, { saved, sent: null });
    return this.pending.splice(0, count);
  }

  #load({ page, ...lists }) {
    Object.assign(this, lists);
    if (page.writing && page.writing === this.page.writing && page.digest === this.page.digest) {
      const replay = (state, edit) => applied(state, edit, true) ?? state;
      this.draft.show([...this.written, ...this.pending].reduce(replay, this.base));
    } else {
      this.#rebase(this.base);
    }
  }

  /** What was saved is the file's affair from now on: only unsaved edits are made again. */
  #rebase(base) {
    const now = summary(base);
    if (this.sent?.digest === now.digest) this.#countOff();
    const changed = now.digest !== this.saved.digest;
    const names = changed ? newNames(this.saved, base) : new Map();
    const written = this.written.splice(0);
    const { state, kept, clashes } = rebased(base, this.pending, names);
    if (changed && written.length) {
      const lacking = rebased(base, written, new Map());
      if (digest(lacking.state) !== now.digest) this.missing.push(...lacking.kept);
    }
    if (names.size || clashes.length || this.missing.length) Object.assign(this, { done: [...kept], undone: [] });
    Object.assign(this, { pending: kept, clashes: [...this.clashes, ...clashes], saved: now, sent: null });
    this.draft.show(state);
  }

  /** A page that was moved or copied is known by its content. */
  #fromBeforeAMove() {
    return keysFrom(PREFIX).map(recall).find((stored) => stored?.page.digest === this.page.digest && stored.pending.length);
  }

  #followOtherTab() {
    const stored = recall(this.key);
    if (!stored) return;
    if (stored.page.digest !== this.page.digest) return location.reload(); // The file is newer there.
    this.page = stored.page;
    this.#load(stored);
    this.dispatchEvent(new Event("change"));
  }

  #store() {
    const { page, saved, sent, written, pending, clashes, missing } = this;
    const needed = { page, saved, sent, written, pending, clashes, missing };
    const history = { done: this.done.slice(-HISTORY), undone: this.undone.slice(-HISTORY) };
    this.kept = keep(this.key, { ...needed, ...history });
    if (this.kept) return;
    for (const key of keysFrom(PREFIX)) {
      const other = recall(key);
      if (key !== this.key && !other?.pending.length && !other?.clashes.length) keep(key); // All of it was saved.
    }
    this.kept = keep(this.key, { ...needed, ...history }) || keep(this.key, needed);
  }

  #announce(type) {
    this.#store();
    this.dispatchEvent(new Event(type));
  }
}
