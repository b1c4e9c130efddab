"""An accelerated model follows what changes besides its weights."""

import dataclasses
import types
from collections import deque
from unittest import mock

import numpy as np
import pytest

import tfue
from tests.inference.settling import settle

pytestmark = pytest.mark.unsanitized

X = np.random.default_rng(7).normal(size=(4, 3)).astype(np.float32)
GAIN = 1.0


def assert_follows(model, own_answer, changes):
    fast = tfue.accelerate(model, X)
    for index, change in enumerate(changes):
        before = settle(fast, X)
        change()
        expected = own_answer()
        assert before.shape != expected.shape or not np.allclose(before, expected), f"change {index} does nothing"
        np.testing.assert_allclose(fast(X), expected, rtol=1e-4, atol=1e-5, err_msg=f"change {index}")
        fast._seconds_until_converting = 0
    np.testing.assert_allclose(settle(fast, X), expected, rtol=1e-4, atol=1e-5)


def assert_module_follows(module, changes):
    import torch

    assert_follows(module, lambda: module.eval()(torch.tensor(X)).detach().numpy(), changes)


def test_pytorchs_own_layers_hooks_and_submodules():
    import torch
    from torch import nn

    def shift_linear(layer, _, y):
        return y + 1 if isinstance(layer, nn.Linear) else y

    torch.manual_seed(1)
    inner = nn.Sequential(nn.LeakyReLU(), nn.LayerNorm(3))
    module, handles = nn.Sequential(nn.Linear(3, 3), inner, nn.Linear(3, 2, bias=False)), []
    try:
        assert_module_follows(
            module,
            [
                lambda: setattr(inner[0], "negative_slope", 0.9),
                lambda: setattr(inner[1], "eps", 1.0),
                lambda: handles.append(inner.register_forward_hook(lambda _, __, y: y * 5)),
                lambda: (handles.pop().remove(), inner.register_forward_hook(lambda _, __, y: y * 2)),
                lambda: module[0].register_forward_pre_hook(lambda _, x: x[0] + 1),
                lambda: handles.append(nn.modules.module.register_module_forward_hook(shift_linear)),
                lambda: handles.pop().remove(),
                lambda: inner.__setitem__(0, nn.Tanh()),
                lambda: setattr(inner[0], "forward", torch.sin),
                lambda: setattr(module[2], "bias", nn.Parameter(torch.ones(2))),
                lambda: module.__delitem__(2),
            ],
        )
    finally:
        for handle in handles:
            handle.remove()


@dataclasses.dataclass(slots=True)
class Limits:
    high: float = 9.0


def limited(module, x):
    return x.clamp(max=module.config.limits.high) * GAIN


def test_whatever_a_module_of_the_users_reads(monkeypatch):
    import torch

    outside, factor = torch.nn.Linear(3, 3), 1.0

    class Custom(torch.nn.Module):
        power = 1

        def __init__(self):
            super().__init__()
            self.mean, self._scale, self.flags = np.zeros(6, np.float32)[::2], 1.0, set()
            self.shift, self.terms, self.tensors = np.zeros(3, np.float32), {"a": [1.0]}, [torch.zeros(3)]
            self.config = types.SimpleNamespace(limits=Limits())

        @property
        def scale(self):
            return self._scale * factor

        def forward(self, x):
            x = limited(self, x - torch.tensor(self.mean) + torch.from_numpy(self.shift)) * self.scale
            x = x + sum(self.terms["a"]) + self.tensors[0] + len(self.flags) + self.power
            return outside(x)

    def set_factor():
        nonlocal factor
        factor = 3.0

    module = Custom()
    outside.requires_grad_(False)
    assert_module_follows(
        module,
        [
            lambda: module.mean.fill(1),
            lambda: module.shift.fill(2),
            lambda: setattr(module, "_scale", 2.0),
            lambda: setattr(module.config.limits, "high", 0.5),
            lambda: module.terms["a"].append(2.0),
            lambda: module.terms["a"].__setitem__(0, 5.0),
            lambda: module.tensors[0].add_(1),
            lambda: module.flags.add("up"),
            lambda: setattr(Custom, "power", 2),
            lambda: setattr(module, "power", 3),
            lambda: monkeypatch.setitem(globals(), "GAIN", 2.0),
            lambda: outside.bias.add_(1),
            set_factor,
        ],
    )


def test_an_attribute_with_a_computed_name():
    import torch

    class Custom(torch.nn.Module):
        def forward(self, x):
            return x * sum(getattr(self, f"terms{index}")[0] for index in range(2))

    module = Custom()
    module.terms0, module.terms1 = [1.0], [2.0]
    assert_module_follows(module, [lambda: module.terms1.insert(0, 5.0)])


def test_a_module_answers_as_after_its_own_eval_in_either_mode():
    import torch

    class Custom(torch.nn.Dropout):
        noise = 1.0

        def train(self, mode=True):
            self.noise = float(mode)
            return super().train(mode)

        def forward(self, x):
            return super().forward(x) + self.noise

    module = Custom()
    fast = tfue.accelerate(module)
    for mode in (True, False, True):
        module.train(mode)
        np.testing.assert_array_equal(fast(X), X)
        np.testing.assert_array_equal(settle(fast, X), X)
        assert module.training == mode


def test_a_setting_that_changes_during_the_conversion_is_followed():
    import torch

    from tfue.inference.sessions import Sessions

    def open_and_change(*arguments):
        module.negative_slope = 0.5
        return Sessions(*arguments)

    module = torch.nn.LeakyReLU()
    with mock.patch("tfue.inference.accelerated.Sessions", open_and_change):
        fast = tfue.accelerate(module, np.abs(X))
    settle(fast, np.abs(X))
    np.testing.assert_allclose(fast(X), module(torch.tensor(X)))


def test_what_the_call_does_not_read_needs_no_new_conversion():
    import keras
    import torch

    class Agent(torch.nn.Module):
        def forward(self, x):
            return self.layer(x)

    agent = Agent()
    agent.layer, agent.memory = torch.nn.Linear(3, 2), deque()
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2, activity_regularizer="l2")])

    def train():
        model.compile("adam", "mse", metrics=["mae"])
        model.fit(X, X[:, :2], validation_split=0.5, verbose=0)
        model.predict(X, verbose=0)

    for each, use in ((agent, lambda: (agent.eval(), agent.memory.append(X))), (model, train)):
        fast = tfue.accelerate(each, X)
        settle(fast, X)
        converter = fast._converter
        use()
        settle(fast, X)
        assert fast._converter is converter


def test_keras_layers():
    import keras

    class Shift(keras.layers.Layer):
        def __init__(self):
            super().__init__()
            self.mean, self._terms = np.zeros(3, np.float32), [1.0]

        def call(self, x):
            return x - self.mean + sum(self._terms)

    scaling, leaky, shift = keras.layers.Rescaling(2.0), keras.layers.LeakyReLU(), Shift()
    scaled = keras.layers.Lambda(lambda x, by: x * by, arguments={"by": 1.0})
    model = keras.Sequential([keras.Input((3,)), scaling, keras.Sequential([leaky]), shift, scaled])
    assert_follows(
        model,
        lambda: model(X).numpy(),
        [
            lambda: setattr(scaling, "scale", 9.0),
            lambda: setattr(leaky, "negative_slope", 0.9),
            lambda: shift.mean.fill(3),
            lambda: shift._terms.append(2.0),
            lambda: scaled.arguments.update({"by": 2.0}),
            lambda: setattr(leaky, "call", keras.ops.tanh),
            lambda: delattr(leaky, "call"),
            model.pop,
        ],
    )
