// Replacing text in timed words. This follows sat/study/rewriting.py; a test holds the two equal.
// A hit is {words, from, to}: `from` counts in the first word's text, and `to` in the last's.
import { embedded } from "dom.js";
import { PHRASE_PAUSE } from "finding.js";
import { endsSentence } from "passages.js";
import { phrasesIn } from "phrases.js";

const { closers } = embedded("rules");
const DELETED = "\0"; // With its first letter, this stands for a deleted phrase until the marks round it are mended.

const spacedParts = (text) => text.match(/\s*\S+/g) ?? [];
const isLower = (text) => text === text.toLowerCase() && text !== text.toUpperCase();
const isUpper = (letter) => letter !== letter.toLowerCase();
const joined = (words) => words.map((word) => word.text).join("");
const writtenOf = ({ words, from, to }) => joined(words).slice(from, joined(words.slice(0, -1)).length + to);

/** The hits of a phrase as whole words. `words` are in the JSON's order. */
export function wholeHits(words, old, replacement, language) {
  return phraseRuns(words).flatMap((run) => {
    let [length, first] = [0, 0];
    const ends = run.map((word) => (length += word.text.length));
    return phrasesIn(joined(run), old, replacement, language).map(({ start, end }) => {
      while (ends[first] <= start) first++;
      let last = first;
      while (ends[last] < end) last++;
      const words = run.slice(first, last + 1).filter((word) => word.text);
      return { words, from: start - (ends[first - 1] ?? 0), to: end - (ends[last - 1] ?? 0) };
    });
  });
}

/** Each speaker's words, whoever cuts in, up to a long silence. */
function phraseRuns(words) {
  const [runs, latest] = [[], new Map()];
  for (const word of words) {
    const run = latest.get(word.speaker);
    if (run && word.start - run.at(-1).end < PHRASE_PAUSE) run.push(word);
    else runs.push(latest.set(word.speaker, [word]).get(word.speaker));
  }
  return runs;
}

/** What a hit is to become, with its capital, or null if it says that already. */
export function replacementOf(hit, old, replacement) {
  const written = writtenOf(hit);
  const capital = isLower(old) && isLower(replacement) && isUpper([...written][0]) && old !== replacement;
  const text = capital ? replacement.replace(/^./u, (letter) => letter.toUpperCase()) : replacement;
  return text === written || old === replacement ? null : text;
}

/** The words with these hits replaced. Those that stay are the same objects. */
export function replaced(words, hits, old, replacement) {
  const [edits, hosts] = [new Map(), new Map()]; // A word's host is the one that takes in what is left of it.
  for (const hit of hits) {
    const text = replacementOf(hit, old, replacement);
    let parts = spacedParts(text);
    if (parts.length !== hit.words.length || !hit.words.slice(1).every((word) => word.text[0] === " ")) {
      parts = [text || DELETED + [...writtenOf(hit)][0]];
      for (const word of hit.words.slice(1)) hosts.set(word, hosts.get(hit.words[0]) ?? hit.words[0]);
    }
    hit.words.forEach((word, index) => {
      const piece = { from: index ? 0 : hit.from, to: word === hit.words.at(-1) ? hit.to : word.text.length, text: parts[index] ?? "" };
      edits.set(word, [piece, ...(edits.get(word) ?? [])]);
    });
  }
  const edited = new Map();
  for (const [word, pieces] of edits) {
    const text = pieces.reduce((whole, { from, to, text }) => whole.slice(0, from) + text + whole.slice(to), word.text);
    const host = edited.get(hosts.get(word));
    if (host) Object.assign(host, { text: host.text + text, end: Math.max(host.end, word.end) });
    else edited.set(word, { ...word, text, confidence: 1 });
  }
  return withoutDeleted(words.flatMap((word) => (edited.has(word) ? divided(edited.get(word)) : hosts.has(word) ? [] : word)));
}

/** One timed word for each written one, sharing the time by their lengths. */
function divided(word) {
  const parts = spacedParts(word.text);
  if (parts.length < 2) return [word];
  const lengthOf = (count) => [...parts.slice(0, count).join("")].length;
  const time = (count) => Number((word.start + ((word.end - word.start) * lengthOf(count)) / lengthOf(parts.length)).toFixed(3));
  const trailing = word.text.slice(parts.join("").length);
  return parts.map((text, index) => ({ ...word, text: index < parts.length - 1 ? text : text + trailing, start: time(index), end: time(index + 1) }));
}

/** A deleted word's full stop or closing quote goes to the word before, and its capital or opening quote to the next. */
function withoutDeleted(words) {
  const [kept, latest, owed] = [[], new Map(), new Map()];
  for (const word of words) {
    let [opening, capital] = owed.get(word.speaker) ?? ["", false];
    owed.delete(word.speaker);
    let text = word.text.replace(/-?\0.-?/gu, "");
    if (text === word.text || /[\p{L}\p{N}]/u.test(text)) {
      if (capital && isLower(text)) text = text.replace(/[\p{L}\p{N}_]/u, (letter) => letter.toUpperCase());
      if (opening) text = text.replace(/^\s*/, (space) => space + opening);
      latest.set(word.speaker, kept.length);
      kept.push(text === word.text ? word : { ...word, text });
      continue;
    }
    const [, lead, first, rest] = word.text.trim().match(/^(.*?)\0(.)(.*)$/su);
    let trail = rest.replace(/\0./gu, "");
    opening += lead;
    const open = [...trail].filter((mark) => !closers.includes(mark)).join("");
    if (opening && open !== trail) [opening, trail] = ["", open];
    const before = kept[latest.get(word.speaker)];
    const opens = !before || endsSentence(before.text);
    if (!opens && /[^,;:\-–—]/.test(trail)) kept[latest.get(word.speaker)] = { ...before, text: before.text.replace(/[,;:]+$/, "") + trail };
    if (!endsSentence(trail)) owed.set(word.speaker, [opening, capital || (opens && isUpper(first))]);
  }
  return kept;
}
