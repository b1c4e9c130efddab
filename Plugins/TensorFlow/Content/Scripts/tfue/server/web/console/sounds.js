// Plays a script's sounds as they arrive, and keeps each for playing again.
import { byId, make, throttled } from "./dom.js";

let context = null;
let endOfQueue = 0;
const playing = new Map(); // Each source, and whose sound it is.

/** `sound` has sampleRate, channels and interleaved samples. It follows the sounds before it without a gap. */
export function play({ samples, sampleRate, channels }, owner) {
  if (!byId("autoplay").checked || !samples.length || !navigator.userActivation.hasBeenActive) return;
  context ??= new AudioContext();
  let buffer;
  try {
    buffer = context.createBuffer(channels, samples.length / channels, sampleRate);
  } catch {
    return; // The browser has no such rate. The sound's own player says so.
  }
  for (let channel = 0; channel < channels; ++channel) {
    const track = buffer.getChannelData(channel);
    for (let frame = 0; frame < track.length; ++frame) track[frame] = samples[frame * channels + channel];
  }
  const source = new AudioBufferSourceNode(context, { buffer });
  source.onended = () => playing.delete(source);
  source.connect(context.destination);
  const start = Math.max(endOfQueue, context.currentTime + 0.02);
  source.start(start);
  endOfQueue = start + buffer.duration;
  playing.set(source, { owner, end: endOfQueue });
}

/** Stops this owner's sounds or, with none, all. */
export function silence(owner) {
  endOfQueue = 0;
  for (const [source, sound] of playing) {
    if (owner && sound.owner !== owner) endOfQueue = sound.end;
    else {
      source.stop();
      playing.delete(source);
    }
  }
}

/** A player for one sound, or for the pieces of a streamed one. */
export class Clip {
  #audio = make("audio", { controls: true, onplay: () => silence() });
  #caption = make("figcaption");
  #pieces = [];
  #frames = 0;
  #updateSoon = throttled(() => this.#update());
  figure = make("figure", { className: "sound" }, this.#audio, this.#caption);

  constructor(title, { sampleRate, channels }) {
    Object.assign(this, { title, sampleRate, channels });
    this.#audio.onerror = () => this.#caption.append("\nThis browser cannot play it.");
  }

  fits(title, { sampleRate, channels }) {
    return title === this.title && sampleRate === this.sampleRate && channels === this.channels;
  }

  append({ samples }) {
    this.#pieces.push(new Blob([samples]));
    this.#frames += samples.length / this.channels;
    this.#updateSoon();
  }

  #update() {
    if (!this.figure.isConnected) return;
    URL.revokeObjectURL(this.#audio.src);
    this.#audio.src = URL.createObjectURL(new Blob([this.#wavHeader(), ...this.#pieces], { type: "audio/wav" }));
    const details = [`${(this.#frames / this.sampleRate).toFixed(2)} s`, `${this.sampleRate} Hz`];
    this.#caption.textContent = [this.title, ...details].filter(Boolean).join(" · ");
  }

  #wavHeader() {
    const [FLOAT_FORMAT, BITS] = [3, 32];
    const frameSize = (BITS / 8) * this.channels;
    const size = this.#frames * frameSize;
    const [shorts, longs] = [(...values) => new Uint16Array(values), (...values) => new Uint32Array(values)];
    const format = [shorts(FLOAT_FORMAT, this.channels), longs(this.sampleRate, this.sampleRate * frameSize), shorts(frameSize, BITS)];
    return new Blob(["RIFF", longs(36 + size), "WAVEfmt ", longs(16), ...format, "data", longs(size)]);
  }
}

/** Frees the sounds inside an element that is about to leave the page. */
export function releaseSounds(element) {
  for (const audio of element.querySelectorAll("audio")) URL.revokeObjectURL(audio.src);
}

byId("autoplay").onchange = () => silence();
