"""Speech and noise at 16 kHz. The samples' recordings were synthesised by Piper, in its voice "john"."""

import io
import wave

import numpy as np

from dev import ROOT

RATE = 16000
RECORDINGS = {file.stem: file for file in sorted(ROOT.glob("samples/*/speech/*.wav"))}


def read_wav(file):
    with wave.open(str(file)) as sound:
        return np.frombuffer(sound.readframes(sound.getnframes()), np.int16) / 32768, sound.getframerate()


def as_wav(samples, rate=RATE):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes((np.clip(samples, -1, 1) * 32767).round().astype(np.int16).tobytes())
    return file.getvalue()


def speech(name):
    """From its first sound to its last, at a root mean square of 0.1."""
    samples, _ = read_wav(RECORDINGS[name])
    sounding = np.flatnonzero(np.abs(samples) > 0.02)
    return at_level(samples[sounding[0] : sounding[-1]], 0.1)


def at_level(samples, root_mean_square):
    return samples * root_mean_square / np.sqrt(np.mean(samples**2))


def silence(seconds):
    return np.zeros(round(seconds * RATE))


def noise(kind, seconds, level, seed=0):
    count = round(seconds * RATE)
    white = np.random.default_rng(seed).standard_normal(count)
    if kind == "hum":
        harmonics = sum(np.sin(2 * np.pi * 100 * each * np.arange(count) / RATE) / each for each in range(1, 9))
        return at_level(harmonics + 0.02 * white, level)
    slope = {"white": 0, "pink": 0.5, "brown": 1}[kind]
    hertz = np.fft.rfftfreq(count, 1 / RATE).clip(min=40)
    return at_level(np.fft.irfft(np.fft.rfft(white) / hertz**slope, count), level)


def tone(hertz, seconds, rate):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)
