"""Models in the ways that TensorFlow 1 scripts built them. The tests load this on today's TensorFlow.

The other files in this folder were written by `python network.py`, on Python 3.7 with tensorflow==1.15.5 and h5py<3.
"""

import json
import os

import numpy as np
import tensorflow as tf

FOLDER = os.path.dirname(os.path.abspath(__file__))  # noqa: PTH100, PTH120
BATCH = np.linspace(-1, 1, 32, dtype=np.float32).reshape(2, 4, 4, 1)


def build_graph():
    x = tf.placeholder(tf.float32, [None, 4, 4, 1], name="x")
    h = tf.layers.batch_normalization(tf.layers.conv2d(x, 2, 2), training=False)
    h = tf.layers.dense(tf.layers.dense(tf.contrib.layers.flatten(h), 3), 3, tf.tanh)
    h = tf.contrib.layers.fully_connected(tf.contrib.layers.fully_connected(h, 4, tf.tanh), 3, None)
    with tf.variable_scope("target"):
        h = tf.layers.dense(h, 3) + tf.get_variable("shift", [3])
        h = tf.contrib.layers.fully_connected(h, 2, None, scope="head")
    with tf.name_scope("named"):
        h = h * tf.Variable([1.0, 2.0]) + tf.Variable([0.5, 0.5]) + tf.keras.layers.Dense(2)(h)
    rnn = tf.contrib.rnn
    cells = rnn.MultiRNNCell([rnn.BasicLSTMCell(2), rnn.GRUCell(2), rnn.LSTMCell(2), rnn.BasicRNNCell(2)])
    steps, _ = tf.nn.dynamic_rnn(cells, x[..., 0], dtype=tf.float32)
    y = tf.identity(h + steps[:, -1], name="y")
    loss = tf.reduce_sum(y**2) + tf.contrib.layers.l2_regularizer(0.1)(y)
    return x, [y, loss], tf.train.AdamOptimizer(0.01).minimize(loss, tf.train.get_or_create_global_step())


def build_keras():
    layers = tf.keras.layers
    model = tf.keras.Sequential(
        [
            layers.Conv2D(2, 2, input_shape=(4, 4, 1)),
            layers.BatchNormalization(),
            layers.Reshape((3, 6)),
            layers.GRU(2, return_sequences=True),
            layers.LSTM(2),
            layers.Dense(2),
        ]
    )
    model.compile(tf.keras.optimizers.Adam(lr=0.05), "mse", metrics=["accuracy"])
    return model


def variable_names():
    return sorted(variable.op.name for variable in tf.global_variables())


if __name__ == "__main__":
    x, outputs, step = build_graph()
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step, {x: BATCH})
        tf.train.Saver().save(session, FOLDER + "/model.ckpt", write_meta_graph=False, write_state=False)
        expected = {"graph": [each.tolist() for each in session.run(outputs, {x: BATCH})], "names": variable_names()}
    tf.keras.backend.clear_session()
    model = build_keras()
    model.fit(BATCH, np.eye(2), epochs=3)
    model.save(FOLDER + "/model.h5")
    expected.update(keras=model.predict(BATCH).tolist(), keras_names=[weight.name for weight in model.weights])
    with open(FOLDER + "/expected.json", "w") as file:  # noqa: PTH123
        json.dump(expected, file, indent=1)
