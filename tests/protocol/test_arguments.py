"""Typed arguments of custom functions, and the checks of binary values."""

import enum
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Optional, TypedDict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.typing import NDArray
from PIL import Image

import tfue
from tfue.errors import TfueError
from tfue.protocol.values import to_json
from tfue.runtime.arguments import Parameters


class Mood(enum.Enum):
    CALM = 0
    VERY_ANGRY = 1


class Pair(NamedTuple):
    a: int
    b: str = "b"


class Options(TypedDict, total=False):
    depth: int


@dataclass
class Unit:
    name: str
    is_alive: bool
    mood: Mood
    place: tuple[float, float]
    scores: dict[int, list[int]]
    leader: Optional["Unit"] = None
    tags: list[str] = field(default_factory=list)


def call(function, text, **tensors):
    arguments, keywords = Parameters(function, is_batched=False).read(text.encode(), tensors, is_json=False)
    return function(*arguments, **keywords)


def taking(annotation):
    def function(value):
        return value

    function.__annotations__["value"] = annotation
    return function


whole = st.integers(-(2**63), 2**63 - 1)
numbers = st.floats(allow_nan=False, allow_infinity=False)
units = st.deferred(
    lambda: st.builds(
        Unit,
        name=st.text(),
        is_alive=st.booleans(),
        mood=st.sampled_from(Mood),
        place=st.tuples(numbers, numbers),
        scores=st.dictionaries(whole, st.lists(whole, max_size=3), max_size=2),
        leader=st.none() | units,
    )
)


@given(unit=units)
def test_what_a_script_returns_comes_back_as_the_same_argument(unit):
    assert call(taking(Unit), to_json(unit).decode()) == call(taking(Unit), to_json({"value": unit}).decode()) == unit


@pytest.mark.parametrize(
    ("annotation", "text", "expected"),
    [
        (int, "3.0", 3),
        ("int", '{"Value": 3}', 3),
        (float, "3", 3.0),
        (float | None, "null", None),
        (int | str, '"3"', "3"),
        (Mood, "VeryAngry", Mood.VERY_ANGRY),
        (Mood, "1", Mood.VERY_ANGRY),
        (Literal["a", 2], "a", "a"),
        (Path, '"a/b"', Path("a/b")),
        (bytes, "[0, 255]", b"\0\xff"),
        (Sequence[float], "[1, 2.5]", [1.0, 2.5]),
        (set[int], "[1, 1]", {1}),
        (tuple[int, ...], "[1, 2]", (1, 2)),
        (Pair, "[1]", Pair(1)),
        (Options, "{}", {}),
        (dict, '{"value": 1}', {"value": 1}),
        (dict, '{"value": {"a": 1}}', {"a": 1}),
        (Mapping[str, Any], '{"a": null}', {"a": None}),
        (str, '{"value": 1}', '{"value": 1}'),
        (Any, "21", "21"),
        ("OnlyForTypeCheckers", "21", "21"),
    ],
)
def test_a_lone_argument(annotation, text, expected):
    value = call(taking(annotation), text)
    assert (value, type(value)) == (expected, type(expected))


def test_several_arguments_come_by_name_or_in_order():
    def function(a, /, is_alive: bool, max_speed=1, *, mood: Mood = Mood.CALM):
        return a, is_alive, max_speed, mood.value

    assert call(function, '{"mood": "very_angry", "bIsAlive": true, "A": [1]}') == ([1], True, 1, 1)
    assert call(function, '["x", false, 2]') == ("x", False, 2, 0)
    assert call(lambda a, **others: others, '{"b": 1}', a=np.ones(1)) == {"b": 1}


def test_a_first_plain_parameter_still_gets_the_raw_string():
    def function(text, times: int = 1):
        return text * times

    assert [call(function, each) for each in ("ab", '{"x": 1}', "", '{"text": "a", "times": 2}')] == [
        *("ab", '{"x": 1}', ""),
        "aa",
    ]
    with pytest.raises(TfueError, match="Did you mean text"):
        call(function, '{"txt": "a", "times": 2}')
    assert call(lambda *parts: parts, "raw") == ("raw",)


