import contextlib
import io
import json
import struct
import subprocess
import sys
import wave

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dev import ROOT

RATES = [8000, 11025, 16000, 22050, 44100, 44101, 48000, 96000]
SAMPLES = np.array([0, 0.5, -0.25, -1, 0.75, 0.125])


def tone(hertz, rate, seconds=1):
    return 0.8 * np.sin(2 * np.pi * hertz * np.arange(round(rate * seconds)) / rate)


def resample(convert, samples, rate, wanted_rate, *, channels=1, wanted_channels=1, block=1024):
    data = convert("resample", np.float32(samples).tobytes(), rate, channels, wanted_rate, wanted_channels, block)
    return np.frombuffer(data, np.float32)


def chunk(tag, body, size=None):
    return tag + struct.pack("<I", len(body) if size is None else size) + body + bytes(len(body) % 2)


def fmt(bits, *, encoding=1, channels=2, rate=44100, extensible=False):
    frame = channels * bits // 8
    body = struct.pack("<HHIIHH", 0xFFFE if extensible else encoding, channels, rate, rate * frame, frame, bits)
    extension = struct.pack("<HHIH", 22, bits, 3, encoding) + bytes.fromhex("000000001000800000aa00389b71")
    return chunk(b"fmt ", body + extension * extensible)


def riff(*chunks):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks))


