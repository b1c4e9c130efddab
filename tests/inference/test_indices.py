"""An index out of range gives what the framework gives: the same answer, or an error."""

import numpy as np
import pytest

import tfue
from tests.inference.settling import settle
from tfue.errors import TfueError

pytestmark = pytest.mark.unsanitized

TABLE = np.arange(25, dtype=np.float32).reshape(5, 5)
VALID = np.array([[1, 2]])


def assert_same_or_refused(model, own_answer):
    fast = tfue.accelerate(model, VALID)
    for index in (-1, -5, -6, -10, -11, 4, 5, 7, 2**32 + 1):
        for given in (np.array([[index, 2]]), np.array([[1, index]])):
            settle(fast, VALID)
            try:
                expected = own_answer(given)
            except Exception:
                with pytest.raises(TfueError, match="failed on"):
                    fast(given)
            else:
                np.testing.assert_allclose(fast(given), expected, rtol=1e-5, err_msg=str(given))


TORCH = {
    "embedding": lambda torch, table, i: torch.nn.functional.embedding(i, table),
    "embedding_bag": lambda torch, table, i: torch.nn.functional.embedding_bag(i, table),
    "index_select": lambda torch, table, i: table.index_select(0, index=i[0]),
    "gather": lambda torch, table, i: torch.gather(table, 1, i),
    "take": lambda torch, table, i: table[0].take(i),
    "take_along_dim": lambda torch, table, i: torch.take_along_dim(table[:1], i, 1),
    "take_along_dim, flat": lambda torch, table, i: torch.take_along_dim(table[:1], i),
    "one index": lambda torch, table, i: table[i],
    "two indices": lambda torch, table, i: table[i[:, 0], i[:, 1]],
    "indices after an ellipsis": lambda torch, table, i: table[None, :3][..., [-1], i[:, 1]],
    "assignment": lambda torch, table, i: table.index_put((i[:, 0], i[:, 1]), table[0, :1]),
    "one_hot": lambda torch, table, i: torch.nn.functional.one_hot(i, 5),
    "scatter": lambda torch, table, i: table.scatter(1, i, -1.0),
    "index_fill": lambda torch, table, i: table.index_fill(0, i[0], -1.0),
    "index_copy": lambda torch, table, i: table.index_copy(0, i[0, :1], -table[:1]),
    "cross_entropy": lambda torch, table, i: torch.nn.functional.cross_entropy(table[:2], i[0], reduction="none"),
}


@pytest.mark.parametrize("name", TORCH)
def test_pytorch(name):
    import torch

    class Lookup(torch.nn.Module):
        def forward(self, indices):
            return TORCH[name](torch, self.table, indices)

    module = Lookup()
    module.table = torch.tensor(TABLE)
    assert_same_or_refused(module, lambda given: module(torch.tensor(given)).numpy())


TENSORFLOW = {
    "gather": lambda tf, ops, i: tf.gather(TABLE, i),
    "gather_nd": lambda tf, ops, i: tf.gather_nd(TABLE, i),
    "take": lambda tf, ops, i: ops.take(TABLE, i, axis=0),
    "take_along_axis": lambda tf, ops, i: ops.take_along_axis(TABLE[:1], i[:1], 1),
    "subscript": lambda tf, ops, i: tf.constant(TABLE)[i[0, 0]],
    "subscript after an ellipsis": lambda tf, ops, i: tf.constant(TABLE[:3])[None, ..., i[0, 0], None],
    "bincount": lambda tf, ops, i: tf.raw_ops.DenseBincount(
        input=i[0], size=tf.constant(5, tf.int64), weights=tf.zeros(0)
    ),
    "one_hot": lambda tf, ops, i: tf.one_hot(i, 5),
    "scatter_nd": lambda tf, ops, i: tf.scatter_nd(i[:1], [1.0], [5, 5]),
    "scatter_update": lambda tf, ops, i: tf.tensor_scatter_nd_update(TABLE, i[:1], [-1.0]),
    "sparse_segment_sum": lambda tf, ops, i: tf.sparse.segment_sum(TABLE, i[0], [0, 0]),
    "unsorted_segment_sum": lambda tf, ops, i: (
        tf.math.unsorted_segment_sum(TABLE[:2], i[0], 5) + tf.gather(TABLE, i[0, 0])
    ),
    "cross_entropy": lambda tf, ops, i: tf.nn.sparse_softmax_cross_entropy_with_logits(i[0], TABLE[:2]),
}


@pytest.mark.parametrize("name", TENSORFLOW)
def test_tensorflow(name):
    import keras
    import tensorflow as tf

    class Lookup(keras.Model):
        def call(self, indices):
            return TENSORFLOW[name](tf, keras.ops, indices)

    model = Lookup()
    assert_same_or_refused(model, lambda given: model(given).numpy())


def test_the_error_names_the_index_as_its_cause():
    import torch

    with pytest.raises(TfueError, match="As int64: index out of range"):
        tfue.accelerate(torch.nn.Embedding(5, 2), VALID)([[-1, 2]])


def test_an_exported_embedding_refuses_a_negative_id(tmp_path):
    import onnxruntime
    import torch

    session = onnxruntime.InferenceSession(tfue.export_onnx(torch.nn.Embedding(5, 2), tmp_path / "table.onnx", VALID))
    with pytest.raises(Exception, match="out of data bounds"):
        session.run(None, {"input": np.array([[-1, 2]])})
