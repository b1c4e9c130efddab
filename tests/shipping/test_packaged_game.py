"""A staged game, with a real relocatable Python and the player in place of Unreal."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.shipping.games import KERAS_SCRIPT, NUMPY_SCRIPT, answer_in, play_line, write_line
from tfue.locations import player_program

pytestmark = pytest.mark.slow

# In namespaces of its own: the game is read-only even to root, the only network is loopback, and PATH is empty.
CONFINED = 'mount --bind -o ro "$0" "$0" && ip link set lo up && exec env -i PATH= HOME=/nonexistent "$@"'


@pytest.fixture
def python(tmp_path):
    version = "python={}.{}".format(*sys.version_info)
    subprocess.run(["micromamba", "create", "-qy", "-p", tmp_path / "python", "-c", "conda-forge", version], check=True)
    return tmp_path / "python"


def package_and_move(tfue, project, python, *options):
    """Afterwards neither the project nor the Python that it was given exists."""
    staged, moved = project.with_name("staged"), project.with_name("Program Files é")
    (staged / "Game").mkdir(parents=True)
    for command in (["install", project], ["package", project, "--python", python, "--stage-into", staged, *options]):
        status, output = tfue(*command)
        assert status == 0, output
    for folder in (project, python):
        shutil.rmtree(folder)
    return staged.rename(moved)


def test_a_bundled_game_trains_with_tensorflow_offline_in_a_read_only_folder(tmp_path, tfue, python, monkeypatch):
    monkeypatch.setenv("TFUE_HOME", str(tmp_path / "home"))
    write_line(tmp_path / "project", KERAS_SCRIPT)
    game = package_and_move(tfue, tmp_path / "project", python)
    command = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-c", CONFINED, game, player_program()]
    for placement, news in [("auto", "embedded in this process"), ("process", "child process")]:
        events = list(play_line(game, placement, command=command))
        assert answer_in(events) == {"y": 6, "python": str(game / "Game/Binaries/Linux/Python")}
        assert any(news in event.data for event in events)
        assert not any(event.kind == "InstallProgress" for event in events)
    shutil.rmtree(game)


def test_a_first_run_game_installs_the_locked_versions_once(workshop, tfue, python):
    workshop.real_runtime()
    workshop.wheel("uv", "1.0", files={"uv-1.0.data/scripts/uv": Path(sys.executable).with_name("uv").read_bytes()})
    write_line(workshop.project, NUMPY_SCRIPT)
    game = package_and_move(tfue, workshop.project, python, "--packages", "first-run")
    shutil.rmtree(workshop.home)
    workshop.wheel("tensorflow", "99")
    first, second = (list(play_line(game, "auto", environment=os.environ | {"PATH": ""})) for _ in range(2))
    assert any("tensorflow==2.18" in event.data for event in first if event.kind == "InstallProgress")
    assert not any(event.kind == "InstallProgress" for event in second)
    assert answer_in(second) == {"y": 6, "python": str(workshop.environments()[0])}
