// Carrying edits over to a transcript that was changed elsewhere: by another tab, or by a command.
import { applied, digest, respoken, speaks, turnSteps, wordSteps } from "changes.js";

const SAMPLES = 9; // of each speaker's words, to know the speaker by under another name

const timeKey = ({ start, end }) => `${start} ${end}`;

/** Enough of a state to know it again, and to know its speakers. */
export function summary(state) {
  const voices = [...Map.groupBy([...state.words, ...state.turns], (span) => span.speaker)].map(([name, spans]) => {
    const every = Math.ceil(spans.length / SAMPLES);
    return [name, spans.filter((_, index) => index % every === 0).map(timeKey)];
  });
  return { digest: digest(state), voices: voices.filter(([name]) => name) };
}

/** What the speakers of a summary who are no longer called so are called in `state`. */
export function newNames({ voices }, state) {
  const spans = Map.groupBy([...state.words, ...state.turns], timeKey);
  const names = new Map();
  for (const [name, samples] of voices) {
    const votes = Map.groupBy(samples.flatMap((key) => spans.get(key) ?? []), (span) => span.speaker);
    if (votes.has(name) || !votes.size) continue;
    const [winner] = [...votes].reduce((best, next) => (next[1].length > best[1].length ? next : best));
    if (winner) names.set(name, winner);
  }
  return names;
}

/** Apply the edits that still fit. Where the two sides changed one thing, the other side's stays. */
export function rebased(state, edits, names) {
  names = new Map(names);
  const [kept, clashes] = [[], []];
  for (const original of edits) {
    const edit = { ...original, steps: original.steps.map((step) => translated(step, names)) };
    const renaming = edit.steps.find((step) => step.kind === "name");
    const overruled = renaming && renaming.old !== original.steps[0].old;
    if (overruled && renaming.old === renaming.new) continue;
    const next = overruled ? null : applied(state, edit);
    if (next) {
      if (next !== state) kept.push(edit);
      if (renaming) names.delete(renaming.new);
      state = next;
    } else {
      clashes.push(edit);
      if (renaming && speaks(state, renaming.old)) names.set(renaming.new, renaming.old);
    }
  }
  return { state, kept, clashes };
}

/** An edit that overrides what is in its way, made afresh so that undoing it brings that back. */
export function forced(state, edit) {
  if (edit.steps[0].kind === "name" && applied(state, edit)) return edit;
  const { words, turns } = applied(state, edit, true) ?? state;
  const steps = [...wordSteps(state.words, words), ...turnSteps(state.turns, turns)];
  return steps.length ? { label: edit.label, steps } : null;
}

function translated(step, names) {
  const renamed = (name) => names.get(name) ?? name;
  if (step.kind === "name") return { ...step, old: renamed(step.old) };
  if (step.kind === "merge") return { ...step, old: renamed(step.old), new: renamed(step.new) };
  return { ...step, old: respoken(step.old, renamed), new: respoken(step.new, renamed) };
}