def test_an_array_takes_its_annotations_type():
    np.testing.assert_array_equal(call(taking(NDArray[np.float32]), "[[1, 2]]"), np.float32([[1, 2]]), strict=True)
    ids = np.array([2**62 + 1])
    assert call(taking(np.ndarray), "", value=ids) is ids


UNIT = {"name": "secret", "is_alive": True, "mood": 0, "place": [0, 0], "scores": {}}


@pytest.mark.parametrize(
    ("annotation", "value", "cause"),
    [
        (int, 2.5, "the argument value must be a whole number, but it is a fraction"),
        (int, True, "but it is true or false"),
        (int, 1e30, "is too large"),
        (float, None, "must be a number, but it is null"),
        (bool, 1, "must be true or false"),
        (int, {}, "the argument value is missing"),
        (int, {"valeu": 1}, "valeu does not exist. Did you mean value?"),
        (list[int], [1, "secret"], r"value\[1\] must be a whole number, but it is a string"),
        (int | None, "secret", "must be a whole number or null"),
        (Mood, "secret", "must be one of 0, 1, 'CALM', 'VERY_ANGRY'"),
        (Unit, UNIT | {"place": [1]}, "value.place must have 2 items"),
        (Unit, {"value": UNIT | {"leader": UNIT | {"name": 1}}}, "value.leader.name must be a string"),
        (Unit, UNIT | {"isAlive": False}, "isAlive does not exist"),
        (NDArray[np.uint8], [256], "holds numbers that uint8 cannot"),
        (NDArray[np.int64], [0.5], "holds numbers that int64 cannot"),
        (NDArray[np.int64], [2**53 + 1, 1.0], "too large for them"),
        (np.ndarray, [[1], [1, 2]], "rows differ"),
        (complex, 1, "annotated as complex, which cannot be made from JSON"),
    ],
)
def test_a_wrong_argument_is_named_and_not_quoted(annotation, value, cause):
    with pytest.raises(TfueError, match=cause) as raised:
        call(taking(annotation), json.dumps(value))
    assert "secret" not in str(raised.value)


def test_a_picture_is_levels_from_0_to_255():
    palette = Image.new("P", (1, 1), 1)
    palette.putpalette([0, 0, 0, 9, 8, 7])
    for source, expected in [
        ([[0, 0.5, 1]], [0, 128, 255]),
        ([[True]], [255]),
        ([[7]], [7]),
        (palette, [9, 8, 7, 255]),
    ]:
        assert tfue.Picture(source).array.ravel().tolist() == expected


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: tfue.Picture(np.zeros((3, 8, 8))), "move its channels last"),
        (lambda: tfue.Picture([[0.0, 255.0]]), "runs from 0.0 to 255.0"),
        (lambda: tfue.Picture([[np.nan]]), "runs from nan"),
        (lambda: tfue.Picture([[256]]), "to 256"),
        (lambda: tfue.Sound(np.zeros((1, 100)), 16000), "transpose it"),
        (lambda: tfue.Sound(np.zeros(3, np.int32), 16000), "not int32"),
        (lambda: tfue.Sound([0.0], 0), "rate"),
        (lambda: tfue.Sound([20000.0], 16000), "reaches 20000"),
        (lambda: tfue.Tensor([2**60 + 1, 7.5]), "would round"),
        (lambda: tfue.Tensor(["a"]), "holds numbers"),
    ],
)
def test_what_is_no_picture_or_sound_is_refused(make, cause):
    with pytest.raises(TfueError, match=cause):
        make()


def test_an_array_annotation_with_one_parameter_leaves_the_type_open():
    assert call(taking(np.ndarray[float]), "[1, 2.5]").tolist() == [1, 2.5]
