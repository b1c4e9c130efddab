"""Runs the tests in clients/: socket.io-client against the protocol, and Chromium against the console."""

import os
import subprocess
import sys
import wave

import numpy as np
import pytest
from PIL import Image

import dev
from tests.manual import examples
from tests.server.javascript import CLIENTS, install_clients, program
from tests.server.servers import TOKEN, running
from tests.server.showcase import SCRIPT

pytestmark = pytest.mark.slow


def run_tests(file, **variables):
    install_clients()
    subprocess.run([program("node"), CLIENTS / file], env=os.environ | variables, check=True)


def test_socket_io_client_over_websocket_alone(shared_server):
    run_tests("protocol.test.js", SERVER=shared_server.url)


def test_the_documented_example_adds_two_numbers():
    [example] = examples("reference/socketio.md", "js")
    install_clients()
    with running("serve", dev.ROOT) as server:
        source = example.replace("http://localhost:8080", server.url)
        output = subprocess.check_output([program("node"), "--input-type=module", "-e", source], cwd=CLIENTS, text=True)
    assert output == "{ c: 7 }\n"


def test_the_console_in_chromium(scripts):
    (scripts / "showcase.py").write_text(SCRIPT)
    Image.new("RGB", (6, 4), (255, 51, 0)).save(scripts / "orange.png")
    with wave.open(str(scripts / "tone.wav"), "wb") as tone:  # The browser also takes it for its microphone.
        tone.setparams((1, 2, 48000, 0, "NONE", ""))
        tone.writeframes((16000 * np.sin(2 * np.pi * 440 * np.arange(60000) / 48000)).astype(np.int16).tobytes())
    programs = {"CHROMIUM": program("chromium"), "PYTHON": sys.executable}
    with running("serve", scripts.parent, "--require-token") as server:
        run_tests("console.test.js", SERVER=server.url, TOKEN=TOKEN, SCRIPTS=str(scripts), **programs)
