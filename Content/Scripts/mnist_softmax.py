"""Softmax regression on MNIST, with a training loop of its own that heeds shouldStop.

tfue play Content/Scripts/mnist_softmax.py --texture samples/digits/7.png
"""

from typing import Any

import numpy as np
import tensorflow as tf

import digits
from TFPluginAPI import TFPluginAPI

STEPS = 1000
BATCH_SIZE = 100
LEARNING_RATE = 0.5


class MnistSoftmax(TFPluginAPI):
    def onSetup(self) -> None:
        self.weights = tf.Variable(tf.zeros([28 * 28, 10]))
        self.biases = tf.Variable(tf.zeros([10]))
        self.isTrained = False

    def onBeginTraining(self) -> dict[str, Any]:
        train, test = digits.load_mnist()
        random = np.random.default_rng(0)
        learn = tf.function(self._learn)
        for step in range(1, STEPS + 1):
            if self.shouldStop:
                break
            batch = random.integers(len(train.labels), size=BATCH_SIZE)
            loss = learn(train.pictures[batch], train.labels[batch])
            if step % 100 == 0:
                self.isTrained = True
                self.reportProgress(step / STEPS, loss=loss)
        return {"summary": {"accuracy": np.mean(np.argmax(self._logits(test.pictures), 1) == test.labels)}}

    def onJsonInput(self, jsonInput: dict[str, Any]) -> dict[str, Any]:
        if not self.isTrained:
            return digits.NOT_TRAINED
        return digits.describe_prediction(tf.nn.softmax(self._logits(digits.from_image_struct(jsonInput))))

    def _logits(self, pictures: Any) -> Any:
        return tf.reshape(pictures, [-1, 28 * 28]) @ self.weights + self.biases

    def _learn(self, pictures: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, self._logits(pictures)))
        variables = [self.weights, self.biases]
        for variable, gradient in zip(variables, tape.gradient(loss, variables), strict=True):
            variable.assign_sub(LEARNING_RATE * gradient)
        return loss


def getApi() -> MnistSoftmax:
    return MnistSoftmax.getInstance()
