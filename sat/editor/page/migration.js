// Edits that the first version of the page left in the browser, as "sat-edits-1:KEY". They name
// speakers by slot, and words by position in that version's reading order.
import { applied, wordKey } from "changes.js";
import { Draft } from "draft.js";
import { assign, rename, write } from "edits.js";
import { keep, recall } from "storage.js";

/** Move them to the journal. Those that were saved are only offered: the JSON may have dropped them. */
export function migrate(journal, key) {
  const old = recall(`sat-edits-1:${key}`);
  if (!old) return;
  const edits = converted(journal.draft, old.edits.slice(0, old.done));
  if (old.done === old.saved) journal.offer(edits);
  else edits.forEach((edit) => journal.record(edit));
  if (journal.kept) keep(`sat-edits-1:${key}`);
}

function converted({ stored, duration }, olds) {
  const draft = new Draft(stored, duration, {});
  const words = firstOrder(stored.words);
  const heard = [...stored.turns, ...stored.words].sort((a, b) => a.start - b.start);
  const names = [...new Set(heard.map((span) => span.speaker))];
  const [edits, corrections] = [[], new Map()];
  const make = (edit) => {
    const state = edit && applied(draft.state, edit);
    if (!state) return;
    edits.push(edit);
    draft.show(state);
  };
  const positions = (wanted) => {
    const keys = new Set(wanted.map(wordKey));
    return draft.words.flatMap((word, position) => (keys.has(wordKey(word)) ? position : []));
  };
  for (const old of olds) {
    if (old.kind === "correct") corrections.set(old.position, old.text);
    if (old.kind === "merge") make(rename(draft, names[old.slot], names[old.into]));
    if (old.kind === "rename" && names[old.slot] === old.from && !names.includes(old.to)) {
      make(rename(draft, old.from, (names[old.slot] = old.to)));
    }
    if (old.kind === "assign") {
      for (let number = old.slot + 1; old.slot >= names.length; number++) {
        if (!names.includes(String(number))) names.push(String(number));
      }
      for (let left = words.slice(old.first, old.last + 1); left.length; ) {
        const found = positions(left); // They may no longer be shown side by side.
        const run = found.filter((position, offset) => position === found[0] + offset);
        const given = new Set(run.map((position) => wordKey(draft.words[position])));
        make(assign(draft, { first: run[0], last: run.at(-1) }, names[old.slot]));
        left = left.filter((word) => !given.has(wordKey(word)));
      }
    }
  }
  for (const [position, text] of corrections) {
    make(write(draft, [{ words: [draft.words[positions([words[position]])[0]]], text }]));
  }
  return edits;
}

function firstOrder(words) {
  const ends = (text) => /[.?!…。？！؟।]["'”’»)\]」』）】》]*$/.test(text) && !/^\s*(Mr|Mrs|Ms|Dr|Prof|St)\.$/.test(text);
  const [phrases, latest] = [[], new Map()];
  let overlapEnd = -1;
  for (const word of words) {
    for (const [speaker, other] of latest) {
      if (speaker !== word.speaker && word.start + 0.02 < other.at(-1).end) overlapEnd = Math.max(overlapEnd, other.at(-1).end);
    }
    const phrase = latest.get(word.speaker);
    const last = phrase?.at(-1);
    if (last && word.start - last.end < 1 && !ends(last.text) && (phrase === phrases.at(-1) || overlapEnd > last.start)) {
      phrase.push(word);
    } else {
      phrases.push([word]);
      latest.set(word.speaker, phrases.at(-1));
    }
  }
  return phrases.flat();
}
