"""The package as users install it, far from the checkout."""

import subprocess
import sys
import zipfile

import pytest

import dev
from tests.compiler_cache import compiler_cache
from tests.play.command import play, results_of
from tests.server.servers import GAME_SETTINGS, running

pytestmark = pytest.mark.slow

SCRIPT = """
import tfue
from mlpluginapi import MLPluginAPI

class Where(MLPluginAPI):
    def on_json_input(self, _):
        return tfue.__file__

def get_api():
    return Where.get_instance()
"""


@pytest.fixture(autouse=True)
def cached_compiler(tmp_path, monkeypatch):
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))  # where uv unpacks the source archive
    for name, value in compiler_cache(tmp_path).items():
        monkeypatch.setenv(name, value)


def install_and_play(folder, source):
    subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
    tools = folder / "env" / dev.TOOLS.name
    subprocess.run([tools / "python", "-m", "pip", "install", "--quiet", source], check=True)
    (folder / "where.py").write_text(SCRIPT)
    done = play("where.py", "--input", "0", "--json", python=tools / "python", tfue=[tools / "tfue"], cwd=folder)
    [runtime] = results_of(done)
    assert runtime.startswith(str(folder / "env"))
    with running("host", folder, python=tools / "python", tfue=[tools / "tfue"]) as host:
        steps = ["--input", "0", "--json", "--placement", host.address]
        assert results_of(play("where.py", *steps, cwd=folder, env=GAME_SETTINGS["environment"])) == [runtime]


def test_the_wheel_holds_the_player_and_the_plugin_and_plays_a_script(tmp_path):
    # By way of the source archive, so that this also shows the archive to be whole.
    subprocess.run([dev.TOOLS / "uv", "build", "--quiet", "--out-dir", tmp_path, dev.ROOT], check=True)
    [wheel] = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"tfue"}
    assert "tfue/_plugin/TensorFlow/TensorFlow.uplugin" in names
    install_and_play(tmp_path, wheel)

    (tmp_path / "Game.uproject").write_text("{}")
    subprocess.run([tmp_path / "env" / dev.TOOLS.name / "tfue", "install", tmp_path], check=True)
    for name in ("TensorFlow.uplugin", "Content/Scripts/upypip.py", "Content/Scripts/tfue/runtime/start.py"):
        assert (tmp_path / "Plugins/TensorFlow" / name).is_file()


@pytest.mark.exhaustive
def test_an_install_from_a_git_address_plays_a_script(tmp_path):
    install_and_play(tmp_path, f"git+{dev.ROOT.as_uri()}")
