// The Sound tab. onAudioInput hears half a second a call. onUtterance hears a whole recording, once it has ended.
import { ask } from "./answers.js";
import { byId } from "./dom.js";
import { log } from "./log.js";
import { listen, readSound, SAMPLE_RATE } from "./microphone.js";

const CHUNK = SAMPLE_RATE / 2;
const LONGEST_UTTERANCE = 300 * SAMPLE_RATE;
const MOST_UNANSWERED = 60;

const seconds = (samples) => `${(samples.length / SAMPLE_RATE).toFixed(1)} s`;

let script = null; // {run, hooks}
let stopListening = null;

/** With null, the microphone is turned off and what it has heard is dropped. */
export function setListener(newScript) {
  script = newScript;
  stopListening?.();
  byId("sound-fault").textContent = "";
  const notes = [
    script?.hooks.includes("onAudioInput") && "onAudioInput gets half a second at a time.",
    script?.hooks.includes("onUtterance") && "onUtterance gets the whole recording when you stop.",
  ];
  byId("sound-note").textContent = notes.filter(Boolean).join(" ");
}

class Recording {
  unanswered = 0;
  length = 0;
  #script = script;
  #unsent = [];
  #utterance = [];

  get isFull() {
    return this.#script.hooks.includes("onUtterance") && this.length >= LONGEST_UTTERANCE;
  }

  add(samples) {
    this.length += samples.length;
    if (this.#script.hooks.includes("onUtterance")) this.#utterance.push(samples);
    if (!this.#script.hooks.includes("onAudioInput")) return;
    for (const sample of samples) if (this.#unsent.push(sample) === CHUNK) this.#sendChunk();
  }

  finish() {
    if (this.#unsent.length) this.#sendChunk();
    if (!this.#utterance.length) return;
    const samples = new Float32Array(this.length);
    let start = 0;
    for (const block of this.#utterance) {
      samples.set(block, start);
      start += block.length;
    }
    this.#send("onUtterance", samples, { isQuiet: false });
  }

  #sendChunk() {
    this.#send("onAudioInput", Float32Array.from(this.#unsent.splice(0)), { isQuiet: true });
  }

  async #send(hook, data, options) {
    if (script !== this.#script) return;
    const inputData = { dtype: "float32", shape: [data.length], data, sampleRate: SAMPLE_RATE };
    ++this.unanswered;
    await ask(script.run, hook, { inputData }, seconds(data), options).outcome;
    --this.unanswered;
  }
}

async function startListening() {
  const [listener, recording] = [script, new Recording()];
  const stop = await listen((samples) => {
    recording.add(samples);
    byId("level").value = Math.max(0.98 * byId("level").value, ...samples.map(Math.abs));
    if (!recording.isFull && recording.unanswered <= MOST_UNANSWERED) return;
    const reason = recording.isFull ? "a recording ends after five minutes" : "the script is 30 seconds behind";
    byId("sound-fault").textContent = `The microphone is off, because ${reason}.`;
    stopListening();
  });
  if (script !== listener) return stop();
  log("sent", "The microphone is on.");
  showListening(true);
  stopListening = () => {
    stopListening = null;
    stop();
    showListening(false);
    recording.finish();
  };
}

function showListening(isListening) {
  byId("listen").textContent = isListening ? "Stop the microphone" : "Start the microphone";
  byId("tab-sound").classList.toggle("live", isListening);
  byId("level").value = 0;
}

async function sendFile() {
  const [file] = byId("sound-file").files;
  if (!file) return;
  byId("sound-file").value = ""; // So that the same file can be chosen again.
  const recording = new Recording();
  const samples = await readSound(file);
  log("sent", `${file.name}, ${seconds(samples)}`);
  recording.add(samples);
  recording.finish();
}

let isBusy = false; // The browser may be asking for permission.
async function attempt(action) {
  if (isBusy) return;
  isBusy = true;
  byId("sound-fault").textContent = "";
  try {
    await action();
  } catch (error) {
    byId("sound-fault").textContent = error.message;
  }
  isBusy = false;
}

byId("listen").onclick = () => attempt(stopListening ?? startListening);
byId("sound-file").onchange = () => attempt(sendFile);
