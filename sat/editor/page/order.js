// The order in which words are read, where people talk at once. This follows sat/layout/order.py,
// which gives the reasons, step for step; a test holds the two equal.
import { embedded } from "dom.js";
import { endsSentence } from "passages.js";

const { OVERLAP, HELD, BREATH, PATIENCE, LONGEST } = embedded("rules").order;

const goesOn = (last, word) => last.start <= word.start && word.start < last.end + HELD && !endsSentence(last.text);
const clash = (earlier, word) => earlier.start <= word.start && word.start < earlier.end - OVERLAP;
const initial = (word) => [...word.text.trimStart().slice(0, 2)][0] ?? "";
const isCapital = (word) => initial(word) !== initial(word).toLowerCase();

export function readingOrder(words) {
  const apart = untangled(words);
  return wholeSentences(apart.map((index) => words[index])).map((index) => apart[index]);
}

function resumes(words, last, index) {
  const [before, word] = [words[last], words[index]];
  return (
    [2, 3].includes(index - last) && before.start <= word.start && word.start < before.end + PATIENCE &&
    !endsSentence(before.text) && isCapital(words[last + 1]) && words[index - 1].text.endsWith(".") &&
    (!isCapital(word) || /^ I($|['’])/.test(word.text))
  );
}

function wholeSentences(words) {
  const [sentence, previous, place] = [[], [], []];
  const [latest, clashes] = [new Map(), new Set()];
  const pair = (a, b) => Math.min(a, b) * words.length + Math.max(a, b);
  words.forEach((word, index) => {
    const last = latest.get(word.speaker);
    previous.push(last !== undefined && (goesOn(words[last], word) || resumes(words, last, index)) ? last : null);
    sentence.push(previous[index] === null ? index : sentence[last]);
    latest.set(word.speaker, index);
    for (const other of latest.values()) {
      if (other !== index && clash(words[other], word)) clashes.add(pair(sentence[index], sentence[other]));
    }
  });
  previous.forEach((last, index) => {
    const whole =
      last !== null &&
      (last === index - 1 ||
        resumes(words, last, index) ||
        sentence.slice(last + 1, index).some((other) => clashes.has(pair(sentence[index], other))) ||
        (words[index].start - words[last].end < BREATH &&
          sentence[last + 1] === last + 1 &&
          endsSentence(words[index - 1].text) &&
          !isCapital(words[index])));
    place.push(whole ? place[last] : index);
  });
  return [...words.keys()].sort((a, b) => place[a] - place[b]);
}

function untangled(words) {
  const order = [...words.keys()];
  for (const places of Map.groupBy(words.keys(), (index) => words[index].speaker).values()) {
    const said = places.map((index) => words[index]);
    for (let [at, done] = [1, 0]; at < said.length - 1; at++) {
      const apart = at > done && clash(said[at - 1], said[at]) ? parted(said, at, done) : [];
      if (!apart.length) continue;
      const first = Math.min(...apart);
      done = Math.max(...apart);
      apart.forEach((taken, offset) => (order[places[first + offset]] = places[taken]));
    }
  }
  return order;
}

function parted(said, at, done) {
  let strands = [[at - 1], [at]];
  if (/\p{Lowercase}/u.test(initial(said[at]))) {
    if (!(at - 2 >= done && isCapital(said[at - 1]) && goesOn(said[at - 2], said[at]))) return [];
    strands = [[at - 2, at], [at - 1]];
  }
  const lastOf = (strand) => said[strand.at(-1)];
  let clashes = 1;
  for (let index = at + 1; index < Math.min(at + LONGEST, said.length); index++) {
    const word = said[index];
    let going = strands.filter((strand) => goesOn(lastOf(strand), word));
    if (word.start < said[index - 1].start) return [];
    if (!goesOn(lastOf(strands[0]), word)) break;
    clashes += clash(said[index - 1], word);
    if (going.length === 1 && isCapital(word) && clash(lastOf(going[0]), word)) going = [strands[1]];
    const distance = (strand) => Math.abs(word.start - lastOf(strand).end);
    going.sort((a, b) => clash(lastOf(a), word) - clash(lastOf(b), word) || distance(a) - distance(b))[0].push(index);
  }
  const whole = endsSentence(lastOf(strands[1]).text) && isCapital(said[strands[1][0]]);
  return endsSentence(lastOf(strands[0]).text) && (whole || clashes > 2) ? strands.flat() : [];
}
