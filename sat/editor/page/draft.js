// The transcript as it is being edited, and all that follows from it. Nothing here touches the page.
import { speaks, stateOf, withCast } from "changes.js";
import { readingOrder } from "order.js";
import { paragraphsOf } from "passages.js";
import { joinedTurns } from "turns.js";
import { sameWording } from "words.js";

const KEEP_VERSION = 2; // the first version of the JSON that has `keep`

export const textOf = (words) => words.map((word) => word.text).join("").trim();
export const positionsIn = ({ first, last }) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

export function quoted(words) {
  const characters = [...textOf(words)];
  return `“${characters.slice(0, 40).join("")}${characters.length > 40 ? "…" : ""}”`;
}

/** `state.words` are in the JSON's order. `words` are in the order shown, where each has a position. */
export class Draft {
  #positions = null;
  #disfluent = new Map(); // words, by start

  /** `limits` has, for each of a word's two confidences, the level below which it is in doubt. */
  constructor(stored, duration, limits, disfluent = []) {
    Object.assign(this, { stored, duration, limits });
    this.flagDisfluent(stored.words, disfluent);
    this.show(stateOf(stored));
  }

  /** Python says which of `words` are fillers and stumbles. Returns whether that is news. */
  flagDisfluent(words, indices) {
    const changed = words.filter((word) => this.isDisfluent(word)).length !== indices.length || !indices.every((index) => this.isDisfluent(words[index]));
    this.#disfluent = Map.groupBy(indices.map((index) => words[index]), (word) => word.start);
    return changed;
  }

  isDisfluent(word) {
    return this.#disfluent.get(word.start)?.some((other) => sameWording(other, word)) ?? false;
  }

  /** Whether readable exports leave it out. */
  isLeftOut(word) {
    return !word.keep && this.isDisfluent(word);
  }

  show(state) {
    this.state = withCast(state);
    this.order = readingOrder(state.words);
    this.words = this.order.map((index) => state.words[index]);
    this.paragraphs = paragraphsOf(this.words);
    this.turns = joinedTurns(state.turns);
    const named = new Set((this.words.length ? this.words : this.turns).map((span) => span.speaker));
    this.speakers = this.state.cast.filter((name) => named.has(name));
    this.doubts = Object.keys(this.limits).flatMap((field) => this.#doubts(field));
    this.#positions = null;
  }

  /** A speaker keeps this number, and so a colour, through renaming. */
  slotOf(speaker) {
    return this.state.cast.indexOf(speaker);
  }

  positionOf(word) {
    this.#positions ??= new Map(this.words.map((word, position) => [word, position]));
    return this.#positions.get(word);
  }

  paragraphAt(position) {
    return this.paragraphs.find((paragraph) => paragraph.last >= position) ?? this.paragraphs.at(-1);
  }

  /** The speaker's next word after `position`, or with a `step` of -1 the last before it. */
  nearest(speaker, position, step) {
    do position += step;
    while (this.words[position] && this.words[position].speaker !== speaker);
    return this.words[position];
  }

  isDoubtful(word, field) {
    return word[field] < this.limits[field] && !this.isLeftOut(word);
  }

  /** The transcript JSON, with the edits in it. */
  toDocument() {
    const { words, turns, cast } = this.state;
    const version = Math.max(this.stored.version, words.some((word) => word.keep) ? KEEP_VERSION : 0);
    return { ...this.stored, version, speakers: cast.filter((name) => name && speaks(this.state, name)), turns, words };
  }

  /** Runs of words {first, last, field, certainty}, as doubts.py counts them. */
  #doubts(field) {
    const runs = [];
    for (const { first, last } of this.paragraphs) {
      for (let position = first; position <= last; position++) {
        const word = this.words[position];
        if (!this.isDoubtful(word, field)) continue;
        if (position === first || runs.at(-1)?.last !== position - 1) runs.push({ first: position, start: word.start, field, certainty: 1 });
        Object.assign(runs.at(-1), { last: position, certainty: Math.min(runs.at(-1).certainty, word[field]) });
      }
    }
    return runs;
  }
}
