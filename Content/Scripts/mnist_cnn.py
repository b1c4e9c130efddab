"""A convolutional network for MNIST in Keras. It trains once, saves itself, and loads on later plays.

It predicts on ONNX Runtime, and writes models/mnist_cnn.onnx for a game that ships without Python.

tfue play Content/Scripts/mnist_cnn.py --texture samples/digits/7.png [--retrain]
"""

from pathlib import Path
from typing import Any

import keras

import digits
import tfue
import unreal_engine as ue
from TFPluginAPI import TFPluginAPI

MODEL_FILE = Path(__file__).parent / "models" / "mnist_cnn.keras"
EPOCHS = 6


def build_model() -> keras.Model:
    return keras.Sequential(
        [
            keras.Input((28, 28)),
            keras.layers.Reshape((28, 28, 1)),
            keras.layers.Conv2D(16, 5, activation="relu"),
            keras.layers.MaxPooling2D(),
            keras.layers.Conv2D(32, 5, activation="relu"),
            keras.layers.MaxPooling2D(),
            keras.layers.Flatten(),
            keras.layers.Dropout(0.3),
            keras.layers.Dense(10, activation="softmax"),
        ]
    )


class MnistCnn(TFPluginAPI):
    def onSetup(self) -> None:
        self.predict = None
        if MODEL_FILE.exists() and not self.shouldRetrain:
            self.predict = tfue.accelerate(keras.saving.load_model(MODEL_FILE, compile=False))
            self.should_train_on_start = False
            ue.log(f"Loaded {MODEL_FILE.name}. Set ShouldRetrain, or pass --retrain, to train again.")

    def onBeginTraining(self) -> dict[str, Any]:
        train, test = digits.load_mnist()
        keras.utils.set_random_seed(0)
        model = build_model()
        model.compile(keras.optimizers.Adam(3e-3), "sparse_categorical_crossentropy", metrics=["accuracy"])

        def send_sample(epoch: int, _: object) -> None:
            picture = test.pictures[epoch]
            guess = digits.describe_prediction(model(picture[None]))
            self.callEvent("Sample", {**digits.to_image_struct(picture), "label": test.labels[epoch], **guess}, True)

        callbacks = [*self.kerasCallbacks(), keras.callbacks.LambdaCallback(on_epoch_end=send_sample)]
        model.fit(*train, batch_size=64, epochs=EPOCHS, callbacks=callbacks, verbose=0)
        if self.shouldStop:  # Half a training must not replace a whole one.
            return {"stopped": True}

        # Inputs arrive on another thread, so they get the model only now that it is finished.
        self.predict = tfue.accelerate(model)
        with tfue.saving(MODEL_FILE) as partial:
            model.save(partial)
        tfue.export_onnx(model, MODEL_FILE.with_suffix(".onnx"))
        return {"test_accuracy": model.evaluate(*test, verbose=0, return_dict=True)["accuracy"]}

    def onJsonInput(self, jsonInput: dict[str, Any]) -> dict[str, Any]:
        if self.predict is None:
            return digits.NOT_TRAINED
        return digits.describe_prediction(self.predict(digits.from_image_struct(jsonInput)[None]))


def getApi() -> MnistCnn:
    return MnistCnn.getInstance()
