import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tfue
from tests.inference.settling import settle
from tfue.errors import TfueError


@pytest.fixture(scope="module")
def keras():
    import keras

    keras.utils.set_random_seed(1)
    return keras


def rows(*shape):
    return np.random.default_rng(7).normal(size=shape).astype(np.float32)


def assert_same(fast, model, inputs):
    np.testing.assert_allclose(fast(inputs), model(inputs), atol=1e-4)


def mlp(keras):
    return keras.Sequential([keras.Input((3,)), keras.layers.Dense(4, "gelu"), keras.layers.Dense(2)])


def test_importing_tfue_loads_no_third_party_package():
    code = "import sys, tfue; sys.exit(bool({'numpy', 'tensorflow', 'onnxruntime'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_cnn_answers_for_any_batch_size_on_any_thread(keras):
    layers = keras.layers
    model = keras.Sequential(
        [
            keras.Input((None, None, 1)),
            layers.Conv2D(3, 3),
            layers.BatchNormalization(),
            layers.MaxPool2D(),
            layers.Dropout(0.5),
            layers.GlobalAveragePooling2D(),
            layers.Dense(4, "softmax"),
        ]
    )
    fast = tfue.accelerate(model)
    model.set_weights([np.abs(rows(*weight.shape)) for weight in model.weights])
    batches = [rows(size, 8 + size, 10, 1) for size in (1, 2, 7, 33)]
    with ThreadPoolExecutor(4) as pool:
        for batch, result in zip(batches, pool.map(fast, batches), strict=True):
            np.testing.assert_allclose(result, model(batch), atol=1e-5)


def test_a_recurrent_model_with_dropout_takes_plain_lists(keras):
    layers = [keras.Input((None,), dtype="int32"), keras.layers.Embedding(9, 3), keras.layers.LSTM(2, dropout=0.5)]
    model = keras.Sequential(layers)
    np.testing.assert_allclose(tfue.accelerate(model)([[1, 8, 3]]), model(np.array([[1, 8, 3]])), atol=1e-5)


def test_several_inputs_and_outputs_keep_their_structure(keras):
    left, right = keras.Input((2,), name="z"), keras.Input((2,), name="a")
    difference, dense = left - right, keras.layers.Dense(1)(left)
    z, a = rows(3, 2), rows(3, 2) * 2

    listed = tfue.accelerate(keras.Model([left, right], [difference, dense]))
    for given in ([z, a], {"a": a, "z": z}):
        first, second = listed(given)
        np.testing.assert_allclose(first, z - a)
        assert second.shape == (3, 1)

    named = tfue.accelerate(keras.Model({"z": left, "a": right}, {"y": difference, "b": dense}))({"z": z, "a": a})
    np.testing.assert_allclose(named["y"], z - a)
    np.testing.assert_allclose(named["b"], second)


def test_it_follows_every_way_that_keras_changes_weights(keras, tmp_path):
    model, x, y = mlp(keras), rows(8, 3), rows(8, 2)
    model.compile(keras.optimizers.SGD(0.1), "mse")
    outer = keras.Sequential([keras.Input((3,)), model])
    outer.compile(keras.optimizers.SGD(0.1), "mse")
    model.save_weights(tmp_path / "first.weights.h5")
    fast = tfue.accelerate(model)
    last = model.layers[-1]
    for change in (
        lambda: model.fit(x, y, verbose=0),
        lambda: model.train_on_batch(x, y),
        lambda: model.set_weights([weight + 1 for weight in model.get_weights()]),
        lambda: last.set_weights([weight + 1 for weight in last.get_weights()]),
        lambda: model.load_weights(tmp_path / "first.weights.h5"),
        lambda: outer.fit(x, y, verbose=0),
    ):
        before = fast(x)
        change()
        assert not np.allclose(fast(x), before)
        assert_same(fast, model, x)
    model.save(tmp_path / "whole.keras")
    assert_same(fast, keras.models.load_model(tmp_path / "whole.keras"), x)


