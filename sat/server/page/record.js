// The Record button: the microphone goes to the server as it is heard, and the words come back.
import { clock, element } from "dom.js";
import { Captions } from "record-captions.js";
import { Microphone } from "record-microphone.js";
import { Upload } from "record-upload.js";
import { ask, pause } from "server.js";

const LOOK_MILLISECONDS = 2000; // between looks for other tabs' recordings
const INVITATION = "Or transcribe a conversation as it happens.";

const setText = (node, text) => node.textContent !== text && (node.textContent = text);
const timeOf = ({ started }) => new Date(1000 * started).toLocaleTimeString([], { timeStyle: "short" });

export function bindRecord(container, { settings, refresh }) {
  new Recorder(container, settings, refresh).watchOtherTabs();
}

class Recorder {
  #microphone = null;
  #uploads = new Set();
  #title = document.title;
  #others = []; // what the server says other tabs are recording

  constructor(container, settings, refresh) {
    Object.assign(this, { container, settings, refresh });
    this.label = element("span", {}, "Record");
    this.button = element("button", { id: "record-button" }, element("span", { className: "dot" }), this.label);
    this.time = element("b");
    this.level = element("meter", { hidden: true, ariaLabel: "Microphone level" });
    this.status = element("small", { role: "status" }, INVITATION);
    this.problem = element("p", { id: "record-problem", className: "problem", role: "alert" });
    [this.held, this.elsewhere] = ["held-sound", "other-recordings"].map((id) => element("ul", { id }));
    this.words = element("div", { id: "live-words", hidden: true, tabIndex: 0, role: "region", ariaLabel: "Live words" });
    this.badge = element("a", { id: "record-badge", href: "#library", hidden: true });
    const row = element("div", { className: "row" }, this.button, this.time, this.level, this.status);
    container.append(row, this.problem, this.held, this.elsewhere, this.words);
    document.querySelector("header.bar").append(this.badge);

    this.button.onclick = ({ detail }) => {
      if (detail > 1) return; // A double click would stop what it started.
      if (this.#microphone) this.#microphone.stop();
      else this.#record();
    };
    addEventListener("beforeunload", (event) => {
      if (this.#microphone || [...this.#uploads].some((upload) => !upload.stored)) event.preventDefault();
    });
    addEventListener("click", ({ target }) => {
      const link = this.#uploads.size && target.closest("a[href^='/']");
      if (link) link.target = "_blank";
    });
  }

  /** Show what other tabs are recording, and finish what closed ones left. */
  async watchOtherTabs() {
    for (; ; await pause(LOOK_MILLISECONDS)) {
      Upload.resumeAbandoned((upload) => this.#send(upload));
      if (document.hidden) continue;
      const own = new Set([...this.#uploads].map((upload) => upload.details.id));
      const others = (await ask("GET", "/live").catch(() => [])).filter(({ id }) => !own.has(id) && id !== this.latest?.details.id);
      if (JSON.stringify(others) !== JSON.stringify(this.#others)) this.elsewhere.replaceChildren(...others.map((other) => this.#otherLine(other)));
      this.#others = others;
      this.#draw();
    }
  }

  async #record() {
    this.button.disabled = true;
    this.problem.textContent = "";
    try {
      const chosen = await this.settings();
      const microphone = await Microphone.open();
      await Upload.begin(chosen, (upload) => this.#listen(microphone, upload));
    } catch (error) {
      this.problem.textContent = error.message;
      this.button.disabled = false;
    }
  }

  async #listen(microphone, upload) {
    [this.#microphone, this.latest] = [microphone, upload];
    const recording = microphone.record((piece) => {
      upload.add(piece);
      this.#draw();
    });
    recording.then((problem) => {
      upload.stop();
      this.#microphone = null;
      this.problem.textContent = problem;
      this.status.textContent = "Finishing…";
      this.#draw();
    });
    this.status.textContent = "Recording.";
    this.button.disabled = false;
    this.button.focus();
    this.#draw();
    await this.#send(upload, new Captions(this.words));
  }

  /** Only a recording that this tab is making has `captions`. */
  async #send(upload, captions = null) {
    const text = element("span", { role: "status" });
    const line = element("li", { className: "problem" }, text, element("button", { onclick: () => upload.download() }, "Download the sound"));
    this.#uploads.add(upload);
    let reply;
    for await (reply of upload.replies()) {
      const { problem, events = [], notice } = reply;
      const keeper = upload.stored ? "This browser keeps the sound, even if you close the page," : "Keep this page open: it holds the sound,";
      if (problem) setText(text, `${problem} ${keeper} and tries again.`);
      if (!problem) line.remove();
      else if (!line.isConnected) this.held.append(line);
      if (upload !== this.latest) continue;
      events.forEach((event) => captions.show(event));
      if (!upload.stopped) setText(this.status, notice || "Recording. The words are a draft until you stop.");
      else setText(this.status, problem ? "Stopped." : "Finishing…");
    }
    this.#uploads.delete(upload);
    const name = captions ? "The recording" : `The recording of ${timeOf(upload.details)} ended when its page closed. It`;
    if (!this.#microphone) this.status.textContent = reply.empty ? "Nothing was recorded." : `${name} is in the library, where it gets its full transcript.`;
    this.refresh();
  }

  #otherLine(recording) {
    if (recording.active) return element("li", {}, `Another tab has been recording since ${timeOf(recording)}.`);
    const onclick = () => ask("POST", `/live/${recording.id}/end`).then(this.refresh, (error) => (this.problem.textContent = error.message));
    const text = `The recording of ${timeOf(recording)} was interrupted. Unless its page goes on, it is added to the library shortly.`;
    return element("li", {}, element("span", {}, text), element("button", { onclick }, "Add it now"));
  }

  #draw() {
    const microphone = this.#microphone;
    const time = microphone ? clock(microphone.seconds) : "";
    const badge = microphone ? `Recording ${time}` : this.#others.some((other) => other.active) ? "Recording in another tab" : "";
    this.container.className = microphone ? "recording" : "";
    setText(this.label, microphone ? "Stop" : "Record");
    setText(this.time, time);
    setText(this.badge, badge);
    this.badge.hidden = !badge;
    Object.assign(this.level, { hidden: !microphone, value: microphone?.level ?? 0 });
    if (microphone) setText(this.problem, microphone.warning);
    document.title = microphone ? `● Recording · ${this.#title}` : this.#title;
  }
}
