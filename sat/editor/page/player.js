// The sound's controls, and the time that the rest of the page follows.
import { byId, clock } from "dom.js";

/** Sends "time" whenever the position moves. Without any sound, seeking still moves it. */
export class Player extends EventTarget {
  audio = byId("audio");
  time = 0;
  playing = false; // What the user has asked for. It outlasts a change of source, and a wait for sound.

  constructor(duration) {
    super();
    this.duration = duration;
    const { audio } = this;
    byId("length").textContent = clock(duration);
    byId("play").onclick = () => this.toggle();
    byId("speed").onchange = () => this.changeSpeed(0);
    audio.onplay = () => this.#setPlaying(true);
    audio.onpause = () => !audio.error && audio.readyState && this.#setPlaying(false);
    audio.ontimeupdate = () => this.#follow();
    audio.onloadedmetadata = () => {
      this.#say("");
      if (this.time) audio.currentTime = this.time;
      if (this.playing) this.#play();
    };
    audio.onplaying = () => this.#say("");
    audio.onwaiting = () => this.#sayIfSilent();
  }

  /** Whether sound is coming out. */
  get sounding() {
    return !this.audio.paused && !this.audio.error && this.audio.readyState > HTMLMediaElement.HAVE_CURRENT_DATA;
  }

  /** Resolves when the sound next stops or jumps. */
  silence() {
    return new Promise((resolve) => ["pause", "waiting", "seeking", "error"].forEach((type) => this.audio.addEventListener(type, resolve, { once: true })));
  }

  /** Go on from the same time with another source. */
  load(address) {
    this.audio.src = address;
  }

  toggle() {
    if (byId("play").disabled) return;
    this.#setPlaying(!this.playing);
    if (!this.playing) return this.audio.pause();
    if (this.audio.readyState) this.#play();
    this.#sayIfSilent();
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

  /** There is no sound yet, but there will be. */
  showWait(reason) {
    this.#say(reason);
  }

  /** There is no sound until the user chooses a recording. */
  showProblem(problem) {
    this.#say(problem, { lasting: true });
    this.#setPlaying(false);
    this.audio.removeAttribute("src");
    this.audio.load();
  }

  #say(text, { lasting = false } = {}) {
    byId("sound-problem").textContent = text;
    byId("no-sound").hidden = !text;
    byId("choose-sound").hidden = !lasting;
    byId("play").disabled = lasting;
  }

  #sayIfSilent() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.playing && !this.sounding && byId("no-sound").hidden && this.#say("Waiting for the sound…"), 1000);
  }

  #play() {
    this.audio.play().catch(() => {}); // It fails only without sound, which the page says.
  }

  #follow() {
    if (this.audio.readyState > HTMLMediaElement.HAVE_METADATA) this.#moveTo(this.audio.currentTime);
  }

  #moveTo(time) {
    this.time = time;
    const shown = clock(time);
    if (byId("now").textContent !== shown) byId("now").textContent = shown;
    this.dispatchEvent(new Event("time"));
  }

  #setPlaying(playing) {
    this.playing = playing;
    byId("play").ariaLabel = playing ? "Pause" : "Play";
    byId("play").querySelector("use").setAttribute("href", playing ? "#icon-pause" : "#icon-play");
    cancelAnimationFrame(this.frame);
    const tick = () => {
      this.#follow();
      this.frame = requestAnimationFrame(tick);
    };
    if (playing) tick(); // "timeupdate" alone comes too seldom to catch every word.
  }
}
