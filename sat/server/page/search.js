// Searching all the transcripts. The server answers in slices, so hits show as they are found.
import { byId, clock, element, embedded, plural, shownName } from "dom.js";
import { named, reconcile, remembered, when } from "parts.js";
import { address, ask, pause } from "server.js";

const { page } = embedded("server");
const TYPING_PAUSE = 200; // milliseconds
const HITS_SHOWN = 3; // of each transcript, at first

export class Search {
  #current = null; // { text, found, next, version, busy }
  #opened = new Set(); // the ids of the results that show all their hits
  restored; // settles once the results that the page was left with are back

  constructor(library) {
    this.library = library;
    const box = byId("search");
    box.oninput = () => this.#typed();
    box.onkeydown = ({ key }) => {
      if (key !== "Escape") return;
      box.value = "";
      this.#typed();
    };
    byId("more-found").onclick = () => this.#fetch(this.#current, this.#current.found.length + page);
    library.addEventListener("change", () => this.#keepFresh());
    const earlier = remembered("search", () => this.#current && { text: box.value, count: this.#current.found.length, opened: [...this.#opened] });
    box.value = earlier?.text ?? "";
    this.restored = earlier && this.#start(earlier.count, earlier.opened);
  }

  async #typed() {
    const typed = byId("search").value;
    if (typed.trim()) await pause(TYPING_PAUSE);
    if (typed === byId("search").value) this.#start();
  }

  async #start(count = 0, opened = []) {
    const text = byId("search").value.trim();
    const search = (this.#current = text ? { text, found: [], next: "" } : null);
    this.#opened = new Set(opened);
    byId("found").replaceChildren();
    byId("listed").hidden = Boolean(search);
    byId("results").hidden = !search;
    if (search) await this.#fetch(search, Math.max(count, page));
    else this.#keepFresh();
  }

  /** Once a transcript has changed, search again. The old results stay until the new are complete. */
  #keepFresh() {
    const { total, version } = this.library;
    const old = this.#current;
    if (!old) byId("count").textContent = total ? plural(total, "transcript") : "Transcripts";
    if (!old || old.busy || old.version === version) return;
    this.#current = { text: old.text, found: [], next: "" };
    this.#fetch(this.#current, Math.max(old.found.length, page), true);
  }

  async #fetch(search, count, quietly = false) {
    search.busy = true;
    if (!quietly) this.#draw(search);
    try {
      while (search.next !== null && search.found.length < count) {
        const { found, next, version } = await ask("GET", "/search", { text: search.text, after: search.next });
        if (search !== this.#current) return;
        search.found.push(...found);
        Object.assign(search, { next, version: search.version ?? version });
        if (!quietly) this.#draw(search);
      }
      search.busy = false;
      this.#draw(search);
    } catch (error) {
      Object.assign(search, { busy: false, version: error.status ? this.library.version : null });
      if (search === this.#current) byId("count").textContent = error.status === 400 ? "No hits" : error.message;
    }
  }

  #draw({ found, next, busy }) {
    reconcile(byId("found"), found, JSON.stringify, (each) => result(each, this.#opened));
    const hits = found.reduce((sum, { count }) => sum + (count || 1), 0); // With none, the title is the hit.
    const summary = `${plural(hits, "hit")} in ${plural(found.length, "transcript")}${next ? " so far" : ""}`;
    byId("count").textContent = busy ? "Searching…" : hits ? summary : "No hits";
    byId("more-found").hidden = busy || next === null;
  }
}

function result({ id, place, date, hits, count }, opened) {
  const { title, folder } = named(place);
  const own = address(`/transcripts/${id}`);
  const link = element("a", { href: own }, element("bdi", {}, title));
  const top = element("div", { className: "row" }, element("b", {}, link, " ", element("small", {}, folder)), when(date));
  const node = element("li", { className: "result" }, top, ...hits.slice(0, HITS_SHOWN).map((each) => hit(own, each)));
  if (count <= HITS_SHOWN) return node;
  const more = element("button", { className: "plain" }, `Show ${hits.length - HITS_SHOWN} more`);
  more.onclick = () => {
    const unlisted = count > hits.length ? [element("small", {}, `The transcript has ${count - hits.length} more.`)] : [];
    more.replaceWith(...hits.slice(HITS_SHOWN).map((each) => hit(own, each)), ...unlisted);
    opened.add(id);
  };
  node.append(more);
  if (opened.has(id)) more.onclick();
  return node;
}

function hit(own, { word, start, speaker, text, span: [from, to] }) {
  const letters = [...text]; // The span counts characters, where a string counts their halves.
  const part = (...range) => letters.slice(...range).join("");
  return element(
    "a",
    { className: "hit", href: `${own}#word=${word}` },
    element("small", {}, `${clock(start)} · `, element("bdi", {}, shownName(speaker))),
    element("span", { dir: "auto" }, part(0, from), element("mark", {}, part(from, to)), part(to)),
  );
}
