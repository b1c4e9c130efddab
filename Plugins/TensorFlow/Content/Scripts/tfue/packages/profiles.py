"""Which machine-learning framework a project gets. A project's upymodule.json chooses with its "profile" key."""

from typing import NamedTuple


class Profile(NamedTuple):
    adds: tuple[str, ...] = ()
    drops: tuple[str, ...] = ()  # from this plugin's manifest only
    variables: tuple[tuple[str, str], ...] = ()
    wants_gpu: bool = False


_TENSORFLOW = ("tensorflow", "tf-keras", "tf2onnx")

DEFAULT_PROFILE = "cpu"
PROFILES = {
    "cpu": Profile(variables=(("TF_CPP_MIN_LOG_LEVEL", "3"),)),  # or each play logs that CUDA is missing, as an error
    "cuda": Profile(adds=("tensorflow[and-cuda] ; sys_platform == 'linux'",), wants_gpu=True),
    "torch": Profile(
        adds=("keras>=3", "onnx>=1.17", "torch"),
        drops=_TENSORFLOW,
        variables=(("KERAS_BACKEND", "torch"),),
        wants_gpu=True,
    ),
    "none": Profile(drops=(*_TENSORFLOW, "onnxruntime")),
}


def variables_of(profile: str) -> dict[str, str]:
    """Set before a script loads. Left to itself, TensorFlow takes nearly all of the GPU's memory from the game."""
    return {**dict(PROFILES[profile].variables), "TF_FORCE_GPU_ALLOW_GROWTH": "true"}
