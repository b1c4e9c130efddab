"""What every learner produces: a network as plain arrays, which needs neither TensorFlow nor PyTorch to act."""

from dataclasses import dataclass

from tfue.rl.layout import Array
from tfue.training.layout import Layout

OBSERVATION_LIMIT = 10.0  # in standard deviations


@dataclass(frozen=True, eq=False)
class Layer:
    weight: Array  # dense: [inputs, outputs]; convolution, without padding: [outputs, inputs, height, width]
    bias: Array
    activation: str = ""  # or "tanh" or "relu"
    stride: int = 0  # 0 for a dense layer, which first flattens a picture with channels outermost
    limits: tuple[float, float] | None = None  # clips the result


@dataclass(frozen=True, eq=False)
class Policy:
    """Each picture passes its encoder. The results, then the normalised vector, pass `hidden` and `head`."""

    layout: Layout
    encoders: list[list[Layer]]
    hidden: list[Layer]
    head: Layer  # gives layout.output_size values
    log_std: Layer | None = None  # beside the head: the spread of sampled boxes. None: they have none
    is_squashed: bool = False  # boxes pass tanh
    mean: Array | None = None  # of the vector. None: it is not normalised
    std: Array | None = None
