import pytest

pytestmark = pytest.mark.slow


def test_games_are_launched_called_stepped_and_ended(windows):
    windows.build("ScriptedGame")
    chosen = "one_seed or fifty or dead_game or beyond_the_timeout or as_often_as or never_connects or large_steps"
    needs_minari = "--ignore=tests/rl/test_recordings.py"
    assert windows.pytest_under_wine("tests/rl", needs_minari, "-k", chosen).returncode == 0
