import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import tfue
from tests.inference.settling import settle
from tfue.errors import TfueError

pytestmark = pytest.mark.unsanitized


@pytest.fixture
def torch():
    import torch

    torch.manual_seed(1)
    return torch


def rows(*shape):
    return np.random.default_rng(7).normal(size=shape).astype(np.float32)


def custom(torch, forward, **attributes):
    module = type("Custom", (torch.nn.Module,), {"forward": forward})()
    for name, value in attributes.items():
        setattr(module, name, value)
    return module


def test_it_follows_every_way_that_weights_change_and_leaves_the_module_training(torch):
    nn = torch.nn
    module = nn.Sequential(nn.Conv2d(2, 3, 2), nn.BatchNorm2d(3), nn.Dropout(), nn.Flatten(), nn.Linear(12, 2))
    module.to(memory_format=torch.channels_last)
    x, last = rows(4, 2, 3, 3), module[-1]
    fast, optimizer = tfue.accelerate(module, x[:1]), torch.optim.SGD(module.parameters(), 0.1)

    def step():
        module(torch.tensor(x)).sum().backward()
        optimizer.step()

    for change in (
        step,
        lambda: module[0].weight.data[0, 0].add_(1),
        lambda: last.bias.detach().numpy().fill(3),
        lambda: setattr(last.bias, "data", torch.ones(2)),
        lambda: setattr(last, "bias", nn.Parameter(torch.zeros(2))),
        lambda: module.append(nn.Tanh()),
    ):
        before = settle(fast, x)
        change()
        after = fast(x)
        assert all(each.training for each in module.modules())
        assert not np.allclose(after, before)
        np.testing.assert_allclose(after, module.eval()(torch.tensor(x)).detach(), atol=1e-4)
        module.train()


def test_weights_that_a_closure_reaches_are_followed(torch):
    linear = torch.nn.Linear(200, 200).requires_grad_(False)
    module, x = custom(torch, lambda self, x: self.linear(x) + linear.weight[0], linear=linear), rows(1, 200)
    fast = tfue.accelerate(module, x)
    for _ in range(4):
        settle(fast, x)
        linear.weight += 0.1
        np.testing.assert_allclose(fast(x), module(torch.tensor(x)), atol=1e-4)


def test_a_large_matrix_is_followed(torch):
    table = torch.nn.Embedding(1000, 100)
    fast = tfue.accelerate(table)
    for value, change in enumerate(
        (
            lambda: table.weight.data.zero_(),
            lambda: setattr(table.weight, "data", torch.ones(1000, 100)),
            lambda: table.weight.data.add_(1),
        )
    ):
        settle(fast, [[7]])
        change()
        assert (fast([[7]]) == value).all()


def test_several_inputs_of_any_length_and_nested_outputs(torch):
    def forward(self, tokens, scale):
        steps, (hidden, _) = self.lstm(self.embedding(tokens))
        return {"last": steps[:, -1] * scale, "state": (hidden, None)}

    parts = {"embedding": torch.nn.Embedding(9, 3), "lstm": torch.nn.LSTM(3, 2, batch_first=True)}
    module = custom(torch, forward, **parts, lock=threading.Lock())
    fast = tfue.accelerate(module)
    with pytest.raises(TfueError, match="scale"):
        fast([[1, 8]])
    for tokens in ([[1, 8]], [[1, 2, 3]], [[0, 4, 4, 2]] * 3):
        scale = [[0.5]] * len(tokens)
        ours = settle(fast, {"tokens": tokens, "scale": scale})
        theirs = module(torch.tensor(tokens), torch.tensor(scale))
        np.testing.assert_allclose(ours["last"], theirs["last"].detach(), atol=1e-5)
        np.testing.assert_allclose(ours["state"][0], theirs["state"][0].detach(), atol=1e-5)
        assert ours["state"][1] is None


def test_doubles_are_narrowed_only_for_a_module_that_fails_on_them(torch):
    linear = torch.nn.Linear(1, 1)
    far = np.array([[1e9 + 0.5]])
    centred = custom(torch, lambda self, x: self.linear((x - 1e9).float()), linear=linear)
    expected = linear(torch.tensor([[0.5]])).item()
    assert settle(tfue.accelerate(centred), far).item() == pytest.approx(expected)
    assert settle(tfue.accelerate(linear), far - 1e9).item() == pytest.approx(expected)


def test_a_shape_that_the_trace_keeps_is_converted_again_until_there_are_too_many(torch):
    fast = tfue.accelerate(custom(torch, lambda _, x: x / len(x)))
    with pytest.warns(RuntimeWarning, match="too many"):
        for size in range(1, 12):
            for _ in range(3):
                np.testing.assert_allclose(fast(np.ones((size, 1), np.float32)), 1 / size)


