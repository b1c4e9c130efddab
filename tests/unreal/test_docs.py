import json
import re
import subprocess
import sys

import pytest

from tests.manual import examples, read_page
from tests.unreal.header_tool.parse import parse
from tests.unreal.modules import PLUGIN, STAND_IN, module_files

TYPES = {each.name[1:]: each for header in module_files(".h") for each in parse(header).types}
IN_NODE_REFERENCE = [
    "TensorFlowComponent",
    "TensorFlowAsyncCall",
    "TensorFlowResult",
    "TensorFlowResultLibrary",
    "TensorFlowTensor",
    "TensorFlowBlueprintLibrary",
    "TensorFlowImageOptions",
    "TensorFlowJsonLibrary",
    "TFAudioCaptureComponent",
    "TensorFlowSpeakerComponent",
    "TensorFlowFileComponent",
    "TensorFlowModelLibrary",
    "TensorFlowPredictionLibrary",
    "TensorFlowBoxOptions",
    "TensorFlowVisionComponent",
]


def squeezed(text):
    return "".join(text.split()).lower()


@pytest.mark.parametrize("name", IN_NODE_REFERENCE)
def test_the_reference_has_every_node(name):
    pages = ["reference/nodes.md", "reference/onnx.md", "reference/predictions.md", "guides/gpus.md"]
    reference = squeezed("".join(read_page(page) for page in pages))
    members = TYPES[name].functions + [each for each in TYPES[name].properties if each.access == "public"]
    titles = [each.specifiers.get("DisplayName", each.declared.name.removeprefix("b")) for each in members]
    assert [title for title in titles if squeezed(title) not in reference] == []


def test_every_redirect_leads_to_something_that_exists():
    text = (PLUGIN / "Config" / "DefaultTensorFlow.ini").read_text("utf-8")
    types = re.findall(r'(?:Class|Struct)Redirects=.*NewName="/Script/TensorFlow\.(\w+)"', text)
    assert types
    assert set(types) <= set(TYPES)
    for owner, function, name in re.findall(r'PropertyRedirects=\(OldName="(\w+)\.(?:(\w+)\.)?.*NewName="(\w+)"', text):
        pins = [pin for each in TYPES[owner].functions if each.declared.name == function for pin in each.parameters]
        assert name in [each.name for each in pins or [each.declared for each in TYPES[owner].properties]]


def test_the_redirects_are_the_same_in_an_engine_and_in_a_project_and_both_are_shipped():
    names = ["BaseTensorFlow.ini", "DefaultTensorFlow.ini"]
    in_engine, in_project = ((PLUGIN / "Config" / name).read_text("utf-8") for name in names)
    assert in_engine == in_project
    assert {f"/Config/{name}" for name in names} <= set((PLUGIN / "Config" / "FilterPlugin.ini").read_text().split())


def test_every_header_of_the_stand_in_names_its_evidence():
    headers = [each for each in STAND_IN.rglob("*.h") if each.parent.name != "StandIn"]
    assert [each.name for each in headers if "Evidence:" not in each.read_text("utf-8")] == []


@pytest.mark.slow
def test_the_guides_script_gives_seven(native, tmp_path):
    native("tfue-player")
    guide = read_page("guides/blueprints.md")
    (tmp_path / "adder.py").write_text(re.search("```python\n(.*?)```", guide, re.DOTALL)[1])
    command = [sys.executable, "-m", "tfue", "play", tmp_path / "adder.py", "--python", sys.executable, "--json"]
    output = subprocess.check_output([*command, "--input", re.search("`({.*?})`", guide)[1]], encoding="utf-8")
    assert {"event": "OnInputResults", "data": '{"sum":7}'} in map(json.loads, output.splitlines())


def test_the_guides_second_script_streams_and_shows_a_mask(run_case, tmp_path):
    scripts = tmp_path / "Project" / "Content" / "Scripts"
    scripts.mkdir(parents=True)
    (scripts / "guide.py").write_text(examples("guides/blueprint-streams.md", "python")[0])
    run_case("TheGuidesStreamAndMask")
