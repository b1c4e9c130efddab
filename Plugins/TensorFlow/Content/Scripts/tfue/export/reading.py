"""Opens a policy file, and acts with it as the game's core does."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from tfue.errors import TfueError
from tfue.export.format import FORMAT, FORMAT_KEY, Description, Network, fails_checksum
from tfue.rl.layout import Array
from tfue.training.actor import draw_noise
from tfue.training.layout import Layout, Observations

_DTYPES = {"tensor(float)": np.float32, "tensor(uint8)": np.uint8, "tensor(bool)": np.bool_}


class PolicyFile:
    """A model from `tfue export`, or a plain one with an input `obs` and an output `actions`."""

    def __init__(self, file: Path, content: bytes | None = None) -> None:
        """With `content`, the file need not exist yet."""
        self.file = file
        try:
            is_damaged = fails_checksum(content or file.read_bytes())
        except OSError as error:
            raise TfueError(f"Cannot read {file}: {error.strerror}.") from None
        if is_damaged:
            raise TfueError(f"{file} is damaged: it fails its checksum. Export it again.")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self._session = onnxruntime.InferenceSession(content or file, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # its exceptions share no other base
            raise TfueError(f"{file} is damaged, or is no model that ONNX Runtime can run: {error}") from None
        self.inputs = {each.name: each for each in self._session.get_inputs()}
        self.description = self._describe(self._session.get_modelmeta().custom_metadata_map)

    def run(self, output: str, feeds: dict[str, Array]) -> Array:
        """The file's other networks get no rows."""
        others = (each for name, each in self.inputs.items() if name not in feeds)
        try:
            nothing = {each.name: np.empty((0, *each.shape[1:]), _DTYPES[each.type]) for each in others}
            [actions] = self._session.run([output], feeds | nothing)
        except Exception as error:
            raise TfueError(f"{self.file} failed to run: {error}") from None
        if not np.isfinite(actions).all():
            raise TfueError(f"{self.file} gave an action that is NaN or infinite.")
        return actions

    def _describe(self, metadata: dict[str, str]) -> Description | None:
        if FORMAT_KEY not in metadata:
            if list(self.inputs) == ["obs"] and any(each.name == "actions" for each in self._session.get_outputs()):
                return None
            raise TfueError(
                f"{self.file} is no policy. It is not from `tfue export`, "
                "so it needs one input, obs, and an output, actions."
            )
        if (version := metadata[FORMAT_KEY]) != str(FORMAT):
            raise TfueError(f"{self.file} has format {version}, and this tfue reads format {FORMAT}. Upgrade tfue.")
        try:
            return Description.from_metadata(metadata)
        except (ValueError, LookupError, TypeError) as error:
            raise TfueError(f"{self.file} has a damaged layout ({error!r}). Export it again.") from None


class NetworkActor:
    """With a generator it samples; without, it takes the likeliest actions."""

    def __init__(self, file: PolicyFile, network: Network, random: np.random.Generator | None = None) -> None:
        self._file, self._network, self._random = file, network, random

    def act(self, observations: Observations, masks: Array | None) -> tuple[Array, Any]:
        network = self._network
        feeds = {name: observations[field] for field, name in network.observations.items()}
        rows = len(next(iter(feeds.values())))
        if masks is not None:
            feeds[f"{network.prefix}masks"] = masks
        if self._random and network.has_noise:
            feeds[f"{network.prefix}noise"] = draw_noise(network.role.layout, rows, self._random)
        return self._file.run(f"{network.prefix}actions", feeds), None


class PlainActor:
    """Gives a plain model all of an agent's observations as one row of floats."""

    def __init__(self, file: PolicyFile, layout: Layout) -> None:
        self._file, self._layout = file, layout
        if layout.mask_size:
            raise TfueError(f"{file.file} does not fit this game: it would not obey the action masks.")

    def act(self, observations: Observations, masks: Array | None) -> tuple[Array, Any]:
        declared, width = self._file.inputs["obs"].shape or [1], len(self._layout.action_order)
        parts = [observations[field.name].reshape(-1, field.size) for field in self._layout.observations]
        rows = np.concatenate(parts, axis=1, dtype=np.float32)
        if len(declared) > 2 and all(isinstance(each, int) for each in declared[1:]):
            rows = rows.reshape(len(rows), *declared[1:]) if np.prod(declared[1:]) == rows.shape[1] else rows
        batches = rows[:, None] if declared[0] == 1 else [rows]
        actions = np.concatenate([self._file.run("actions", {"obs": batch}).ravel() for batch in batches])
        if actions.size != len(rows) * width:
            given = actions.size // len(rows)
            raise TfueError(f"{self._file.file} gives {given} values for an agent, whose actions have {width}.")
        return actions.reshape(len(rows), width), None
