// Finding and replacing. The hit that is shown is the selection, so the keys and the toolbar act on it.
import { byId, plural } from "dom.js";
import { replaceAll, write } from "edits.js";
import { found, indexed, replaced } from "finding.js";
import { tell } from "toast.js";

export class Search {
  #hits = [];
  #index = null;

  constructor(journal, view, selection) {
    Object.assign(this, { journal, view, selection, draft: journal.draft });
    byId("search").oninput = byId("whole-words").onchange = () => {
      this.#find();
      this.#goTo(this.#hits[0], { seek: false });
    };
    byId("search").onkeydown = (event) => this.#key(event, () => this.step(event.shiftKey ? -1 : 1));
    byId("replacement").onkeydown = (event) => this.#key(event, () => this.#replaceOne());
    byId("previous-match").onclick = () => this.step(-1);
    byId("next-match").onclick = () => this.step(1);
    byId("show-replace").onclick = () => this.showReplace(byId("replacing").hidden);
    byId("replace").onclick = () => this.#replaceOne();
    byId("replace-all").onclick = () => this.#replaceAll();
    selection.addEventListener("change", () => this.#count());
  }

  draw() {
    this.#index = null;
    this.#find();
  }

  showReplace(shown) {
    byId("replacing").hidden = !shown;
    byId("show-replace").ariaExpanded = shown;
    this.#find();
    if (shown) byId(byId("search").value ? "replacement" : "search").select();
  }

  /** The selection stays, to be edited. Returns whether there was a search to clear. */
  clear() {
    const searching = byId("search").value !== "" || !byId("replacing").hidden;
    byId("search").value = "";
    this.showReplace(false);
    return searching;
  }

  /** To the next hit after the selection, or with -1 the last before it. */
  step(by) {
    const hits = by > 0 ? this.#hits : this.#hits.toReversed();
    const here = this.selection.range?.first;
    this.#goTo(hits.find((hit) => by * (hit.positions[0] - here) > 0) ?? hits[0]);
  }

  get #chosen() {
    return this.#hits.find((hit) => hit.positions[0] === this.selection.range?.first);
  }

  #key(event, enter) {
    if (event.isComposing) return;
    if (event.key === "Enter") enter();
    if (event.key !== "Escape") return;
    event.stopPropagation();
    this.clear();
    byId("scroller").focus();
  }

  #find() {
    const typed = byId("search").value;
    const whole = !byId("replacing").hidden && byId("whole-words").checked;
    this.#hits = typed ? found((this.#index ??= indexed(this.draft.words)), typed, whole) : [];
    this.view.mark("found", this.#hits.flatMap((hit) => hit.positions));
    this.#count();
  }

  #count() {
    const place = this.#hits.indexOf(this.#chosen) + 1;
    byId("matches").textContent = byId("search").value && (place ? `${place} of ${this.#hits.length}` : `${this.#hits.length} found`);
    byId("replace").disabled = byId("replace-all").disabled = !this.#hits.length;
  }

  /** While the user types, the player is left where it is. */
  #goTo(hit, { seek = true } = {}) {
    if (!hit) return byId("search").value && this.selection.clear();
    const [first] = hit.positions;
    const last = hit.positions.findLast((position, offset) => position === first + offset);
    if (seek) return this.selection.visit({ first, last });
    this.selection.follower.release();
    this.selection.select(first, last);
    this.view.reveal(first);
  }

  #replaceOne() {
    const hit = this.#chosen;
    if (!hit) return this.step(1);
    const next = this.#hits.find((other) => other.positions[0] > hit.positions.at(-1));
    this.journal.record(write(this.draft, replaced([hit], byId("replacement").value)));
    this.#goTo(this.#hits.find((other) => other.words[0] === next?.words[0]) ?? this.#hits[0]);
  }

  #replaceAll() {
    const [hits, text] = [this.#hits, byId("replacement").value];
    this.journal.record(replaceAll(this.draft, replaced(hits, text), hits.length, text));
    tell(`Replaced in ${plural(hits.length, "place")}.`);
  }
}
