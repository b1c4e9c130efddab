"""The core behind the Run ONNX Model nodes."""

import numpy as np
import pytest

from tests.policy.game import write_model


@pytest.fixture
def echo(tmp_path):
    """echo("float[N, 3]") is a model that gives its input back."""
    return lambda port: write_model(tmp_path / "echo.onnx", f"({port} x) => ({port} y) {{ y = Identity(x) }}")


def outputs(game):
    return {event.who: np.reshape(event.value[1], [int(each) for each in event.value[0]]) for event in game.play()}


@pytest.mark.parametrize(
    ("declared", "given", "expected"),
    [
        ("N, 4, 5, 1", (4, 5, 1), (1, 4, 5, 1)),
        ("N, 4, 5, 1", (4, 5), (1, 4, 5, 1)),
        ("N, 4, 5, 1", (40,), (2, 4, 5, 1)),
        ("N, 1, 4, 5", (4, 5, 1), (1, 1, 4, 5)),
        ("N, 20", (4, 5, 1), (1, 20)),
        ("N, 20", (3, 20), (3, 20)),
        ("1, H, W, 3", (4, 5, 3), (1, 4, 5, 3)),
    ],
)
def test_an_input_takes_the_model_s_shape_where_no_value_moves(game, echo, declared, given, expected):
    values = np.arange(np.prod(given))
    found = outputs(game.run(echo(f"float[{declared}]"), values.reshape(given)))["y"]
    assert np.array_equal(found, values.reshape(expected))


@pytest.mark.parametrize("element", ["float", "double", "uint8", "int16", "uint16", "int32", "int64", "bool"])
def test_floats_become_the_model_s_type_and_back(game, echo, element):
    values = [0, 1, 1] if element == "bool" else [0, 7, 255]
    assert outputs(game.run(echo(f"{element}[3]"), ((), values)))["y"].tolist() == values


def test_inputs_go_by_order_and_outputs_have_their_names(game, tmp_path):
    graph = "(float[2] z, float a) => (float[2] less, float[2] more) { less = Sub(z, a)  more = Add(z, a) }"
    found = outputs(game.run(write_model(tmp_path / "two.onnx", graph), np.array([5, 6]), np.array([1])))
    assert [(name, values.tolist()) for name, values in found.items()] == [("less", [4, 5]), ("more", [6, 7])]


@pytest.mark.parametrize(
    ("port", "inputs", "cause"),
    [
        ("float[N, 3, 4, 5]", [np.zeros((4, 5, 3))], "has the shape [4, 5, 3], but the model takes [-1, 3, 4, 5]"),
        ("float[N, 3]", [np.zeros(4)], "has the shape [4], but the model takes [-1, 3]"),
        ("float[N, 3]", [((2, 3), [1, 2, 3])], "needs 6 values, but there are 3"),
        ("float[N, 3]", [((-1, 3), [1, 2, 3])], "No tensor can have the shape [-1, 3]"),
        ("float[N, 3]", [((), [])], "has no values"),
        ("float[N, 3]", [], "got 0 inputs, but takes x [-1, 3]"),
        ("uint8[2]", [np.array([1, 0.5])], "whole numbers from 0 to 255, but value 1"),
        ("uint8[2]", [np.array([256, 0])], "whole numbers from 0 to 255, but value 0"),
        ("string[1]", [np.zeros(1)], "not supported"),
    ],
)
def test_an_input_that_does_not_fit_is_refused(game, echo, port, inputs, cause):
    assert cause in game.run(echo(port), *inputs).error()


def test_a_run_that_fails_or_gives_nan_is_an_error_and_the_model_goes_on(game, tmp_path):
    graph = "(float[N] x, float[M] y) => (float[N] z) { z = Div(x, y) }"
    file = write_model(tmp_path / "divide.onnx", graph)
    game.run(file, np.ones(2), np.ones(3)).run(file, np.zeros(2), np.zeros(2)).run(file, np.ones(1), np.full(1, 4))
    failed, nan, good = (event.value for event in game.play())
    assert "failed to run" in failed and "NaN in its output 'z'" in nan and good == [[1], [0.25]]
