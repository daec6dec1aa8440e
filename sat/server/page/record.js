// The Record button: the microphone goes to the server as it is heard, and the words come back.
import { clock, download, element, shownName, tinted } from "dom.js";
import { toast } from "parts.js";
import { ask, pause } from "server.js";

const PART_MILLISECONDS = 200;
const RETRY_MILLISECONDS = 1000;
const MOST_PIECES = 1000; // in one part, after the server has been away
const MOST_LINES = 200; // on the page; the transcript will have them all
// A meeting's far voices are what a call's clean-up removes.
const SOUND = { audio: { channelCount: 1, echoCancellation: false, noiseSuppression: false } };
const REFUSALS = {
  NotAllowedError: "The browser wasn't allowed to use the microphone.",
  NotFoundError: "There is no microphone.",
  NotReadableError: "Another program has the microphone.",
};

export function bindRecord(container, { settings, refresh }) {
  const label = element("span", {}, "Record");
  const button = element("button", { id: "record-button" }, element("span", { className: "dot" }), label);
  const time = element("b");
  const status = element("small", { role: "status" }, "Or transcribe a conversation as it happens.");
  const lines = element("div", { id: "live-words", hidden: true, tabIndex: 0, role: "region", ariaLabel: "Live words" });
  container.append(element("div", { className: "row" }, button, time, status), lines);
  let recorder = null;

  async function record() {
    if (!navigator.mediaDevices) throw new Error("Browsers record only on localhost, or over HTTPS.");
    const chosen = await settings();
    const microphone = await navigator.mediaDevices.getUserMedia(SOUND);
    try {
      const [captions, start] = [new Captions(lines), performance.now()];
      recorder = new MediaRecorder(microphone);
      container.className = "recording";
      label.textContent = "Stop";
      button.disabled = false;
      button.focus();
      for await (const { events, notice } of exchange(recorder, chosen)) {
        const recording = recorder.state === "recording";
        events.forEach((event) => captions.show(event));
        if (recording) time.textContent = clock((performance.now() - start) / 1000);
        const text = notice || (recording ? "Recording. The words are a draft until you stop." : "Finishing…");
        if (status.textContent !== text) status.textContent = text;
      }
      status.textContent = "The recording is in the library, where it gets its full transcript.";
    } finally {
      microphone.getTracks().forEach((track) => track.stop());
      refresh();
    }
  }

  button.onclick = async ({ detail }) => {
    if (detail > 1) return; // A double click would stop what it started.
    button.disabled = true;
    if (recorder) return recorder.stop();
    try {
      await record();
    } catch (error) {
      status.textContent = "";
      toast(REFUSALS[error.name] ?? error.message);
    }
    recorder = null;
    container.className = time.textContent = "";
    label.textContent = "Record";
    button.disabled = false;
  };
  addEventListener("beforeunload", (event) => recorder && event.preventDefault());
  addEventListener("click", ({ target }) => {
    const link = recorder && target.closest("a[href^='/']");
    if (link) link.target = "_blank";
  });
}

/** Send what `recorder` hears, and yield each reply. Sound waits here while the server is away. */
async function* exchange(recorder, settings) {
  const [unsent, whole] = [[], []];
  let [stopped, wake] = [false, () => {}];
  recorder.ondataavailable = ({ data }) => wake(unsent.push(data), whole.push(data));
  recorder.onstop = () => wake((stopped = true));
  recorder.start(PART_MILLISECONDS);
  const { id } = await ask("POST", "/live", settings);
  for (let part = 0; ; part++) {
    // The recorder's own events set the pace, since a hidden tab's timers are slowed.
    if (!unsent.length) await (stopped ? pause(PART_MILLISECONDS) : new Promise((resolve) => (wake = resolve)));
    const sound = new Blob(unsent.splice(0, MOST_PIECES));
    const parameters = stopped && !unsent.length ? { last: 1 } : {};
    let news = null;
    while (!news) {
      try {
        news = await ask("POST", `/live/${id}/${part}`, parameters, sound);
      } catch (error) {
        if (error.status) throw rescue(whole, error.message);
        yield { events: [], notice: "The server doesn't answer. The sound is held until it does." };
        await pause(RETRY_MILLISECONDS);
      }
    }
    if (news.error || (news.done && !stopped)) throw rescue(whole, news.error || "The server has ended this recording.");
    yield news;
    if (news.done) return;
  }
}

/** The server may lack the end of a recording that failed, so the browser saves its own copy. */
function rescue(pieces, cause) {
  if (!pieces.some((piece) => piece.size)) return new Error(cause);
  download(new Blob(pieces), `Recording.${pieces[0].type.match(/mp4|ogg/) ?? "webm"}`);
  return new Error(`${cause.replace(/\.?$/, ".")} All of the sound is in your downloads.`);
}

/** A line for each turn. Partial words are faint, and the next event replaces them. */
class Captions {
  #slots = new Map();

  constructor(box) {
    this.box = box;
    box.replaceChildren();
    box.hidden = false;
  }

  show({ type, words }) {
    const { box } = this;
    const following = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
    box.querySelectorAll(".partial").forEach((node) => node.remove());
    for (const { text, speaker } of words) {
      if (box.lastChild?.speaker !== speaker) box.append(this.#line(speaker, type));
      box.lastChild.lastChild.append(type === "final" ? text : element("span", { className: type }, text));
    }
    box.lastChild?.normalize();
    while (box.children.length > MOST_LINES) box.firstChild.remove();
    if (following) box.scrollTop = box.scrollHeight;
  }

  #line(speaker, className) {
    if (!this.#slots.has(speaker)) this.#slots.set(speaker, this.#slots.size);
    const parts = [element("b", { dir: "auto" }, shownName(speaker)), element("span", { dir: "auto" })];
    return tinted(element("p", { className, speaker }, ...parts), this.#slots.get(speaker));
  }
}
