// Runs on the browser's audio thread, and hands each block of the microphone's samples to microphone.js.
registerProcessor(
  "recorder",
  class extends AudioWorkletProcessor {
    process([[samples]]) {
      if (samples) this.port.postMessage(samples);
      return true;
    }
  },
);