def subclassed(keras, call, **attributes):
    model = type("Custom", (keras.Model,), {"call": call})()
    for name, value in attributes.items():
        setattr(model, name, value)
    return model


def test_it_follows_a_loop_of_the_users_own(keras):
    import tensorflow as tf

    embedding = keras.layers.Embedding(2000, 3)  # Large enough to be compared by its address.
    model, x = keras.Sequential([keras.Input((2,), dtype="int32"), embedding, keras.layers.Dense(1)]), np.eye(2)
    fast, optimizer = tfue.accelerate(model), keras.optimizers.SGD(0.1)
    optimizer.build(model.weights)
    table, bias = embedding.embeddings.value, model.weights[-1]

    def step():
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(model(x))
        optimizer.apply(tape.gradient(loss, model.weights), model.weights)

    for change in (
        lambda: table.assign_add(tf.ones_like(table)),
        tf.function(lambda: table.assign_add(tf.ones_like(table)), jit_compile=True),
        lambda: table[0].assign([1.0, 2.0, 3.0]),
        lambda: table.scatter_add(tf.IndexedSlices(tf.ones((1, 3)), [1])),
        tf.function(lambda: bias.assign_add([100.0])),
        step,
        tf.function(step),
        lambda: ThreadPoolExecutor(1).submit(bias.assign, [5.0]).result(),
    ):
        before = settle(fast, x)
        change()
        after = fast(x)
        assert not np.allclose(after, before)
        np.testing.assert_allclose(after, model(x), rtol=1e-4)


def test_it_follows_attributes_bare_variables_and_new_layers(keras):
    import tensorflow as tf

    shift, unseen = tf.Variable(0.0), [1.0]
    model = subclassed(keras, lambda self, x: x * self.scale * unseen[0] + shift)
    type(model).scale = 1.0
    fast, x = tfue.accelerate(model), rows(2, 3)
    for change in (lambda: shift.assign(1), lambda: setattr(model, "scale", 2.0)):
        settle(fast, x)
        change()
        assert_same(fast, model, x)
    settle(fast, x)
    unseen[0] = 3.0
    fast.refresh()
    np.testing.assert_allclose(settle(fast, x), x * 6 + 1, atol=1e-5)

    model = mlp(keras)
    fast = tfue.accelerate(model)
    settle(fast, x)
    model.layers[-1].enable_lora(1)
    model.layers[-1].lora_kernel_b.assign(np.ones((1, 2)))
    assert_same(fast, model, x)
    settle(fast, x)
    model.add(keras.layers.Softmax())
    assert_same(fast, model, x)


def test_it_answers_and_exports_while_another_thread_trains(keras, tmp_path):
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    bias, x, done = model.weights[-1], np.zeros((1, 1), np.float32), threading.Event()

    def train():
        while not done.wait(0.001):
            bias.assign_add([1.0])

    with ThreadPoolExecutor(1) as pool:
        pool.submit(train)
        try:
            fast = tfue.accelerate(model)
            tfue.export_onnx(model, tmp_path / "model.onnx")
            for _ in range(300):
                assert bias.numpy() <= fast(x) <= bias.numpy()
        finally:
            done.set()
    assert settle(fast, x) == bias.numpy()


def test_a_weight_that_the_caller_has_seen_is_used_before_the_run_that_wrote_it_has_returned(keras):
    import tensorflow as tf

    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    bias, x = model.weights[-1], np.zeros((1, 1), np.float32)
    fast, gate = tfue.accelerate(model), tf.queue.FIFOQueue(1, tf.bool, shapes=())
    may_write = tf.queue.FIFOQueue(1, tf.bool, shapes=())

    @tf.function
    def write_and_wait():
        with tf.control_dependencies([may_write.dequeue()]):
            written = bias.value.assign([7.0], read_value=False)
        with tf.control_dependencies([written]):
            return gate.dequeue()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(write_and_wait.get_concrete_function())
        try:
            may_write.enqueue(True)
            while bias.numpy() != 7:
                fast(x)
            assert fast(x) == 7
        finally:
            gate.enqueue(True)


