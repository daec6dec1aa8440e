// Text without the differences that don't matter in a search, as in sat/text/folding.py.
import { embedded } from "dom.js";

export const UNSPACED = embedded("rules").unspaced; // the inside of a character class

const ACCENTS = /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0640\u064b-\u065f\u0670\p{Cf}]/gu;
const PLAIN = { ß: "ss", ς: "σ", ø: "o", ł: "l", đ: "d", ħ: "h", ı: "i", æ: "ae", œ: "oe" };
const PUNCTUATION = /(?![#%&@])\p{P}/gu; // Those four are read aloud.
const PAUSE_MARK = /\(\d+\.\d\)\s+(?=\S)/g; // as --mark-pauses writes it
const unspaced = new RegExp(`[${UNSPACED}]`, "u");

const isUnspaced = (character) => unspaced.test(character);

export function fold(text) {
  const apart = text.replaceAll("´", "'").normalize("NFKD").toLowerCase().replace(ACCENTS, "");
  return apart.replace(/[ßςøłđħıæœ]/g, (letter) => PLAIN[letter]).replace(/[ʼʻ`’‘]/g, "'").normalize("NFC");
}

/** What `pattern` is matched against: all white space is " ", and all punctuation is "-". */
export const searchable = (text) => fold(text).replace(/\s/g, " ").replace(PUNCTUATION, "-");

/** The expression that finds what was typed, or null if that has no letter or digit. */
export function pattern(typed) {
  let [source, previous, between] = ["", "", ""];
  const folded = fold(typed).replace(PAUSE_MARK, " ");
  const space = folded === fold(typed) ? "[- ]+" : "[- ]+(?:\\d+-\\d[- ]+)?"; // It may have been a number after all.
  for (const character of folded) {
    if (/\s/.test(character) || character.match(PUNCTUATION)) {
      between += character;
      continue;
    }
    if (previous) source += joint(previous + character, between, space);
    source += `\\u{${character.codePointAt(0).toString(16)}}`;
    [previous, between] = [character, ""];
  }
  return source ? new RegExp(source, "gu") : null;
}

function joint(neighbours, between, space) {
  if (isUnspaced(neighbours)) return "[- ]*";
  return /\s/.test(between) ? space : /[-‐‑־]/.test(between) ? "[- ]*" : "-*";
}
