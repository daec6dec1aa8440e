// Making a step's change to words that may have changed elsewhere: a three-way merge. A word's
// wording and its speaker are merged apart, so two changes clash only if both touch the same one.
import { placeOf, sameTime, sameWording, wordKey } from "words.js";

const SPEAKER_FIELDS = ["speaker", "speaker_confidence", "acoustic_speaker"];

const differences = (a, b) => Object.keys({ ...a, ...b }).filter((field) => a[field] !== b[field]);
const picked = (word, fields) => Object.fromEntries(fields.map((field) => [field, word[field]]));

/** The words after a step: the same array if it is made already, or null for a clash, unless `force`. */
export function withStep(words, step, force) {
  const isAt = (at) => step.old.every((old, offset) => words[at + offset] && !differences(words[at + offset], old).length);
  const at = !step.old.length ? -1 : isAt(step.at) ? step.at : words.findIndex((word, at) => word.start === step.old[0].start && isAt(at));
  if (at >= 0) return words.slice(0, at).concat(step.new, words.slice(at + step.old.length));

  const olds = Map.groupBy(step.old, wordKey);
  const pairs = step.new.map((word) => [olds.get(wordKey(word))?.shift(), word]);
  const added = pairs.filter(([old]) => !old).map(([, word]) => word);
  const patched = withFields(words, pairs.filter(([old]) => old), force);
  return patched && withWording(patched, [...olds.values()].flat(), added, step, force);
}

/** A function that gives the indices of the words that stand where an old one stood. */
function successors(words) {
  const starts = Map.groupBy(words.keys(), (index) => words[index].start);
  const holds = (span, word) => span.start <= (word.start + word.end) / 2 && (word.start + word.end) / 2 < span.end;
  return (old, speaker = old.speaker) => {
    const same = (starts.get(old.start) ?? []).filter((index) => sameWording(words[index], old));
    if (same.length) return [same.find((index) => words[index].speaker === old.speaker) ?? same[0]];
    const isThere = (word) => sameTime(word, old) || ([old.speaker, speaker].includes(word.speaker) && (holds(old, word) || holds(word, old)));
    return [...words.keys()].filter((index) => isThere(words[index]));
  };
}

/** Each of `pairs` is a word before and after, with the same wording. They take the pairs' order. */
function withFields(words, pairs, force) {
  if (!pairs.length) return words;
  const [find, patched] = [successors(words), new Map()];
  for (const [old, made] of pairs) {
    const reassigned = made.speaker !== old.speaker;
    for (const index of find(old, made.speaker)) {
      const word = patched.get(index) ?? words[index];
      if (reassigned && ![old.speaker, made.speaker].includes(word.speaker) && !force) return null;
      const applies = (field) => (SPEAKER_FIELDS.includes(field) ? reassigned || word.speaker === old.speaker : word.text === old.text);
      patched.set(index, { ...word, ...picked(made, differences(old, made).filter(applies)) });
    }
  }
  const [result, ordered] = [[...words], [...patched.values()]];
  const indices = [...patched.keys()].sort((a, b) => a - b);
  indices.forEach((index, offset) => (result[index] = ordered[offset]));
  return indices.some((index) => differences(result[index], words[index]).length) ? result : words;
}

/** Put `added` in the place of `removed`, under whichever speaker those have now. */
function withWording(words, removed, added, step, force) {
  if (!removed.length && !added.length) return words;
  const find = successors(words);
  const isPresent = (word) => find(word).some((index) => sameWording(words[index], word));
  const places = new Map(removed.flatMap((old) => find(old).map((index) => [index, []])));
  const intact = removed.every(isPresent);
  const madeAlready = added.length ? added.every(isPresent) : !places.size;
  if (madeAlready && !(removed.length && intact)) return words;
  if (!intact && !force) return null;
  if (!places.size) {
    const at = step.at <= words.length && wordKey(words[step.at - 1]) === step.follows ? step.at : placeOf(words, added[0].start);
    return words.slice(0, at).concat(added, words.slice(at));
  }
  for (const word of added) {
    const old = removed.findLast((old) => old.start <= word.start) ?? removed[0];
    const [index] = [...find(old), ...places.keys()];
    places.get(index).push({ ...word, ...picked(words[index], SPEAKER_FIELDS.filter((field) => word[field] === old[field])) });
  }
  return words.flatMap((word, index) => places.get(index) ?? word);
}
