// The live words of a recording.
import { element, shownName, tinted } from "dom.js";

const MOST_LINES = 200; // on the page; the transcript will have them all

/** A line for each turn. Partial words are faint, and the next event replaces them. */
export class Captions {
  #slots = new Map();

  constructor(box) {
    this.box = box;
    box.replaceChildren();
    box.hidden = false;
  }

  show({ type, words }) {
    const { box } = this;
    const following = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
    box.querySelectorAll(".partial").forEach((node) => node.remove());
    for (const { text, speaker } of words) {
      if (box.lastChild?.speaker !== speaker) box.append(this.#line(speaker, type));
      box.lastChild.lastChild.append(type === "final" ? text : element("span", { className: type }, text));
    }
    box.lastChild?.normalize();
    while (box.children.length > MOST_LINES) box.firstChild.remove();
    if (following) box.scrollTop = box.scrollHeight;
  }

  #line(speaker, className) {
    if (!this.#slots.has(speaker)) this.#slots.set(speaker, this.#slots.size);
    const parts = [element("b", { dir: "auto" }, shownName(speaker)), element("span", { dir: "auto" })];
    return tinted(element("p", { className, speaker }, ...parts), this.#slots.get(speaker));
  }
}
