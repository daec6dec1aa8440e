// The list of speakers: talk time, renaming and merging.
import { speaks } from "changes.js";
import { byId, clock, element, meter, shownName, tinted } from "dom.js";
import { rename } from "edits.js";
import { tell } from "toast.js";
import { totalSeconds } from "turns.js";
import { typedInto } from "typing.js";

export class SpeakerList {
  #rows = new Map(); // by slot. They last through edits, so that focus can pass from one to the next.

  /** `guesses` has, for some speakers' labels, an enrolled name that nearly fitted. */
  constructor(journal, guesses) {
    Object.assign(this, { journal, guesses: new Map(Object.entries(guesses)), draft: journal.draft });
    const open = (opened) => (byId("show-speakers").ariaExpanded = document.body.classList.toggle("side-open", opened));
    byId("show-speakers").onclick = () => open();
    byId("next-doubt").addEventListener("click", () => open(false));
  }

  draw() {
    const { speakers, turns, state } = this.draft;
    const total = totalSeconds(turns) || 1;
    const theirs = Map.groupBy(turns, (turn) => turn.speaker);
    for (const [slot, name] of state.cast.entries()) {
      const [, box, time, bar, offer] = (this.#rows.get(slot) ?? this.#add(slot)).children;
      const seconds = totalSeconds(theirs.get(name) ?? []);
      box.dataset.text = box.firstChild.value = shownName(name);
      box.firstChild.ariaLabel = `Name of ${shownName(name)}`;
      time.textContent = `${clock(seconds)} · ${Math.round((100 * seconds) / total)}%`;
      const guess = this.guesses.get(name);
      offer.hidden = !guess || speaks(state, guess);
      offer.textContent = `Is this ${guess}? Use that name`;
      offer.onclick = () => this.journal.record(rename(this.draft, name, guess));
      bar.replaceWith(meter(seconds / total));
    }
    for (const [slot, row] of this.#rows) row.hidden = slot >= state.cast.length || !speakers.includes(state.cast[slot]);
    const silent = [...theirs.keys()].filter((name) => !speakers.includes(name));
    byId("wordless").textContent = silent.length ? `Heard, but with no words: ${silent.map(shownName).join(", ")}` : "";
  }

  #add(slot) {
    const field = element("textarea", { dir: "auto", rows: 1, spellcheck: false, enterKeyHint: "done" });
    const box = element("div", { className: "name" }, field); // It grows with the name, which is never cut.
    field.onfocus = () => field.select();
    field.oninput = () => (box.dataset.text = field.value);
    typedInto(field, () => this.#rename(slot, field), () => this.draw());
    const row = element("li", {}, element("span", { className: "dot" }), box, element("small"), meter(0), element("button", { className: "guess" }));
    this.#rows.set(slot, row);
    byId("speakers").append(tinted(row, slot));
    return row;
  }

  #rename(slot, field) {
    const { state, speakers } = this.draft;
    const [from, typed] = [state.cast[slot], field.value.trim().replace(/\s+/g, " ")];
    if (field.value === shownName(from) || !speakers.includes(from)) return;
    const to = state.cast.find((name) => name && shownName(name) === typed) ?? typed;
    if (!to || to === from) return this.draw();
    if (speaks(state, to)) tell(`${shownName(from)} is merged into ${shownName(to)}.`);
    this.journal.record(rename(this.draft, from, to));
  }
}
