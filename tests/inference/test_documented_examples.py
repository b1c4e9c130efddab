import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def examples(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_the_example_of_accelerate_predicts_and_exports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(examples("accelerate.md")[0], names)
    assert names["scores"].shape == (1, 2)
    assert (tmp_path / "models" / "scores.onnx").is_file()


def test_the_example_script_runs_with_no_game(tmp_path):
    script, debugging = examples("python-api.md")
    (tmp_path / "average.py").write_text(script)
    run = subprocess.run([sys.executable, "-c", debugging + "api.forget('x')"], cwd=tmp_path, capture_output=True)
    assert b'Forgot: {"reason":"x"}' in run.stdout, run.stderr
