// Sentences, paragraphs and their direction, as in sat/text/punctuation.py and sat/layout/passages.py.
import { embedded } from "dom.js";

const { sentenceEnds, openers, closers, abbreviation, rightToLeft, rightToLeftLanguages } = embedded("rules");
const ABBREVIATION = new RegExp(`^(?:${abbreviation})$`, "u");
const RIGHT_TO_LEFT = new RegExp(rightToLeft, "u");

export function endsSentence(text) {
  let [from, to] = [0, text.length];
  while (to && closers.includes(text[to - 1])) to--;
  if (!to || !sentenceEnds.includes(text[to - 1])) return false;
  while (`${openers}"' `.includes(text[from])) from++;
  return !ABBREVIATION.test(text.slice(from, to));
}

/** Runs {first, last} of words that are in reading order. */
export function paragraphsOf(words) {
  const paragraphs = [];
  let opening = null; // the paragraph's first word that isn't blank
  for (const [position, word] of words.entries()) {
    const last = words[position - 1];
    if (!last || last.speaker !== word.speaker || (opening && endsParagraph(opening, last, word))) {
      paragraphs.push({ first: position });
      opening = null;
    }
    if (word.text.trim()) opening ??= word;
    paragraphs.at(-1).last = position;
  }
  return paragraphs;
}

function endsParagraph(first, last, word) {
  const [pause, length] = [word.start - last.end, last.end - first.start];
  if (pause < 3 && length < 45) return false;
  return endsSentence(last.text) || pause >= 10 || (length >= 120 && pause > 0);
}

export function isRightToLeft(text, language) {
  if (!RIGHT_TO_LEFT.test(text)) return false;
  const words = text.split(/\s+/).filter((word) => /\p{L}/u.test(word));
  return rightToLeftLanguages.includes(language) || 2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length >= words.length;
}
