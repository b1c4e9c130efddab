"""How the voice commands sample matches a transcript to its list."""

import runpy
import sys
from unittest import mock

import pytest

from dev import ROOT
from tfue.locations import plugin_folder, scripts_folder


@pytest.fixture(scope="module")
def sample():
    """Without its recogniser, which the slow tests run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(scripts_folder(plugin_folder()))
        patch.setitem(sys.modules, "onnx_asr", mock.Mock())
        return runpy.run_path(str(ROOT / "samples/voice_commands/Content/Scripts/voice_commands.py"))


@pytest.mark.parametrize(
    ("heard", "command"),
    [
        ("Would you OPEN a door, please?", "open_door"),
        ("Turn the light on.", "lights_on"),
        ("Stop, and turn off the lights!", "lights_off"),
        ("Open the window.", None),
        ("Open the door and close the door.", None),
        ("Do not open the door.", None),
        ("I can\u2019t stop.", None),
        ("", None),
    ],
)
def test_the_longest_phrase_wins_unless_it_ties_or_is_negated(sample, heard, command):
    assert sample["match"](heard, sample["COMMANDS"]) == command
