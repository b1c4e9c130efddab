"""Softmax regression on MNIST, with a training loop of its own that heeds shouldStop.

tfue play Content/Scripts/mnist_softmax.py --texture samples/digits/7.png
"""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

import digits
import tfue
from TFPluginAPI import TFPluginAPI

ONNX_FILE = Path(__file__).parent / "models" / "mnist_softmax.onnx"
STEPS = 1000
BATCH_SIZE = 100
LEARNING_RATE = 0.5


class MnistSoftmax(TFPluginAPI):
    def onSetup(self) -> None:
        scores = keras.layers.Dense(10, "softmax", kernel_initializer="zeros")
        self.model = keras.Sequential([keras.Input((28, 28)), keras.layers.Flatten(), scores])
        self.predict = tfue.accelerate(self.model)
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
        if not self.shouldStop:
            tfue.export_onnx(self.model, ONNX_FILE)
        return {"summary": {"accuracy": np.mean(self.predict(test.pictures).argmax(1) == test.labels)}}

    def onJsonInput(self, jsonInput: dict[str, Any]) -> dict[str, Any]:
        if not self.isTrained:
            return digits.NOT_TRAINED
        return digits.describe_prediction(self.predict(digits.from_image_struct(jsonInput)[None]))

    def _learn(self, pictures: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(keras.losses.sparse_categorical_crossentropy(labels, self.model(pictures)))
        variables = self.model.trainable_weights
        for variable, gradient in zip(variables, tape.gradient(loss, variables), strict=True):
            variable.assign_sub(LEARNING_RATE * gradient)
        return loss


def getApi() -> MnistSoftmax:
    return MnistSoftmax.getInstance()
