// Where a text is said, and what replacing it there would give. Nothing here touches the page.
import { isUnspaced, pattern, searchable } from "folding.js";

const SILENCE = 10; // seconds of a speaker's, which no phrase spans
const LETTER = /[\p{L}\p{N}\p{M}]/u;

/** Each speaker's words as one text, so that a phrase is found through another's interruption. */
export function indexed(words) {
  const streams = new Map();
  for (const [position, word] of words.entries()) {
    if (!streams.has(word.speaker)) streams.set(word.speaker, { text: "", words: [], positions: [], starts: [] });
    const stream = streams.get(word.speaker);
    if (word.start - stream.words.at(-1)?.end >= SILENCE) stream.text += "\n";
    stream.words.push(word);
    stream.positions.push(position);
    stream.starts.push(stream.text.length);
    stream.text += searchable(word.text);
  }
  return [...streams.values()];
}

/** Hits {words, positions, from, to}, in order. `from` counts in the first word's text, `to` in the last's. */
export function found(index, typed, wholeWords) {
  const [wanted, hits] = [pattern(typed), []];
  for (const { text, words, positions, starts } of wanted ? index : []) {
    let first = 0;
    for (const { index: at, 0: match } of text.matchAll(wanted)) {
      while (starts[first + 1] <= at) first++;
      let last = first;
      while (starts[last + 1] < at + match.length) last++;
      const from = unfolded(words[first].text, at - starts[first] + 1).start;
      const to = unfolded(words[last].text, at + match.length - starts[last]).end;
      const before = (words[first - 1]?.text ?? "") + words[first].text.slice(0, from);
      const after = words[last].text.slice(to) + (words[last + 1]?.text ?? "");
      if (wholeWords && !standsAlone(before, match, after)) continue;
      const said = words.slice(first, last + 1).map((word) => word.text).join("");
      const inside = said.slice(from, said.length - (words[last].text.length - to));
      if (wholeWords && innerMarks(inside) !== innerMarks(typed)) continue;
      hits.push({ words: words.slice(first, last + 1), positions: positions.slice(first, last + 1), from, to });
    }
  }
  return hits.sort((a, b) => a.positions[0] - b.positions[0]);
}

/** Passages {words, text} with `text` in the place of each hit. Hits that share a word share a passage. */
export function replaced(hits, text) {
  const passages = [];
  for (const theirs of Map.groupBy(hits, (hit) => hit.words[0].speaker).values()) {
    let passage = null;
    for (const { words, from, to } of theirs) {
      if (passage?.words.at(-1) !== words[0]) passages.push((passage = { words: [words[0]], text: words[0].text }));
      const head = passage.text.slice(0, passage.text.length - (words[0].text.length - from));
      passage.text = head + text + words.at(-1).text.slice(to);
      passage.words.push(...words.slice(1));
    }
  }
  return passages;
}

/** The letter of `text`, with its accents, that brings its folded length up to `length`. */
function unfolded(text, length) {
  for (const { index: start, 0: letter } of text.matchAll(/\P{M}\p{M}*|\p{M}+/gu)) {
    if (searchable(text.slice(0, start + letter.length)).length >= length) return { start, end: start + letter.length };
  }
  return { start: text.length, end: text.length };
}

/** The marks that make "we'll" another word than "well", and "1.5" another than "15". */
function innerMarks(text) {
  return (text.match(/(?<=[\p{L}\p{N}])[.,:'’](?=[\p{L}\p{N}])/gu) ?? []).join("").replaceAll("’", "'");
}

/** An apostrophe ends a word only before a possessive's `s`: "Don" is in "Don's", but not in "don't". */
function standsAlone(before, match, after) {
  const joins = (outer = "", inner) => LETTER.test(outer) && !isUnspaced(outer + inner);
  const contracted = /^['’](?!s(?!\p{L}))\p{L}/iu.test(after);
  return !joins([...before].at(-1), [...match][0]) && !joins([...after][0], [...match].at(-1)) && !contracted;
}
