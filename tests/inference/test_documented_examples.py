import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


def examples(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("index", [0, pytest.param(1, marks=pytest.mark.unsanitized)])
def test_the_examples_of_accelerate_predict_and_export(tmp_path, monkeypatch, index):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(examples("accelerate.md")[index], names)
    assert names["scores"].shape == (1, 2)
    assert (tmp_path / "models" / "scores.onnx").is_file()


def test_the_example_script_runs_with_no_game(tmp_path):
    script, *_, debugging = examples("python-api.md")
    (tmp_path / "average.py").write_text(script)
    run = subprocess.run([sys.executable, "-c", debugging + "api.forget('x')"], cwd=tmp_path, capture_output=True)
    assert b'Forgot: {"reason":"x"}' in run.stdout, run.stderr
