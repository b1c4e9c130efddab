"""Makes small models, and runs them with `tfue run`."""

import ctypes.util
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from PIL import Image

from tfue.cli.main import main
from tfue.locations import onnx_runtime_library

SOFTWARE_DRIVER = Path("/usr/lib/chromium/vk_swiftshader_icd.json")
SOFTWARE_GPU = {"ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1", "VK_ICD_FILENAMES": str(SOFTWARE_DRIVER)}


def parse(graph):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : 21, "ai.onnx.ml" : 1]> model {graph}')


def echo(port):
    return f"({port} x) => ({port} y) {{ y = Identity(x) }}"


def giving(*arrays):
    """A model that takes a picture of 64 x 64, and gives these."""
    constants = [onnx.numpy_helper.from_array(array, f"c{index}") for index, array in enumerate(arrays)]
    nodes = [onnx.helper.make_node("Identity", [each.name], [f"out{each.name}"]) for each in constants]
    ports = [onnx.helper.make_tensor_value_info(f"out{each.name}", each.data_type, None) for each in constants]
    model = parse(echo("float[1, 3, 64, 64]"))
    model.graph.CopyFrom(onnx.helper.make_graph(nodes, "giving", model.graph.input, ports, constants))
    return model


class Runner:
    """run(model, *arguments): a model is a graph's text or a ModelProto. An argument that is no text is an input:
    an array, a tuple of them, a picture or a JSON value.
    """

    def __init__(self, folder, capsys):
        self.folder, self._capsys, self._count = folder, capsys, 0

    def __call__(self, model, *arguments, **named):
        status, printed = self._run(model, *arguments, "--json", **named)
        assert status == 0, printed.err
        result = SimpleNamespace(**json.loads(printed.out))
        result.values = {each["name"]: np.load(each["files"][0]) for each in result.outputs if each.get("files")}
        return result

    def error(self, model, *arguments, **named):
        status, printed = self._run(model, *arguments, **named)
        assert status in (1, 2) and "ended the player" not in printed.err, printed.err
        return printed.err

    def text(self, model, *arguments, **named):
        return self._run(model, *arguments, **named)[1].out

    def _run(self, model, *arguments, **named):
        file = model if isinstance(model, Path) else self.folder / "model.onnx"
        if file is not model:
            onnx.save(parse(model) if isinstance(model, str) else model, file)
        words = [each if isinstance(each, str) else f"--input={self._save(each)}" for each in arguments]
        words += [f"--input={name}={self._save(value)}" for name, value in named.items()]
        return main(["run", str(file), "--out", str(self.folder / "out"), *words]), self._capsys.readouterr()

    def _save(self, value):
        self._count += 1
        file = self.folder / str(self._count)
        if isinstance(value, Path):
            return value
        if isinstance(value, Image.Image):
            value.save(file := file.with_suffix(".png"))
        elif isinstance(value, tuple):
            np.savez(file := file.with_suffix(".npz"), *value)
        elif isinstance(value, np.ndarray):
            np.save(file := file.with_suffix(".npy"), value)
        else:
            (file := file.with_suffix(".json")).write_text(json.dumps(value))
        return file


@pytest.fixture
def run(tmp_path, capsys):
    return Runner(tmp_path, capsys)


@pytest.fixture
def software_gpu(monkeypatch):
    """Gives the processes that a test starts a GPU: SwiftShader, which runs Vulkan on the CPU."""
    assert SOFTWARE_DRIVER.exists() and ctypes.util.find_library("vulkan"), "Install Debian's chromium and libvulkan1."
    for name, value in SOFTWARE_GPU.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def without_gpu(tmp_path, monkeypatch):
    """ONNX Runtime's library with no provider beside it."""
    library = onnx_runtime_library(sys.path)
    (folder := tmp_path / "packages" / "onnxruntime" / "capi").mkdir(parents=True)
    (folder / library.name).symlink_to(library)
    monkeypatch.setattr("tfue.extras.onnx_runtime_library", lambda _: folder / library.name)
