// Highlights the words being spoken, and keeps them in view unless the reader has scrolled away.
import { byId } from "dom.js";
import { isTyping } from "typing.js";

const LINGER = 0.25; // Seconds that a word stays lit into a pause.
const EARLY = 0.002; // A browser's seek may land this far short of a word's start.

export class Follower {
  #following = true;
  #lit = "";

  constructor(draft, player, view) {
    Object.assign(this, { draft, player, view });
    player.addEventListener("time", () => this.#update());
    player.audio.addEventListener("play", () => (this.#following = true));
    for (const type of ["wheel", "touchmove", "pointerdown"]) {
      byId("scroller").addEventListener(type, () => this.release(), { passive: true });
    }
  }

  draw() {
    this.timed = this.draft.words.map(({ start, end }, position) => ({ start, end, position }));
    this.timed.sort((a, b) => a.start - b.start);
    this.#update();
  }

  /** The position of the last word to have begun, or of the first word. */
  get position() {
    return this.timed[Math.max(this.#begun() - 1, 0)]?.position;
  }

  seek(time, { scroll = true } = {}) {
    this.player.seek(time);
    this.#following = true;
    if (scroll && this.timed.length) this.view.reveal(this.position);
  }

  release() {
    this.#following = false;
  }

  #begun() {
    let [low, high] = [0, this.timed.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.timed[middle].start <= this.player.time + EARLY) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #update() {
    const [begun, time] = [this.#begun(), this.player.time + EARLY];
    const recent = this.timed.slice(Math.max(begun - 8, 0), begun);
    const sounding = recent.filter((word) => time < word.end + (word === recent.at(-1) ? LINGER : 0));
    const positions = sounding.map((word) => word.position);
    if (String(positions) === this.#lit) return;
    this.#lit = String(positions);
    this.view.mark("current", positions);
    if (positions.length && this.player.playing && this.#following && !isTyping()) this.view.reveal(positions.at(-1));
  }
}
