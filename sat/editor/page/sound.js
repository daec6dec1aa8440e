// Where the player's sound comes from, and what to say when there is none.
import { byId, clock, request } from "dom.js";

const RETRY_MILLISECONDS = 2000;
const UNPLAYABLE = "This browser can't play the recording.";

/** The sound of a page on disk: its own copy, the recording beside it, or a file that the user chooses. */
export function soundOnDisk(player, source) {
  const packed = packedSound();
  let problem = source ? `The recording ${source.name} is missing, or this browser can't play it.` : "This page has no recording.";
  player.audio.addEventListener("error", () => player.showProblem(problem));
  player.audio.addEventListener("loadedmetadata", () => {
    const { duration } = player.audio;
    if (!source || isAsLong(duration, source.duration)) return;
    player.showProblem(`That recording lasts ${clock(duration)}, but this transcript is of ${clock(source.duration)}.`);
  });
  onChosen((file) => {
    problem = UNPLAYABLE;
    player.load(URL.createObjectURL(file));
  });
  if (packed.size) player.load(URL.createObjectURL(packed));
  else if (source) player.load(`./${encodeURIComponent(source.name.toWellFormed())}`);
  else player.showProblem(problem);
}

/**
 * The server packs a copy that every browser plays and seeks in exactly. For hours of sound that
 * takes minutes, so the recording itself is played until then.
 */
export class ServedSound {
  #attempt = 0; // A later attempt to connect ends an earlier one.

  constructor(player, server) {
    Object.assign(this, { player, server });
    player.audio.addEventListener("error", () => this.#failed());
    onChosen((file) => this.#send(file));
    this.#connect();
  }

  get #isPacked() {
    return this.player.audio.getAttribute("src") === this.server.sound;
  }

  async #connect() {
    const [{ player, server }, attempt] = [this, ++this.#attempt];
    const failure = await this.#probe(() => attempt === this.#attempt && player.load(server.recording));
    if (attempt !== this.#attempt) return;
    if (failure?.status) return player.showProblem(failure.message);
    if (failure) return this.#retry();
    if (player.sounding) await player.silence(); // To change over sooner would be heard.
    if (attempt === this.#attempt) player.load(server.sound);
  }

  /** Wait for the packed copy, and call `ifSlow` unless it is there at once. Returns any error. */
  async #probe(ifSlow) {
    const timer = setTimeout(ifSlow, 300);
    const failure = await request(this.server.sound, { headers: { Range: "bytes=0-0" }, cache: "no-store" }).then(() => null, (error) => error);
    clearTimeout(timer);
    return failure;
  }

  #failed() {
    const { player } = this;
    if (!this.#isPacked) {
      player.showWait("Preparing the sound…");
    } else if (player.audio.error.code === MediaError.MEDIA_ERR_DECODE) {
      player.showProblem(UNPLAYABLE);
    } else {
      this.#retry();
    }
  }

  #retry() {
    const attempt = ++this.#attempt;
    this.player.showWait("The sound will be back when the server answers.");
    setTimeout(() => attempt === this.#attempt && this.#connect(), RETRY_MILLISECONDS);
  }

  /** The server keeps a chosen recording, so that it is asked for only once. */
  async #send(file) {
    this.#attempt++;
    this.player.showWait(`Adding ${file.name}…`);
    try {
      await request(`${this.server.sound}&${new URLSearchParams({ name: file.name })}`, { method: "PUT", body: file });
      this.#connect();
    } catch (error) {
      this.player.showProblem(error.message);
    }
  }
}

function onChosen(take) {
  byId("choose-sound").onclick = () => byId("sound-file").click();
  byId("sound-file").onchange = ({ target }) => {
    if (target.files[0]) take(target.files[0]);
    target.value = "";
  };
}

/** A browser only estimates the length of some files, and can't tell that of others. */
const isAsLong = (heard, expected) => !Number.isFinite(heard) || Math.abs(heard - expected) <= Math.max(2, 0.01 * expected);

function packedSound() {
  const parts = [...document.querySelectorAll("script.sound")].map((block) => {
    const text = atob(block.textContent);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    block.remove();
    return bytes;
  });
  return new Blob(parts, { type: "audio/webm" });
}
