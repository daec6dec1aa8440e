// Edits in storage format 2, which had one record for each page:
// {page, saved: {digest, voices}, sent, written, pending, clashes, missing, done, undone}.
import { newNames, portable, redone, replayed, translated } from "rebasing.js";
import { keep, keysFrom, recall } from "storage.js";

const PREFIX = "sat-edits-2:";

/** Move a page's record into its log. `base` is the stored transcript, and `page` is {digest, writing}. */
export function migrate(log, base, page) {
  const isMoved = (key) => recall(key)?.page.digest === page.digest && recall(key).pending.length;
  const key = recall(PREFIX + log.key) ? PREFIX + log.key : page.writing && !log.entries.length && keysFrom(PREFIX).find(isMoved);
  if (!key) return;
  const old = recall(key);
  const samePage = old.page.writing && old.page.writing === page.writing && old.page.digest === page.digest;
  const renamed = samePage ? new Map() : newNames(old.saved.voices, base);
  const voices = old.saved.voices.filter(([name]) => renamed.has(name));
  const unsaved = withVoices(old.pending, replayed(base, old.written).state, voices);
  const add = (edits, status) => edits.map((edit) => log.add(edit, status).serial);

  keep(key); // First, to make room. The entries take less, as the record also held the undo history.
  add(old.missing, "missing");
  add(old.clashes, "clash");
  const [written, pending] = [add(old.written, "downloaded"), add(unsaved, "unsaved")];
  if (old.sent) log.setNote("sent", { digest: old.sent.digest, serials: [...written, ...pending.slice(0, old.sent.count)] });
  else if (page.writing) log.setNote("sent", { digest: old.saved.digest, serials: written });
  if (page.writing) {
    log.setNote("page", old.page);
    log.setNote("history", renamed.size ? { done: unsaved, undone: [] } : { done: old.done, undone: old.undone });
  }
}

/** The record knew its speakers once, as they were last saved. Now each edit knows its own. */
function withVoices(edits, state, voices) {
  return edits.map((old) => {
    const edit = { ...old, voices: { old: voices } };
    const [after, [step]] = [redone(state, edit), old.steps];
    const fresh = after && portable(translated(edit, state), state);
    if (step.kind === "name") voices = voices.map(([name, samples]) => [name === step.old ? step.new : name, samples]);
    state = after ?? state;
    return fresh ? { ...fresh, id: old.id, back: old.back } : edit;
  });
}
