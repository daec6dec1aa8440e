// Making edits on a transcript that was changed elsewhere: by another tab, or by a command.
//
// Speakers may have been renamed there. So an edit carries `voices`: for each speaker that it names,
// the times of a few of their words, as they were before it (`old`) and after it (`new`).
import { applied, respoken, turnSteps, wordSteps } from "changes.js";
import { joinedTurns, movedTurns } from "turns.js";
import { sameWording } from "words.js";

const SAMPLES = 9; // of each speaker's words and turns

/** An edit of `state` with its id and voices, or null if it doesn't fit. */
export function portable(edit, state) {
  const after = applied(state, edit);
  const named = (step) => (Array.isArray(step.old) ? [...step.old, ...step.new].map((span) => span.speaker) : [step.old, step.new]);
  const names = [...new Set(edit.steps.flatMap(named))].filter(Boolean);
  return after && { ...edit, id: Math.random(), back: false, voices: { old: voicesOf(state, names), new: voicesOf(after, names) } };
}

function voicesOf({ words, turns }, names) {
  return names.flatMap((name) => {
    const spans = [words, turns].flatMap((spans) => spans.filter((span) => span.speaker === name));
    const samples = spans.filter((_, index) => index % Math.ceil(spans.length / SAMPLES) === 0);
    return spans.length ? [[name, samples.map(({ start, end }) => `${start} ${end}`)]] : [];
  });
}

/** A Map from each name in `voices` that has changed to what that speaker is called in `state`. */
export function newNames(voices, { words, turns }) {
  const names = new Map();
  for (const [name, samples] of voices) {
    const ends = new Map(samples.map((sample) => sample.split(" ").map(Number)));
    const isSample = (span) => ends.get(span.start) === span.end;
    if ([words, turns].some((spans) => spans.some((span) => span.speaker === name && isSample(span)))) continue;
    const votes = [...Map.groupBy([...words, ...turns].filter(isSample), (span) => span.speaker)];
    const [winner] = votes.sort((a, b) => b[1].length - a[1].length)[0] ?? [];
    if (winner) names.set(name, winner);
  }
  return names;
}

/** The state after an edit: the same one if it is made already, or null for a clash. */
export function redone(state, original) {
  const edit = translated(original, state);
  const [step] = edit.steps;
  if (step.kind === "name" && step.old !== original.steps[0].old) return step.old === step.new ? state : null;
  return applied(state, edit);
}

/** Make each edit that fits. Returns the `state`, and the edits as `made`, `needless` and `clashes`. */
export function replayed(state, edits) {
  const outcomes = { made: [], needless: [], clashes: [] };
  for (const edit of edits) {
    const next = redone(state, edit);
    outcomes[!next ? "clashes" : next === state ? "needless" : "made"].push(edit);
    state = next ?? state;
  }
  return { state, ...outcomes };
}

/** An edit that overrides what is in its way, made afresh so that undoing it brings that back. */
export function forced(state, original) {
  const { label, steps } = translated(original, state);
  if (steps[0].kind === "name" && steps[0].old === steps[0].new) return null;
  if (steps[0].kind === "name" && applied(state, { steps })) return { label, steps };
  const after = applied(state, { steps }, true) ?? state;
  const changes = wordSteps(state.words, after.words);
  changes.push(...turnSteps(state.turns, withTurnsMoved(state.words, after, changes)));
  return changes.length ? { label, steps: changes } : null;
}

/** The turns of `after`, less those of whoever had been given the words elsewhere. */
function withTurnsMoved(before, after, steps) {
  let { turns } = after;
  for (const step of steps) {
    const heir = (old) => step.new.find((word) => sameWording(word, old) && word.speaker !== old.speaker)?.speaker;
    for (const [speaker, moved] of Map.groupBy(step.old.filter(heir), (old) => old.speaker)) {
      const [first, last] = [moved[0], moved.at(-1)].map((word) => before.indexOf(word));
      const previous = before.findLast((word, index) => index < first && word.speaker === speaker);
      const next = before.find((word, index) => index > last && word.speaker === speaker);
      turns = joinedTurns(movedTurns(turns, moved, heir(moved[0]), previous, next));
    }
  }
  return turns;
}

/** An edit with its speakers under the names that they have in `state`. */
export function translated(edit, state) {
  const names = newNames(edit.voices?.old ?? [], state);
  const renamed = (name) => names.get(name) ?? name;
  const translate = (step) => {
    if (step.kind === "name") return { ...step, old: renamed(step.old) };
    if (step.kind === "merge") return { ...step, old: renamed(step.old), new: renamed(step.new), into: renamed(step.into) };
    return { ...step, old: respoken(step.old, renamed), new: respoken(step.new, renamed) };
  };
  return names.size ? { ...edit, steps: edit.steps.map(translate) } : edit;
}
