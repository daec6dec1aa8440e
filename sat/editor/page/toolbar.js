// The bar of actions on the selection. It has a row of its own, so it never covers or moves the text.
import { byId, element, shownName, tinted } from "dom.js";
import { unusedName } from "edits.js";

const ROOM = 18; // characters of a name on a button

export class Toolbar {
  #shown = "";

  constructor(draft, selection, editor) {
    Object.assign(this, { draft, selection, editor });
    byId("new-speaker").onclick = () => editor.assign(unusedName(draft));
    byId("correct").onclick = () => editor.correct();
    byId("confirm").onclick = () => editor.confirm();
    byId("keep").onclick = () => editor.toggleKeep();
    byId("add").onclick = () => editor.add();
    byId("choices").onwheel = ({ deltaY }) => byId("choices").scrollBy(deltaY, 0);
    selection.addEventListener("change", () => this.draw());
  }

  draw() {
    const { speakers, words } = this.draft;
    const { range } = this.selection;
    const cast = JSON.stringify(speakers.map((name) => [name, this.draft.slotOf(name)]));
    if (cast !== this.#shown) byId("choices").replaceChildren(...speakers.map((name, index) => this.#choice(name, index)));
    this.#shown = cast;
    const selected = range ? words.slice(range.first, range.last + 1) : [];
    const chosen = new Set(selected.map((word) => word.speaker));
    for (const [index, button] of [...byId("choices").children].entries()) {
      button.disabled = !range || speakers[index] === undefined;
      button.ariaPressed = chosen.size === 1 && chosen.has(speakers[index]);
    }
    this.#reveal(byId("choices").querySelector("[aria-pressed=true]"));
    for (const id of ["new-speaker", "correct", "confirm"]) byId(id).disabled = !range;
    const keepable = selected.filter((word) => word.keep || this.draft.isDisfluent(word));
    byId("keep").disabled = !keepable.length;
    byId("keep").ariaPressed = keepable.length > 0 && keepable.every((word) => word.keep);
  }

  /** Among more speakers than fit, scroll to this one's button if it is out of sight. */
  #reveal(button) {
    if (!button) return;
    const [own, row] = [button, byId("choices")].map((node) => node.getBoundingClientRect());
    if (own.left < row.left || own.right > row.right) byId("choices").scrollBy((own.left + own.right - row.left - row.right) / 2, 0);
  }

  #choice(speaker, index) {
    const [name, slot] = [shownName(speaker), this.draft.slotOf(speaker)]; // The press may end a renaming.
    const button = element(
      "button",
      { title: name, ariaLabel: name, onclick: () => this.editor.assign(this.draft.state.cast[slot]) },
      element("span", { className: "dot" }),
      element("bdi", {}, shortened(name, this.draft.speakers.map(shownName))),
      index < 9 ? element("kbd", { ariaHidden: true }, index + 1) : "",
    );
    return tinted(button, slot);
  }
}

/** A long name's start and, where others start alike, each part that sets it apart from one of them. */
function shortened(name, names) {
  const letters = [...name];
  if (letters.length <= ROOM) return name;
  const differsAt = (other) => letters.findIndex((letter, index) => letter !== other[index]);
  const parts = names.map((other) => differsAt([...other])).filter((at) => at >= ROOM - 4);
  const from = (at) => Math.max(letters.lastIndexOf(" ", at) + 1, at - 6);
  const kept = (index) => index < (parts.length ? 6 : ROOM - 1) || parts.some((at) => from(at) <= index && index < from(at) + 11);
  return letters.map((letter, index) => (kept(index) ? letter : kept(index - 1) ? "…" : "")).join("");
}
