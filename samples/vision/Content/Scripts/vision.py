"""Names what a picture shows, with a pretrained ResNet-18, and exports that model for a game with no Python.

tfue play samples/vision/Content/Scripts/vision.py --tensor samples/vision/pictures/clock.png --call export ""

docs/guides/vision.md is the guide.
"""

import json
from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from safetensors.numpy import load_file

import tfue
from TFPluginAPI import TFPluginAPI

EXPORTS = Path(__file__).parents[1] / "Models"
SIDE = 224
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's


def build_resnet(weights: dict[str, NDArray[np.float32]]) -> Any:
    """ResNet-18 in Keras, with weights that PyTorch has named and ordered."""

    def convolve(x: Any, name: str, norm: str, stride: int = 1) -> Any:
        kernel = weights[f"{name}.weight"].transpose(2, 3, 1, 0)
        size, _, _, filters = kernel.shape
        convolution = keras.layers.Conv2D(filters, size, stride, use_bias=False, kernel_initializer="zeros")
        normalisation = keras.layers.BatchNormalization(epsilon=1e-5)
        x = normalisation(convolution(keras.layers.ZeroPadding2D(size // 2)(x)))
        convolution.set_weights([kernel])
        normalisation.set_weights(
            [weights[f"{norm}.{part}"] for part in ("weight", "bias", "running_mean", "running_var")]
        )
        return x

    picture = keras.Input((SIDE, SIDE, 3), name="picture")
    x = keras.layers.ReLU()(convolve(picture, "conv1", "bn1", 2))
    x = keras.layers.MaxPooling2D(3, 2)(keras.layers.ZeroPadding2D(1)(x))
    for block in (f"layer{stage}.{index}" for stage in (1, 2, 3, 4) for index in (0, 1)):
        shrinks = f"{block}.downsample.0.weight" in weights
        shortcut = convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if shrinks else x
        x = keras.layers.ReLU()(convolve(x, f"{block}.conv1", f"{block}.bn1", 2 if shrinks else 1))
        x = keras.layers.ReLU()(convolve(x, f"{block}.conv2", f"{block}.bn2") + shortcut)
    classes = keras.layers.Dense(1000, name="logits")
    logits = classes(keras.layers.GlobalAveragePooling2D()(x))
    classes.set_weights([weights["fc.weight"].T, weights["fc.bias"]])
    return keras.Model(picture, logits, name="resnet18")


@tfue.kept
def load_model() -> tuple[Any, list[str]]:
    model = build_resnet(load_file(tfue.model_path("resnet") / "model.safetensors"))
    names = json.loads((tfue.model_path("labels") / "config.json").read_bytes())["id2label"]
    return tfue.accelerate(model, device="auto"), [names[str(index)].split(",")[0] for index in range(len(names))]


class Vision(TFPluginAPI):
    def onSetup(self) -> None:
        self.predict, self.labels = load_model()

    def onTensorInput(self, picture: NDArray[np.uint8]) -> list[dict[str, Any]]:
        """Takes RGB or RGBA bytes of any size, and gives the three likeliest labels."""
        square = ImageOps.fit(Image.fromarray(picture).convert("RGB"), (SIDE, SIDE), Image.Resampling.BILINEAR)
        [logits] = self.predict([(np.asarray(square) / 255 - MEAN) / DEVIATION])
        scores = np.exp(logits - logits.max())
        scores /= scores.sum()
        return [{"label": self.labels[index], "score": scores[index]} for index in np.argsort(-scores)[:3]]

    def export(self, _: str) -> str:
        tfue.export_onnx(self.predict.model, EXPORTS / "resnet18.onnx")
        with tfue.saving(EXPORTS / "resnet18.labels") as partial:
            partial.write_text("\n".join(self.labels) + "\n", "utf-8")
        return f"The model and its labels are in {EXPORTS}"


def getApi() -> Vision:
    return Vision.getInstance()
