// What can be done to the selected words, and showing what an edit or an undo changed.
import { byId, clock, element, shownName } from "dom.js";
import { textOf } from "draft.js";
import { add, assign, confirm, toggleKeep, write } from "edits.js";
import { tell } from "toast.js";
import { typedInto } from "typing.js";
import { wordKey } from "words.js";

export class Editor {
  constructor(journal, view, selection, player, tour) {
    Object.assign(this, { journal, view, selection, player, tour, draft: journal.draft });
    selection.addEventListener("open", () => this.correct());
    byId("undo").onclick = () => this.step(-1);
    byId("redo").onclick = () => this.step(1);
    byId("cancel-adding").onclick = () => byId("adding").close();
  }

  draw() {
    byId("undo").disabled = !this.journal.history.done.length;
    byId("redo").disabled = !this.journal.history.undone.length;
  }

  assign(speaker) {
    const { range } = this.selection;
    if (!range || speaker === undefined) return;
    const keys = new Set(this.draft.words.slice(range.first, range.last + 1).map(wordKey));
    this.selection.clear();
    this.journal.record(assign(this.draft, range, speaker));
    this.#point(keys);
  }

  confirm() {
    if (!this.selection.range) return;
    const edit = confirm(this.draft, this.selection.range, this.tour.askedOfSelection());
    if (edit) this.journal.record(edit);
    else tell("Nothing in the selection is marked as unsure.");
  }

  toggleKeep() {
    if (this.selection.range) this.journal.record(toggleKeep(this.draft, this.selection.range));
  }

  /** Edit the selection as text, as far as its paragraph goes, or else that `whole` paragraph. */
  correct({ whole = false } = {}) {
    const { range } = this.selection;
    if (!range) return;
    const paragraph = this.draft.paragraphAt(range.first);
    const { first, last } = whole ? paragraph : { first: range.first, last: Math.min(range.last, paragraph.last) };
    if (range.last > paragraph.last) {
      tell("Text is corrected one paragraph at a time. This is the first of the selection.");
      this.selection.select(first, last);
    }
    const words = this.draft.words.slice(first, last + 1);
    const field = element("span", { contentEditable: "plaintext-only", role: "textbox", ariaLabel: "Corrected text", enterKeyHint: "done" }, textOf(words));
    this.view.reveal(range.first);
    let uncover = this.view.cover({ first, last }, field);
    const take = () => {
      if (!uncover) return;
      const putBack = uncover;
      uncover = null;
      if (document.activeElement === field) byId("scroller").focus();
      putBack();
      this.make(write(this.draft, words, field.textContent));
    };
    typedInto(field, take, () => (field.textContent = textOf(words))).focus({ preventScroll: true });
    getSelection().selectAllChildren(field);
    // One key should not wipe a whole paragraph.
    if (last > first && first === paragraph.first && last === paragraph.last) getSelection().collapseToEnd();
  }

  /** Ask for words that were missed where the player stands. */
  add() {
    const { speakers, words } = this.draft;
    const [{ time }, { range }] = [this.player, this.selection];
    const names = speakers.filter(Boolean).length ? speakers.filter(Boolean) : ["1"];
    byId("adding-time").textContent = clock(time);
    byId("adding-speaker").replaceChildren(...names.map((name) => new Option(shownName(name), name, false, name === words[range?.first]?.speaker)));
    byId("adding-text").value = "";
    byId("adding").onsubmit = () => this.make(add(this.draft, time, byId("adding-speaker").value, byId("adding-text").value));
    byId("adding").showModal();
  }

  /** Record an edit, and select the words that it wrote. */
  make(edit) {
    this.journal.record(edit);
    if (edit) this.#point(changedKeys(edit), { reveal: false });
  }

  /** Undo with -1, redo with 1. */
  step(by) {
    const { edit, fits } = this.journal.step(by) ?? {};
    if (!edit) return;
    if (!fits) return tell(`This has since been changed elsewhere: ${edit.label}`);
    tell(`${by < 0 ? "Undone" : "Redone"}: ${edit.label}`);
    this.selection.clear();
    const gone = edit.steps.findLast((step) => step.kind === "words");
    if (!this.#point(changedKeys(edit)) && gone && this.draft.words.length) this.view.reveal(Math.min(gone.at, this.draft.words.length - 1));
  }

  /** Select the first run of the words that have these keys. Returns whether there is one. */
  #point(keys, { reveal = true } = {}) {
    const { words } = this.draft;
    const first = keys.size ? words.findIndex((word) => keys.has(wordKey(word))) : -1;
    if (first < 0) return false;
    let last = first;
    while (keys.has(wordKey(words[last + 1]))) last++;
    this.selection.select(first, last);
    if (reveal) this.view.reveal(first);
    return true;
  }
}

/** Words that an edit only moved past others are left out. */
function changedKeys({ steps }) {
  const [old, made] = ["old", "new"].map((side) => steps.flatMap((step) => (step.kind === "words" ? step[side] : [])));
  const before = new Set(old.map((word) => JSON.stringify(word)));
  return new Set(made.filter((word) => !before.has(JSON.stringify(word))).map(wordKey));
}
