"""The manual's examples, and its first one as a new user meets it."""

import json
import socket
import subprocess
import sys

import pytest

import dev
from tests.manual import examples
from tfue.cli.main import main
from tfue.locations import player_program, plugin_folder, scripts_folder
from tfue.protocol.frames import FrameReader, Kind, encode
from tfue.protocol.handshake import Greeting
from tfue.protocol.token import find_token

EXAMPLES = [
    *examples("guides/environments.md", "python"),
    *examples("reference/environment-api.md", "python"),
    *examples("reference/uerl-and-engine2learn.md", "python"),
    *examples("guides/agents.md", "python"),
    *examples("guides/changing-agents.md", "python"),
]


@pytest.mark.parametrize(
    "example",
    [pytest.param(each, marks=[pytest.mark.slow] * ("PPO" in each), id=str(n)) for n, each in enumerate(EXAMPLES)],
)
def test_an_example_runs(example, running):
    port = running(player_program(), "world", "collector", "-TfuePort=0").address.rpartition(":")[2]
    exec(example.replace("6025", port), {})


def test_the_recording_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(examples("guides/recording.md", "sh")[0].split()[1:]) == 0
    exec(examples("guides/recording.md", "python")[0], {})
    assert capsys.readouterr().out.count(" 1.0\n") == 20


def test_the_documented_layout_is_what_a_game_sends(running):
    host, _, port = running(player_program(), "world", "pendulum", "-TfuePort=0").address.rpartition(":")
    with socket.create_connection((host, int(port)), 60) as game:
        reader = FrameReader(game.recv_into)
        game.sendall((greeting := Greeting(find_token())).hello)
        greeting.complete(game.sendall, reader.read)
        game.sendall(encode(Kind.LAYOUT))
        assert json.loads(bytes(reader.read().text)) == json.loads(examples("internals/rl-protocol.md", "json")[0])


@pytest.mark.slow
@pytest.mark.parametrize("versions", [["numpy==1.26.*", "gymnasium==1.1.*", "pettingzoo==1.25.*"], ["numpy>=2"]])
def test_the_first_example_runs_in_a_new_environment_with_old_and_new_libraries(tmp_path, versions, monkeypatch):
    if sys.version_info >= (3, 13):
        versions = [each for each in versions if each != "numpy==1.26.*"]  # It has no wheel.
    python = tmp_path / "env" / dev.TOOLS.name / "python"
    subprocess.run([dev.TOOLS / "uv", "venv", "--quiet", "--python", sys.executable, tmp_path / "env"], check=True)
    packages = ["orjson", "gymnasium", "pettingzoo", *versions]
    subprocess.run([dev.TOOLS / "uv", "pip", "install", "--quiet", "--python", python, *packages], check=True)
    monkeypatch.setenv("PYTHONPATH", str(scripts_folder(plugin_folder())))
    output = subprocess.run([python, "-c", EXAMPLES[0]], check=True, capture_output=True, text=True).stdout
    assert output == "500.0 {'success': 1.0} (240, 480, 3)\n"
