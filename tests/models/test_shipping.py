import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.contract.game import class_source
from tests.packages.workshop import write
from tests.shipping.games import answer_in, play_line, write_line
from tests.shipping.stand_in_engine import staged
from tests.shipping.test_packaged_game import CONFINED, package_and_move, python  # noqa: F401
from tfue.locations import player_program
from tfue.shipping.runtime_downloads import downloads_in

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="packages from Linux")


@pytest.fixture
def commit(workshop, hub):
    """Of a project with a model of each kind, in which each has a file w.bin."""
    write(workshop.project / "Content/Scripts/inside/w.bin", "inside")
    write(workshop.folder / "outside/w.bin", "outside")
    models = {
        "all": "hf:acme/ears",
        "part": {"source": "hf:acme/ears", "files": ["w.bin"]},
        "inside": {"source": "Content/Scripts/inside", "license": "proprietary"},
        "outside": "../../outside",
    }
    workshop.manifest({}, models=models)
    return hub.publish("acme/ears", {"w.bin": "hub", "c.json": "{}", "LICENSE": "terms"}, licence="gpl-3.0")


def test_each_file_is_staged_once_with_the_licences_and_downloads_are_warned_of(workshop, package, commit):
    write(workshop.project / "Content/Scripts/talk.py", "import transformers\ntransformers.pipeline('summarization')")
    asks = "from tfue import model_path as path\npath('ALL')\npath('nose')"
    write(workshop.project / "Content/Scripts/asks.py", asks)
    status, output = package()
    assert status == 0, output
    assert 'asks.py, line 3: no upymodule.json declares "nose"' in output and "asks.py, line 2" not in output
    models = "Binaries/Win64/Models"
    assert {each for each in staged(workshop) if each.startswith(models) or each.endswith("w.bin")} == {
        *(f"{models}/ears-{commit[:8]}/{name}" for name in ("w.bin", "c.json", "LICENSE")),
        *(f"{models}/{name}" for name in ("outside-2/w.bin", "LICENSES.txt", "tfue-shipped.json")),
        "Content/Scripts/inside/w.bin",
    }
    game = workshop.project / "Saved/Packaged/Windows/Game"
    for text in (output, (game / models / "LICENSES.txt").read_text()):
        assert f"all: hf:acme/ears@{commit}, 10 bytes, licence: gpl-3.0" in text
        assert "licence: proprietary" in text
    assert 'Nothing states the licence of "outside"' in output
    assert "talk.py, line 2: transformers.pipeline would download" in output
    assert str(workshop.folder) not in (game / models / "tfue-shipped.json").read_text()

    workshop.manifest({}, models={"all": "hf:acme/wrong"})
    status, output = package()
    assert (status, "no such model" in output) == (1, True)
    workshop.manifest({}, models={"all": "."})
    assert "the whole project" in package()[1]
    workshop.manifest({})
    assert package()[0] == 0
    assert not (game / models).exists()


@pytest.mark.parametrize(
    ("code", "warns"),
    [
        ("AutoModel.from_pretrained('openai/whisper-tiny')", True),
        ("NAME = 'a/b'\nclass A:\n  def f(self): AutoModel.from_pretrained(NAME)", True),
        ("from huggingface_hub import hf_hub_download as get\nget(repo, 'x')", True),
        ("import tensorflow as tf\ntf.keras.datasets.mnist.load_data()", True),
        ("from keras.applications import ResNet50\nResNet50()", True),
        ("from faster_whisper import WhisperModel\nWhisperModel('tiny', device='cpu')", True),
        ("import timm\ntimm.create_model('resnet18', pretrained=True)", True),
        ("import onnx_asr\nonnx_asr.load_model('whisper', tfue.model_path('ears'))", False),
        ("AutoModel.from_pretrained(tfue.model_path('ears'))", False),
        ("from transformers import pipeline\npipeline('asr', model=str(tfue.model_path('ears')))", False),
        ("AutoModel.from_pretrained('script.py')  # a path in the project", False),
        (
            "import keras\nkeras.applications.ResNet50(weights=None); keras.applications.vgg16.preprocess_input(x)",
            False,
        ),
        ("keras.models.load_model('m.keras')  # snapshot_download('a/b')", False),
        ("print 'not Python 3'", False),
    ],
)
def test_calls_that_download_are_told_from_those_that_do_not(tmp_path, code, warns):
    assert bool(list(downloads_in(write(tmp_path / "script.py", code), tmp_path))) == warns


SHIPPED_SCRIPT = """
    def onJsonInput(self, _):
        import debugpy, tfue
        debugpy.listen(0)
        debugpy.wait_for_client()
        breakpoint()
        return [(tfue.model_path(name) / "w.bin").read_text() for name in ("all", "part", "inside", "outside")]
"""


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["bundled", "first-run"])
def test_a_moved_game_has_its_models_with_no_hub_and_no_debugger(workshop, hub, tfue, commit, python, mode):  # noqa: F811
    workshop.real_runtime()
    workshop.wheel("uv", "1.0", files={"uv-1.0.data/scripts/uv": Path(sys.executable).with_name("uv").read_bytes()})
    workshop.wheel("debugpy", "1.0", code="def listen(*_): raise SystemExit('listening')")
    write(workshop.project / "Content/Scripts/requirements.txt", "debugpy")
    write_line(workshop.project, class_source(SHIPPED_SCRIPT))
    game = package_and_move(tfue, workshop.project, python, "--packages", mode)
    for folder in (workshop.home, workshop.folder / "outside"):
        shutil.rmtree(folder)
    hub.go_away()
    confined = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-c", CONFINED, game, player_program()]
    events = list(play_line(game, "auto", command=confined if mode == "bundled" else (), debug=True, debug_waits=True))
    assert answer_in(events) == ["hub", "hub", "inside", "outside"]
    assert "does nothing in a packaged game" in json.dumps([event.data for event in events])
    assert not (workshop.home / "models").exists()
    status, output = tfue("play", game / "Game/Content/Scripts/line.py", "--input", "2")
    assert status == 0 and '"inside"' in output, output
