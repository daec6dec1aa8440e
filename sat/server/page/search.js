// Searching all the transcripts. The server answers in slices, so hits show as they are found.
import { byId, clock, element, embedded, plural, shownName } from "dom.js";
import { named, when } from "parts.js";
import { address, ask, pause } from "server.js";

const { page } = embedded("server");
const TYPING_PAUSE = 200; // milliseconds
const HITS_SHOWN = 3; // of each transcript, at first

export class Search {
  #current = null;

  constructor(library) {
    this.library = library;
    library.onchange = () => this.#current || this.#showTotal();
    const box = byId("search");
    box.oninput = () => this.#start();
    box.onkeydown = ({ key }) => {
      if (key !== "Escape") return;
      box.value = "";
      this.#start();
    };
    byId("more-found").onclick = () => this.#go(this.#current);
    box.value = history.state?.search ?? ""; // On coming back from a hit.
    if (box.value) this.#start();
  }

  #showTotal() {
    byId("count").textContent = this.library.total ? plural(this.library.total, "transcript") : "Transcripts";
  }

  async #start() {
    const text = byId("search").value.trim();
    const search = (this.#current = text ? { text, next: "", transcripts: 0, hits: 0 } : null);
    if (search) await pause(TYPING_PAUSE);
    if (search !== this.#current) return;
    history.replaceState({ search: text }, "");
    byId("found").replaceChildren();
    byId("listed").hidden = Boolean(search);
    byId("results").hidden = !search;
    if (search) this.#go(search);
    else this.#showTotal();
  }

  async #go(search) {
    const enough = search.transcripts + page;
    byId("more-found").hidden = true;
    byId("count").textContent = "Searching…";
    try {
      while (search.next !== null && search.transcripts < enough) {
        const { found, next } = await ask("GET", "/search", { text: search.text, after: search.next });
        if (search !== this.#current) return;
        byId("found").append(...found.map(result));
        search.next = next;
        search.transcripts += found.length;
        search.hits += found.reduce((sum, { count }) => sum + (count || 1), 0); // With none, the title is the hit.
      }
      const summary = `${plural(search.hits, "hit")} in ${plural(search.transcripts, "transcript")}`;
      byId("count").textContent = !search.hits ? "No hits" : search.next ? `${summary} so far` : summary;
      byId("more-found").hidden = search.next === null;
    } catch (error) {
      if (search === this.#current) byId("count").textContent = error.status === 400 ? "No hits" : error.message;
    }
  }
}

function result({ id, place, date, hits, count }) {
  const { title, folder } = named(place);
  const own = address(`/transcripts/${id}`);
  const link = element("a", { href: own }, element("bdi", {}, title));
  const top = element("div", { className: "row" }, element("b", {}, link, " ", element("small", {}, folder)), when(date));
  const node = element("li", { className: "result" }, top, ...hits.slice(0, HITS_SHOWN).map((each) => hit(own, each)));
  if (count > HITS_SHOWN) {
    const unlisted = count > hits.length ? [element("small", {}, `The transcript has ${count - hits.length} more.`)] : [];
    const onclick = ({ target }) => target.replaceWith(...hits.slice(HITS_SHOWN).map((each) => hit(own, each)), ...unlisted);
    node.append(element("button", { className: "plain", onclick }, `Show ${hits.length - HITS_SHOWN} more`));
  }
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
