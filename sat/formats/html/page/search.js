// Finding text, across words and whatever its case, accents or punctuation.
import { byId } from "dom.js";

const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f.,?!;:"“”。、]/g, "")
    .replaceAll("’", "'")
    .toLowerCase();

export class Search {
  #matches = []; // {first, last}
  #chosen = -1;
  #index = null;

  constructor(draft, view, follower) {
    Object.assign(this, { draft, view, follower });
    byId("search").oninput = () => {
      this.#find();
      this.#chosen = -1;
      this.#step(1, { seek: false });
    };
    byId("search").onkeydown = (event) => {
      if (event.isComposing) return;
      if (event.key === "Enter") this.#step(event.shiftKey ? -1 : 1);
      if (event.key === "Escape") byId("scroller").focus();
    };
    byId("previous-match").onclick = () => this.#step(-1);
    byId("next-match").onclick = () => this.#step(1);
  }

  draw() {
    this.#index = null;
    this.#find();
    this.#chosen = Math.min(this.#chosen, this.#matches.length - 1);
    this.#showChosen();
  }

  #find() {
    const query = folded(byId("search").value).trim().replace(/\s+/g, " ");
    this.#matches = [];
    if (query) {
      const { text, ends } = (this.#index ??= this.#indexed());
      let first = 0;
      for (let at = text.indexOf(query); at >= 0; at = text.indexOf(query, at + query.length)) {
        while (ends[first] <= at) first++;
        let last = first;
        while (ends[last] < at + query.length) last++;
        this.#matches.push({ first, last });
      }
    }
    this.view.mark("found", this.#matches.flatMap(positionsIn));
  }

  #indexed() {
    const texts = this.draft.words.map((word) => folded(word.text));
    let end = 0;
    return { text: texts.join(""), ends: texts.map((text) => (end += text.length)) };
  }

  #step(by, { seek = true } = {}) {
    const count = this.#matches.length;
    this.#chosen = count ? (this.#chosen + by + count) % count : -1;
    this.#showChosen();
    if (!count) return;
    const { first } = this.#matches[this.#chosen];
    if (seek) this.follower.seek(this.draft.words[first].start);
    else this.follower.release();
    this.view.reveal(first);
  }

  #showChosen() {
    const match = this.#matches[this.#chosen];
    this.view.mark("chosen", match ? positionsIn(match) : []);
    byId("matches").textContent = byId("search").value && `${this.#chosen + 1} of ${this.#matches.length}`;
  }
}

const positionsIn = ({ first, last }) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
