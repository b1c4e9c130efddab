"""A command that lacks its extra says how to install it, in a way that fits how tfue was installed."""

import shutil
import subprocess
import sys

import pytest

from tfue import extras, locations

WITHOUT_AIOHTTP = """
import importlib.machinery, sys
sys.meta_path.insert(0, importlib.machinery.PathFinder)  # A copy in this folder then comes before an editable install.
sys.modules["aiohttp"] = None
from tfue.cli.main import main
sys.exit(main(["serve"]))
"""


def refusal(folder):
    done = subprocess.run([sys.executable, "-c", WITHOUT_AIOHTTP], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 1
    return done.stderr


def test_a_clone_is_told_to_install_from_the_clone(tmp_path):
    assert refusal(tmp_path) == 'tfue: this needs aiohttp. In a clone of tfue, run: pip install ".[serve]"\n'


def test_a_wheel_is_told_to_install_with_its_own_python(tmp_path):
    shutil.copytree(locations.plugin_package(), tmp_path / "tfue")
    (tmp_path / "tfue/_plugin/TensorFlow").mkdir(parents=True)
    message = refusal(tmp_path)
    assert "clone of" not in message
    assert sys.executable in message
    assert message.endswith('pip install "tfue[serve]"\n')


@pytest.mark.parametrize(("has_pip", "installer"), [(True, "pip"), (False, "uv pip")])
def test_an_environment_with_no_pip_is_told_to_use_uv(monkeypatch, has_pip, installer):
    monkeypatch.setattr(extras, "is_installed_wheel", lambda: True)
    monkeypatch.setattr(sys, "executable", "/My Tools/python")
    monkeypatch.setitem(sys.modules, "pip", pytest if has_pip else None)  # Any module will do, and None hides it.
    assert extras.how_to_install("rl") == f'Run: "/My Tools/python" -m {installer} install "tfue[rl]"'
