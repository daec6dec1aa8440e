// Sending files to the library. They go one at a time, which leaves connections for all else.
import { Card } from "card.js";
import { byId, element, embedded, plural } from "dom.js";
import { named, remembered, rowButton, toast } from "parts.js";
import { bindPicking, isRecording } from "picking.js";
import { address } from "server.js";
import { addFields, checkedSettings } from "settings.js";

const { limit } = embedded("server");
const STALLED = 408;
const MOST_NAMED = 20;
const megabytes = (bytes) => `${(bytes / 1e6).toLocaleString("en")} MB`;

export class Uploads {
  #held = []; // until the settings have been accepted
  #unsent = new Set(); // held, waiting, under way, or to be sent again
  #known = []; // of the latest drop, those that the library had already
  #last = Promise.resolve();

  constructor(refresh) {
    this.refresh = refresh;
    byId("limit").textContent = `Any audio or video, captions, or a typed text to align. Up to ${megabytes(limit)} each`;
    addFields(byId("settings")).onsubmit = (event) => {
      event.preventDefault();
      this.#take([]);
    };
    bindPicking((items) => this.#take(items));
    addEventListener("beforeunload", (event) => this.#unsent.size && event.preventDefault());
    // Leaving this page would end its uploads, so transcripts open beside it meanwhile.
    addEventListener("click", ({ target }) => {
      const link = target.closest("a[href^='/']");
      if (link) link.target = this.#unsent.size ? "_blank" : "";
    });
    showLost(remembered("unsent", () => [...this.#unsent].map(({ name }) => name)) ?? []);
  }

  async #take(items, extra = {}) {
    for (const item of items) this.#unsent.add(item);
    this.#held.push(...items.map((item) => Object.assign(item, { extra })));
    this.#known = [];
    try {
      const settings = await checkedSettings(byId("settings"));
      byId("refused").hidden = byId("lost").hidden = true;
      for (const item of this.#held.splice(0)) this.#add(item, settings);
    } catch (error) {
      byId("refused").hidden = false;
      byId("refused").firstElementChild.textContent = error.message;
      byId("send-held").textContent = `Upload ${plural(this.#held.length, "file")}`;
      byId("send-held").hidden = !this.#held.length;
    }
  }

  #add(item, settings) {
    const sending = new XMLHttpRequest(); // Unlike fetch, it reports an upload's progress.
    const card = new Card(item.name, () => {
      this.#unsent.delete(item);
      sending.abort();
      card.node.remove();
    });
    byId("uploads").append(card.node);
    if (item.file.size > limit) {
      this.#unsent.delete(item);
      return card.fail(`It is over ${megabytes(limit)}. Start the server with a higher --max-upload.`);
    }
    card.show("Waiting to upload");
    this.#last = this.#last.then(() => this.#unsent.has(item) && this.#send(sending, item, settings, card));
  }

  async #send(sending, item, settings, card) {
    sending.open("POST", address("/uploads", { name: item.name, ...settings, ...item.extra }));
    sending.upload.onprogress = ({ loaded, total }) => card.show("Uploading", { share: loaded / (total || 1) });
    card.show("Uploading");
    await new Promise((resolve) => {
      sending.onloadend = resolve;
      sending.send(item.file);
    });
    const again = () => {
      card.node.remove();
      this.#add(item, settings);
    };
    if (!sending.status || sending.status === STALLED || sending.status >= 500) {
      return card.fail(sending.responseText || "The upload failed. Is sat serve still running?", rowButton("Upload again", again));
    }
    const outcome = sending.status < 400 && JSON.parse(sending.responseText);
    if (outcome.choices) return card.details.replaceChildren(chooser(outcome.choices, (to) => again((item.extra = { to }))));
    this.#unsent.delete(item);
    if (!outcome) return card.fail(sending.responseText);
    this.#report(item, outcome);
    this.refresh().then(() => card.node.remove());
  }

  #report(item, { as_sound, known, changes }) {
    if (changes) toast(changeSummary(item.name, changes));
    const again = (items) => items.length && (() => this.#take(items, { again: 1 }));
    if (as_sound) toast(`${named(item.name).title} has a transcript already, which now has its sound.`, again([item]), "Transcribe again");
    if (!known) return;
    const count = this.#known.push(item);
    const text = count > 1 ? `${count} of these files are in the library already.` : `${item.name} is in the library already, as ${named(known).title}.`;
    toast(text, again(this.#known.filter(isRecording)), "Transcribe again");
  }
}

function chooser(choices, choose) {
  const list = element("select", {}, ...choices.map(({ id, place }) => new Option(place.replace(/\.json$/, ""), id)));
  const label = element("label", {}, "This is the text of", list);
  return element("div", { className: "row chooser" }, label, rowButton("Align", () => choose(list.value), { className: "primary" }));
}

function changeSummary(name, [added, removed, moved]) {
  if (!(added || removed || moved)) return `${name} has nothing that the transcript lacks.`;
  return `${name}: ${plural(added, "word")} added, ${removed} removed and ${moved} given to another speaker.`;
}

/** A browser can't keep dropped files over a reload, so all that can be done is to name them. */
function showLost(names) {
  const listed = names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ", …" : "");
  byId("lost").textContent = `This page was left before it had sent ${plural(names.length, "file")}. Drop again: ${listed}`;
  byId("lost").hidden = !names.length;
}
