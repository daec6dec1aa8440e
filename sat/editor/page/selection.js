// Which words are selected, by the mouse, a finger or the keys.
import { byId } from "dom.js";
import { positionsIn } from "draft.js";
import { sameTime } from "words.js";

/** Sends "change", and "open" for a double click. */
export class WordSelection extends EventTarget {
  range = null; // {anchor, focus, first, last}, in word positions
  #ends = []; // the words at the anchor and the focus, to find them by after an edit
  #pressed = null; // the word or paragraph under the last press, noted before any typing is taken in

  constructor(draft, view, follower) {
    super();
    Object.assign(this, { draft, view, follower });
    byId("text").onmousedown = (event) => this.#press(event);
    byId("scroller").onclick = (event) => this.#click(event);
    byId("text").ondblclick = () => {
      if (!this.#pressed) return;
      getSelection().removeAllRanges(); // The browser's idea of a word may span several of ours.
      this.#selectPressed();
      this.dispatchEvent(new Event("open"));
    };
    document.addEventListener("selectionchange", () => this.#adoptBrowserSelection());
  }

  select(anchor, focus = anchor) {
    this.range = { anchor, focus, first: Math.min(anchor, focus), last: Math.max(anchor, focus) };
    this.#ends = [anchor, focus].map((position) => this.draft.words[position]);
    this.#announce();
  }

  /** Select these words, show them, and move the player to `lead` seconds before them. */
  visit({ first, last }, lead = 0) {
    if (!document.activeElement.matches("input")) getSelection().removeAllRanges();
    this.follower.seek(this.draft.words[first].start - lead, { scroll: false });
    this.select(first, last);
    this.view.reveal(first);
  }

  clear() {
    if (!document.activeElement.matches("input, textarea")) getSelection().removeAllRanges();
    this.range = null;
    this.#announce();
  }

  stepWord(by) {
    const position = this.range ? this.range.focus + by : this.follower.position;
    if (this.draft.words[position]) this.visit({ first: position, last: position });
  }

  stepParagraph(by) {
    const { paragraphs } = this.draft;
    const here = paragraphs.indexOf(this.draft.paragraphAt(this.range?.first ?? this.follower.position));
    const paragraph = paragraphs[this.range ? here + by : here];
    if (paragraph) this.visit(paragraph);
  }

  /** By a word to the right with 1, or to the left with -1. */
  extend(side) {
    const { anchor, focus } = this.range ?? { anchor: this.follower.position, focus: this.follower.position };
    const next = focus + (this.draft.paragraphAt(focus)?.node.said.dir === "rtl" ? -side : side);
    if (!this.draft.words[next]) return;
    this.select(anchor, next);
    this.view.reveal(next);
  }

  draw() {
    const ends = this.range && this.#ends.map((word) => this.#find(word));
    if (ends && !ends.includes(-1)) this.select(...ends);
    else this.clear();
  }

  #find(word) {
    return this.draft.positionOf(word) ?? this.draft.words.findIndex((other) => sameTime(other, word));
  }

  #announce() {
    this.view.mark("selected", this.range ? positionsIn(this.range) : []);
    this.dispatchEvent(new Event("change"));
  }

  #press(event) {
    const { target } = event;
    if (event.shiftKey && this.range && target.matches(".word")) {
      event.preventDefault(); // The browser would extend from its caret, which may lie past the first word.
      getSelection().removeAllRanges();
      byId("scroller").focus();
    }
    const whole = Boolean(target.closest(".who"));
    const position = whole ? target.closest(".paragraph").first : target.matches(".word") ? this.view.positionOf(target) : -1;
    this.#pressed = position < 0 ? null : { word: this.draft.words[position], whole };
  }

  #selectPressed(anchor = null) {
    const position = this.#find(this.#pressed.word);
    if (position < 0) return;
    if (this.#pressed.whole) return this.visit(this.draft.paragraphAt(position));
    this.select(anchor ?? position, position);
    if (anchor === null) this.follower.seek(this.draft.words[position].start, { scroll: false });
  }

  #click({ target, shiftKey }) {
    if (target.closest(".typed")) return;
    if (shiftKey && this.range && target.matches(".word")) this.#selectPressed(this.range.anchor);
    else if (target.closest(".who")) this.#selectPressed();
    else if (!getSelection().isCollapsed) this.#adoptBrowserSelection();
    else if (target.matches(".word")) this.#selectPressed();
    else this.clear();
  }

  /** A drag, or a long press, selects every word that it touches. */
  #adoptBrowserSelection() {
    const dragged = getSelection();
    if (dragged.isCollapsed || byId("text").querySelector(".typed")) return;
    const range = dragged.getRangeAt(0);
    const [start, end] = [range.startContainer, range.endContainer].map((node) =>
      (node.closest ? node : node.parentElement)?.closest(".paragraph"),
    );
    if (!start || !end) return;
    const first = start.first + (touchedWords(range, start)[0]?.offset ?? start.last - start.first + 1);
    const last = end.first + (touchedWords(range, end).at(-1)?.offset ?? -1);
    if (first > last) return;
    if (this.range?.anchor === last) this.select(last, first);
    else this.select(first, last);
  }
}

function touchedWords(range, paragraph) {
  return (paragraph.spans ?? []).filter(({ firstChild: text }) => {
    if (!text || !range.intersectsNode(text)) return false;
    const startsAtItsEnd = range.startContainer === text && range.startOffset === text.length;
    return !startsAtItsEnd && !(range.endContainer === text && range.endOffset === 0);
  });
}
