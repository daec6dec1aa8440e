// Saving the JSON and, when the page is served, downloading the other formats.
import { byId, download, element, plural, request } from "dom.js";

export class Saver {
  constructor(journal, title, server, tell) {
    Object.assign(this, { journal, tell });
    this.stem = title.split(/[/\\]/).at(-1);
    byId("save").onclick = () => this.save();
    if (server) this.#offerFormats(server);
  }

  save() {
    document.activeElement.blur(); // Take in a name or word that is still being typed.
    const text = laidOut(this.journal.draft.toDocument());
    download(new Blob([text], { type: "application/json" }), `${this.stem}.json`);
    this.journal.markSaved();
  }

  draw() {
    const { done, unsaved, kept } = this.journal;
    const state = !unsaved ? "saved" : kept ? "kept in this browser until you save" : "not saved, and this browser can't keep them";
    byId("edits").textContent = done ? `${plural(done, "edit")}, ${state}` : "";
    byId("edits").classList.toggle("problem", unsaved && !kept);
  }

  #offerFormats({ job, suffixes }) {
    const menu = byId("download");
    menu.hidden = false;
    menu.append(...Object.keys(suffixes).map((format) => element("option", {}, format)));
    menu.onchange = async () => {
      const format = menu.value;
      menu.value = "";
      try {
        const body = JSON.stringify(this.journal.draft.toDocument());
        const response = await request(`/jobs/${job}/${format}`, { method: "POST", body });
        download(await response.blob(), this.stem + suffixes[format]);
      } catch (error) {
        this.tell(error.message);
      }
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
