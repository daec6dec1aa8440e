// Telling words apart. They have no ids, so a word is known by its time and text.

export function hash(text) {
  let [low, high] = [1, 2];
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 16777619);
    high = Math.imul(high ^ (low >>> 13), 1540483477) + 1;
  }
  return (low >>> 0).toString(36) + (high >>> 12).toString(36);
}

export const wordKey = (word) => (word ? hash(`${word.start} ${word.end} ${word.text}`) : "");
export const sameTime = (a, b) => a.start === b.start && a.end === b.end;
export const sameWording = (a, b) => sameTime(a, b) && a.text === b.text;

/** Where a word that starts at `time` is stored. */
export const placeOf = (words, time) => words.findLastIndex((word) => word.start <= time) + 1;
