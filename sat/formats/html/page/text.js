// The paragraphs. Each is plain text until it nears the screen, when its words become elements,
// and an edit rebuilds only those that it changed. That keeps hours of speech quick.
import { byId, clock, element, shownName, tinted } from "dom.js";
import { isDoubtful } from "draft.js";

export class TextView {
  #nodes = new Map(); // by a paragraph's content
  #spans = []; // by a word's position
  #marks = new Map(); // class name -> positions
  #watcher = new IntersectionObserver(
    (entries) => entries.forEach((entry) => entry.isIntersecting && this.#fill(entry.target)),
    { root: byId("scroller"), rootMargin: "600px" },
  );

  constructor(draft) {
    this.draft = draft;
  }

  draw() {
    const { paragraphs, words, names } = this.draft;
    const stale = this.#nodes;
    this.#nodes = new Map();
    for (const paragraph of paragraphs) {
      const theirs = words.slice(paragraph.first, paragraph.last + 1);
      const content = theirs.map((word) => word.text + (isDoubtful(word) ? "\0" : "\n")).join("");
      const key = `${paragraph.first} ${theirs[0].slot} ${content}`;
      const node = (paragraph.node = stale.get(key) ?? this.#paragraph(paragraph, theirs));
      const name = shownName(names[theirs[0].slot]);
      if (node.label.title !== name) node.label.title = node.label.textContent = name;
      this.#nodes.set(key, node);
      stale.delete(key);
    }
    const wasOnScreen = [...stale.values()].filter((node) => node.filled);
    for (const node of stale.values()) {
      this.#watcher.unobserve(node);
      node.remove();
    }
    this.#place(paragraphs);
    if (wasOnScreen.length < 10) wasOnScreen.forEach((node) => this.span(node.first));
    if (!words.length) byId("text").replaceChildren(element("p", { className: "empty" }, "This transcript has no words."));
  }

  /** Put a class on these words, and take it off all others. */
  mark(className, positions) {
    const [before, after] = [this.#marks.get(className) ?? [], new Set(positions)];
    for (const position of before) if (!after.has(position)) this.#spans[position]?.classList.remove(className);
    for (const position of after) this.#spans[position]?.classList.add(className);
    this.#marks.set(className, after);
  }

  paragraphAt(position) {
    return this.draft.paragraphs.find((paragraph) => paragraph.last >= position);
  }

  span(position) {
    this.#fill(this.paragraphAt(position).node);
    return this.#spans[position];
  }

  /** Scroll to a word, unless it is comfortably in view. */
  reveal(position) {
    const span = this.span(position);
    const [word, view] = [span.getBoundingClientRect(), byId("scroller").getBoundingClientRect()];
    if (word.top < view.top + 8 || word.bottom > view.bottom - 80) span.scrollIntoView({ block: "center" });
  }

  #place(paragraphs) {
    let next = byId("text").firstChild;
    for (const { node } of paragraphs) {
      if (node === next) next = next.nextSibling;
      else byId("text").insertBefore(node, next);
    }
  }

  #paragraph({ first, last }, words) {
    const label = element("button", { dir: "auto", tabIndex: -1 });
    const who = element("div", { className: "who" }, label, element("time", {}, clock(words[0].start)));
    const text = words.map((word) => word.text).join("");
    const said = element("p", { className: "said", dir: "auto" }, text);
    const node = element("div", { className: "paragraph", first, last, label, said }, who, said);
    this.#watcher.observe(node);
    return tinted(node, words[0].slot);
  }

  #fill(node) {
    if (node.filled || !node.isConnected) return;
    node.filled = true;
    this.#watcher.unobserve(node);
    node.said.replaceChildren();
    for (let position = node.first; position <= node.last; position++) {
      const word = this.draft.words[position];
      const text = word.text || word.stored.text;
      const span = (this.#spans[position] = element("span", { className: "word", position }, text.trim()));
      span.classList.toggle("doubtful", isDoubtful(word));
      span.classList.toggle(word.text ? "corrected" : "deleted", word.text !== word.stored.text);
      for (const [className, positions] of this.#marks) span.classList.toggle(className, positions.has(position));
      node.said.append(/^\s/.test(text) ? " " : "", span, /\s$/.test(text) ? " " : "");
    }
  }
}
