// Finding the whole words that `sat replace` would change. This follows sat/text/phrases.py and
// sat/text/tokens.py, which give the reasons; a test holds the two equal.
import { embedded } from "dom.js";
import { fold, UNSPACED } from "folding.js";

const { unbreakable, genitiveS } = embedded("rules");
const LETTER = "\\p{L}\\p{N}_"; // Python's \w. JavaScript's own \w and \b know only ASCII.
const EDGE = `(?:(?<=[${LETTER}])(?![${LETTER}])|(?<![${LETTER}])(?=[${LETTER}]))`;
const UNBREAKABLE = new RegExp(unbreakable.replaceAll("[\\w", `[${LETTER}`).replaceAll("\\w", `[${LETTER}]`).replaceAll("\\b", EDGE), "giu");

const MARK = "(?!\\u200b)[\\p{M}\\p{Cf}\\u1160-\\u11ff\\uff9e\\uff9f]";
const ALONE = `(?![\\p{Nd}\\uff00-\\uff65]|${MARK})(?=[\\p{L}\\p{N}])[${UNSPACED}\\uac00-\\ud7a3\\u1100-\\u115f]`; // a token by itself
const SPACED = `(?![ʼʻ]|${MARK}|${ALONE})[\\p{L}\\p{N}]`;
const TOKEN = new RegExp(`${SPACED}(?:${SPACED}|${MARK})*|${ALONE}(?:${MARK})*|[+#&@%]`, "gu");
const HAS_ALONE = new RegExp(ALONE, "u");

const keys = new Map(); // Folding is the slow part, and most words recur.
const token = (text, start) => ({ key: keys.get(text) ?? keys.set(text, fold(text)).get(text), start, end: start + text.length });
const tokensOf = (text) => [...text.matchAll(TOKEN)].map((found) => token(found[0], found.index));
const isHyphen = (character) => "-‐‑־".includes(character);

/** The places {start, end} in `text` where `old` is to become `replacement`, in order. */
export function phrasesIn(text, old, replacement, language) {
  if (!tokensOf(old).length) return [];
  const spellings = [spellingOf(old)];
  // With Berg to become Anna Berg, the Berg of Anna Berg stays.
  const longer = tokensOf(replacement).length > tokensOf(old).length && occurrences(replacement, spellings).length;
  if (longer) spellings.push({ ...spellingOf(replacement), keeps: true });
  const [taken, chosen] = [new Uint8Array(text.length), []];
  for (const found of occurrences(text, spellings, language).sort((a, b) => b.end - b.start - (a.end - a.start))) {
    if (taken.subarray(found.start, found.end).includes(1)) continue;
    taken.fill(1, found.start, found.end);
    if (!found.keeps) chosen.push(found);
  }
  return chosen.sort((a, b) => a.start - b.start);
}

function spellingOf(text) {
  const run = tokensOf(text);
  const parts = run.map(({ key }) => key);
  return { text, parts, key: parts.join(""), gaps: gapsOf(text, run), lead: text.slice(0, run[0].start), trail: text.slice(run.at(-1).end) };
}

/** What lies between tokens, by the length of the key before it. */
function gapsOf(text, run) {
  let length = 0;
  return new Map(run.slice(1).map((after, index) => [(length += run[index].key.length), fold(text.slice(run[index].end, after.start))]));
}

function occurrences(text, spellings, language) {
  const tokens = tokensOf(text).flatMap((whole) => (genitiveS.includes(language) ? withGenitiveApart(text, whole, spellings) : whole));
  const inside = new Uint8Array(text.length + 1);
  for (const { index, 0: unbroken } of text.matchAll(UNBREAKABLE)) inside.fill(1, index + 1, index + unbroken.length);
  const found = [];
  for (let first = 0; first < tokens.length; first++) {
    for (let [last, key] = [first, ""]; last < tokens.length; last++) {
      key += tokens[last].key;
      if (!spellings.some((spelling) => spelling.key.startsWith(key))) break;
      let [{ start }, { end }] = [tokens[first], tokens[last]];
      const gaps = gapsOf(text, tokens.slice(first, last + 1));
      const fitting = spellings.filter((spelling) => spelling.key === key && gapsFit(spelling, gaps));
      const spelling = fitting.find((spelling) => spelling.text === text.slice(start, end).normalize()) ?? fitting[0];
      if (!spelling || inside[start] || inside[end]) continue;
      if (text.endsWith(spelling.lead, start)) start -= spelling.lead.length;
      if (text.startsWith(spelling.trail, end)) end += spelling.trail.length;
      found.push({ start, end, keeps: spelling.keeps });
    }
  }
  return found;
}

function withGenitiveApart(text, whole, spellings) {
  const [{ key, parts }] = spellings;
  const cuts = whole.key.endsWith("s") && [key, ...parts].includes(whole.key.slice(0, -1)) && !spellings.some(({ key }) => key === whole.key);
  return cuts ? [token(text.slice(whole.start, whole.end - 1), whole.start), token("s", whole.end - 1)] : whole;
}

function gapsFit({ key, gaps: listedGaps }, writtenGaps) {
  return [...listedGaps.keys(), ...writtenGaps.keys()].every((at) => {
    const [listed, written] = [listedGaps, writtenGaps].map((gaps) => gaps.get(at) ?? "");
    const marks = [...written].filter((character) => /\S/.test(character) && !isHyphen(character));
    const unspaced = HAS_ALONE.test(key.slice(at - 1, at + 1));
    if (!listed) return !marks.length && (unspaced || !/\s/.test(written));
    const joins = [...listed].every(isHyphen) && !/\p{Nd}/u.test(key[at]);
    return marks.every((mark) => listed.includes(mark)) && (written !== "" || joins || unspaced);
  });
}
