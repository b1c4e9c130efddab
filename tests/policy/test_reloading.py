"""Agents on a policy pick up a newer version of its file."""

import subprocess
import sys

import pytest

from tests.policy.game import write_model
from tests.training.quiz import UNIT, field
from tfue.policy.layout import PolicyLayout

LAYOUT = PolicyLayout((UNIT,), (field("free", "box", (1,)),), 0)


def constant(file, value, inputs=1):
    nodes = f"zero = Sub(obs, obs)  value = Constant<value = float {{{value}}}>()  actions = Add(zero, value)"
    return write_model(file, f"(float[N, {inputs}] obs) => (float[N, {inputs}] actions) {{ {nodes} }}")


@pytest.mark.parametrize("off_thread", [False, True])
def test_agents_change_over_in_mid_episode_and_so_do_newcomers(game, tmp_path, off_thread):
    file = constant(tmp_path / "policy.onnx", 1)
    game.add(["early"], file, LAYOUT, off_thread=off_thread).frames(3).replace(file, constant(tmp_path / "new", 2))
    events = game.add(["late"], file, LAYOUT).frames(3).play()
    early, late = ([e.value[0] for e in events if (e.kind, e.who) == ("act", who)] for who in ("early", "late"))
    assert early == sorted(early) and set(early) == {1, 2} and set(late) == {2}
    assert [event.who for event in events if event.kind == "reset"] == ["early", "late"]


def test_a_file_that_is_broken_or_does_not_fit_is_reported_and_the_old_one_plays_on(game, tmp_path):
    file = constant(tmp_path / "policy.onnx", 1)
    (broken := tmp_path / "broken").write_bytes(file.read_bytes()[:20])
    game.add(2, file, LAYOUT).frames(1).replace(file, broken).replace(file, constant(tmp_path / "wide", 2, inputs=3))
    events = game.add(["late"], file, LAYOUT).frames(2).play()
    assert {event.value[0] for event in events if event.kind == "act"} == {1}
    assert ["policy.onnx" in event.value for event in events if event.kind == "reload"] == [True, True]
    assert "error" not in {event.kind for event in events}


def test_the_player_shows_the_change(native, tmp_path, monkeypatch):
    def always(choice):
        nodes = f"sum = ReduceMax<axes = [1]>(obs)  zero = Sub(sum, sum)  c = Constant<value = float {{{choice}}}>()"
        write_model(
            tmp_path / "new", f"(float[N, 4] obs) => (float[N, 1] actions) {{ {nodes} actions = Add(zero, c) }}"
        )
        return (tmp_path / "new").replace(tmp_path / "live.onnx")

    monkeypatch.setenv("TFUE_PLAYER", str(native("tfue-player")))
    command = [sys.executable, "-m", "tfue", "world", "cartpole", "--policy", always(0), "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as player:
        try:
            assert ": return " in player.stdout.readline()
            always(1)
            assert any(line.startswith("Now playing the new") for line in player.stdout)
        finally:
            player.kill()
