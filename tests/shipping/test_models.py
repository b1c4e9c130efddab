"""`tfue package` and real ONNX models."""

import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

from tests.packages.workshop import write
from tests.shipping.stand_in_engine import staged
from tfue.errors import TfueError
from tfue.shipping.onnx_files import WAYS_TO_TENSORS, external_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="packages for Windows from Linux")


def save_model(file, operator="Add", domain="", **options):
    """Gives 2 + 3, with the 2 in an initializer and the 3 in a constant inside a branch."""
    two, three = (numpy_helper.from_array(np.full(300, n, np.float32), f"n{n}") for n in (2, 3))
    output = lambda name: [helper.make_tensor_value_info(name, TensorProto.FLOAT, [300])]  # noqa: E731
    branch = helper.make_graph([helper.make_node("Constant", [], ["c"], value=three)], "branch", [], output("c"))
    nodes = [
        helper.make_node("If", ["flag"], ["x"], then_branch=branch, else_branch=branch),
        helper.make_node(operator, ["n2", "x"], ["y"], domain=domain),
    ]
    flag = helper.make_tensor_value_info("flag", TensorProto.BOOL, [])
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("mine", 1)]
    graph = helper.make_graph(nodes, "sum", [flag], output("y"), [two])
    (file.parent / options.get("location", "none")).parent.mkdir(parents=True, exist_ok=True)
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    onnx.save(model, file, save_as_external_data=bool(options), convert_attribute=True, **options)
    return file


@pytest.mark.parametrize(
    ("options", "weights"),
    [
        ({}, []),
        ({"location": "sum.onnx_data"}, ["sum.onnx_data"]),
        ({"location": ".größe/w.bin"}, [".größe/w.bin"]),
        ({"all_tensors_to_one_file": False}, ["n2", "n3"]),
    ],
)
def test_a_game_gets_the_files_that_its_models_name_and_onnx_runtime(workshop, package, options, weights):
    save_model(workshop.project / "Content/Models/sum.onnx", **options)
    write(workshop.project / "Content/Models/notes.bin")
    status, output = package("--packages", "none")
    assert (status, "not checked" in output) == (0, False), output
    assert staged(workshop) == {
        *(f"Content/Models/{name}" for name in ("sum.onnx", *weights)),
        *(f"Binaries/Win64/OnnxRuntime/{name}" for name in ("onnxruntime.dll", "tfue-shipped.json")),
    }
    session = onnxruntime.InferenceSession(workshop.project / "Saved/Packaged/Windows/Game/Content/Models/sum.onnx")
    assert set(session.run(None, {"flag": np.array(True)})[0]) == {5}


@pytest.mark.parametrize("route", [[], ["--for-build"], ["--stage-into"]])
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("w.bin", None, "does not exist"), ("w.bin", "cut", "does not load"), ("sum.onnx", "version https", "git lfs")],
)
def test_a_model_that_would_not_load_stops_every_route(workshop, package, route, name, content, cause):
    model = save_model(workshop.project / "Content/sum.onnx", location="w.bin")
    write(model.with_name(name), content) if content else model.with_name(name).unlink()
    (workshop.folder / "Windows/Game").mkdir(parents=True)
    status, output = package("--packages", "none", *route, *[workshop.folder / "Windows"] * ("--stage-into" in route))
    assert (status, cause in output, "sum.onnx" in output) == (1, True, True), output
    assert not (workshop.project / "Saved").exists()


def test_an_unknown_operator_passes_only_where_a_script_could_supply_it(workshop, package):
    save_model(workshop.project / "Content/Scripts/sum.onnx", "Special", "mine")
    assert package("--packages", "none")[0] == 1
    status, output = package()
    assert (status, "supplies this operator" in output) == (0, True)


def test_models_are_checked_with_the_version_that_the_game_gets(workshop, package):
    save_model(workshop.project / "Content/sum.onnx")
    code = "from unittest.mock import Mock\nSessionOptions = GraphOptimizationLevel = Mock()\n"
    code += "InferenceSession = Mock(side_effect=ValueError('too new for me'))"
    workshop.wheel("onnxruntime", "1.21", code=code, files={"onnxruntime/capi/onnxruntime.dll": ""})
    workshop.manifest({"onnxruntime": "==1.21"})
    assert "does not load in ONNX Runtime 1.21: too new for me" in package("--packages", "none")[1]


def test_every_way_to_a_tensor_in_onnxs_own_schema_is_followed():
    leads_to_tensor = {"TensorProto", *WAYS_TO_TENSORS}
    for name, message in onnx.ModelProto.DESCRIPTOR.file.message_types_by_name.items():
        kinds = {field.number: field.message_type.name for field in message.fields if field.message_type}
        assert {n: kind for n, kind in kinds.items() if kind in leads_to_tensor} == WAYS_TO_TENSORS.get(name, {})


@given(st.data())
def test_a_damaged_model_gives_a_list_or_a_message(tmp_path_factory, data):
    model = save_model(tmp_path_factory.mktemp("m") / "sum.onnx", location="w.bin")
    content = model.read_bytes()
    cut = data.draw(st.integers(0, len(content)))
    model.write_bytes(
        content[:cut] + data.draw(st.binary(max_size=3)) + content[cut + data.draw(st.integers(0, 400)) :]
    )
    try:
        assert external_files(model) in ([], [model.with_name("w.bin")])
    except TfueError as error:
        assert str(model) in str(error)


def test_a_model_in_another_plugin_is_staged_with_its_weights(workshop, package):
    save_model(workshop.project / "Plugins/Group/Other/Content/sum.onnx", location="w.bin")
    status, output = package("--packages", "none")
    assert status == 0, output
    assert staged(workshop) >= {f"Plugins/Group/Other/Content/{name}" for name in ("sum.onnx", "w.bin")}


def test_a_project_that_lists_the_webgpu_provider_ships_it_beside_the_library(workshop, package):
    names = ["onnxruntime_providers_webgpu.dll", "dxcompiler.dll", "D3D12/D3D12Core.dll"]
    files = {f"onnxruntime_ep_webgpu/{name}": "library" for name in names}
    files["onnxruntime_ep_webgpu-0.6.0.dist-info/licenses/LICENSE"] = "MIT"
    workshop.wheel("onnxruntime-ep-webgpu", "0.6.0", files=files)
    write(workshop.project / "upymodule.json", '{"pythonModules": {"onnxruntime-ep-webgpu": "0.5"}}')
    save_model(workshop.project / "Content/Models/sum.onnx")
    write(workshop.project / "Content/Models/sum.labels")
    status, output = package("--packages", "none")
    assert status == 0, output
    libraries = ["onnxruntime.dll", *names[:2], "WebGPU-LICENSE", "tfue-shipped.json"]
    assert staged(workshop) == {
        *(f"Content/Models/sum.{suffix}" for suffix in ("onnx", "labels")),
        *(f"Binaries/Win64/OnnxRuntime/{name}" for name in libraries),
    }
