// The sound, its controls, and the time that the rest of the page follows.
import { byId, clock } from "dom.js";

const NO_SOUND = "This page has no sound that the browser can play.";

/** Sends "time" whenever the position moves. Without any sound, seeking still moves it. */
export class Player extends EventTarget {
  audio = byId("audio");
  time = 0;

  /** `source` is the JSON's. `address` is where to look for sound if the page carries none. */
  constructor(duration, source, address) {
    super();
    this.duration = duration;
    const { audio } = this;
    byId("length").textContent = clock(duration);
    byId("play").onclick = () => this.toggle();
    byId("speed").onchange = () => this.changeSpeed(0);
    byId("choose-sound").onclick = () => byId("sound-file").click();
    byId("sound-file").onchange = ({ target }) => this.#open(target.files[0]);
    audio.onplay = audio.onpause = () => this.#showPlaying();
    audio.ontimeupdate = () => audio.readyState && this.#moveTo(audio.currentTime);
    audio.onerror = () => this.#showProblem(NO_SOUND);
    audio.onloadedmetadata = () => {
      if (source && !isAsLong(audio.duration, source.duration)) return this.#refuse(source);
      this.#showProblem("");
      if (this.time) audio.currentTime = this.time;
    };
    const sound = packedSound();
    if (sound.size) this.#open(sound);
    else if (address) audio.src = address;
    else this.#showProblem(NO_SOUND);
  }

  get playing() {
    return !this.audio.paused;
  }

  toggle() {
    if (this.playing) this.audio.pause();
    else if (!byId("play").disabled) this.audio.play().catch(() => {}); // It fails only without sound, which the page says.
  }

  seek(time) {
    time = Math.min(Math.max(time, 0), this.duration);
    if (this.audio.readyState) this.audio.currentTime = time;
    this.#moveTo(time);
  }

  changeSpeed(steps) {
    const speed = byId("speed");
    speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + steps, 0), speed.length - 1);
    this.audio.defaultPlaybackRate = this.audio.playbackRate = Number(speed.value);
  }

  #open(blob) {
    if (blob) this.audio.src = URL.createObjectURL(blob);
  }

  #moveTo(time) {
    this.time = time;
    const shown = clock(time);
    if (byId("now").textContent !== shown) byId("now").textContent = shown;
    this.dispatchEvent(new Event("time"));
  }

  #refuse({ duration }) {
    this.#showProblem(`That recording lasts ${clock(this.audio.duration)}, but this transcript is of ${clock(duration)}.`);
    this.audio.removeAttribute("src");
    this.audio.load();
  }

  #showProblem(problem) {
    byId("sound-problem").textContent = problem;
    byId("no-sound").hidden = !problem;
    byId("play").disabled = Boolean(problem);
  }

  #showPlaying() {
    byId("play").ariaLabel = this.playing ? "Pause" : "Play";
    byId("play").querySelector("use").setAttribute("href", this.playing ? "#icon-pause" : "#icon-play");
    cancelAnimationFrame(this.frame);
    const tick = () => {
      this.#moveTo(this.audio.currentTime);
      this.frame = requestAnimationFrame(tick);
    };
    if (this.playing) tick(); // "timeupdate" alone comes too seldom to catch every word.
  }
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
