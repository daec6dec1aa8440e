// Sending files to the library. They go one at a time, which leaves connections for all else.
import { Card } from "card.js";
import { byId, embedded, plural } from "dom.js";
import { named, rowButton, toast } from "parts.js";
import { bindPicking, isJson } from "picking.js";
import { address } from "server.js";
import { addFields, checkedSettings } from "settings.js";

const { limit } = embedded("server");
const megabytes = (bytes) => `${(bytes / 1e6).toLocaleString("en")} MB`;

export class Uploads {
  #held = []; // Until the settings have been accepted.
  #unsent = new Set();
  #last = Promise.resolve();

  constructor(refresh) {
    this.refresh = refresh;
    byId("limit").textContent = `Any audio or video, up to ${megabytes(limit)} each`;
    addFields(byId("settings")).onsubmit = (event) => {
      event.preventDefault();
      this.#take([]);
    };
    bindPicking((items) => this.#take(items));
    addEventListener("beforeunload", (event) => this.busy && event.preventDefault());
    // Leaving this page would end its uploads, so transcripts open beside it meanwhile.
    addEventListener("click", ({ target }) => {
      const link = target.closest("a[href^='/']");
      if (link) link.target = this.busy ? "_blank" : "";
    });
  }

  get busy() {
    return this.#unsent.size > 0;
  }

  async #take(items) {
    this.#held.push(...items);
    try {
      const settings = await checkedSettings(byId("settings"));
      byId("refused").hidden = true;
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
      this.#unsent.delete(card);
      sending.abort();
      card.node.remove();
    });
    byId("uploads").append(card.node);
    if (item.file.size > limit) return card.fail(`It is over ${megabytes(limit)}. Start the server with a higher --max-upload.`);
    card.show({ state: "waiting to upload" });
    this.#unsent.add(card);
    this.#last = this.#last.then(() => this.#unsent.has(card) && this.#send(sending, item, settings, card));
  }

  async #send(sending, item, settings, card) {
    sending.open("POST", address("/uploads", { name: item.name, ...(isJson(item) ? {} : settings) }));
    sending.upload.onprogress = ({ loaded, total }) => card.show({ tasks: [{ label: "uploading", done: loaded, total }] });
    card.show({ state: "uploading" });
    await new Promise((resolve) => {
      sending.onloadend = resolve;
      sending.send(item.file);
    });
    this.#unsent.delete(card);
    if (sending.status === 201 || sending.status === 202) {
      if (JSON.parse(sending.responseText).as_sound) toast(`${named(item.name).title} has a transcript already, which now has its sound.`);
      this.refresh().then(() => card.node.remove());
    } else if (sending.status) {
      card.fail(sending.responseText);
    } else {
      const again = () => {
        card.node.remove();
        this.#add(item, settings);
      };
      card.fail("The upload failed. Is sat serve still running?", rowButton("Upload again", again));
    }
  }
}
