"""Trains a small Keras model in the background, and then predicts with it. To try it without the game:

tfue play Content/Scripts/keras_script.py --input '[0.5, 0.25]'
"""

from typing import Any

import keras
import numpy as np

from TFPluginAPI import TFPluginAPI


class KerasScript(TFPluginAPI):
    model: Any = None

    def onBeginTraining(self) -> dict[str, Any]:
        """Runs on a thread of its own, and the result arrives in On Training Complete."""
        keras.utils.set_random_seed(0)
        inputs = np.random.uniform(-1, 1, (512, 2))  # Put your own data in place of these two lines.
        targets = inputs.sum(axis=1)

        model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(16, activation="relu"), keras.layers.Dense(1)])
        model.compile(keras.optimizers.Adam(0.01), "mse")
        # The callbacks fire On Training Progress, and stop when the play ends.
        history = model.fit(inputs, targets, epochs=10, callbacks=self.kerasCallbacks(), verbose=0).history
        self.model = model  # Inputs arrive on another thread, so they get the model only now.
        return {"loss": history["loss"][-1]}

    def onJsonInput(self, jsonInput: list[float]) -> dict[str, Any]:
        """Send Json Input calls this, and the result arrives in On Input Results."""
        if self.model is None:
            return {"prediction": None, "reason": "Wait for On Training Complete."}
        return {"prediction": self.model(np.array([jsonInput]))[0, 0]}


def getApi() -> KerasScript:
    return KerasScript.getInstance()
