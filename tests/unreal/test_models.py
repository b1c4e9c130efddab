"""The ONNX nodes and the vision component on the stand-in engine, in a game with no Python: cases/ModelCases.cpp."""

import sys

import onnx
import pytest

from tests.onnx_models.running import echo, parse, software_gpu  # noqa: F401
from tfue.locations import onnx_runtime_library

PORTS = {"whole": "int64[1]", "real": "double[1]", "words": "string[2]", "huge": "uint64[1]", "nothing": "float[N, 3]"}
MODELS = {
    "echo": "({}) => ({}) {{ {} }}".format(
        ", ".join(f"{port} {name}" for name, port in PORTS.items()),
        ", ".join(f"{port} {name}_out" for name, port in PORTS.items()),
        " ".join(f"{name}_out = Identity({name})" for name in PORTS),
    ),
    "sequence": echo("seq(float[N])"),
    "classes": """(float[N, 2] x) => (seq(map(string, float)) y)
        { y = ai.onnx.ml.ZipMap<classlabels_strings = ["dog", "cat"]>(x) }""",
    "planes": "(float[1, 3, 2, 2] x) => (float[1, 3, 2, 2] y) { y = Relu(x) }",
}


def stage_onnx_runtime(project):
    (folder := project / "Binaries" / "Linux" / "OnnxRuntime").mkdir(parents=True)
    (folder / "libonnxruntime.so").symlink_to(onnx_runtime_library(sys.path))
    return folder


@pytest.fixture
def libraries(tmp_path):
    (content := tmp_path / "Project" / "Content").mkdir(parents=True)
    for name, graph in MODELS.items():
        onnx.save(parse(graph), content / f"{name}.onnx")
    return stage_onnx_runtime(content.parent)


@pytest.mark.parametrize(
    "case",
    [
        "ModelNodesLoseNoValue",
        "ModelNodesTakeSequencesAndGiveClassMaps",
        "TheVisionComponentRunsOnATexture",
        "ACameraFeedsAModelUntilItIsStoppedOrFails",
    ],
)
def test_in_a_packaged_game(run_case, libraries, case):
    run_case(case, PATH="")


def test_a_game_without_the_provider_says_so(run_case, libraries):
    chosen, asked = run_case("ModelNodesSayWhichDeviceRuns", PATH="").splitlines()
    assert chosen.startswith("the CPU: the GPU needs the package") and "cannot run on the GPU" in asked


@pytest.mark.slow
@pytest.mark.usefixtures("software_gpu")
def test_a_game_finds_the_provider_beside_its_library(run_case, libraries):
    from onnxruntime_ep_webgpu import get_library_path

    (libraries / "libonnxruntime_providers_webgpu.so").symlink_to(get_library_path())
    chosen, asked = run_case("ModelNodesSayWhichDeviceRuns", PATH="").splitlines()
    assert " ms a run" in chosen and asked == "the GPU, as asked."