def pcm(bits, samples=SAMPLES):
    codes = (int(sample * 2 ** (bits - 1)) + 128 * (bits == 8) for sample in samples)
    return b"".join(code.to_bytes(bits // 8, "little", signed=bits > 8) for code in codes)


def read(convert, file):
    """By our reader, then our writer, then Python's reader."""
    with wave.open(io.BytesIO(convert("wav", file))) as reader:
        return reader.getframerate(), reader.getnchannels(), reader.getsampwidth() * 8, reader.readframes(1000)


@pytest.mark.parametrize("rate", RATES)
def test_a_tone_keeps_its_pitch_level_and_timing(convert, rate):
    heard = resample(convert, tone(3000, rate), rate, 16000)
    np.testing.assert_allclose(heard[200:-200], tone(3000, 16000)[200:-200], atol=1e-3)


@pytest.mark.parametrize("rate", [22050, 44100, 44101, 48000])
@pytest.mark.parametrize("hertz", [8050, 10000])
def test_a_tone_that_the_new_rate_cannot_carry_is_70_decibels_down(convert, rate, hertz):
    assert np.abs(resample(convert, tone(hertz, rate), rate, 16000)[200:-200]).max() < 0.8 * 10 ** (-70 / 20)


@given(st.sampled_from(RATES), st.sampled_from(RATES), st.integers(1, 3000), st.integers(1, 700))
def test_no_sample_is_lost_and_the_block_size_does_not_matter(convert, rate, wanted_rate, frames, block):
    noise = np.random.default_rng(0).uniform(-0.4, 0.4, 2 * frames)
    options = {"channels": 2, "wanted_channels": 2}
    whole = resample(convert, noise, rate, wanted_rate, block=frames, **options)
    assert len(whole) == 2 * -(-frames * wanted_rate // rate)
    assert (resample(convert, noise, rate, wanted_rate, block=block, **options) == whole).all()


def test_channels_are_mixed_or_repeated_and_rubbish_is_silence(convert):
    assert resample(convert, [0.5, 0.25, np.nan, 1, 9, 9], 8000, 8000, channels=2).tolist() == [0.375, 0.5, 1]
    assert resample(convert, [0.5, -1], 8000, 8000, wanted_channels=2).tolist() == [0.5, 0.5, -1, -1]


@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize("bits", [8, 16, 24, 32])
def test_integer_files_are_read_past_other_chunks(convert, bits, extensible):
    file = riff(
        chunk(b"JUNK", b"odd"), fmt(bits, extensible=extensible), chunk(b"data", pcm(bits)), chunk(b"LIST", b"x")
    )
    assert read(convert, file) == (44100, 2, bits, pcm(bits))


@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize("bits", [32, 64])
def test_float_files_become_integers(convert, bits, extensible):
    data = np.array([*SAMPLES, np.nan, -7], f"<f{bits // 8}").tobytes()
    file = riff(fmt(bits, encoding=3, extensible=extensible), chunk(b"data", data))
    assert read(convert, file) == (44100, 2, 32, pcm(32, [*SAMPLES, 0, -1]))


def test_a_file_from_a_pipe_is_read_to_its_last_whole_frame(convert):
    assert read(convert, riff(fmt(16), chunk(b"data", pcm(16) + b"xx", 0xFFFFFFFF)))[3] == pcm(16)


@pytest.mark.parametrize(
    "after",
    [b"", chunk(b"LIST", b"INFO"), chunk(b"id3 ", b"odd") + chunk(b"JUNK", b""), chunk(b"id3 ", b"odd")[:-1]],
    ids=["nothing", "one", "two", "unpadded"],
)
def test_a_file_with_no_samples_is_read_whatever_chunks_follow(convert, after):
    assert read(convert, riff(fmt(16), chunk(b"data", b"")) + after) == (44100, 2, 16, b"")


@pytest.mark.parametrize("samples", [bytes(80), b"loud" * 20, b"loud"], ids=["silence", "like a tag", "one frame"])
def test_the_samples_of_an_unfinished_file_are_not_taken_for_chunks(convert, samples):
    with pytest.raises(ValueError, match="never finished"):
        convert("wav", riff(fmt(16), chunk(b"data", b""), samples))


def test_the_header_is_the_one_that_python_writes(convert):
    with wave.open(buffer := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, 16000, 0, "NONE", ""))
        writer.writeframes(np.arange(-32768, 32768, dtype="<i2").tobytes())
    assert convert("wav", buffer.getvalue()) == buffer.getvalue()


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"", "not a WAV file"),
        (b"ID3" + bytes(60), "not a WAV file"),
        (riff(chunk(b"data", b"")), 'no "fmt " chunk'),
        (riff(fmt(16)), 'no "data" chunk'),
        (riff(chunk(b"fmt ", b"\1\0")), "format is cut short"),
        (riff(fmt(16), chunk(b"data", pcm(16)))[:-3], "promises 12 bytes and has 9"),
        (riff(fmt(16), chunk(b"data", b"", 0), pcm(16, [0.5] * 40)), "never finished"),
        (riff(fmt(8, encoding=7), chunk(b"data", b"")), "compressed"),
        (riff(fmt(16, channels=0), chunk(b"data", b"")), "0 channels"),
        (riff(fmt(16, rate=0), chunk(b"data", b"")), "0 samples a second"),
        (riff(fmt(64), chunk(b"data", b"")), "64 bits"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(convert, file, cause):
    with pytest.raises(ValueError, match=cause):
        convert("wav", file)


@given(st.dictionaries(st.integers(0, 79), st.integers(0, 255), max_size=4), st.integers(0, 80))
def test_a_damaged_file_never_crashes(convert, changes, length):
    file = riff(fmt(16, extensible=True), chunk(b"data", pcm(16)))
    with contextlib.suppress(ValueError):
        assert convert("wav", bytes(changes.get(at, byte) for at, byte in enumerate(file[:length]))).startswith(b"RIFF")


def test_play_feeds_a_file_to_the_example_script(native, tmp_path):
    native("tfue-player")
    tune = np.concatenate([tone(440, 44100, 0.5), np.zeros(22050), tone(1047, 44100, 0.3)]).repeat(2)
    (tmp_path / "tune.wav").write_bytes(riff(fmt(24), chunk(b"data", pcm(24, tune))))
    (tmp_path / "song.wav").write_bytes(b"ID3")
    command = [
        sys.executable,
        "-m",
        "tfue",
        "play",
        ROOT / "Content/Scripts/audio_pitch.py",
        "--python",
        sys.executable,
    ]
    steps = ["--no-train", "--json", "--audio", "song.wav", "--audio", "tune.wav"]
    result = subprocess.run([*command, *steps], cwd=tmp_path, capture_output=True, encoding="utf-8")
    events = [each for each in map(json.loads, result.stdout.splitlines()) if each["event"].startswith("On")]
    assert result.returncode == 1
    assert "not a WAV file" in events[1]["data"]
    notes = [json.loads(each["data"]) for each in events[2:]]
    assert notes == [{"note": "A4", "hertz": 440}, {"note": "C6", "hertz": 1047}]
