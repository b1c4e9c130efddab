"""The search for utterances, and the time from the end of speech to the first sound of the reply."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import dev
from benchmarks.figures import Figure, interleaved
from tfue.locations import plugin_folder, scripts_folder
from tfue.player import Component, Event, Player

SAMPLE = dev.ROOT / "samples" / "companion"
QUESTIONS = [SAMPLE / "speech" / f"{name}.wav" for name in ("capital", "follow")]  # Two, as a prompt is cached.
RATE, HOLD, FRAME = 16000, 0.6, 1 / 60
ECHO = """
import tfue
class Echo:
    def onUtterance(self, samples, rate): return tfue.Sound(samples[:800], rate)
    def forget(self): pass
def getApi(): return Echo()
"""


def speech_of(file: Path) -> NDArray[np.int16]:
    """Up to its last sound."""
    with wave.open(str(file)) as sound:
        samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16)
    return samples[: np.flatnonzero(np.abs(samples) > 600)[-1]]


def write_wav(file: Path, samples: NDArray[np.int16], rate: int = RATE, channels: int = 1) -> Path:
    with wave.open(str(file), "wb") as sound:
        sound.setparams((channels, 2, rate, 0, "NONE", ""))
        sound.writeframes(samples.tobytes())
    return file


def search(folder: Path, scale: float) -> Iterator[Figure]:
    count = max(1, round(100 * scale))
    talk = np.tile(np.pad(speech_of(QUESTIONS[0]), (0, RATE)), count)
    talk += np.random.default_rng(0).integers(-60, 60, len(talk), np.int16)
    program = dev.build("utterance_times")
    for rate, channels in ((16000, 1), (44100, 2), (48000, 2)):
        resampled = np.interp(np.arange(len(talk) * rate // RATE) * RATE / rate, np.arange(len(talk)), talk)
        file = write_wav(folder / "talk.wav", resampled.astype(np.int16).repeat(channels), rate, channels)
        runs = [list(map(float, subprocess.check_output([program, file]).split())) for _ in range(5)]
        device, game, found = map(statistics.median, zip(*runs, strict=True))
        assert found == count
        work, speed = f"Finding utterances, {rate} Hz x {channels}", len(talk) / RATE / (device + game)
        yield Figure(work, speed, "x real time", target=">= 500", met=speed >= 500)
        yield Figure(f"{work}: game thread", game / (len(talk) / RATE) * FRAME * 1e6, "µs a frame")


def wait_for(player: Player, kind: str) -> list[Event]:
    events: list[Event] = []
    while (event := player.next_event(600)) and event.kind != kind:
        assert event.kind != "OnError", event.data
        events.append(event)
    return events


def reply_time(player: Player, component: Component, question: Path, folder: Path) -> float:
    """Seconds from the question's last sound to the speaker's start."""
    speech = speech_of(question)
    with player.one_frame():
        component.send_wav(write_wav(folder / "question.wav", np.pad(speech, (0, RATE))).read_bytes())
        component.ask_for_last_call()
    wait_for(player, "Idle")
    speech_end = time.perf_counter() + len(speech) / RATE
    wait_for(player, "OnSpeakingStarted")
    seconds = time.perf_counter() - speech_end
    component.cancel()
    component.call("forget")
    component.ask_when_idle()
    wait_for(player, "Idle")
    return seconds


def without_models(folder: Path, rounds: int) -> Iterator[Figure]:
    (folder / "echo.py").write_text(ECHO)
    for placement in ("embedded", "process"):
        with Player(folder, scripts=folder, python=sys.executable) as player:
            component = Component(player, "echo", train=False, placement=placement, real_time=True)
            wait_for(player, "OnSetupComplete")
            times = [reply_time(player, component, each, folder) for each in QUESTIONS * rounds]
        added = (statistics.median(times) - HOLD) * 1000
        work = f"End of speech to first sound, less the hold: an echo, {placement}"
        yield Figure(work, added, "ms", target="<= 2 frames", met=added <= 2000 * FRAME)


def with_models(folder: Path, rounds: int) -> Figure:
    with Player(SAMPLE) as player:
        component = Component(player, "companion", real_time=True)
        logs = (event.data for event in wait_for(player, "OnSetupComplete"))
        python = next(each.partition(": ")[2] for each in logs if each.startswith("Python runs"))
        command: list[str | Path] = [
            python,
            Path(__file__).with_name("plain_companion.py"),
            scripts_folder(SAMPLE) / "companion.py",
        ]
        variables = os.environ | {"PYTHONPATH": str(scripts_folder(plugin_folder()))}
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=variables
        ) as plain:

            def plain_time(question: Path) -> float:
                assert plain.stdin and plain.stdout
                print(question, file=plain.stdin, flush=True)
                return next(float(line.split()[1]) for line in plain.stdout if line.startswith("seconds"))

            plain_time(QUESTIONS[-1])  # Its start must not overlap our turn.
            ours, reference = interleaved(
                lambda: statistics.mean(reply_time(player, component, each, folder) for each in QUESTIONS) - HOLD,
                lambda: statistics.mean(map(plain_time, QUESTIONS)),
                rounds=rounds,
            )
    work = "End of speech to first sound, less the hold: the companion"
    return Figure(
        work, ours * 1000, "ms", reference * 1000, "plain Python", "<= +2 frames", ours <= reference + 2 * FRAME
    )


def measure(scale: float) -> Iterator[Figure]:
    rounds = max(1, round(7 * scale))
    with tempfile.TemporaryDirectory() as folder:
        yield from search(Path(folder), scale)
        yield from without_models(Path(folder), rounds)
        yield with_models(Path(folder), rounds)
