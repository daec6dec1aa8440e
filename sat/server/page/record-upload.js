// One recording on its way to the server. The sound waits here, and in the browser's storage, while
// the server is away. A lock of the recording's id says that some tab is seeing to it.
import { download, embedded } from "dom.js";
import { removeRecording, storedPieces, storedRecordings, storePiece, storeRecording } from "record-storage.js";
import { ask, pause } from "server.js";

const PART_BYTES = 4_000_000;
const POLL_MILLISECONDS = 200;
const RETRY_MILLISECONDS = 1000;

const { folder } = embedded("server"); // Another folder may be served at this address later.

export class Upload {
  stopped = false;
  stored = true; // Whether the browser has managed to store the sound.
  #pieces = [];
  #size = 0;
  #wake = () => {};

  constructor(details) {
    this.details = details;
  }

  /** Run `act` with a new recording, which no other tab touches meanwhile. */
  static begin(settings, act) {
    const upload = new Upload({ id: crypto.randomUUID(), folder, started: Math.floor(Date.now() / 1000), settings });
    return navigator.locks.request(upload.details.id, async () => {
      await storeRecording(upload.details).catch(() => (upload.stored = false));
      return act(upload);
    });
  }

  /** Run `act` with each stored recording whose tab has closed. */
  static async resumeAbandoned(act) {
    const own = async () => (await storedRecordings().catch(() => [])).filter((details) => details.folder === folder);
    for (const details of navigator.locks ? await own() : []) {
      await navigator.locks.request(details.id, { ifAvailable: true }, async (lock) => {
        if (!lock || !(await own()).some(({ id }) => id === details.id)) return;
        const upload = new Upload(details);
        for (const bytes of await storedPieces(details.id)) upload.#append(new Blob([bytes]));
        upload.stop();
        await act(upload);
      });
    }
  }

  add(piece) {
    const number = this.#append(piece);
    piece.arrayBuffer().then((bytes) => storePiece(this.details.id, number, bytes)).catch(() => (this.stored = false));
    this.#wake();
  }

  stop() {
    this.stopped = true;
    this.#wake();
  }

  /** Yields each reply until the library has the recording. One that went wrong has a `problem`. */
  async *replies() {
    const { id, started, settings } = this.details;
    for (let offset = 0; ; ) {
      if (offset >= this.#size) await this.#news(POLL_MILLISECONDS);
      const sound = this.#slice(offset, offset + PART_BYTES);
      const progress = !this.stopped ? { live: this.#size } : offset + sound.size >= this.#size ? { last: 1 } : {};
      const reply = await ask("POST", `/live/${id}`, { ...settings, started, offset, ...progress }, sound).catch((error) => ({
        problem: error.message,
        size: offset,
      }));
      if (reply.done) await removeRecording(id).catch(() => {});
      yield reply;
      if (reply.done) return;
      if (reply.problem || (sound.size && reply.size === offset)) await this.#news(RETRY_MILLISECONDS);
      offset = reply.size;
    }
  }

  download() {
    download(this.#slice(0, this.#size), "Recording.webm");
  }

  /** Wait for the next piece, as a hidden tab's timers are slowed; or once stopped, for this long. */
  #news(milliseconds) {
    return this.stopped ? pause(milliseconds) : new Promise((resolve) => (this.#wake = resolve));
  }

  #append(blob) {
    this.#pieces.push({ blob, start: this.#size });
    this.#size += blob.size;
    return this.#pieces.length;
  }

  #slice(from, to) {
    const pieces = this.#pieces.slice(Math.max(0, this.#pieces.findLastIndex(({ start }) => start <= from)));
    const origin = pieces[0]?.start ?? 0;
    return new Blob(pieces.filter(({ start }) => start < to).map(({ blob }) => blob)).slice(from - origin, to - origin);
  }
}
