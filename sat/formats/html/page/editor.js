// Selecting words, giving them to another speaker, and correcting one.
import { byId, element, shownName, tinted } from "dom.js";

export class Editor {
  selection = null; // {anchor, focus, first, last}, in word positions

  constructor(journal, view, follower) {
    Object.assign(this, { journal, view, follower, draft: journal.draft });
    byId("text").onclick = (event) => this.#click(event);
    byId("text").ondblclick = ({ target }) => {
      if (!target.matches(".word")) return;
      getSelection().removeAllRanges(); // The browser's idea of a word may span several of ours.
      this.select(target.position);
      this.correct();
    };
    byId("new-speaker").onclick = () => this.assign(this.draft.names.length);
    byId("correct").onclick = () => this.correct();
    byId("deselect").onclick = () => this.deselect();
    document.addEventListener("selectionchange", () => this.#adoptBrowserSelection());
  }

  select(anchor, focus = anchor) {
    this.selection = { anchor, focus, first: Math.min(anchor, focus), last: Math.max(anchor, focus) };
    this.draw();
  }

  /** Select these words, and move the player to `lead` seconds before them. */
  visit({ first, last }, lead = 0) {
    getSelection().removeAllRanges();
    this.follower.seek(this.draft.words[first].start - lead, { scroll: false });
    this.view.reveal(first);
    this.select(first, last);
  }

  deselect() {
    getSelection().removeAllRanges();
    this.selection = null;
    this.draw();
  }

  stepWord(by) {
    const position = this.selection ? this.selection.focus + by : this.follower.position;
    if (this.draft.words[position]) this.visit({ first: position, last: position });
  }

  stepParagraph(by) {
    const { paragraphs } = this.draft;
    const here = paragraphs.indexOf(this.view.paragraphAt(this.selection?.first ?? this.follower.position));
    const paragraph = paragraphs[this.selection ? here + by : here];
    if (paragraph) this.visit(paragraph);
  }

  extend(by) {
    const { anchor, focus } = this.selection ?? { anchor: this.follower.position, focus: this.follower.position };
    if (!this.draft.words[focus + by]) return;
    this.select(anchor, focus + by);
    this.view.reveal(focus + by);
  }

  assign(slot) {
    if (!this.selection || slot === undefined) return;
    const { first, last } = this.selection;
    this.deselect();
    this.journal.record({ kind: "assign", first, last, slot });
  }

  correct() {
    if (!this.selection || this.selection.first !== this.selection.last) return;
    const position = this.selection.first;
    const [word, span] = [this.draft.words[position], this.view.span(position)];
    const input = element("input", { value: word.text.trim(), ariaLabel: "Corrected word", enterKeyHint: "done" });
    input.onkeydown = (event) => {
      if (event.isComposing) return;
      if (event.key === "Escape") input.value = word.text.trim();
      if (event.key === "Escape" || event.key === "Enter") byId("scroller").focus();
    };
    input.onblur = () => {
      input.onblur = null;
      input.replaceWith(span);
      const [, before, after] = word.stored.text.match(/^(\s*).*?(\s*)$/s);
      const typed = input.value.trim();
      if (typed === word.text.trim()) return;
      this.journal.record({ kind: "correct", position, text: typed && before + typed + after });
    };
    span.replaceWith(input);
    input.focus();
    input.select();
  }

  draw() {
    const { first, last } = this.selection ?? { first: 0, last: -1 };
    this.view.mark("selected", Array.from({ length: last - first + 1 }, (_, index) => first + index));
    byId("actions").hidden = !this.selection;
    if (this.selection) this.#keepClearOf(this.view.span(this.selection.focus));
    byId("correct").hidden = first !== last;
    const chosen = new Set(this.draft.words.slice(first, last + 1).map((word) => word.slot));
    byId("choices").replaceChildren(...this.draft.slots.map((slot, index) => this.#choice(slot, index, chosen)));
  }

  /** The toolbar must not open under the pointer, where a double click would press it. */
  #keepClearOf(span) {
    const view = byId("scroller").getBoundingClientRect();
    byId("actions").classList.toggle("high", span.getBoundingClientRect().top > view.top + 0.7 * view.height);
  }

  #choice(slot, index, chosen) {
    const name = element("bdi", {}, shownName(this.draft.names[slot]));
    const button = element(
      "button",
      { ariaPressed: chosen.size === 1 && chosen.has(slot), onclick: () => this.assign(slot) },
      element("span", { className: "dot" }),
      name,
      index < 9 ? element("kbd", { ariaHidden: true }, index + 1) : "",
    );
    return tinted(button, slot);
  }

  #click({ target, shiftKey }) {
    if (target.closest(".who")) {
      this.visit(target.closest(".paragraph"));
    } else if (shiftKey && this.selection && target.matches(".word")) {
      this.select(this.selection.anchor, target.position);
    } else if (!getSelection().isCollapsed) {
      this.#adoptBrowserSelection();
    } else if (target.matches(".word")) {
      this.select(target.position);
      this.follower.seek(this.draft.words[target.position].start, { scroll: false });
    } else if (!target.matches("input")) {
      this.deselect();
    }
  }

  /** A drag, or a long press, selects every word that it touches. */
  #adoptBrowserSelection() {
    const dragged = getSelection();
    if (dragged.isCollapsed) return;
    const range = dragged.getRangeAt(0);
    const [start, end] = [range.startContainer, range.endContainer].map((node) =>
      (node.closest ? node : node.parentElement).closest(".paragraph"),
    );
    if (!start || !end) return;
    const first = touchedWords(range, start)[0]?.position ?? start.last + 1;
    const last = touchedWords(range, end).at(-1)?.position ?? end.first - 1;
    if (first > last) return;
    if (this.selection?.anchor === last) this.select(last, first);
    else this.select(first, last);
  }
}

function touchedWords(range, paragraph) {
  return [...paragraph.querySelectorAll(".word")].filter(({ firstChild: text }) => {
    if (!text || !range.intersectsNode(text)) return false;
    const startsAtItsEnd = range.startContainer === text && range.startOffset === text.length;
    return !startsAtItsEnd && !(range.endContainer === text && range.endOffset === 0);
  });
}
