// Arithmetic on turns, each {start, end, speaker}.

const MARGIN = 1; // Seconds of a turn's wordless edge that go along with its words.
const BREATH = 0.3; // A shorter gap between words is no break in a turn.

/** Sorted by start, with one speaker's touching turns joined. */
export function joinedTurns(turns) {
  const joined = [];
  const latest = new Map();
  for (const turn of turns.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const last = latest.get(turn.speaker);
    if (last && turn.start <= last.end) {
      last.end = Math.max(last.end, turn.end);
    } else {
      joined.push({ ...turn });
      latest.set(turn.speaker, joined.at(-1));
    }
  }
  return joined;
}

/**
 * The turns once `words`, a run of one speaker's, belong to `speaker`. `before` and `after` are that
 * speaker's nearest words that stay. Other people's turns, overlap included, are untouched.
 */
export function movedTurns(turns, words, speaker, before, after) {
  const [from, start, end] = [words[0].speaker, words[0].start, words.reduce((end, word) => Math.max(end, word.end), 0)];
  const moved = [];
  for (const turn of turns) {
    if (turn.speaker !== from || turn.end <= start || turn.start >= end) {
      moved.push(turn);
      continue;
    }
    const keepsHead = start - turn.start > MARGIN || before?.end > turn.start;
    const keepsTail = turn.end - end > MARGIN || after?.start < turn.end;
    const low = keepsHead ? Math.max(start, turn.start) : turn.start;
    const high = keepsTail ? Math.min(end, turn.end) : turn.end;
    if (low > turn.start) moved.push({ ...turn, end: low });
    if (high > low) moved.push({ start: low, end: high, speaker });
    if (high < turn.end) moved.push({ ...turn, start: high });
  }
  words.forEach((word, index) => {
    const next = words[index + 1];
    const until = next?.start - word.end < BREATH ? Math.max(word.end, next.start) : word.end;
    if (until > word.start) moved.push({ start: word.start, end: until, speaker });
  });
  return moved;
}

/** The turns, with one for any of these words that its speaker's turns lack. */
export function covering(turns, words) {
  const holds = (turn, word) => turn.speaker === word.speaker && turn.start <= word.start && word.end <= turn.end;
  const outside = words.filter((word) => word.speaker && !turns.some((turn) => holds(turn, word)));
  return outside.length ? joinedTurns([...turns, ...outside.map(({ start, end, speaker }) => ({ start, end, speaker }))]) : turns;
}

/** The stretches in which two people or more are talking. `turns` are joined. */
export function overlaps(turns) {
  const found = [];
  let reach = 0;
  for (const { start, end } of turns) {
    if (start < reach) found.push({ start, end: Math.min(end, reach), speaker: "" });
    reach = Math.max(reach, end);
  }
  return joinedTurns(found);
}

export const totalSeconds = (turns) => turns.reduce((sum, turn) => sum + turn.end - turn.start, 0);
