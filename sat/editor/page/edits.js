// Making each kind of edit from the draft as it stands. Positions are in the order shown.
import { respoken, speaks, turnSteps, wordSteps } from "changes.js";
import { plural, shownName } from "dom.js";
import { quoted, textOf } from "draft.js";
import { replaced } from "replacing.js";
import { rewritten, spokenAt } from "rewriting.js";
import { covering, joinedTurns, movedTurns } from "turns.js";
import { placeOf, wordKey } from "words.js";

export function unusedName({ state }) {
  let number = new Set(state.words.map((word) => word.speaker)).size + 1;
  while (speaks(state, String(number))) number++;
  return String(number);
}

/** Giving a speaker another's name merges them. */
export function rename(draft, from, to) {
  const { state } = draft;
  const [was, is] = [shownName(from), shownName(to)];
  if (from !== undefined && !speaks(state, to)) {
    return { label: `${was} renamed ${is}`, steps: [{ kind: "name", old: from, new: to }] };
  }
  const apart = asShown(draft, (words) => [from, to].every((name) => words.some((word) => word.speaker === name)));
  const listed = (field) => apart.flatMap((word, index) => (word[field] === from ? [[wordKey(word), index]] : []));
  const merge = { kind: "merge", old: from, new: to, into: to, speaker: listed("speaker"), acoustic_speaker: from ? listed("acoustic_speaker") : [] };
  const turns = joinedTurns(respoken(state.turns, (name) => (name === from ? to : name)));
  return { label: `${was} merged into ${is}`, steps: [...wordSteps(state.words, apart), merge, ...turnSteps(state.turns, turns)] };
}

export function assign(draft, { first, last }, speaker) {
  const chosen = draft.words.slice(first, last + 1);
  let { turns } = draft.state;
  for (const [from, theirs] of Map.groupBy(chosen, (word) => word.speaker)) {
    if (from !== speaker) turns = movedTurns(turns, theirs, speaker, draft.nearest(from, first, -1), draft.nearest(from, last, 1));
  }
  const given = (word) => ({ ...word, speaker, speaker_confidence: 1, ...(word.acoustic_speaker && { acoustic_speaker: speaker }) });
  const label = `${quoted(chosen)} given to ${shownName(speaker)}`;
  if (turns === draft.state.turns) return replacing(draft, label, new Map(chosen.map((word) => [word, [given(word)]])));
  const stored = asShown(draft, (words, low) => low <= last && first < low + words.length, (word, position) =>
    first <= position && position <= last ? given(word) : { ...word },
  );
  return between(draft, label, stored, joinedTurns(turns), speaker);
}

/** Clear the doubts that these words have in any of the confidences in `fields`. */
export function confirm(draft, { first, last }, fields) {
  const chosen = draft.words.slice(first, last + 1);
  const doubts = (word) => fields.filter((field) => draft.isDoubtful(word, field));
  const unsure = chosen.filter((word) => doubts(word).length);
  const sure = (word) => [word, [{ ...word, ...Object.fromEntries(doubts(word).map((field) => [field, 1])) }]];
  return replacing(draft, `${quoted(chosen)} marked as right`, new Map(unsure.map(sure)));
}

/** Make the fillers and stumbles among these words stay in exports or, if they all do, leave again. */
export function toggleKeep(draft, { first, last }) {
  const chosen = draft.words.slice(first, last + 1).filter((word) => word.keep || draft.isDisfluent(word));
  const keep = chosen.some((word) => !word.keep) || undefined;
  const label = `${quoted(chosen)} ${keep ? "kept in" : "left out of"} exports`;
  return replacing(draft, label, new Map(chosen.filter((word) => word.keep !== keep).map((word) => [word, [{ ...word, keep }]])));
}

/** `words` are one speaker's, and `text` is what they are to say. */
export function write(draft, words, text) {
  const [first, last] = [words[0], words.at(-1)].map((word) => draft.positionOf(word));
  const room = {
    start: draft.nearest(words[0].speaker, first, -1)?.end ?? 0,
    end: draft.nearest(words[0].speaker, last, 1)?.start ?? draft.duration,
  };
  const changes = rewritten(words, text, room);
  if (!changes.size) return null;
  const old = [...changes].filter(([word, now]) => !now.includes(word)).map(([word]) => word);
  const added = [...changes.values()].flat().filter((word) => !changes.has(word));
  const label = !added.length ? `${quoted(old)} deleted` : !old.length ? `${quoted(added)} added` : `${quoted(old)} changed to ${quoted(added)}`;
  return replacing(draft, label, changes, covering(draft.state.turns, added.filter((word) => !old.some((other) => other.start <= word.start && word.start <= other.end))));
}

/** Put `text` in the place of `old` at each of its `hits`. */
export function replace(draft, hits, old, text) {
  const what = hits.length === 1 ? `“${old}”` : `“${old}” in ${plural(hits.length, "place")}`;
  const label = text ? `${what} changed to “${text}”` : `${what} deleted`;
  return between(draft, label, replaced(draft.state.words, hits, old, text), draft.state.turns);
}

/** Words that the recogniser missed, starting at `time`. */
export function add(draft, time, speaker, text) {
  const { words, turns } = draft.state;
  const theirs = words.filter((word) => word.speaker === speaker);
  const start = theirs.findLast((word) => word.start <= time && time < word.end)?.end ?? time;
  const added = spokenAt(start, theirs.find((word) => word.start >= start)?.start ?? draft.duration, speaker, text);
  if (!added.length) return null;
  const at = placeOf(words, Math.max(time, added[0].start - 0.001));
  const label = `“${textOf(added)}” added for ${shownName(speaker)}`;
  return between(draft, label, words.slice(0, at).concat(added, words.slice(at)), covering(turns, added));
}

function replacing(draft, label, changes, turns = draft.state.turns) {
  return between(draft, label, draft.state.words.flatMap((word) => changes.get(word) ?? word), turns);
}

/** A speaker who loses their last word loses their turns too, to the `heir` if there is one. */
function between({ state, speakers }, label, words, turns, heir = null) {
  const left = new Set(words.map((word) => word.speaker));
  const gone = new Set(words.length && state.words.length ? speakers.filter((name) => !left.has(name)) : []);
  if (gone.size) turns = joinedTurns(respoken(turns, (name) => (gone.has(name) ? heir : name)).filter((turn) => turn.speaker));
  const steps = [...wordSteps(state.words, words), ...turnSteps(state.turns, turns)];
  return steps.length ? { label, steps } : null;
}

/**
 * Sentences that overlap are stored word by word in turn, and only their speakers tell them apart. So
 * before speakers change, each `wanted` stretch of them is stored as it is shown, as copies by `copy`.
 */
function asShown({ order, words, state }, wanted, copy = (word) => ({ ...word })) {
  const stored = [...state.words];
  let [low, reach] = [0, -1];
  for (const [position, index] of order.entries()) {
    reach = Math.max(reach, index);
    if (reach > position) continue; // A stretch ends where the same words have been shown as stored.
    const stretch = words.slice(low, position + 1);
    if (wanted(stretch, low)) stretch.forEach((word, offset) => (stored[low + offset] = copy(word, low + offset)));
    low = position + 1;
  }
  return stored;
}
