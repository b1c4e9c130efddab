// Sound from the microphone or from a file, in the form that a game's microphone gives: 16 kHz, mono.
export const SAMPLE_RATE = 16000;

/** Gives `onSamples` a few milliseconds at a time. Resolves to a function that stops it. */
export async function listen(onSamples) {
  if (!navigator.mediaDevices) throw new Error("Browsers offer the microphone only to pages from localhost or over HTTPS.");
  const stream = await navigator.mediaDevices.getUserMedia({ audio: { noiseSuppression: false } }).catch((error) => {
    const isRefused = error.name === "NotAllowedError";
    throw new Error(isRefused ? "Allow this page to use the microphone, and try again." : `No microphone: ${error.message}`);
  });
  const context = new AudioContext({ sampleRate: SAMPLE_RATE });
  let isStopped = false;
  const stop = () => {
    isStopped = true;
    for (const track of stream.getTracks()) track.stop();
    context.close();
  };
  try {
    await context.audioWorklet.addModule("recorder.js");
    const recorder = new AudioWorkletNode(context, "recorder", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
    recorder.port.onmessage = ({ data }) => {
      if (!isStopped) onSamples(data);
    };
    context.createMediaStreamSource(stream).connect(recorder);
  } catch (error) {
    stop();
    throw error;
  }
  return stop;
}

export async function readSound(file) {
  const decoder = new OfflineAudioContext(1, 1, SAMPLE_RATE);
  const sound = await decoder.decodeAudioData(await file.arrayBuffer()).catch(() => {
    throw new Error(`${file.name} is not a sound that this browser can read. Try a WAV.`);
  });
  const samples = new Float32Array(sound.length);
  for (let channel = 0; channel < sound.numberOfChannels; ++channel) {
    sound.getChannelData(channel).forEach((sample, index) => (samples[index] += sample / sound.numberOfChannels));
  }
  return samples;
}
