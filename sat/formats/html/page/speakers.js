// The list of speakers: talk time, renaming and merging.
import { byId, clock, element, meter, shownName, tinted } from "dom.js";
import { totalSeconds } from "turns.js";

export class SpeakerList {
  #rows = new Map(); // by slot. They last through edits, so that focus can pass from one to the next.

  constructor(journal, tell) {
    Object.assign(this, { journal, tell, draft: journal.draft });
  }

  draw() {
    const { slots, joined, names } = this.draft;
    const total = totalSeconds(joined) || 1;
    for (const [slot, row] of this.#rows) row.hidden = !slots.includes(slot);
    for (const slot of slots) {
      const seconds = totalSeconds(joined.filter((turn) => turn.slot === slot));
      const [, input, time, bar] = (this.#rows.get(slot) ?? this.#add(slot)).children;
      input.value = shownName(names[slot]);
      input.ariaLabel = `Name of ${input.value}`;
      time.textContent = `${clock(seconds)} · ${Math.round((100 * seconds) / total)}%`;
      bar.replaceWith(meter(seconds / total));
    }
  }

  #add(slot) {
    const input = element("input", { dir: "auto", spellcheck: false, autocomplete: "off" });
    input.onfocus = () => input.select();
    input.onchange = () => this.#rename(slot, input.value.trim());
    input.onkeydown = (event) => {
      if (event.isComposing) return;
      if (event.key === "Escape") this.draw();
      if (event.key === "Escape" || event.key === "Enter") byId("scroller").focus();
    };
    const row = element("li", {}, element("span", { className: "dot" }), input, element("small"), meter(0));
    this.#rows.set(slot, row);
    byId("speakers").append(tinted(row, slot));
    return row;
  }

  #rename(slot, typed) {
    const { names, slots } = this.draft;
    const from = names[slot];
    const to = names.find((name) => shownName(name) === typed) ?? typed;
    if (!to || to === from) return this.draw();
    const into = names.indexOf(to);
    if (slots.includes(into)) this.tell(`${shownName(from)} is merged into ${shownName(to)}.`);
    this.journal.record(into < 0 ? { kind: "rename", slot, from, to } : { kind: "merge", slot, into });
  }
}
