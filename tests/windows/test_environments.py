import pytest

pytestmark = pytest.mark.slow


def test_games_are_launched_called_stepped_and_ended(windows):
    windows.build("ScriptedGame")
    chosen = "one_seed or fifty or dead_game or beyond_the_timeout or as_often_as or never_connects or large_steps"
    needs_minari = "--ignore=tests/rl/test_recordings.py"
    assert windows.pytest_under_wine("tests/rl", needs_minari, "-k", chosen).returncode == 0


CLOSES_ITS_CONSOLE = """
import ctypes, os, threading, time
from tfue.rl import interruption

def close():  # as Windows does it
    ctypes.windll.kernelbase.CtrlRoutine(2)
    os._exit(0)

with interruption.deferred():
    threading.Thread(target=close).start()
    try:
        while True:
            interruption.check()
    except KeyboardInterrupt:
        time.sleep(0.5)
        print("saved", flush=True)
"""


def test_a_closed_console_waits_for_the_save(windows):
    assert windows.wine(windows.PYTHON, "-c", CLOSES_ITS_CONSOLE).stdout.split() == ["saved"]
