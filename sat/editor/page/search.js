// Finding and replacing. The hit that is shown is the selection, so the keys and the toolbar act on it.
import { byId, plural } from "dom.js";
import { replace } from "edits.js";
import { found, indexed } from "finding.js";
import { replacementOf, wholeHits } from "replacing.js";
import { tell } from "toast.js";

const typedIn = (id) => byId(id).value.trim().replace(/\s+/g, " ");

export class Search {
  #hits = [];
  #index = null;

  constructor(journal, view, selection) {
    Object.assign(this, { journal, view, selection, draft: journal.draft });
    byId("search").oninput = byId("whole-words").onchange = () => {
      this.#find();
      this.#goTo(this.#hits[0], { seek: false });
    };
    byId("replacement").oninput = () => this.#find();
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

  /** The places that Replace would change. */
  #replaceable(old, text) {
    const { draft } = this;
    const hits = byId("whole-words").checked ? wholeHits(draft.state.words, old, text, draft.stored.language) : this.#partHits(old, text);
    const placed = hits.map((hit) => ({ ...hit, positions: hit.words.map((word) => draft.positionOf(word)) }));
    return placed.filter((hit) => replacementOf(hit, old, text) !== null).sort((a, b) => a.positions[0] - b.positions[0]);
  }

  /** Hits inside words too, but for those inside a longer `text`, which are right already. */
  #partHits(old, text) {
    const index = indexed(this.draft.words, () => false);
    const right = new Set(text.length > old.length ? found(index, text).flatMap((hit) => hit.words) : []);
    return found(index, old).filter((hit) => !hit.words.every((word) => right.has(word)));
  }

  #find() {
    const typed = typedIn("search");
    if (!typed) this.#hits = [];
    else if (!byId("replacing").hidden) this.#hits = this.#replaceable(typed, typedIn("replacement"));
    else this.#hits = found((this.#index ??= indexed(this.draft.words, (word) => this.draft.isLeftOut(word))), typed);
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
    const { words } = this.draft;
    let last = first; // The selection ends where another speaker cuts in.
    while (last < hit.positions.at(-1) && words[last + 1].speaker === words[first].speaker) last++;
    if (seek) return this.selection.visit({ first, last });
    this.selection.follower.release();
    this.selection.select(first, last);
    this.view.reveal(first);
  }

  #replaceOne() {
    const hit = this.#chosen;
    if (!hit) return this.step(1);
    this.#replace([hit]);
    this.#goTo(this.#hits.find((other) => other.words[0].start >= hit.words[0].start) ?? this.#hits[0]);
  }

  #replaceAll() {
    const { length } = this.#hits;
    this.#replace(this.#hits);
    tell(`Replaced in ${plural(length, "place")}.`);
  }

  #replace(hits) {
    this.journal.record(replace(this.draft, hits, typedIn("search"), typedIn("replacement")));
  }
}