def test_a_trace_that_is_wrong_for_open_lengths_is_not_used(keras, tmp_path):
    import onnxruntime

    each = keras.layers.TimeDistributed(keras.layers.Dense(1, kernel_initializer="ones"))
    model = keras.Sequential([keras.Input((None, 1)), each])
    fast, x = tfue.accelerate(model), rows(2, 5, 1)
    for steps in (x, x[:1, :2]):
        np.testing.assert_allclose(settle(fast, steps), steps)
    session = onnxruntime.InferenceSession(tfue.export_onnx(model, tmp_path / "five.onnx", x))
    np.testing.assert_allclose(session.run(None, {"input": x})[0], x)


def test_no_input_is_narrowed(keras):
    dense = keras.layers.Dense(1, kernel_initializer="ones")
    total = tfue.accelerate(subclassed(keras, lambda self, x: self.dense(x), dense=dense))
    assert settle(total, np.array([[0, 0, 1]])) == 1
    assert settle(total, np.array([[0.5, 0.25, 0.75]])) == 1.5

    successor = tfue.accelerate(subclassed(keras, lambda _, x: x + 1))
    assert settle(successor, np.array([[255]], np.int16)) == 256
    assert settle(successor, [[0.5]]) == 1.5
    assert settle(successor, [[2**40]]).item() == 2**40 + 1

    declared = tfue.accelerate(keras.Sequential([keras.Input((1,), dtype="uint8"), keras.layers.Identity()]))
    assert declared([[255.0]]) == 255
    for value in (0.5, 256, -1, np.nan):
        with pytest.raises(TfueError, match="uint8 cannot hold"):
            declared(np.array([[value]]))


