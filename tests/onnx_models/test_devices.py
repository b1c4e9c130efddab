"""The WebGPU path, for real, on a Vulkan driver that needs no GPU. That proves the path, and not its speed."""

import re
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

from tests.onnx_models.running import echo, parse
from tests.policy.game import Game, write_policy
from tests.training.quiz import field
from tfue.inference import devices
from tfue.policy.layout import PolicyLayout

# Slow enough on any CPU for Auto to try the GPU, and quick on a software driver.
ARCS = "(float[200000] x, float[1] w) => (float[200000] y) { a = Mul(x, w) y = Atan(a) }"
FEED = {"x": np.linspace(-5, 5, 200_000, dtype=np.float32), "w": np.float32([0.5])}
COMPARED = r"the (CPU: \S+ ms a run, against \S+ ms on the GPU|GPU: \S+ ms a run, against \S+ ms on the CPU)\."


@pytest.mark.usefixtures("without_gpu")
def test_with_no_provider_auto_is_the_cpu_and_the_gpu_is_an_error(run):
    assert run(echo("float[1]"), [1]).device == "the CPU: the GPU needs the package onnxruntime-ep-webgpu."
    assert "cannot run on the GPU: the GPU needs the package" in run.error(echo("float[1]"), [1], "--device=gpu")


def test_a_damaged_provider_is_named(run, without_gpu):
    (run.folder / "packages/onnxruntime/capi/libonnxruntime_providers_webgpu.so").write_text("damaged")
    assert run(echo("float[1]"), [1]).device.startswith("the CPU: the WebGPU provider does not load")


@pytest.mark.slow
def test_with_no_driver_auto_is_the_cpu_and_the_gpu_is_an_error(run, software_gpu, monkeypatch):
    monkeypatch.setenv("VK_ICD_FILENAMES", str(run.folder / "none.json"))
    assert run(ARCS, **FEED).device.startswith("the CPU: it fails on the GPU")
    assert "cannot run on the GPU" in run.error(ARCS, "--device=gpu", **FEED)


@pytest.mark.slow
@pytest.mark.parametrize(("device", "report"), [("gpu", r"the GPU, as asked\."), ("auto", COMPARED)])
def test_each_device_gives_the_cpu_s_outputs(run, software_gpu, monkeypatch, device, report):
    monkeypatch.setenv("ORT_WEBGPU_EP_SHADER_DUMP_FILE", str(shaders := run.folder / "shaders.txt"))
    [expected] = onnxruntime.InferenceSession(parse(ARCS).SerializeToString()).run(None, FEED)
    result = run(ARCS, f"--device={device}", **FEED)
    assert re.fullmatch(report, result.device) and "@compute" in shaders.read_text()
    np.testing.assert_allclose(result.values["y"], expected, atol=1e-3)


@pytest.mark.slow
def test_auto_keeps_the_cpu_where_the_gpu_gives_other_outputs(run, software_gpu):
    graph = ARCS.replace("y = Atan(a)", "b = Atan(a) y = RandomNormalLike(b)")
    assert run(graph, **FEED).device == "the CPU: the GPU gives other outputs."


@pytest.mark.slow
@pytest.mark.parametrize("off_thread", [False, True])
def test_a_policy_acts_the_same_on_each_device(native, tmp_path, software_gpu, off_thread):
    layout = PolicyLayout((field("sight", "box", (4,)),), (field("move", "box", (2,), low=-9, high=9),), 0)
    file, game, actions = write_policy(tmp_path / "policy.onnx", layout), Game(native("PolicyGame"), tmp_path), {}
    for device in ("cpu", "gpu", "auto"):
        events = game.add(3, file, layout, device=device, off_thread=off_thread).frames(6).play()
        actions[device] = [event.value for event in events if event.kind == "act"]
        np.testing.assert_allclose(actions[device], actions["cpu"], atol=1e-4)
        if device == "gpu":
            assert [event.value for event in events if event.kind == "device"] == [f"{file} runs on the GPU, as asked."]
    assert len(actions["cpu"]) >= 12


ACCELERATE = """
import torch, tfue
class Arcs(torch.nn.Linear):
    def forward(self, x):
        return torch.atan(x + self.bias)
module, rows = Arcs(1, 1), torch.randn(1, 200_000)
for device in ("gpu", "auto"):
    predict = tfue.accelerate(module, device=device)
    for step in range(12):
        if step == 6:
            module.bias.data += 1
        torch.testing.assert_close(torch.tensor(predict(rows.numpy())), module(rows), atol=1e-3, rtol=0)
    print("device:", predict.device)
"""


@pytest.mark.slow
def test_accelerate_follows_the_weights_on_each_device(software_gpu, tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_WEBGPU_EP_SHADER_DUMP_FILE", str(shaders := tmp_path / "shaders.txt"))
    printed = subprocess.check_output([sys.executable, "-W", "error::RuntimeWarning", "-c", ACCELERATE], text=True)
    asked, chosen = re.findall("device: (.*)", printed)
    assert asked == "the GPU, as asked." and re.fullmatch(COMPARED, chosen) and "@compute" in shaders.read_text()


def test_accelerate_without_the_provider(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime_ep_webgpu", None)
    reports = []
    on_either = devices.DeviceChooser("auto", 1, reports.append).open(parse(ARCS).SerializeToString())
    assert on_either(["y"], FEED)[0].shape == on_either(["y"], FEED)[0].shape == (200_000,)
    assert reports == ["the CPU: the GPU needs the package onnxruntime-ep-webgpu."]
    for device, cause in [("gpu", "needs the package"), ("cuda", "one of cpu, gpu, auto")]:
        with pytest.raises(devices.TfueError, match=cause):
            devices.DeviceChooser(device, 1, print)
