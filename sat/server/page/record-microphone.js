// The microphone: its sound, its level, and what to do when it fails.

const PIECE_MILLISECONDS = 200;
const QUIETEST = -60; // decibels, at the foot of the level meter
const MUTE_SECONDS = 3; // No working microphone gives nothing but zeros for so long.
// A meeting's far voices are what a call's clean-up removes. Of two inputs, either may have the voice.
const SOUND = { audio: { channelCount: { ideal: 2 }, echoCancellation: false, noiseSuppression: false } };
const REFUSALS = {
  NotAllowedError: "The browser wasn't allowed to use the microphone. Allow it beside the page's address, or in the system's privacy settings, and press Record again.",
  NotFoundError: "There is no microphone. Connect one and press Record again.",
  NotReadableError: "The microphone can't be opened. Close any other program that uses it, and press Record again.",
};
const UNPLUGGED = "The recording stopped, as the microphone was unplugged or turned off. The sound until then is kept. Connect it and press Record to go on.";

export class Microphone {
  #stopped = false;
  #heard = false;

  /** A failure throws an Error that says what to do. */
  static async open() {
    if (!navigator.mediaDevices) throw new Error("Browsers record only on localhost, or over HTTPS.");
    const stream = await navigator.mediaDevices.getUserMedia(SOUND).catch((error) => {
      throw new Error(REFUSALS[error.name] ?? `The microphone can't be used: ${error.message}`);
    });
    return new Microphone(stream);
  }

  constructor(stream) {
    this.recorder = new MediaRecorder(stream, MediaRecorder.isTypeSupported("audio/webm") ? { mimeType: "audio/webm" } : {});
    this.context = new AudioContext();
    const splitter = this.context.createMediaStreamSource(stream).connect(this.context.createChannelSplitter(2));
    this.analysers = [0, 1].map((channel) => splitter.connect(new AnalyserNode(this.context, { fftSize: 8192 }), channel));
  }

  /** Pass each piece to `take`. Resolves at the end, to "" or to why it ended by itself. */
  async record(take) {
    const { recorder } = this;
    recorder.ondataavailable = ({ data }) => take(data);
    recorder.start(PIECE_MILLISECONDS);
    this.started = performance.now();
    await new Promise((resolve) => (recorder.onstop = resolve));
    recorder.stream.getTracks().forEach((track) => track.stop());
    this.context.close();
    return this.#stopped ? "" : UNPLUGGED;
  }

  stop() {
    this.#stopped = true;
    this.recorder.stop();
  }

  get seconds() {
    return (performance.now() - this.started) / 1000;
  }

  /** The latest peak, from 0 to 1 on a scale of decibels. */
  get level() {
    const samples = new Float32Array(this.analysers[0].fftSize);
    let peak = 0;
    for (const analyser of this.analysers) {
      analyser.getFloatTimeDomainData(samples);
      for (const sample of samples) peak = Math.max(peak, Math.abs(sample));
    }
    this.#heard ||= peak > 0;
    return Math.max(0, 1 - (20 * Math.log10(peak)) / QUIETEST);
  }

  get warning() {
    const silent = !this.#heard && this.context.currentTime > MUTE_SECONDS;
    return silent || this.recorder.stream.getTracks()[0].muted ? "The microphone gives silence. Check that it isn't muted, and that the browser uses the right one." : "";
  }
}
