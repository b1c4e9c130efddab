"""Runs the tests in clients/: socket.io-client against the protocol, and Chromium against the console."""

import os
import re
import subprocess

import pytest

import dev
from tests.server.javascript import CLIENTS, install_clients, program
from tests.server.servers import TOKEN, running

pytestmark = pytest.mark.slow


def run_tests(file, **variables):
    install_clients()
    subprocess.run([program("node"), CLIENTS / file], env=os.environ | variables, check=True)


def test_socket_io_client_over_websocket_alone(shared_server):
    run_tests("protocol.test.js", SERVER=shared_server.url)


def test_the_documented_example_adds_two_numbers():
    [example] = re.findall(r"```js\n(.*?)```", (dev.ROOT / "docs/socketio.md").read_text("utf-8"), re.DOTALL)
    install_clients()
    with running("serve", dev.ROOT) as server:
        source = example.replace("http://localhost:8080", server.url)
        output = subprocess.check_output([program("node"), "--input-type=module", "-e", source], cwd=CLIENTS, text=True)
    assert output == "{ c: 7 }\n"


def test_the_console_in_chromium(scripts):
    with running("serve", scripts.parent, "--require-token") as server:
        run_tests("console.test.js", SERVER=server.url, TOKEN=TOKEN, CHROMIUM=program("chromium"))
