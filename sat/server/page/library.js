// The jobs and the transcripts, kept up to date with the folder.
import { Card } from "card.js";
import { byId, clock, element, embedded, plural, shownName, tinted } from "dom.js";
import { attempt, icon, named, reconcile, remembered, rowButton, toast, when } from "parts.js";
import { address, ask, pause } from "server.js";
import { addFields } from "settings.js";

const { page, folder } = embedded("server");
const POLL = { busy: 700, idle: 3000 }; // milliseconds
const MISSES_FORGIVEN = 2;
const NAMES_SHOWN = 3;

/** It sends a `change` event whenever the server has answered. */
export class Library extends EventTarget {
  #count = remembered("count", () => this.#count) ?? page;
  #asked = 0;
  #drawn = 0;
  #misses = 0;
  #busy = false;
  total = null;
  version = null; // differs whenever any transcript does

  constructor() {
    super();
    byId("where").textContent = `Transcribed and kept on the computer that runs sat, in ${folder}`;
    byId("more").onclick = () => {
      this.#count += 2 * page;
      this.refresh();
    };
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    this.#poll();
  }

  async #poll() {
    for (let first = true; ; first = false) {
      const started = performance.now();
      if (first || !document.hidden) await this.refresh();
      const took = Math.min(performance.now() - started, 5000); // A huge folder is looked at less often.
      await pause(Math.max(this.#busy || this.#misses ? POLL.busy : POLL.idle, 4 * took));
    }
  }

  /** A request that is lost changes nothing on the page: the jobs go on regardless. */
  async refresh() {
    const number = ++this.#asked;
    try {
      const listing = await ask("GET", "/library", { count: this.#count });
      this.#misses = 0;
      if (number > this.#drawn) this.#draw(listing);
      this.#drawn = Math.max(number, this.#drawn);
    } catch (error) {
      this.#misses += 1;
      byId("offline").textContent = error.status ? error.message : "The server doesn't answer. Jobs go on when sat serve runs again.";
    }
    byId("offline").hidden = this.#misses <= MISSES_FORGIVEN;
  }

  #draw({ jobs, transcripts, total, version }) {
    const cards = reconcile(byId("jobs"), jobs, ({ id, date, error }) => `${id} ${date} ${error}`, (job) => this.#card(job));
    let ahead = 0;
    for (const [at, job] of jobs.entries()) {
      if (job.error) continue;
      if (job.state === "waiting") cards[at].card.show(`Waiting for ${plural(ahead || 1, "job")} ahead of it`);
      else cards[at].card.show(job.text ? `Transcribing with ${job.text}` : "Transcribing", job);
      ahead += 1;
    }
    reconcile(byId("transcripts"), transcripts, JSON.stringify, (transcript) => this.#row(transcript));
    byId("table").hidden = !total;
    byId("nothing").hidden = total > 0;
    byId("more").hidden = transcripts.length >= total;
    this.#busy = jobs.some(({ error }) => !error);
    Object.assign(this, { total, version });
    this.dispatchEvent(new Event("change"));
  }

  #card({ id, place, error, settings }) {
    const card = new Card(place, () => this.#remove(`/jobs/${id}`, place));
    if (!error) return card.node;
    const form = addFields(element("form", {}, element("button", { className: "primary" }, "Retry")), settings);
    form.onsubmit = (event) => {
      event.preventDefault();
      attempt(() => ask("POST", `/jobs/${id}/retry`, Object.fromEntries(new FormData(form))).then(() => this.refresh()));
    };
    card.fail(error, form);
    return card.node;
  }

  #row({ id, place, date, length, speakers = [], places, notices = [], error }) {
    const { title, folder } = named(place);
    const cell = (className, ...children) => element("td", { className }, ...children);
    const name = element("bdi", {}, title);
    const link = error ? element("b", {}, name) : element("a", { href: address(`/transcripts/${id}`) }, name);
    const notes = [folder, ...notices].filter(Boolean).map((note) => element("small", {}, note));
    const remover = rowButton(icon("bin"), () => this.#remove(`/transcripts/${id}`, title), {
      className: "plain",
      title: "Move to the bin",
      ariaLabel: `Remove ${title}`,
    });
    const renamer = rowButton(icon("pencil"), () => link.isConnected && this.#rename(id, title, link, renamer), {
      className: "plain",
      title: "Rename",
      ariaLabel: `Rename ${title}`,
    });
    return element(
      "tr",
      {},
      cell("title", link, ...notes, ...(error ? [element("p", { className: "problem" }, error)] : [])),
      cell("date", when(date)),
      cell("length", error ? "" : clock(length)),
      cell("speakers", voices(speakers)),
      cell("state", stateOf(error, places)),
      cell("act", ...(error ? [] : [renamer]), remover),
    );
  }

  /** A field takes the link's place. Enter or a click elsewhere saves, and Escape gives up. */
  #rename(id, title, link, button) {
    const field = element("input", { value: title, dir: "auto", ariaLabel: `New name of ${title}` });
    const close = () => {
      field.onblur = null;
      field.replaceWith(link);
    };
    const save = async () => {
      const wanted = field.value.trim();
      close();
      if (wanted && wanted !== title) await ask("PUT", `/transcripts/${id}/title`, { title: wanted }).then(() => this.refresh());
    };
    field.onblur = () => document.hasFocus() && attempt(save);
    field.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Escape") field.value = title;
      button.focus();
    };
    link.replaceWith(field);
    field.focus();
    field.select();
  }

  async #remove(path, title) {
    try {
      const { bin } = await ask("DELETE", path);
      if (bin) toast(`${title} is in the bin.`, () => ask("POST", `/bin/${bin}/restore`).then(() => this.refresh()));
    } finally {
      await this.refresh();
    }
  }
}

function voices(speakers) {
  const names = speakers.map(shownName);
  const chip = (name, slot) => tinted(element("span", {}, element("i", { className: "dot" }), element("bdi", {}, name)), slot);
  const others = names.length > NAMES_SHOWN ? [element("span", {}, `+${names.length - NAMES_SHOWN}`)] : [];
  return element("div", {}, ...names.slice(0, NAMES_SHOWN).map(chip), ...others);
}

function stateOf(error, places) {
  if (error) return element("span", { className: "badge damaged" }, "Can't be read");
  if (!places) return element("span", { className: "badge" }, "Done");
  return element("span", { className: "badge unsure" }, `${plural(places, "place")} to check`);
}
