// The transcript as it is being edited. Nothing here touches the page.
import { joinedTurns, movedTurns } from "turns.js";

const SENTENCE_END = /[.?!…。？！؟।]["'”’)」』]*$/;
const DOUBTFUL = 0.8; // A speaker less certain than this is worth a listen.

/**
 * Words are in reading order and keep their positions through every edit. Speakers are slots in
 * `names`, so that a colour follows a speaker through renaming.
 */
export class Draft {
  constructor(stored, order) {
    this.stored = stored;
    this.order = order;
    this.reset();
  }

  reset() {
    this.names = [...this.stored.speakers];
    const slotOf = (name = null) => {
      if (!this.names.includes(name)) this.names.push(name);
      return this.names.indexOf(name);
    };
    this.turns = this.stored.turns.map(({ start, end, speaker }) => ({ start, end, slot: slotOf(speaker) }));
    this.words = this.order.map((index) => {
      const stored = this.stored.words[index];
      const { text, start, end, speaker_confidence: certainty } = stored;
      const acoustic = stored.acoustic_speaker && slotOf(stored.acoustic_speaker);
      return { stored, index, text, start, end, slot: slotOf(stored.speaker), acoustic, certainty };
    });
  }

  /** An edit is plain data, so that it can be stored and replayed. Call `settle` after the last. */
  apply(edit) {
    if (edit.kind === "rename") this.#rename(edit);
    if (edit.kind === "merge") this.#merge(edit);
    if (edit.kind === "assign") this.#assign(edit);
    if (edit.kind === "correct") this.words[edit.position].text = edit.text;
  }

  /** A name given outside the page since the edit was made wins over it. */
  #rename({ slot, from, to }) {
    if (this.names[slot] === from && !this.names.includes(to)) this.names[slot] = to;
  }

  #merge({ slot, into }) {
    for (const word of this.words) {
      if (word.slot === slot) word.slot = into;
      if (word.acoustic === slot) word.acoustic = into;
    }
    this.turns = this.turns.map((turn) => (turn.slot === slot ? { ...turn, slot: into } : turn));
  }

  #assign({ first, last, slot }) {
    for (let number = slot + 1; slot >= this.names.length; number++) {
      if (!this.names.includes(String(number))) this.names.push(String(number));
    }
    const words = this.words.slice(first, last + 1);
    for (const [from, theirs] of Map.groupBy(words, (word) => word.slot)) {
      if (from === slot) continue;
      const [before, after] = [this.#nearest(from, first, -1), this.#nearest(from, last, 1)];
      this.turns = movedTurns(this.turns, theirs, slot, before, after);
    }
    for (const word of words) {
      Object.assign(word, { slot, certainty: 1 });
      if (word.acoustic !== undefined) word.acoustic = slot;
    }
  }

  #nearest(slot, position, step) {
    do position += step;
    while (this.words[position] && this.words[position].slot !== slot);
    return this.words[position];
  }

  /** Work out all that follows from the words and turns. */
  settle() {
    this.joined = joinedTurns(this.turns);
    const used = new Set(this.joined.map((turn) => turn.slot));
    for (const word of this.words) used.add(word.slot);
    this.slots = [...used].sort((a, b) => a - b);
    this.paragraphs = this.#runs((first, last, word) => {
      const [pause, length] = [word.start - last.end, last.end - first.start];
      const cut = SENTENCE_END.test(last.text) ? pause >= 3 || length >= 45 : pause >= 10 || length >= 120;
      return !cut;
    });
    this.doubts = this.#runs((first, last, word) => isDoubtful(last) && isDoubtful(word), isDoubtful);
    for (const doubt of this.doubts) {
      const words = this.words.slice(doubt.first, doubt.last + 1);
      doubt.certainty = words.reduce((least, word) => Math.min(least, word.certainty), 1);
    }
    this.doubts.sort(byDoubt);
  }

  /** Runs of one speaker's words, {first, last}, that `begin` and go on while they `hold`. */
  #runs(hold, begin = () => true) {
    const runs = [];
    this.words.forEach((word, position) => {
      const [run, last] = [runs.at(-1), this.words[position - 1]];
      if (run?.last === position - 1 && last.slot === word.slot && hold(this.words[run.first], last, word)) {
        run.last = position;
      } else if (begin(word)) {
        runs.push({ first: position, last: position });
      }
    });
    return runs;
  }

  /** The transcript JSON, with the edits in it. */
  toDocument() {
    const words = this.words.toSorted((a, b) => a.index - b.index).flatMap((word) => this.#written(word));
    const turns = this.joined
      .map(({ start, end, slot }) => ({ start, end, speaker: this.names[slot] }))
      .filter((turn) => turn.speaker !== null);
    const heard = [...turns, ...words].sort((a, b) => a.start - b.start).map((span) => span.speaker);
    return { ...this.stored, speakers: [...new Set(heard)].filter(Boolean), turns, words };
  }

  /** A corrected word may have become several, which share its time, or none. */
  #written({ stored, text, start, end, slot, acoustic, certainty }) {
    const word = {
      ...stored,
      speaker: this.names[slot],
      speaker_confidence: certainty,
      acoustic_speaker: this.names[acoustic],
    };
    if (text === stored.text) return [word];
    const parts = text.match(/\s*\S+(\s+$)?/g) ?? [];
    const time = (index) => Math.round(1000 * (start + ((end - start) * index) / parts.length)) / 1000;
    return parts.map((text, index) => ({ ...word, text, start: time(index), end: time(index + 1), confidence: 1 }));
  }
}

export const isDoubtful = (word) => word.certainty < DOUBTFUL;
export const byDoubt = (a, b) => a.certainty - b.certainty || a.first - b.first;
