import collections
import dataclasses
import datetime
import enum
import json
import pathlib
import tracemalloc
import types

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

from tfue.protocol import json_writer, sizes
from tfue.protocol.frames import ProtocolError
from tfue.protocol.values import Attachment, EncodingError, to_array, to_json, to_text

json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)
arrays = st_numpy.arrays(
    st_numpy.boolean_dtypes()
    | st_numpy.integer_dtypes()
    | st_numpy.unsigned_integer_dtypes()
    | st_numpy.floating_dtypes(),
    st_numpy.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=3),
)


@given(json_values)
def test_plain_values_come_back_equal(value):
    assert json.loads(to_json(value)) == value
    assert json.loads(to_json({np.int64(1): value})) == {"1": value}


@given(arrays, st.booleans())
def test_arrays_of_any_type_and_layout_keep_their_values(array, is_transposed):
    array = array.T if is_transposed else array
    decoded = np.array(json.loads(to_json([array]))[0], object).reshape(array.shape)
    is_finite = np.isfinite(array)
    assert all(value is None for value in decoded[~is_finite])
    np.testing.assert_array_equal(decoded[is_finite].astype(array.dtype), array[is_finite])


def test_float32_is_written_briefly():
    tenth = np.float32(0.1)
    assert to_json([tenth, np.array(tenth), np.full((2, 1), tenth).T]) == b"[0.1,0.1,[[0.1,0.1]]]"


def test_the_containers_that_scripts_use_are_taken():
    Point = collections.namedtuple("Point", "x y")
    Score = dataclasses.make_dataclass("Score", ["value"])
    value = [Point(1, 2), {3}, range(2), collections.deque([4]), collections.Counter("aa"), Score(np.arange(4)[::2])]
    assert json.loads(to_json(value)) == [[1, 2], [3], [0, 1], [4], {"a": 2}, {"value": [0, 2]}]


@pytest.mark.unsanitized
def test_tensorflow_and_pytorch_tensors_are_taken():
    import tensorflow as tf
    import torch

    tensors = [tf.constant([[0.5]]), tf.Variable(2), tf.ones(1, tf.bfloat16), torch.ones(2, requires_grad=True)]
    assert json.loads(to_json(tensors)) == [[[0.5]], 2, [1], [1, 1]]


@pytest.mark.parametrize(
    "value", [object(), b"bytes", 1j, "\ud800", 2**70, np.array([1j])], ids=lambda value: type(value).__name__
)
def test_a_value_with_no_json_form_is_named_by_its_place(value):
    with pytest.raises(EncodingError, match=r"the value\['a'\]\[1\]"):
        to_json({"a": [0, value]})


@dataclasses.dataclass
class Reply:
    action: object


class Order(Reply):
    pass


@dataclasses.dataclass(slots=True)
class Slotted:
    action: object
    _private: int = 0


@dataclasses.dataclass
class Picture(Attachment):
    pixels: object


class Mood(enum.Enum):
    CALM = "calm"


@given(st.recursive(json_values | arrays, lambda inner: st.lists(inner | st.builds(Reply, inner)), max_leaves=5))
def test_the_text_is_the_same_however_it_is_cut_into_pieces(value):
    whole = to_json(value)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sizes, "PIECE", 3)
        patch.setattr(json_writer, "PIECE", 3)
        patch.setattr(json_writer, "_ITEMS_AT_ONCE", 2)
        assert to_json(value) == whole


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: [x], lambda x: {"k": x}, lambda x: (x, "text")])
def test_an_odd_item_is_found_at_the_end_of_a_long_list(wrap):
    value = [wrap(1)] * 50 + [wrap(np.array(["NaT"], "M8[ns]"))]
    assert to_json(value) == orjson.dumps([wrap(1)] * 50 + [wrap([None])])


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Reply("flee"), '{"action":"flee"}'),
        (Order(Mood.CALM), '{"action":"calm"}'),
        (Slotted({1}), '{"action":[1]}'),
        (types.SimpleNamespace(x=1), '{"x":1}'),
        ({3}, "[3]"),
        ({"a": 1}.keys(), '["a"]'),
        (collections.deque([range(2)]), "[[0,1]]"),
        (Mood.CALM, "calm"),
        (np.ma.array([0.1, 2], mask=[False, True], dtype="f4"), "[0.1,null]"),
        (np.ma.array([[1, 2]], mask=[[True, False]]).T, "[[null],[2]]"),
        ([np.ma.masked, np.longlong(1), np.ones(1, np.longlong)], "[null,1,[1]]"),
        (np.array([2**64 - 1], np.uint64), "[18446744073709551615]"),
        (np.array(["2020-01-02", "NaT"], "M8[ns]"), '["2020-01-02T00:00:00",null]'),
        (np.array([b"a", "é".encode()]), '["a","é"]'),
        (np.array([0.5], np.longdouble), "[0.5]"),
        ("as it is", "as it is"),
        (True, "True"),
        (None, "None"),
        (np.float32(0.1), "0.1"),
        (pathlib.PurePosixPath("a/b"), "a/b"),
        (datetime.date(2020, 1, 2), "2020-01-02"),
    ],
)
def test_text_is_never_pythons_notation_for_a_value_that_has_a_proper_form(value, text):
    assert to_text(value).decode() == text


