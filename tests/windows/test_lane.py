import json

import pytest

from tests.packages.workshop import write
from tests.shipping.games import KERAS_SCRIPT, NUMPY_SCRIPT, write_line
from tfue.cli.main import main
from tfue.packages.plan import Plan

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("placement", "files"),
    [
        ("embedded", ["binary_values", "calls", "training"]),
        ("process", ["binary_values", "child_processes"]),
        pytest.param("embedded", [], marks=pytest.mark.exhaustive),
        pytest.param("process", ["plays", "saves"], marks=pytest.mark.exhaustive),
    ],
    ids=["embedded", "in a child", "all of it, embedded", "a child's end"],
)
def test_the_contract_holds(windows, placement, files):
    """A child runs only what can differ there: how it starts and ends, its link, and the memory that it shares."""
    chosen = [f"tests/contract/test_{name}.py" for name in files] or ["tests/contract"]
    assert windows.pytest_under_wine(*chosen, f"--placements={placement}", "-n", "2").returncode == 0


def test_installs_lock_switch_and_clean_up_by_windows_rules(windows):
    chosen = "second_editor or killed_install or old_goes or long_project or wheel_file or doctor_names or at_once"
    assert windows.pytest_under_wine("tests/packages", "-k", chosen, "-n", "2").returncode == 0


@pytest.mark.exhaustive
def test_a_manifest_installs_from_a_wheel_folder_and_keras_trains_and_predicts(windows, tmp_path):
    script = write_line(tmp_path / "Größe 猫", KERAS_SCRIPT)
    wheels = windows.download_wheels(Plan(tmp_path).lines())
    variables = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wheels, "TFUE_HOME": tmp_path / "home", "UV_NO_CACHE": "1"}
    for placement in ("embedded", "process"):
        command = ["-m", "tfue", "play", script, "--input", "2", "--json", "--placement", placement]
        played = windows.wine(windows.PYTHON, *command, **variables)
        assert played.returncode == 0
        events = [json.loads(line) for line in played.stdout.splitlines() if line.startswith("{")]
        (answer,) = (json.loads(event["data"]) for event in events if event["event"] == "OnInputResults")
        assert answer["y"] == 6
        assert answer["python"].startswith(windows.windows_path(tmp_path / "home"))


def test_a_game_that_was_staged_on_linux_runs_on_windows(windows, tmp_path, monkeypatch):
    monkeypatch.setenv("TFUE_HOME", str(tmp_path / "home"))
    project, game = tmp_path / "project", tmp_path / "Program Files é"
    write_line(project, NUMPY_SCRIPT)
    write(project / "upymodule.json", '{"profile": "none"}')
    assert main(["install", str(project)]) == 0
    (game / "Game").mkdir(parents=True)
    options = ["--platform", "Win64", "--python", str(windows.BASE_PYTHON), "--stage-into", str(game)]
    assert main(["package", str(project), *options]) == 0
    played = windows.wine(windows.PYTHON, "-m", "tests.shipping.games", game, "embedded")
    staged = windows.windows_path(game / "Game/Binaries/Win64/Python")
    assert json.loads(played.stdout.splitlines()[-1]) == {"y": 6, "python": staged}
