// Edits as data. A state is {words, turns, cast}: the JSON's words and turns, and every name in the
// order that gives it its colour. No state, word or turn is ever changed in place.
//
// An edit is {label, steps}, and each step has an `old` and a `new`. Swapping them undoes it. A step
// names what it changes by content, so it also applies to a transcript that has changed elsewhere.
import { withStep } from "merging.js";
import { hash, sameTime, wordKey } from "words.js";

export const stateOf = ({ words, turns, speakers }) => withCast({ words, turns, cast: speakers });

export function withCast(state) {
  const cast = new Set(state.cast);
  for (const spans of [state.turns, state.words]) for (const span of spans) cast.add(span.speaker);
  return { ...state, cast: [...cast] };
}

const same = (a, b) => sameTime(a, b) && a.speaker === b.speaker;

export function digest({ words, turns }) {
  const fields = (span) => [span.start, span.end, span.speaker, span.text, span.confidence, span.speaker_confidence, ...(span.keep ? ["keep"] : [])];
  return hash([...words, ...turns].map(fields).join());
}

export function reversed(edit) {
  const steps = edit.steps.toReversed().map((step) => ({ ...step, old: step.new, new: step.old }));
  return { ...edit, back: !edit.back, steps, voices: { old: edit.voices?.new, new: edit.voices?.old } };
}

/** The steps from one list of words to another, which shares its unchanged words, in order. */
export function wordSteps(before, after) {
  const [old, kept] = [new Set(before), new Set(after)];
  const steps = [];
  for (let [from, to] = [0, 0]; from < before.length || to < after.length; from++, to++) {
    const [at, first] = [from, to];
    while (from < before.length && !kept.has(before[from])) from++;
    while (to < after.length && !old.has(after[to])) to++;
    if (from === at && to === first) continue;
    steps.push({ kind: "words", at, follows: wordKey(before[at - 1]), old: before.slice(at, from), new: after.slice(first, to) });
  }
  return steps.reverse(); // From the end, so that no step moves the next one's words.
}

export function turnSteps(before, after) {
  const key = ({ start, end, speaker }) => `${start} ${end} ${speaker}`;
  const without = (turns, others) => {
    const keys = new Set(others.map(key));
    return turns.filter((turn) => !keys.has(key(turn)));
  };
  const step = { kind: "turns", old: without(before, after), new: without(after, before) };
  return step.old.length || step.new.length ? [step] : [];
}

/** The state after an edit, or null if what it changes is no longer there. `force` overrides that. */
export function applied(state, { steps }, force = false) {
  for (const step of steps) state &&= APPLY[step.kind](state, step, force);
  return state;
}

const APPLY = {
  words(state, step, force) {
    const words = withStep(state.words, step, force);
    return words === state.words ? state : words && { ...state, words };
  },

  turns(state, step) {
    let turns = [...state.turns];
    for (const old of step.old) {
      const at = turns.findIndex((turn) => same(turn, old));
      if (at >= 0) turns.splice(at, 1);
      else turns = turns.flatMap((turn) => outside(turn, old));
    }
    const added = step.new.filter((turn) => !turns.some((other) => same(other, turn)));
    turns = turns.concat(added).sort((a, b) => a.start - b.start || a.end - b.end);
    return turns.length === state.turns.length && turns.every((turn, at) => same(turn, state.turns[at])) ? state : { ...state, turns };
  },

  name(state, step, force) {
    if (!speaks(state, step.old)) return speaks(state, step.new) ? state : null;
    if (speaks(state, step.new) && !force) return null;
    const renamed = (name) => (name === step.old ? step.new : name);
    const cast = state.cast.map((name) => (name === step.new ? step.old : renamed(name)));
    return { words: respoken(state.words, renamed), turns: respoken(state.turns, renamed), cast };
  },

  /** Each word is listed, as its key and its index, so that undoing this parts the speakers again. */
  merge(state, step) {
    if (step.into && step.new === step.into) return { ...state, words: respoken(state.words, (name) => (name === step.old ? step.new : name)) };
    const words = [...state.words];
    let indices = null; // by key, in case the words have moved
    for (const field of ["speaker", "acoustic_speaker"]) {
      for (const [key, likely] of step[field]) {
        const fits = (index) => words[index]?.[field] === step.old && wordKey(words[index]) === key;
        const at = fits(likely) ? likely : (indices ??= Map.groupBy(words.keys(), (index) => wordKey(words[index]))).get(key)?.find(fits);
        if (at !== undefined) words[at] = { ...words[at], [field]: step.new };
      }
    }
    return { ...state, words };
  },
};

export const speaks = ({ words, turns }, name) => [turns, words].some((spans) => spans.some((span) => span.speaker === name));

/** Words or turns with their speakers' names passed through `renamed`. */
export function respoken(spans, renamed) {
  return spans.map((span) => {
    const speaker = renamed(span.speaker);
    const acoustic = span.acoustic_speaker && renamed(span.acoustic_speaker);
    if (speaker === span.speaker && acoustic === span.acoustic_speaker) return span;
    return { ...span, speaker, ...(acoustic && { acoustic_speaker: acoustic }) };
  });
}

function outside(turn, hole) {
  if (turn.speaker !== hole.speaker || turn.end <= hole.start || turn.start >= hole.end) return [turn];
  return [{ ...turn, end: hole.start }, { ...turn, start: hole.end }].filter(({ start, end }) => start < end);
}
