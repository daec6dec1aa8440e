// The paragraphs. Each is plain text until it nears the screen, when its words become elements,
// and an edit rebuilds only those that it changed. That keeps hours of speech quick.
import { byId, clock, element, shownName, tinted } from "dom.js";
import { isRightToLeft } from "passages.js";

const DOUBT_CLASSES = { speaker_confidence: "unsure-speaker", confidence: "unsure-text" };

export class TextView {
  #nodes = new Map(); // by a paragraph's content
  #marks = new Map(); // class name -> positions
  #watcher = new IntersectionObserver(
    (entries) => entries.forEach((entry) => entry.isIntersecting && this.#fill(entry.target)),
    { root: byId("scroller"), rootMargin: "600px" },
  );

  constructor(draft) {
    this.draft = draft;
    byId("text").lang = draft.stored.language ?? "";
    byId("text").dir = this.#direction(draft.words.slice(0, 500));
  }

  draw() {
    const { draft } = this;
    const stale = this.#nodes;
    this.#nodes = new Map();
    for (const paragraph of draft.paragraphs) {
      const words = draft.words.slice(paragraph.first, paragraph.last + 1);
      const [{ speaker, start }] = words;
      let key = `${start} ${draft.slotOf(speaker)} ${words.map((word) => `${word.text}\0${this.#classesOf(word)}`)}`;
      while (this.#nodes.has(key)) key += " again";
      const node = (paragraph.node = Object.assign(stale.get(key) ?? this.#paragraph(words), { first: paragraph.first, last: paragraph.last }));
      if (node.label.textContent !== shownName(speaker)) node.label.textContent = shownName(speaker);
      this.#nodes.set(key, node);
      stale.delete(key);
    }
    const wasOnScreen = [...stale.values()].filter((node) => node.spans);
    for (const node of stale.values()) {
      this.#watcher.unobserve(node);
      node.remove();
    }
    this.#place();
    byId("no-words").hidden = draft.words.length > 0;
    if (draft.words.length && wasOnScreen.length < 10) wasOnScreen.forEach((node) => this.span(node.first));
    for (const className of this.#marks.keys()) this.#paint(className);
  }

  /** Put a class on these words, and take it off all others. */
  mark(className, positions) {
    this.#marks.set(className, new Set(positions));
    this.#paint(className);
  }

  span(position) {
    const { node } = this.draft.paragraphAt(position);
    this.#fill(node);
    return node.spans[position - node.first];
  }

  /** The position of the word that an element shows. */
  positionOf(span) {
    return span.closest(".paragraph").first + span.offset;
  }

  /** Scroll to a word, unless it is in view. */
  reveal(position) {
    const span = this.span(position);
    const [word, view] = [span.getBoundingClientRect(), byId("scroller").getBoundingClientRect()];
    const margin = Math.min(40, view.height / 10);
    if (word.top < view.top + 4 || word.bottom > view.bottom - margin) span.scrollIntoView({ block: "center" });
  }

  /** Show a field in the place of words of one paragraph. Returns a function that puts them back. */
  cover({ first, last }, field) {
    const range = new Range();
    range.setStartBefore(this.span(first));
    range.setEndAfter(this.span(last));
    const covered = range.extractContents();
    range.insertNode(field);
    return () => field.replaceWith(covered);
  }

  #paint(className) {
    const positions = this.#marks.get(className);
    for (const { node } of this.draft.paragraphs) {
      node.spans?.forEach((span, offset) => span.classList.toggle(className, positions.has(node.first + offset)));
    }
  }

  #place() {
    let next = byId("text").firstChild;
    for (const { node } of this.draft.paragraphs) {
      if (node === next) next = next.nextSibling;
      else byId("text").insertBefore(node, next);
    }
  }

  #direction(words) {
    return isRightToLeft(words.map((word) => word.text).join(""), this.draft.stored.language) ? "rtl" : "ltr";
  }

  #classesOf(word) {
    const classes = Object.keys(DOUBT_CLASSES).filter((field) => this.draft.isDoubtful(word, field)).map((field) => DOUBT_CLASSES[field]);
    if (this.draft.isLeftOut(word)) classes.push("left-out");
    if (word.estimated) classes.push("estimated");
    return classes;
  }

  #paragraph(words) {
    const label = element("button", { dir: "auto", tabIndex: -1 });
    const who = element("div", { className: "who" }, label, element("time", {}, clock(words[0].start)));
    const said = element("p", { className: "said", dir: this.#direction(words) }, words.map((word) => word.text).join(""));
    const node = element("div", { className: "paragraph", label, said }, who, said);
    this.#watcher.observe(node);
    return tinted(node, this.draft.slotOf(words[0].speaker));
  }

  #fill(node) {
    if (node.spans || !node.isConnected) return;
    this.#watcher.unobserve(node);
    node.said.replaceChildren();
    node.spans = this.draft.words.slice(node.first, node.last + 1).map((word, offset) => {
      const span = element("span", { className: "word", offset }, word.text.trim());
      span.classList.add(...this.#classesOf(word));
      for (const [className, positions] of this.#marks) span.classList.toggle(className, positions.has(node.first + offset));
      node.said.append(/^\s/.test(word.text) ? " " : "", span, /\s$/.test(word.text) ? " " : "");
      return span;
    });
  }
}
