"""What every learner produces: a network as plain arrays, which needs neither TensorFlow nor PyTorch to act."""

from dataclasses import dataclass, field

from tfue.policy.layout import PolicyLayout
from tfue.rl.layout import Array

OBSERVATION_LIMIT = 10.0  # in standard deviations
ABSENT_SCORE = -1e9  # the attention score of an empty row: finite, so that an empty list gives no NaN


@dataclass(frozen=True, eq=False)
class Layer:
    weight: Array  # dense: [inputs, outputs]; convolution: [outputs, inputs, height, width]
    bias: Array
    activation: str = ""  # or "tanh", "relu" or "sigmoid"
    stride: int = 0  # 0 for a dense layer, which first flattens a picture with channels outermost
    limits: tuple[float, float] | None = None  # clips the result
    padding: tuple[int, int] = (0, 0)  # rows of zeros below a picture, and columns to its right


@dataclass(frozen=True, eq=False)
class Attention:
    """Reads a list of entities, in any order and of any length.

    Each entity, followed by the agent's vector, passes `embedding` and `hidden`. Each head weighs the entities by the
    softmax of its `scores`, and sums its own share of their features. How full the list is follows those sums.
    """

    embedding: Layer
    hidden: Layer
    scores: Layer  # an output for each head
    mean: Array | None = None  # of an entity's values. None: they are not normalised
    std: Array | None = None


@dataclass(frozen=True, eq=False)
class Gru:
    """A gated recurrent unit. Each layer takes the features, then the memory, which `reset` scales for `candidate`."""

    reset: Layer
    keep: Layer  # the update gate: the share of the old memory that stays
    candidate: Layer


@dataclass(frozen=True, eq=False)
class Policy:
    """The features are the encoded pictures, the encoded entity lists and the normalised vector, in that order.

    They pass `hidden` and `head`, followed by the new memory if there is any.
    """

    layout: PolicyLayout
    encoders: list[list[Layer]]  # one for each picture
    hidden: list[Layer]
    head: Layer  # gives layout.output_size values
    log_std: Layer | None = None  # beside the head: the spread of sampled boxes. None: they have none
    is_squashed: bool = False  # boxes pass tanh
    mean: Array | None = None  # of the stacked vector. None: it is not normalised
    std: Array | None = None  # infinite for an input that never varied, which therefore has no effect
    attention: list[Attention] = field(default_factory=list)  # one for each entity list
    frames: int = 1  # how many of the latest vectors and pictures it sees at once
    memory: Gru | None = None
    # Beside `hidden` and `head`, if there are any. The first layer turns the normalised vector into values for each
    # cell, the middle ones turn each cell's into a score, and the last adds those up to give more to each logit.
    board: list[Layer] = field(default_factory=list)

    @property
    def memory_size(self) -> int:
        return len(self.memory.candidate.bias) if self.memory else 0

    @property
    def state_size(self) -> int:
        """The floats that an agent carries from step to step: its earlier frames, then its memory."""
        return self.layout.history_size(self.frames) + self.memory_size

    @property
    def has_noise(self) -> bool:
        """Whether there is anything to sample."""
        return bool(self.layout.choices or self.log_std)
