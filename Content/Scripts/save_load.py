"""Learns y = 2x + 1, and saves and loads it by name. It uses the snake_case spelling of the API.

tfue play Content/Scripts/save_load.py --save line
tfue play Content/Scripts/save_load.py --no-train --load line --input 10
"""

from pathlib import Path
from typing import Any

import keras
import numpy as np

import tfue
from mlpluginapi import MLPluginAPI

MODELS = Path(__file__).parent / "models"


class SaveLoad(MLPluginAPI):
    def on_setup(self) -> None:
        self.model: keras.Model | None = None

    def on_begin_training(self) -> dict[str, Any]:
        model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
        model.compile(keras.optimizers.SGD(0.2), "mse")
        x = np.random.default_rng(0).uniform(-1, 1, (4096, 1))
        history = model.fit(x, 2 * x + 1, callbacks=self.keras_callbacks(), verbose=0, epochs=2)
        self.model = model
        return {"loss": history.history["loss"][-1]}

    def on_json_input(self, x: float) -> float:
        return round(float(self._trained()(np.array([[x]]))[0, 0]), 2)

    def on_save_model(self, name: str) -> str:
        file = self._file(name)
        with tfue.saving(file) as partial:  # A save that fails leaves the old file whole.
            self._trained().save(partial)
        return file.name

    def on_load_model(self, name: str) -> None:
        self.model = keras.saving.load_model(self._file(name))

    def _file(self, name: str) -> Path:
        return MODELS / f"{Path(name).name}.keras"

    def _trained(self) -> keras.Model:
        if self.model is None:
            raise RuntimeError("Train or load a model first.")
        return self.model


def get_api() -> SaveLoad:
    return SaveLoad.get_instance()
