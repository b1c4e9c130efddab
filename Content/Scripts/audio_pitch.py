"""Names the note that it hears. In Unreal, tick Send To Script on the TF Audio Capture component.

tfue play Content/Scripts/audio_pitch.py --audio tune.wav
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from TFPluginAPI import TFPluginAPI

NOTES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
QUIETEST = 0.02
LOWEST_HERTZ = 25


class AudioPitch(TFPluginAPI):
    def onAudioInput(self, samples: NDArray[np.float32], sampleRate: int) -> dict[str, Any] | None:
        mono = samples.reshape(len(samples), -1).mean(axis=1)
        if np.std(mono) < QUIETEST:
            return None  # No event fires.
        size = max(len(mono), sampleRate)
        spectrum = np.abs(np.fft.rfft(mono * np.hanning(len(mono)), size))
        frequencies = np.fft.rfftfreq(size, 1 / sampleRate)
        hertz = frequencies[np.argmax(np.where(frequencies >= LOWEST_HERTZ, spectrum, -1))]
        octave, note = divmod(round(57 + 12 * np.log2(hertz / 440)), 12)
        return {"note": f"{NOTES[note]}{octave}", "hertz": round(hertz)}


def getApi() -> AudioPitch:
    return AudioPitch.getInstance()