def test_an_ordered_dict_keeps_its_order():
    value = collections.OrderedDict(a=1, b=2)
    value.move_to_end("a")
    assert to_json(value) == b'{"b":2,"a":1}'


@pytest.mark.parametrize(
    "value", [b"RIFF", bytearray(1), memoryview(b"a"), Picture(1), iter([1]), np.array([1], "m8[ns]"), {(1, 2): 3}]
)
def test_text_of_a_value_with_no_json_form_is_an_error(value):
    with pytest.raises(EncodingError, match="cannot be encoded"):
        to_text(value)


def test_a_value_that_holds_itself_is_an_error():
    loop, queue = Reply(None), collections.deque()
    loop.action = [loop]
    queue.append(queue)
    for value in (loop, queue):
        with pytest.raises(EncodingError, match="holds itself"):
            to_json(value)


def test_each_binary_value_is_attached_once_in_the_order_of_the_text():
    parts = [b"a", Picture(np.broadcast_to(0, (1 << 40,))), bytearray(b"b"), memoryview(b"c")]
    attached = []

    def attach(part):
        attached.append(part)
        return {"part": len(attached)}

    text = to_json({"a": parts[0], "b": [Reply(parts[1]), Slotted(parts[2])], np.int64(1): parts[3]}, attach)
    assert text == b'{"a":{"part":1},"b":[{"action":{"part":2}},{"action":{"part":3}}],"1":{"part":4}}'
    assert list(map(id, attached)) == list(map(id, parts))
    assert (to_text(b"a", attach), to_text(parts[1], attach)) == (b'{"part":5}', b'{"part":6}')


def test_one_numpy_key_costs_no_memory():
    value = {"counts": {np.int64(1): 2}, "pixels": [0.5] * 1024 * 1024, "records": [{np.int8(1): 2}] * 5000}
    tracemalloc.start()
    size = len(to_json(value))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * size + (4 << 20)


@pytest.mark.parametrize(
    "place",
    [Reply, Slotted, lambda x: [0] * 5000 + [x], lambda x: {**dict.fromkeys(range(99)), "last": [Order(x)]}],
)
@pytest.mark.parametrize("shape", [(1 << 40,), (1 << 40, 0)])
def test_bulk_is_refused_wherever_it_lies(place, shape):
    with pytest.raises(ProtocolError, match="over the limit"):
        to_json(place(np.broadcast_to(np.float32(0), shape)))


@given(arrays)
def test_a_tensor_keeps_its_type_and_values(array):
    for value in (array, np.ma.array(array), [array]):
        result = to_array(value)
        assert type(result) is np.ndarray
        assert result.dtype.name == array.dtype.name
        np.testing.assert_array_equal(result.reshape(array.shape), array)


def test_pythons_own_floats_become_float32():
    assert [to_array(value).dtype for value in (0.1, [1, 0.5], [], [np.float64(1)])] == [np.float32] * 4
    assert to_array([2**64 - 1]).tolist() == [2**64 - 1]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (np.ma.array([1, 2], mask=[False, True]), "masked"),
        ([[np.ma.array([1, 2], mask=[False, True])]], "masked"),
        ([1, np.ma.masked], "masked"),
        ([2**63, -1], "no one type of integer"),
        ([2**70], "over 64 bits"),
        ([1e300], "too large for float32"),
        ([[1], [2, 3]], "rows differ"),
        (["1"], "not text"),
        (None, "not NoneType"),
        ({"a": 1}, "not dict"),
        (np.array([1j]), "not complex"),
    ],
)
def test_what_a_tensor_cannot_hold_exactly_is_refused(value, cause):
    with pytest.raises(EncodingError, match=cause):
        to_array(value)


def test_a_huge_list_is_refused_before_it_becomes_a_tensor():
    with pytest.raises(ProtocolError, match="over the limit"):
        to_array([[[0.0] * 10_000] * 10_000] * 10_000)


@pytest.mark.unsanitized
def test_the_rarer_tensors_are_right_or_refused():
    import ml_dtypes
    import scipy.sparse
    import tensorflow as tf
    import torch

    values = [1.5, -0.25]
    small_floats = [
        tf.constant(values, tf.bfloat16),
        torch.tensor(values, dtype=torch.bfloat16, requires_grad=True),
        torch.tensor(values).to(torch.float8_e4m3fn),
        np.array(values, ml_dtypes.float8_e5m2),
        list(np.array(values, ml_dtypes.bfloat16)),
    ]
    for tensor in small_floats:
        assert (to_array(tensor).dtype, to_array(tensor).tolist()) == (np.float32, values)
        assert json.loads(to_text(tensor)) == values

    as_json_only = [tf.constant([["é"]]), tf.constant("a"), tf.ragged.constant([[1], []]), tf.ragged.constant([["a"]])]
    assert [json.loads(to_text(tensor)) for tensor in as_json_only] == [[["é"]], "a", [[1], []], [["a"]]]
    for tensor in as_json_only:
        with pytest.raises(EncodingError, match=r"text|ragged"):
            to_array(tensor)
    with pytest.raises(EncodingError, match="not UTF-8"):
        to_json(tf.constant([b"\xff"]))

    for tensor in (tf.sparse.eye(2), torch.eye(2).to_sparse(), scipy.sparse.eye(2), scipy.sparse.dok_array((1, 1))):
        for encode in (to_text, to_array):
            with pytest.raises(EncodingError, match="sparse"):
                encode(tensor)
