"""docs/guides/vision.md, from the download to the sample actor, with the real ResNet-18."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import matplotlib.cbook
import pytest
from PIL import Image

import dev
from tests.manual import examples
from tests.unreal.conftest import cases_program, run_case  # noqa: F401
from tests.unreal.test_models import stage_onnx_runtime

pytestmark = pytest.mark.slow


def test_the_guide_labels_pictures_from_a_script_then_with_no_python(tmp_path, monkeypatch, run_case):  # noqa: F811
    project = tmp_path / "Project"
    made = shutil.ignore_patterns("Models", "upymodule.lock", "Intermediate")
    shutil.copytree(dev.ROOT / "samples/vision", project / "samples/vision", ignore=made)
    monkeypatch.chdir(project)
    monkeypatch.setenv("TFUE_HOME", str(tmp_path / "home"))
    blocks = examples("guides/vision.md", "sh")
    play, run = (shlex.split(block.replace("\\\n", ""))[1:] for block in blocks[:2])

    def tfue(*arguments):
        return subprocess.check_output([dev.TOOLS / "tfue", *arguments, "--json"], encoding="utf-8")

    events = map(json.loads, tfue(*play, "--python", sys.executable).splitlines())
    clock, light = (
        json.loads(each["data"])[0] for each in events if each["event"] == "OnInputResults" and "score" in each["data"]
    )
    assert clock["label"] in ("analog clock", "wall clock") and light["label"] == "traffic light"

    best = json.loads(tfue(*run))["classes"][0]
    assert (best["label"], best["score"]) == (clock["label"], pytest.approx(clock["score"], abs=0.02))
    photograph = matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)
    on_portrait = [re.sub(r"\S*clock.png", photograph, word) for word in run]
    assert json.loads(tfue(*on_portrait))["classes"][0]["label"] in ("military uniform", "bow tie", "suit")

    picture = Image.open("samples/vision/pictures/traffic_light.png").convert("RGBA")
    (tmp_path / "picture.bgra").write_bytes(picture.tobytes("raw", "BGRA"))
    stage_onnx_runtime(project)
    assert run_case("TheVisionSampleNamesWhatItsCameraSees", PATH="").startswith("traffic light (")
