"""What makes a `@tfue.kept` loader run again."""

import pytest

import tfue

SCRIPT = """
import enum, types
from dataclasses import dataclass
import numpy as np
import tfue
import kept_helper
from TFPluginAPI import TFPluginAPI

class Size(enum.Enum):
    SMALL = "size 1"

class Config:
    name = "class 1"

@dataclass
class Options:
    name: str = "default 1"
    other: str = ""

OPTIONS = Options(other="instance 1")
SPACE = types.SimpleNamespace(name="space 1")
TABLE = {"names": ["table 1"]}
WEIGHTS = np.array(["array 1"])
UNUSED = "unused 1"

class Script(TFPluginAPI):
    path = "attribute 1"

    @tfue.kept
    def load(self, size):
        self.loads = getattr(self, "loads", 0) + 1
        parts = Config.name, OPTIONS.name, OPTIONS.other, SPACE.name, TABLE["names"][0], str(WEIGHTS[0])
        return [*parts, size.value, self.path, kept_helper.name(), "code 1"]

    def onSetup(self):
        self.model = self.load(Size.SMALL)
        assert self.load(size=Size.SMALL) is self.model

def getApi():
    return Script()
"""
HELPER = 'SUFFIX = "helper 1"\ndef name(): return SUFFIX\ndef spare(): return "unused 1"'


def load(folder, edited=""):
    for name, source in {"script.py": SCRIPT, "kept_helper.py": HELPER}.items():
        (folder / name).write_text("\n" * len(edited) + source.replace(f'"{edited} 1"', f'"{edited} 2"'))
    return tfue.load_script(folder / "script.py").model


@pytest.mark.parametrize(
    "part", ["class", "default", "instance", "space", "table", "array", "size", "attribute", "helper", "code"]
)
def test_an_edit_of_what_it_uses_runs_it_again(tmp_path, part):
    assert f"{part} 1" in load(tmp_path)
    assert f"{part} 2" in load(tmp_path, part)


def test_any_other_edit_does_not(tmp_path):
    assert load(tmp_path) is load(tmp_path, "unused")