def test_the_operations_that_we_translate_agree_with_keras(keras):
    ops = keras.ops

    def call(self, x):
        whole = ops.cast(x, "int32")
        signs = [ops.argmax(x, 1), ops.argmin(x * 0, 1), ops.signbit(x), ops.one_hot(whole, 3), self.bins(x)]
        divisions = [whole // 3, whole // -3, whole % 3, x % -3, x // 2]
        return [*signs, *divisions, ops.log1p(ops.abs(x)), ops.expm1(-ops.abs(x))]

    model = subclassed(keras, call, bins=keras.layers.Discretization([-1.0, 0.0, 1.0]))
    fast = tfue.accelerate(model)
    for x in (rows(9, 4) * 20, rows(9, 4) * 1e-6, np.round(rows(9, 4))):
        for ours, theirs in zip(settle(fast, x), model(x), strict=True):
            assert ours.dtype == theirs.numpy().dtype
            np.testing.assert_allclose(ours, theirs, rtol=1e-4)


@pytest.mark.parametrize("width", [4, 5000])
def test_an_input_with_nan_is_answered_as_by_keras(keras, width):
    model = subclassed(keras, lambda _, x: [keras.ops.max(x, 1), keras.ops.min(x, 1), keras.ops.argmax(x, 1)])
    fast, x = tfue.accelerate(model), rows(3, width)
    x[2, 1] = np.inf
    for _ in range(5):
        settle(fast, x)
    x[0, 1] = x[1, 0] = np.nan
    for given in (x, x.tolist()):
        for ours, theirs in zip(fast(given), model(x), strict=True):
            np.testing.assert_array_equal(ours, theirs)


def test_an_input_for_which_the_graph_is_wrong_is_answered_by_the_model(keras):
    import tensorflow as tf

    model = subclassed(keras, lambda _, x: x if tf.executing_eagerly() else tf.minimum(x, 1e6))
    fast = tfue.accelerate(model, rows(1, 1))
    with pytest.warns(RuntimeWarning, match="by itself"):
        assert [fast(np.float32([[1e7]])).item() for _ in range(5)] == [1e7] * 5


def test_a_subclassed_model_is_converted_at_its_first_call(keras, tmp_path):
    class Twice(keras.Model):
        def __init__(self):
            super().__init__()
            self.dense = keras.layers.Dense(2)

        def call(self, x):
            return self.dense(x) * 2

    model = Twice()
    fast = tfue.accelerate(model)
    assert fast([[1, 2, 3]]).shape == (1, 2)
    assert_same(fast, model, rows(4, 3))
    with pytest.raises(TfueError, match="example"):
        tfue.export_onnx(model, tmp_path / "twice.onnx")


@pytest.mark.parametrize(
    ("given", "cause"),
    [([1, 2, 3], r"failed on \(3,\)"), ([[1, 2]], r"failed on \(1, 2\)"), ([["a", "b", "c"]], "does not fit")],
)
def test_a_wrong_input_is_told_what_the_model_takes(keras, given, cause):
    with pytest.raises(TfueError, match=rf"input with shape \(None, 3\).*{cause}"):
        tfue.accelerate(mlp(keras))(given)


def test_what_cannot_be_converted_is_refused_with_its_cause(keras):
    import tensorflow as tf

    class Counter(keras.layers.Layer):
        def build(self, _):
            self.count = self.add_weight(shape=(), trainable=False)

        def call(self, x):
            self.count.assign_add(1.0)
            return x + self.count

    for layer, cause in [
        (keras.layers.Lambda(tf.math.lgamma), "no equivalent of the TensorFlow operations Lgamma"),
        (keras.layers.Lambda(lambda x: x + tf.random.uniform(tf.shape(x)) * 1e-9), "random at inference"),
        (keras.layers.Lambda(lambda x: x if tf.executing_eagerly() else tf.abs(x)), "comes out differently"),
        (keras.layers.GRU(2, stateful=True), "stateful RNN"),
        (Counter(), "changes its own weights"),
    ]:
        with pytest.raises(TfueError, match=f"The model odd cannot be converted.*{cause}"):
            tfue.accelerate(keras.Sequential([keras.Input(batch_shape=(1, 2, 2)), layer], name="odd"))
    with pytest.raises(TfueError, match="Expected a Keras model"):
        tfue.accelerate(len)


def test_an_exported_file_stands_alone(keras, tmp_path):
    import onnx
    import onnxruntime

    model, x = mlp(keras), rows(6, 3)
    path = tfue.export_onnx(model, tmp_path / "new folder" / "größe.onnx")
    saved = onnx.load(path)
    onnx.checker.check_model(saved, full_check=True)
    assert (saved.ir_version, saved.opset_import[0].version) == (8, 15)
    assert [entry.name for entry in saved.graph.input] == ["input"]
    (result,) = onnxruntime.InferenceSession(path).run(["output"], {"input": x})
    np.testing.assert_allclose(result, model(x), atol=1e-5)
    assert list(path.parent.iterdir()) == [path]
    with pytest.raises(TfueError, match="Cannot write"):
        tfue.export_onnx(model, path.parent)


def test_it_follows_a_normalisation_layers_statistics(keras, tmp_path):
    def normalising():
        return keras.Sequential([keras.Input((3,)), keras.layers.Normalization(), keras.layers.Dense(2)])

    trained, model = normalising(), normalising()
    trained.layers[0].adapt(rows(20, 3) * 10 + 5)
    trained.save_weights(tmp_path / "trained.weights.h5")
    fast = tfue.accelerate(model)
    model.load_weights(tmp_path / "trained.weights.h5")
    assert_same(fast, trained, rows(2, 3))


def test_it_follows_a_layer_that_is_adapted_again(keras):
    scaling = keras.layers.Normalization(axis=None)
    scaling.adapt(np.array([[-1.0], [1.0]]))
    predict = tfue.accelerate(keras.Sequential([keras.Input((1,)), keras.Sequential([scaling])]))
    scaling.adapt(np.array([[0.0], [4.0]]))
    assert predict([[6]]) == pytest.approx(2)
