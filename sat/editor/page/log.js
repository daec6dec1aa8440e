// The edits of one transcript that its JSON doesn't hold yet, in local storage (format version 3).
//
// Each edit has a key of its own, so tabs share the log and none can overwrite another's edit. An
// entry is an edit with a `serial`, which orders the log, and a `status`:
//   unsaved     to be saved
//   downloaded  saved from a page on disk, whose own copy of the transcript still lacks it
//   clash       held back, as the same thing was changed elsewhere
//   missing     held back: it was downloaded, but the page was written again without it
// Notes are stored beside the entries, by name.
import { keep, keysFrom, recall } from "storage.js";

const PREFIX = "sat-edits-3:";
const ENTRY = "edit ";

export class EditLog {
  #unkept = new Map(); // what the storage has refused, by name

  /** `key` names the page's place and its recording. */
  constructor(key) {
    Object.assign(this, { key, prefix: `${PREFIX}${key}\n` });
    this.entries = this.#read();
  }

  /** The logs of all other pages. */
  others() {
    const keys = new Set(keysFrom(PREFIX).map((key) => key.slice(PREFIX.length, key.lastIndexOf("\n"))));
    keys.delete(this.key);
    return [...keys].map((key) => new EditLog(key));
  }

  /** Whether every entry would outlive the page. */
  get kept() {
    return !this.entries.some(({ serial }) => this.#unkept.has(ENTRY + serial));
  }

  having(status) {
    return this.entries.filter((entry) => entry.status === status);
  }

  /** Take in what other tabs have stored. Returns whether there was anything. */
  reread() {
    const outline = (entries) => String(entries.map(({ serial, status }) => serial + status));
    const entries = this.#read();
    const changed = outline(entries) !== outline(this.entries);
    if (changed) this.entries = entries;
    return changed;
  }

  add(edit, status) {
    const entry = { ...edit, status, serial: Math.max(Date.now(), (this.entries.at(-1)?.serial ?? 0) + 1) };
    this.entries.push(entry);
    this.setNote(ENTRY + entry.serial, entry);
    return entry;
  }

  /** Entries that another tab has removed meanwhile stay away. */
  mark(entries, status) {
    for (const entry of entries) {
      entry.status = status;
      if (this.note(ENTRY + entry.serial)) this.setNote(ENTRY + entry.serial, entry);
    }
  }

  remove(entries) {
    const serials = new Set(entries.map((entry) => entry.serial));
    this.entries = this.entries.filter((entry) => !serials.has(entry.serial));
    for (const serial of serials) this.setNote(ENTRY + serial);
  }

  note(name) {
    return this.#unkept.get(name) ?? recall(this.prefix + name);
  }

  /** With no value, the note is removed. */
  setNote(name, value) {
    const stored = () => keep(this.prefix + name, value);
    const makeRoom = () => name.startsWith(ENTRY) && this.#dropWhatIsSaved();
    if (stored() || value === undefined || (makeRoom() && stored())) this.#unkept.delete(name);
    else this.#unkept.set(name, value);
  }

  #read() {
    const stored = keysFrom(this.prefix).map((key) => key.slice(this.prefix.length));
    const names = [...new Set([...stored, ...this.#unkept.keys()])].filter((name) => name.startsWith(ENTRY));
    return names.flatMap((name) => this.note(name) ?? []).sort((a, b) => a.serial - b.serial);
  }

  #dropWhatIsSaved() {
    for (const log of this.others()) {
      if (log.entries.every((entry) => entry.status === "downloaded")) keysFrom(log.prefix).forEach((key) => keep(key));
    }
    return keep(`${this.prefix}history`);
  }
}
