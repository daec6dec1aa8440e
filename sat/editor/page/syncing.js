// Saving from a served page: each edit goes to the server as it is made, and changes made elsewhere
// come back. The server takes a transcript only from a page that has seen its latest revision.
import { digest } from "changes.js";
import { byId, plural } from "dom.js";
import { offerDownloads } from "downloads.js";
import { tell } from "toast.js";
import { finishTyping, isTyping } from "typing.js";

const INTERVAL = 2000; // milliseconds between looks at the server, and between tries
const PATIENCE = 60_000; // for one answer
const PROBLEMS = { 403: "The server no longer accepts this page's address.", 404: "This transcript has been moved or removed." };

export class ServerSaver {
  #running = null;
  #problem = "";

  constructor(journal, server) {
    Object.assign(this, { journal, server, revision: server.revision });
    Object.assign(byId("home"), { href: server.home, title: "All transcripts" });
    journal.addEventListener("change", () => journal.unsaved.length && queueMicrotask(() => this.#sync()));
    setInterval(() => (journal.unsaved.length || !document.hidden) && this.#sync(), INTERVAL);
    addEventListener("focus", () => this.#sync());
    addEventListener("beforeunload", (event) => {
      finishTyping();
      if (journal.unsaved.length) event.preventDefault();
    });
    offerDownloads(server, () => this.#saveForDownload());
    if (journal.unsaved.length) this.#sync();
  }

  async save() {
    finishTyping();
    await this.#sync();
    if (this.journal.unsaved.length) await this.#sync(); // The first may have been a look, under way already.
  }

  draw() {
    const { length } = this.journal.unsaved;
    const state = byId("edits");
    state.textContent = this.#problem ? (length ? `${plural(length, "edit")} not saved` : "Not connected") : length ? "Saving…" : "Saved";
    state.className = this.#problem ? "problem" : "";
    state.title = this.#problem;
    byId("trouble").hidden = !(this.#problem && length);
    byId("trouble").textContent = `${this.#problem} ${this.journal.log.kept ? "This browser keeps your edits, and tries again." : "Keep this page open: it tries again."}`;
  }

  /** One exchange at a time, until nothing is left to send. */
  #sync() {
    return (this.#running ??= this.#exchanges().finally(() => {
      this.#running = null;
      this.draw();
    }));
  }

  async #exchanges() {
    try {
      while ((await this.#exchange()) && this.journal.unsaved.length);
      this.#problem = "";
    } catch (error) {
      this.#problem = error.message;
    }
  }

  /** Returns false if it must wait. */
  async #exchange() {
    const { journal } = this;
    const tag = `"${this.revision}"`;
    const saving = journal.unsaved.length && !journal.unanswered && journal.beginSaving(); // After a lost answer, look first.
    const options = saving
      ? { method: "PUT", headers: { "If-Match": tag }, body: JSON.stringify(saving.document) }
      : { headers: { "If-None-Match": tag } };
    const answer = await this.#ask(options);
    if (answer?.document && isTyping()) return false; // A redraw would take the field away.
    const flagged = answer?.disfluent && journal.draft.flagDisfluent((answer.document ?? saving.document).words, answer.disfluent);
    if (answer?.document) {
      const before = digest(journal.draft.state);
      journal.catchUp(answer.document);
      if (digest(journal.draft.state) !== before) tell("This transcript was changed elsewhere. The page now shows that too.");
    } else if (saving) {
      saving.saved();
      if (flagged && !isTyping()) journal.redraw();
    } else {
      journal.forgetSent();
      if (!isTyping()) journal.catchUp();
    }
    this.revision = answer?.revision ?? this.revision;
    return true;
  }

  /** {revision, disfluent}, with the `document` if the page's is out of date; or null if nothing has changed. */
  async #ask(options) {
    const unanswered = () => {
      throw new Error("The server doesn't answer. Is sat serve still running?");
    };
    const response = await fetch(this.server.document, { ...options, signal: AbortSignal.timeout(PATIENCE) }).catch(unanswered);
    if (response.status === 304) return null;
    if (response.ok || response.status === 412) return response.json().catch(unanswered);
    throw new Error(PROBLEMS[response.status] ?? (await response.text()));
  }

  /** Returns whether the server has every edit. */
  async #saveForDownload() {
    await this.save();
    if (this.journal.unsaved.length) tell(`Nothing was downloaded, as your edits aren't saved. ${this.#problem}`);
    return !this.journal.unsaved.length;
  }
}
