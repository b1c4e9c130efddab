"""The core's search for speech, on synthesised speech in rooms of many kinds."""

import subprocess
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import resample_poly

from tests.speech.sounds import RATE, RECORDINGS, at_level, noise, read_wav, silence, speech

NOISES = ["white", "pink", "brown", "hum"]


class Heard(NamedTuple):
    kind: str
    at: float
    samples: np.ndarray


@pytest.fixture(scope="session")
def hear(native, tmp_path_factory):
    file = tmp_path_factory.mktemp("utterances") / "samples"

    def run(samples, rate=RATE, channels=1, block=160, hold=0.6, longest=30):
        np.float32(samples).tofile(file)
        command = map(str, [native("utterances"), file, rate, channels, block, hold, longest])
        lines = [line.split() for line in subprocess.check_output(list(command), text=True).splitlines()]
        parts = np.split(np.fromfile(file, np.float32), np.cumsum([int(line[2]) for line in lines], dtype=int))
        return [Heard(kind, float(at), part) for (kind, at, _), part in zip(lines, parts, strict=False)]

    return run


def spans_in(stream, events):
    """Where each utterance was cut from the stream, in seconds. It must be an exact copy."""
    whole, spans = np.float32(stream).clip(-1, 1).tobytes(), []
    for event in events:
        if event.kind != "started":
            start = whole.index(event.samples.tobytes()) // 4
            spans.append((start / RATE, (start + len(event.samples)) / RATE))
    return spans


def conversation(names, before=3.0, between=1.5):
    """The stream, and where each sentence stands in it."""
    stream, spans = silence(before), []
    for name in names:
        spans.append((len(stream) / RATE, (len(stream) + len(speech(name))) / RATE))
        stream = np.concatenate([stream, speech(name), silence(between)])
    return stream, spans


def assert_found(found, spoken, end_may_lack=0.0):
    assert len(found) == len(spoken)
    for (start, end), (first_sound, last_sound) in zip(found, spoken, strict=True):
        assert first_sound - 1.2 <= start <= first_sound
        assert last_sound - end_may_lack <= end <= last_sound + 0.8


@pytest.mark.parametrize("kind", NOISES)
@pytest.mark.parametrize(("gain", "decibels_above_noise"), [(1, 60), (1, 20), (1, 8), (0.01, 20), (60, 40)])
def test_each_sentence_is_one_utterance_with_its_first_sound(hear, kind, gain, decibels_above_noise):
    """From a faint microphone to one that clips most samples."""
    stream, spoken = conversation(RECORDINGS)
    stream = gain * (stream + noise(kind, len(stream) / RATE, 0.1 / 10 ** (decibels_above_noise / 20)))
    assert_found(spans_in(stream, hear(stream)), spoken, end_may_lack=0.15 if decibels_above_noise < 10 else 0)


@pytest.mark.parametrize("kind", NOISES)
@pytest.mark.parametrize("level", [1e-4, 0.03, 3])
def test_steady_noise_is_no_speech_even_as_it_starts_and_stops(hear, kind, level):
    assert hear(noise(kind, 60, level)) == []
    assert hear(np.concatenate([silence(3), noise(kind, 5, level), silence(3)])) == []


def test_silence_an_offset_and_clicks_are_no_speech(hear):
    clicks = noise("white", 10, 0.3) * np.exp(-(np.arange(10 * RATE) % 2500) / 200)
    for stream in ([], silence(0.001), silence(10), silence(10) + 0.5, clicks):
        assert hear(stream) == []


def test_it_adapts_when_a_fan_starts_and_when_it_stops(hear):
    stream, spoken = conversation(["door", "capital", "follow"], between=6)
    stream += noise("white", len(stream) / RATE, 1e-4)
    fan = noise("pink", 7, 0.03)
    stream[round((spoken[0][1] + 2) * RATE) :][: len(fan)] += fan
    assert_found(spans_in(stream, hear(stream)), spoken, end_may_lack=0.15)


@pytest.mark.parametrize("name", RECORDINGS)
def test_speech_that_fills_the_whole_capture_is_flushed_whole(hear, name):
    started, ended = hear(speech(name))
    assert (started.kind, ended.kind) == ("started", "ended")
    assert len(ended.samples) == len(speech(name))


