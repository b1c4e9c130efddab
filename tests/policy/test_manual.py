"""The commands and examples of the manual."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import dev
from tests.policy.game import write_policy
from tests.training.quiz import field
from tfue.training.layout import Layout


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (dev.ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_file_runs_outside_the_plugin_as_its_page_shows(capsys):
    layout = Layout((field("state", "box", (4,)),), (field("push", "discrete", choices=(2,)),), 0)
    write_policy(Path("cartpole.onnx"), layout)
    exec(example("policy-format.md", "python"), {})
    assert capsys.readouterr().out == "(3, 1) ['push']\n"


@pytest.mark.slow
def test_an_exported_keras_model_classifies_a_digit_s_pixels_in_the_core_as_in_keras(game):
    exec(example("onnx-models.md", "python"), names := {})
    with Image.open(dev.ROOT / "samples/digits/7.png") as picture:
        pixels = np.asarray(picture.convert("L").resize((28, 28)), np.float32)[..., None] / 255
    [event] = game.run("Content/Models/digits.onnx", pixels).play()
    assert event.value[0] == [1, 10]
    np.testing.assert_allclose(event.value[1], names["model"](pixels[None])[0], atol=1e-5)


@pytest.mark.slow
def test_one_command_trains_the_collector_from_pixels_and_the_player_scores_what_eval_does(monkeypatch, tfue):
    shutil.copytree(dev.ROOT / "samples/configs", "samples/configs")
    commands, printed = [], []

    def run(tool, *arguments):
        commands.append(shlex.join([tool, *arguments]))
        printed.append(subprocess.check_output([dev.TOOLS / tool, *arguments], text=True))

    monkeypatch.setattr(dev, "run", run)
    monkeypatch.setattr(dev, "install", lambda *_: None)
    monkeypatch.setattr(dev, "build", lambda: None)
    dev.policy(["--seed", "0"])
    *documented, evaluation = example("policies.md", "sh").splitlines()
    assert [each.removesuffix(" --seed 0") for each in commands] == documented

    def mean_return(*arguments):
        return json.loads(tfue(*arguments, "--json", "-").out)["results"][0]["interval"]["mean"]

    in_player = float(re.search(r"return (\S+),", printed[-1])[1])
    assert in_player == pytest.approx(mean_return(*evaluation.split()[1:]), abs=1e-4)
    assert in_player > mean_return("eval", "random", "--env", "collector") + 3
    with Image.open("runs/collector.gif") as animation:
        assert animation.n_frames > 50
