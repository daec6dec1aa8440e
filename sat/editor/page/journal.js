// What the page shows is the stored transcript with the log's edits made on it. This keeps it so
// through edits, undoing, saving, and changes made elsewhere.
import { digest, reversed, stateOf } from "changes.js";
import { EditLog } from "log.js";
import { migrate } from "migration.js";
import { forced, portable, redone, replayed } from "rebasing.js";
import { keep, recall, TAB } from "storage.js";

const HISTORY = 200; // edits that can still be undone after a reload

/**
 * Sends "change" when the transcript has changed, and "status" when only its saving has. On disk it
 * sends "outdated" when another tab has written to the log.
 */
export class Journal extends EventTarget {
  #base; // the transcript as it is stored
  #clashing = []; // Unsaved edits that don't fit it. They are held back once it is known to be current.

  /** `key` names the page's place and its recording. Only a page on disk has a time of `writing`. */
  constructor(draft, key, writing) {
    super();
    Object.assign(this, { draft, log: new EditLog(key), onDisk: Boolean(writing) });
    this.#base = draft.state;
    const page = { digest: digest(this.#base), writing };
    migrate(this.log, this.#base, page);
    if (this.onDisk) this.#openOnDisk(page);
    else this.#removeIfSaved();
    // Undo is each tab's own. A page on disk that is opened afresh goes on from its last edit.
    this.history = recall(this.log.prefix, TAB) ?? (this.onDisk && this.log.note("history"));
    this.history ||= { done: [], undone: [] };
    keep(this.log.prefix, this.history, TAB);
    this.#replay();
  }

  get unsaved() {
    return this.log.having("unsaved");
  }

  /** Make an edit. It may be null, for a change that turned out to be none. */
  record(edit) {
    if (!edit) return;
    const made = portable(edit, this.draft.state);
    if (made && this.#make(made)) this.history = { done: [...this.history.done, made], undone: [] };
    this.#announceEdit();
  }

  /** Undo with -1, redo with 1. Returns the edit, and whether it still `fits`, if there is one. */
  step(by) {
    const { done, undone } = this.history;
    const [from, to] = by < 0 ? [done, undone] : [undone, done];
    if (!from.length) return null;
    const original = from.pop();
    const edit = by < 0 ? reversed(original) : original;
    const fits = this.#make(edit);
    if (fits) to.push(original);
    this.#announceEdit();
    return { edit, fits };
  }

  /** Apply, or else forget, the edits that are held back with this status. */
  resolve(status, apply) {
    const held = this.log.having(status);
    if (apply) for (const edit of held) this.record(forced(this.draft.state, edit));
    this.log.remove(held);
    this.dispatchEvent(new Event("status"));
  }

  /** Whether a save has begun whose outcome isn't known. */
  get unanswered() {
    return Boolean(this.log.note("sent"));
  }

  forgetSent() {
    this.log.setNote("sent");
  }

  /** The `document` to save, and a function to call once it is `saved`. */
  beginSaving() {
    const [{ state }, clashing] = [this.draft, this.#clashing];
    const edits = [...this.log.having("downloaded"), ...this.unsaved.filter((edit) => !clashing.includes(edit))];
    this.log.setNote("sent", { digest: digest(state), serials: edits.map((edit) => edit.serial) });
    const saved = () => {
      if (this.onDisk) {
        this.log.mark(edits, "downloaded");
      } else {
        this.#base = state;
        this.log.remove(edits);
        this.forgetSent();
        this.#holdBack(clashing, "clash");
      }
      this.dispatchEvent(new Event("status"));
    };
    return { document: this.draft.toDocument(), saved };
  }

  /** Take in other tabs' edits and, if one is given, a newer version of the JSON. */
  catchUp(stored = null) {
    const changed = this.log.reread();
    if (stored) {
      this.draft.stored = stored;
      this.#base = stateOf(stored);
      this.#removeIfSaved();
      this.forgetSent();
    }
    if (changed || stored) this.redraw();
  }

  redraw() {
    this.#replay();
    this.dispatchEvent(new Event("change"));
  }

  #make(edit) {
    const state = redone(this.draft.state, edit);
    if (!state || state === this.draft.state) return Boolean(state);
    this.draft.show(state);
    const last = this.unsaved.at(-1);
    const cancels = last?.id === edit.id && last.back !== edit.back && !this.log.note("sent")?.serials.includes(last.serial);
    if (cancels) this.log.remove([last]);
    else this.log.add(edit, "unsaved");
    return true;
  }

  #replay() {
    const { state, clashes, needless } = replayed(this.#base, [...this.log.having("downloaded"), ...this.unsaved]);
    this.draft.show(state);
    this.#clashing = this.onDisk ? [] : clashes;
    if (this.onDisk) this.log.remove(needless);
    this.#holdBack(this.onDisk ? clashes : [], "clash");
  }

  /** An edit that is held back can't be undone either. */
  #holdBack(edits, status) {
    this.log.mark(edits, status);
    const held = new Set([...this.log.having("clash"), ...this.log.having("missing")].map((edit) => edit.id));
    this.history.done = this.history.done.filter((edit) => !held.has(edit.id));
  }

  /** A save whose answer never came has succeeded if the JSON is what was sent. */
  #removeIfSaved() {
    const sent = this.log.note("sent");
    if (sent && sent.digest === digest(this.#base)) this.log.remove(this.log.entries.filter(({ serial }) => sent.serials.includes(serial)));
  }

  #openOnDisk(page) {
    if (!this.log.entries.length && !this.log.note("history")) this.#copyFromBeforeAMove(page);
    const rewritten = JSON.stringify(this.log.note("page")) !== JSON.stringify(page);
    this.log.setNote("page", page); // First, so that a tab with the older file reloads before it reads the log.
    if (rewritten) this.#settleDownloads(page);
    addEventListener("storage", ({ key }) => {
      if (!key?.startsWith(this.log.prefix)) return;
      if ((this.log.note("page") ?? page).digest !== page.digest) location.reload(); // Another tab has a newer file.
      else this.dispatchEvent(new Event("outdated"));
    });
  }

  /** The page has been written again. Downloaded edits are in it, or else are offered to the user. */
  #settleDownloads(page) {
    this.#removeIfSaved();
    const downloaded = this.log.having("downloaded");
    const { state, made } = replayed(this.#base, downloaded);
    if (digest(state) !== page.digest) this.log.mark(made, "missing");
    this.log.remove(this.log.having("downloaded"));
  }

  /** A page that was moved or copied is known by its content. */
  #copyFromBeforeAMove(page) {
    const old = this.log.others().find((log) => log.note("page")?.digest === page.digest && log.having("unsaved").length);
    for (const entry of old?.entries ?? []) this.log.add(entry, entry.status);
    for (const name of old ? ["page", "history"] : []) this.log.setNote(name, old.note(name) ?? undefined);
  }

  #announceEdit() {
    const history = { done: this.history.done.slice(-HISTORY), undone: this.history.undone.slice(-HISTORY) };
    if (!keep(this.log.prefix, history, TAB)) keep(this.log.prefix, undefined, TAB);
    if (this.onDisk) this.log.setNote("history", history);
    this.dispatchEvent(new Event("change"));
  }
}
