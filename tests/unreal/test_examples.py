"""The sample actors and the menu's example, with real TensorFlow."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from dev import ROOT
from tfue.cli.main import main


def test_adding_the_example_again_keeps_the_users_edits(tmp_path, capsys):
    (tmp_path / "upymodule.json").write_text('{"name": "Game", "pythonModules": {"scipy": "1.10"}}')
    assert main(["example", str(tmp_path)]) == 0
    script = tmp_path / "Content" / "Scripts" / "mnist_example.py"
    script.write_text("edited")
    assert main(["example", str(tmp_path)]) == 0
    assert script.read_text() == "edited"
    assert "is unchanged" in capsys.readouterr().out
    modules = json.loads((tmp_path / "upymodule.json").read_text())["pythonModules"]
    assert modules == {"scipy": "1.10", "mlxtend": "latest"}


@pytest.mark.slow
def test_the_example_learns_to_read_the_sample_digits(native, tmp_path):
    native("tfue-player")
    main(["example", str(tmp_path)])
    steps = []
    for digit in range(10):
        picture = Image.open(ROOT / "samples" / "digits" / f"{digit}.png").convert("L")
        np.save(
            tmp_path / f"{digit}.npy", np.float32(picture.resize((28, 28), Image.Resampling.BILINEAR))[..., None] / 255
        )
        steps += ["--tensor", f"{digit}.npy"]
    steps += ["--texture", ROOT / "samples" / "digits" / "9.png"]
    command = [sys.executable, "-m", "tfue", "play", "Content/Scripts/mnist_example.py", "--python", sys.executable]
    output = subprocess.check_output([*command, "--json", *steps], cwd=tmp_path, encoding="utf-8")
    answers = [each["data"] for each in map(json.loads, output.splitlines()) if each["event"] == "OnInputResults"]
    assert sum(json.loads(answer)["prediction"] == digit for digit, answer in enumerate(answers)) >= 8
    assert json.loads(answers[10])["scores"] == pytest.approx(json.loads(answers[9])["scores"], abs=1e-3)


@pytest.mark.slow
def test_the_sample_actors_add_and_read_a_digit(run_case, tmp_path):
    scripts = tmp_path / "Project" / "Content" / "Scripts"
    shutil.copytree(ROOT / "Content" / "Scripts", scripts, ignore=shutil.ignore_patterns("models"))
    run_case("TheSampleActorsAddAndReadADigit")