def test_the_operations_that_we_rewrite_agree_with_pytorch(torch):
    def forward(_, x):
        picked = torch.take_along_dim(x, x[:1].argsort(dim=1, stable=True), 1)
        return picked, x // 3, x.long() // -3, torch.expm1(-x.abs()), torch.nn.functional.rms_norm(x, [4]), x.data * 2

    module = custom(torch, forward)
    fast = tfue.accelerate(module)
    for x in (rows(5, 4) * 20, rows(5, 4) * 1e-6):
        for ours, theirs in zip(settle(fast, x), module(torch.tensor(x)), strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-4)


def test_nan_and_extreme_values_come_out_as_in_pytorch(torch, tmp_path):
    import onnxruntime

    def forward(_, x):
        extremes = [*x.max(1), *torch.min(x, dim=0, keepdim=True), x.max(), x.amin((0, 1)), torch.max(x, -x)]
        return [*extremes, x.argmax(1), x.argmin(), x.abs().log1p(), torch.nn.functional.logsigmoid(x)]

    module = custom(torch, forward)
    session = onnxruntime.InferenceSession(tfue.export_onnx(module, tmp_path / "module.onnx", rows(2, 3)))
    for x in (rows(2, 3), rows(2, 3) * 1e-8, rows(2, 3) * 200, np.float32([[1, np.nan, 3], [np.inf, 0, 1]])):
        for ours, theirs in zip(session.run(None, {"input": x}), module(torch.tensor(x)), strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-30)


def test_what_a_trace_would_get_wrong_is_refused(torch, capfd):
    def remember(self, x):
        self.total = getattr(self, "total", 0) + x
        return self.total

    for forward, cause in [
        (lambda _, x: x if x.sum() < 1e9 else -x, r"test_torch.py, line \d+, takes a tensor's value into Python"),
        (lambda _, x: x / x.max().item(), "with item"),
        (remember, "keep state"),
        (lambda _, x: x + torch.rand(1), "random"),
        (lambda _, x: torch.lgamma(x), "aten::lgamma"),
    ]:
        with pytest.raises(TfueError, match=f"(?s)The model Custom cannot be converted.*{cause}"):
            tfue.accelerate(custom(torch, forward), rows(2, 2))
    assert not capfd.readouterr().out


def test_a_shortcut_that_is_not_taken_in_a_trace_is_no_obstacle(torch):
    def forward(_, x, mask):  # as transformers treats an attention mask
        return x if not torch.jit.is_tracing() and mask.all() else x * mask

    fast = tfue.accelerate(custom(torch, forward))
    for mask in np.array([[[True, True]], [[False, True]]]):
        np.testing.assert_array_equal(fast({"x": rows(1, 2), "mask": mask}), rows(1, 2) * mask)


def test_an_exported_module_stands_alone(torch, tmp_path):
    import onnx
    import onnxruntime

    module, x = torch.nn.TransformerEncoderLayer(4, 2, 8, batch_first=True), rows(6, 3, 4)
    with pytest.raises(TfueError, match="example"):
        tfue.export_onnx(module, tmp_path / "module.onnx")
    path = tfue.export_onnx(module, tmp_path / "module.onnx", x[:1])
    saved = onnx.load(path)
    onnx.checker.check_model(saved, full_check=True)
    assert (saved.ir_version, saved.opset_import[0].version) == (8, 15)
    (result,) = onnxruntime.InferenceSession(path).run(["output"], {"input": x})
    np.testing.assert_allclose(result, module.eval()(torch.tensor(x)).detach(), atol=1e-5)


KERAS_ON_TORCH = """
import sys
sys.modules["tensorflow"] = sys.modules["tf2onnx"] = None  # The torch profile has neither.
import keras, numpy as np, onnxruntime, tfue, torch
from keras import layers
from tests.inference.settling import settle

source = keras.Input((6, 3))
hidden = layers.BatchNormalization()(layers.Conv1D(4, 2, padding="causal")(source))
hidden = layers.Dropout(0.5)(layers.LayerNormalization()(layers.GRU(3)(hidden)))
scores = layers.Dense(2)(layers.TorchModuleWrapper(torch.nn.Linear(3, 3), output_shape=(None, 3))(hidden))
trained = keras.Model(source, scores)
model = keras.Model(source, {"scores": scores, "choice": keras.ops.argmax(scores, 1)})
fast, x = tfue.accelerate(model), np.random.default_rng(0).normal(size=(8, 6, 3)).astype("float32")
before = settle(fast, x)["scores"]
trained.compile("sgd", "mse")
trained.fit(x, np.ones((8, 2)), verbose=0)
assert not np.allclose(fast(x)["scores"], before)
(exported,) = onnxruntime.InferenceSession(tfue.export_onnx(model, sys.argv[1])).run(["scores"], {"input": x})
for result in (fast(x)["scores"], settle(fast, x)["scores"], exported):
    np.testing.assert_allclose(result, trained.predict(x, verbose=0), atol=1e-4)
np.testing.assert_array_equal(fast(x)["choice"], exported.argmax(1))
"""


def test_keras_on_pytorch_needs_no_tensorflow(tmp_path):
    run = subprocess.run(
        [sys.executable, "-c", KERAS_ON_TORCH, tmp_path / "model.onnx"],
        env=os.environ | {"KERAS_BACKEND": "torch"},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
