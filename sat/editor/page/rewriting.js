// Turning typed text into timed words. Words that stay keep their times, and new ones take the time
// of those they replace, or else of the pause that they fall in.
import { fold, UNSPACED } from "folding.js";
import { endsSentence } from "passages.js";

const PACE = 0.3; // seconds of a word that has no other time to go by
const SHORTEST = 0.1; // A pause with less than this for each new word has no room for them.
// A written word, or one character of a script that has no spaces.
const TOKEN = new RegExp(`\\s*(?:\\p{P}*[${UNSPACED}][\\p{M}\\p{P}]*|[^\\s${UNSPACED}]+)`, "gu");

const tokensOf = (text) => text.match(TOKEN) ?? [];
const bare = (token) => fold(token).replace(/[\s\p{P}]/gu, "") || token.trim();
const rounded = (seconds) => Math.round(1000 * seconds) / 1000;
const joined = (words) => words.map((word) => word.text).join("");

/** A Map from each of `words` that changes to those in its place. `room` is the time free around them. */
export function rewritten(words, typed, room) {
  const [, before, old, after] = joined(words).match(/^(\s*)(.*?)(\s*)$/s);
  const [was, text] = [old, typed].map((text) => text.trim().replace(/\s+/g, " "));
  if (text === was) return new Map();
  const pieces = aligned(cellsOf(words), tokensOf(text && before + text));
  const changes = new Map();
  const replace = (old, made) => old.forEach((word, index) => changes.set(word, index ? [] : made));
  for (const [index, piece] of pieces.entries()) {
    if (!piece.words.length) makeRoom(piece, pieces[index - 1], pieces[index + 1], room);
  }
  const last = pieces.findLast((piece) => piece.tokens.length);
  if (last) last.tokens.push(last.tokens.pop() + after);
  for (const [index, piece] of pieces.entries()) {
    const { words: own, tokens, span } = piece;
    if (span) {
      const host = pieces[index - 1]?.words.at(-1);
      if (host) append(changes, pieces[index - 1].words, spread(tokens, span, host));
    } else if (own.length && joined(own).trim() !== tokens.join("").trim()) {
      replace(own, retimed(own, piece.kept ? [tokens.join("")] : grouped(tokens)));
    } else if (own.length && /^\s/.test(tokens[0] ?? "") !== /^\s/.test(own[0].text) && !/\s$/.test(words[words.indexOf(own[0]) - 1]?.text ?? "")) {
      replace(own, retimed(own, [tokens.join("")]));
    }
  }
  if (pieces[0].span) changes.set(words[0], [...spread(pieces[0].tokens, pieces[0].span, words[0]), ...(changes.get(words[0]) ?? [words[0]])]);
  return changes;
}

/** New words from `start` on, which end by `limit` if they can. */
export function spokenAt(start, limit, speaker, text) {
  const tokens = tokensOf(` ${text.trim().replace(/\s+/g, " ")}`.replace(new RegExp(`^ (?=[${UNSPACED}])`, "u"), ""));
  const count = grouped(tokens).length;
  const end = Math.max(Math.min(start + PACE * count, limit), start + SHORTEST * count);
  return spread(tokens, { start, end }, { speaker, speaker_confidence: 1 });
}

function append(changes, words, added) {
  const host = changes.has(words[0]) ? words[0] : words.at(-1);
  changes.set(host, [...(changes.get(host) ?? [host]), ...added]);
}

/** The fewest words that make whole tokens, as `3` `.5` make one and `你好` makes two. */
function cellsOf(words) {
  const text = joined(words);
  const ends = new Set([...text.matchAll(TOKEN)].map((found) => found.index + found[0].length));
  const cells = [[]];
  let reach = 0;
  for (const word of words) {
    cells.at(-1).push(word);
    if (ends.has(reach + word.text.trimEnd().length) && word.text.trim()) cells.push([]);
    reach += word.text.length;
  }
  return cells.filter((cell) => cell.length);
}

/** Pieces {words, tokens}: each is a cell that is `kept`, bar case and punctuation, or all between two. */
function aligned(cells, tokens) {
  const [olds, news] = [cells.map((cell) => tokensOf(joined(cell)).map(bare)), tokens.map(bare)];
  const fits = (cell, at) => olds[cell].length && olds[cell].every((token, offset) => token === news[at + offset]);
  const most = Array.from({ length: cells.length + 1 }, () => new Uint16Array(tokens.length + 1)); // cells kept from here on
  for (let cell = cells.length - 1; cell >= 0; cell--) {
    for (let at = tokens.length - 1; at >= 0; at--) {
      most[cell][at] = Math.max(most[cell + 1][at], most[cell][at + 1], fits(cell, at) ? 1 + most[cell + 1][at + olds[cell].length] : 0);
    }
  }
  const pieces = [];
  const gap = () => (pieces.at(-1)?.kept === false ? pieces.at(-1) : pieces[pieces.push({ words: [], tokens: [], kept: false }) - 1]);
  for (let [cell, at] = [0, 0]; cell < cells.length || at < tokens.length; ) {
    if (cell < cells.length && fits(cell, at) && most[cell][at] === 1 + most[cell + 1][at + olds[cell].length]) {
      pieces.push({ words: cells[cell], tokens: tokens.slice(at, (at += olds[cell++].length)), kept: true });
    } else if (at === tokens.length || (cell < cells.length && most[cell + 1][at] === most[cell][at])) {
      gap().words.push(...cells[cell++]);
    } else {
      gap().tokens.push(tokens[at++]);
    }
  }
  return pieces;
}

/** Give added tokens a `span` in the pause, beside their sentence, or else a share of a neighbour's time. */
function makeRoom(piece, before, after, room) {
  const [start, end] = [before?.words.at(-1).end ?? room.start, after?.words[0].start ?? room.end];
  const count = grouped(piece.tokens).length;
  const length = Math.min(PACE * count, end - start);
  const leads = after && (!before || endsSentence(before.tokens.join("")));
  if (length >= SHORTEST * count) {
    piece.span = leads ? { start: end - length, end } : { start, end: start + length };
  } else {
    const host = leads ? after : before;
    host.tokens = leads ? [...piece.tokens, ...host.tokens] : [...host.tokens, ...piece.tokens];
    host.kept = false;
    piece.tokens = [];
  }
}

/** Tokens as words: characters with no space between them go in fours. */
function grouped(tokens) {
  const texts = [];
  for (const token of tokens) {
    if (texts.length && !/^\s/.test(token) && texts.at(-1).trim().length < 4) texts.push(texts.pop() + token);
    else texts.push(token);
  }
  return texts;
}

function retimed(words, texts) {
  if (texts.length === words.length) {
    return words.map((word, index) => ({ ...word, text: texts[index], confidence: 1 }));
  }
  return spread(texts, { start: words[0].start, end: Math.max(...words.map((word) => word.end)) }, words[0]);
}

/** Words `like` another, which share a span by their lengths. */
function spread(tokens, { start, end }, like) {
  const texts = grouped(tokens);
  const total = texts.join("").length;
  const time = (characters) => rounded(start + ((end - start) * characters) / total);
  let reach = 0;
  return texts.map((text) => ({ ...like, text, start: time(reach), end: time((reach += text.length)), confidence: 1, keep: undefined }));
}
