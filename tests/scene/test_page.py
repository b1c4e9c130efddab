"""The examples of docs/guides/scene.md and docs/reference/scene.md."""

import re
import runpy
import shlex

import numpy as np
import pytest

import tfue
from tests.manual import read_page
from tests.play.command import events_of, play

PAGE = read_page("guides/scene.md")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    pages = PAGE + read_page("reference/scene.md")
    for name, source in re.findall(r"as\s`(\w+\.\w+)`:\n\n```\w+\n(.*?)```", pages, re.DOTALL):
        (tmp_path / name).write_text(source)
    monkeypatch.chdir(tmp_path)


def test_the_first_command():
    done = play(*shlex.split(re.search(r"^tfue play (.*)", PAGE, re.MULTILINE)[1]), "--wait", "1", "--json")
    assert done.returncode == 0, done.stdout
    assert {"Grub.TakeHit(12)", "Hero strikes Grub"} <= set(events_of(done, "Log"))


def test_the_test():
    runpy.run_path("test_guard.py")["test_the_hero_reaches_the_orc"]()


def test_the_swarm_gathers():
    api = tfue.load_script("swarm.py", scene="arena.json")
    api.tf_component.tick(2, 0.5)
    assert np.allclose(api.swarm.get_locations()[:, 0], [112.5, 187.5])


def test_a_bad_scene_file_stops_the_command_before_it_starts():
    done = play("guard.py", "--scene", "missing.json")
    assert (done.returncode, "Cannot read missing.json" in done.stderr) == (2, True)
