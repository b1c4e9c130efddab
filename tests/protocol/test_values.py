import collections
import dataclasses
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

from tfue.protocol.values import EncodingError, to_json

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
