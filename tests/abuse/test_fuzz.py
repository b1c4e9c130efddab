"""Coverage-guided fuzzing of the parsers: a seeded moment in CI, ten minutes each with TFUE_ABUSE=full."""

import io
import os
import re
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest

from tests.abuse.resources import times
from tfue.locations import plugin_folder
from tfue.protocol.frames import Kind, encode
from tfue.protocol.tensors import encode_tensor

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

FOLDER = Path(__file__).parent / "fuzz"
MODULE = plugin_folder() / "Source" / "TensorFlow"


def small_wav():
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((2, 2, 16000, 0, "NONE", ""))
        writer.writeframes(bytes(range(32)))
    return file.getvalue()


SEEDS = {
    "frames": encode(Kind.EVENT, 1, b"name", b"text")
    + encode(Kind.ANSWER, 2, data=encode_tensor(np.ones((2, 3), "u1"))),
    "wav": small_wav(),
    "json": rb'{"a": [1, -2.5e3, true, null], "b\u00e9\ud83d\ude00": {"c": "\n"}}',
    "uerl": b"CONFIG:OBS=2;ACT=1;ENV_TYPE=MULTI;ENV_COUNT=2\n\0"
    + b"OBS=1,2.5;REW=-1;DONE=0\nOBS=1;2REW=0;DONE=1;TRUNC=1\n" * 3,
}


@pytest.fixture(scope="module")
def core_fuzzer(tmp_path_factory):
    program = tmp_path_factory.mktemp("fuzz") / "core_parsers"
    names = "Audio/Pcm Audio/Wav Json/Json Json/JsonParser Link/Frame Link/TensorCodec Link/TensorPool Values/Tensor"
    names += " Platform/SharedMemory Platform/Socket Platform/System"
    sources = [FOLDER / "core_parsers.cpp", *(MODULE / "Core" / f"{name}.cpp" for name in names.split())]
    joined = "".join(f'#include "{source}"\n' for source in sources)
    flags = ["-std=c++20", "-O1", "-g", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
    subprocess.run(["clang++", *flags, f"-I{MODULE}", "-xc++", "-", "-o", program], input=joined, text=True, check=True)
    return program


def fuzz(command, parser, folder):
    (folder / "seed").write_bytes(SEEDS[parser])
    effort = times("-runs=20000", "-max_total_time=600")
    arguments = [*command, folder, "-seed=1", effort, "-max_len=1024", "-timeout=60", f"-artifact_prefix={folder}/"]
    # Linux hands a process its parent's peak memory, which libFuzzer would count against its limit.
    # Under `timeout` the parent is a small one.
    arguments = ["timeout", "900", *arguments]
    done = subprocess.run(arguments, env=os.environ | {"PARSER": parser}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    summary = next(line for line in done.stderr.splitlines() if "\tDONE " in line)
    print(summary)
    assert re.search(r"cov: \d\d", summary), "the fuzzer ran blind"


@pytest.mark.parametrize("parser", ["frames", "wav", "json"])
def test_the_cores_parsers(core_fuzzer, parser, tmp_path):
    fuzz([core_fuzzer], parser, tmp_path)


@pytest.mark.parametrize("parser", ["frames", "uerl"])
def test_pythons_parsers(parser, tmp_path):
    fuzz([sys.executable, FOLDER / "python_parsers.py"], parser, tmp_path)
