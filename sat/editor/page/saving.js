// Saving from a page on disk, which can only download a new JSON file.
import { byId, download, plural } from "dom.js";
import { keep, recall } from "storage.js";
import { finishTyping, isTyping } from "typing.js";

export class FileSaver {
  #run = null; // the JSON's whole record of the run, where the page carries only part of it

  /** `withheld` is null, or names what the page leaves out: {names, digest}. */
  constructor(journal, title, withheld) {
    Object.assign(this, { journal, withheld, name: `${title.split(/[/\\]/).at(-1)}.json` });
    byId("save").hidden = false;
    byId("save").onclick = () => this.save();
    addEventListener("beforeunload", (event) => {
      finishTyping();
      if (!journal.log.kept && journal.unsaved.length) event.preventDefault();
    });
    journal.addEventListener("outdated", () => this.#catchUp());
    if (withheld) this.#prepareToAsk();
  }

  save() {
    finishTyping();
    if (this.withheld && !this.#run) byId("withheld").showModal();
    else this.#download();
  }

  draw() {
    const { unsaved, log } = this.journal;
    const [kept, downloaded] = [log.kept, log.having("downloaded")];
    const state = byId("edits");
    state.textContent = unsaved.length ? `${plural(unsaved.length, "edit")} not saved` : downloaded.length ? "Saved" : "No edits";
    if (unsaved.length && !kept) state.textContent += ", nor kept";
    state.title = !unsaved.length ? "" : kept ? "This browser keeps them until you save." : "This browser can't keep them: save before you leave.";
    state.className = !unsaved.length ? "" : kept ? "unsaved" : "problem";
  }

  /** A redraw would take away a field that is being typed in. */
  #catchUp() {
    clearTimeout(this.timer);
    if (isTyping()) this.timer = setTimeout(() => this.#catchUp(), 500);
    else this.journal.catchUp();
  }

  #download() {
    const { document: stored, saved } = this.journal.beginSaving();
    download(new Blob([laidOut({ ...stored, run: this.#run ?? stored.run })], { type: "application/json" }), this.name);
    saved();
  }

  /** The private settings are fetched from the JSON itself, once. */
  #prepareToAsk() {
    const { stored } = this.journal.draft;
    const key = `sat-run-1:${this.withheld.digest}:${this.journal.log.key}`;
    const finish = (run) => {
      this.#run = run;
      byId("withheld").close();
      this.#download();
    };
    this.#run = recall(key);
    byId("withheld-names").textContent = this.withheld.names.join(", ");
    byId("choose-json").textContent = `Choose ${this.name}`;
    byId("choose-json").onclick = () => byId("json-file").click();
    byId("save-without").onclick = () => finish(stored.run);
    byId("json-file").onchange = async ({ target }) => {
      const [file] = target.files;
      const other = await file.text().then(JSON.parse).catch(() => null);
      target.value = "";
      if (other?.format !== stored.format || !other.run || other.source?.sha256 !== stored.source?.sha256) {
        byId("withheld-problem").textContent = `${file.name} is not a transcript of this recording.`;
        return;
      }
      keep(key, other.run);
      finish(other.run);
    };
  }
}

/** JSON with a line for each word and turn. */
function laidOut(stored) {
  const entries = Object.entries(stored).map(([key, value]) => {
    const long = key === "words" || key === "turns";
    const text = long ? `[${value.map((item) => `\n    ${JSON.stringify(item)}`)}\n  ]` : JSON.stringify(value);
    return `  "${key}": ${text}`;
  });
  return `{\n${entries.join(",\n")}\n}\n`;
}
