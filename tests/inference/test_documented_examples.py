import subprocess
import sys

import pytest

from tests.manual import examples


@pytest.mark.parametrize("index", [0, pytest.param(1, marks=pytest.mark.unsanitized)])
def test_the_examples_of_accelerate_predict_and_export(tmp_path, monkeypatch, index):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(examples("guides/accelerate.md", "python")[index], names)
    assert names["scores"].shape == (1, 2)
    assert (tmp_path / "models" / "scores.onnx").is_file()


def test_the_example_script_runs_with_no_game(tmp_path):
    script, *_, debugging = examples("reference/python-api.md", "python")
    (tmp_path / "average.py").write_text(script)
    run = subprocess.run([sys.executable, "-c", debugging + "api.forget('x')"], cwd=tmp_path, capture_output=True)
    assert b'Forgot: {"reason":"x"}' in run.stdout, run.stderr
