"""A policy in a game that was packaged for Windows with no Python."""

import json
import re

import numpy as np
import pytest

from tests.packages.workshop import write
from tests.policy.game import untrained, write_policy
from tfue.cli.main import main
from tfue.evaluation.playback import play_in_player
from tfue.policy.layout import PolicyLayout
from tfue.rl import connect


@pytest.mark.slow
def test_a_staged_policy_plays_as_on_linux_in_a_process_that_never_loads_python(windows, native, tmp_path, monkeypatch):
    monkeypatch.setenv("TFUE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TFUE_PLAYER", str(native("tfue-player")))
    project, game = tmp_path / "project", tmp_path / "Größe 猫"
    write(project / "Game.uproject", "{}")
    write(project / "upymodule.json", '{"profile": "none"}')
    with connect("tag") as tag:
        policies = {name: untrained(PolicyLayout.of(group)) for name, group in tag.groups.items()}
        file = write(project / "Content/Policies/tag.onnx")
        write_policy(file, policies, ticks=tag.ticks_per_step, delta=tag.delta)
    (game / "Game").mkdir(parents=True)
    assert main(["package", str(project), "--platform", "Win64", "--packages", "none", "--stage-into", str(game)]) == 0

    staged = game / "Game/Content/Policies/tag.onnx", game / "Game/Binaries/Win64/OnnxRuntime/onnxruntime.dll"
    command = [windows.PROGRAMS / "tfue-player.exe", "policy", "tag", *staged, "sampled"]
    played = windows.wine(*command, stdin="1 2 3", WINEDEBUG="-all,+loaddll")
    assert played.returncode == 0
    loaded = re.findall(r'loaded l".*\\(.*?)"', played.stdout.lower())
    assert "onnxruntime.dll" in loaded and not [name for name in loaded if "python" in name]

    episodes = [json.loads(line) for line in played.stdout.splitlines() if line.startswith("{")]
    for group, scores in play_in_player("tag", file, [1, 2, 3], is_sampled=True).items():
        own = [each for each in episodes if each["group"] == group]
        found = [np.mean([each[key] for each in own]) for key in ("return", "steps")]
        np.testing.assert_allclose(found, [np.mean(scores.returns), np.mean(scores.lengths)], atol=1e-4)
