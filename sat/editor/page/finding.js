// Where a text is said, as `sat search` finds it. Nothing here touches the page.
import { pattern, searchable } from "folding.js";

export const PHRASE_PAUSE = 10; // seconds of a speaker's silence, which no phrase spans

/** The texts to search: the words as they were said, and as exports show them. */
export function indexed(words, isLeftOut) {
  const all = [...words.entries()];
  const shown = all.filter(([, word]) => !isLeftOut(word));
  return (shown.length < all.length ? [all, shown] : [all]).flatMap(bySpeaker);
}

/** Each speaker's words as one text, so that a phrase is found through another's interruption. */
function bySpeaker(entries) {
  const streams = new Map();
  for (const [position, word] of entries) {
    if (!streams.has(word.speaker)) streams.set(word.speaker, { text: "", words: [], positions: [], starts: [] });
    const stream = streams.get(word.speaker);
    if (word.start - stream.words.at(-1)?.end >= PHRASE_PAUSE) stream.text += "\n";
    stream.words.push(word);
    stream.positions.push(position);
    stream.starts.push(stream.text.length);
    stream.text += searchable(word.text);
  }
  return [...streams.values()];
}

/** Hits {words, positions, from, to}, in order. `from` counts in the first word's text, `to` in the last's. */
export function found(index, typed) {
  const [wanted, hits] = [pattern(typed), []];
  for (const { text, words, positions, starts } of wanted ? index : []) {
    let first = 0;
    for (const { index: at, 0: match } of text.matchAll(wanted)) {
      while (starts[first + 1] <= at) first++;
      let last = first;
      while (starts[last + 1] < at + match.length) last++;
      const from = unfolded(words[first].text, at - starts[first] + 1).start;
      const to = unfolded(words[last].text, at + match.length - starts[last]).end;
      hits.push({ words: words.slice(first, last + 1), positions: positions.slice(first, last + 1), from, to });
    }
  }
  const distinct = [...Map.groupBy(hits, (hit) => `${hit.positions[0]} ${hit.from}`).values()].map(([hit]) => hit);
  return distinct.sort((a, b) => a.positions[0] - b.positions[0]);
}

/** The letter of `text`, with its accents, that brings its folded length up to `length`. */
function unfolded(text, length) {
  for (const { index: start, 0: letter } of text.matchAll(/\P{M}\p{M}*|\p{M}+/gu)) {
    if (searchable(text.slice(0, start + letter.length)).length >= length) return { start, end: start + letter.length };
  }
  return { start: text.length, end: text.length };
}