def test_the_start_is_told_within_a_word_and_the_end_after_the_hold(hear):
    stream, [(first_sound, last_sound)] = conversation(["story"], between=3)
    for hold in (0.4, 1.5):
        started, ended = hear(stream, hold=hold)
        assert first_sound < started.at < first_sound + 0.6
        assert ended.at == pytest.approx(last_sound + hold, abs=0.1)


def test_a_pause_shorter_than_the_hold_does_not_end_an_utterance(hear):
    stream, _ = conversation(["door", "lights"], between=1)
    assert [each.kind for each in hear(stream, hold=1.3)] == ["started", "ended"]
    assert [each.kind for each in hear(stream, hold=0.7)] == ["started", "ended"] * 2


@pytest.mark.parametrize("longest", [2, 5, 30])
def test_long_speech_is_split_at_quiet_moments_and_nothing_is_lost(hear, longest):
    stream, spoken = conversation([*RECORDINGS] * 4, between=0.1)
    stream += noise("white", len(stream) / RATE, 1e-3)
    events = hear(stream, longest=longest)
    splits = [each.samples for each in events if each.kind == "split"]
    assert splits
    assert max(np.std(each[-160:]) for each in splits) < 0.05
    assert max(len(each.samples) for each in events) <= longest * RATE
    times_heard = np.zeros(len(stream))
    for start, end in spans_in(stream, events):
        times_heard[round(start * RATE) : round(end * RATE)] += 1
    assert all((times_heard[round(start * RATE) : round(end * RATE)] == 1).all() for start, end in spoken)


def test_samples_that_are_no_numbers_are_silence(hear):
    stream, _ = conversation(["door", "follow"])
    broken = stream.copy()
    broken[1000::2000], broken[::20000], stream[::20000], stream[1000::2000] = np.nan, np.inf, 0, 0
    assert spans_in(stream, hear(broken)) == spans_in(stream, hear(stream)) != []


@pytest.mark.parametrize("rate", [8000, 44100, 48000])
def test_any_device_gives_mono_at_16_khz(hear, rate):
    stream, _ = conversation(["capital"])
    (_, wanted), (_, got) = hear(stream), hear(resample_poly(stream, rate, RATE).repeat(2), rate, channels=2)
    assert len(got.samples) == pytest.approx(len(wanted.samples), abs=0.2 * RATE)


def test_channels_that_are_each_others_opposite_do_not_cancel(hear):
    stream, spoken = conversation(["door", "stop"])
    assert_found(spans_in(stream, hear(np.stack([stream, -stream], axis=1), channels=2)), spoken)


@pytest.mark.slow
@pytest.mark.parametrize("voice", ["en", "en+f3"])
@pytest.mark.parametrize("words_a_minute", [175, 230])
@pytest.mark.parametrize("noise_level", [0, 0.03])
def test_quick_words_of_another_synthesiser_are_found_whole(hear, tmp_path, voice, words_a_minute, noise_level):
    for text in ("Stop", "Hit", "Six", "Up", "Kick", "Six ships sail south"):
        subprocess.check_call(["espeak-ng", "-v", voice, "-s", str(words_a_minute), "-w", tmp_path / "word.wav", text])
        samples, rate = read_wav(tmp_path / "word.wav")
        word = at_level(np.trim_zeros(resample_poly(samples, RATE, rate).round(3)), 0.1)
        stream = np.concatenate([silence(3), word, silence(2)])
        stream += noise("white", len(stream) / RATE, noise_level)
        assert_found(spans_in(stream, hear(stream)), [(3, 3 + len(word) / RATE)], end_may_lack=0.15)


@settings(max_examples=25)
@given(st.integers(1, 50_000), st.integers(0, 1000), st.floats(0.1, 3), st.floats(2, 4))
def test_the_size_of_the_blocks_changes_nothing(hear, block, seed, hold, longest):
    random = np.random.default_rng(seed)
    stream, _ = conversation(random.choice(list(RECORDINGS), 3), *random.uniform(0, 2, 2))
    stream += noise(random.choice(NOISES), len(stream) / RATE, random.uniform(0, 0.03), seed)
    one, other = (spans_in(stream, hear(stream, block=each, hold=hold, longest=longest)) for each in (160, block))
    assert one == other != []
