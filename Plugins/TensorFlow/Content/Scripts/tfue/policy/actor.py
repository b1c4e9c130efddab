"""Runs one policy of a file for a fixed set of agents, as Core/Policy/PolicyBatch does in a game."""

from collections.abc import Iterator

import numpy as np

from tfue.errors import TfueError
from tfue.policy.file import PolicyFile
from tfue.policy.layout import Observations
from tfue.policy.metadata import Signature
from tfue.rl.layout import Array


class Actor:
    """With a generator it samples; without, it takes the likeliest actions. Each agent has its own row of `state`."""

    samples: Array  # of the last call, if the file was built with them

    def __init__(
        self, file: PolicyFile, signature: Signature, agents: int, random: np.random.Generator | None = None
    ) -> None:
        self.state: Array = np.zeros((agents, signature.state_size), np.float32)
        self._file, self._signature = file, signature
        self._random = random if signature.has_noise else None
        self._noise: Iterator[Array] = iter(())
        self._feeds = file.empty_feeds() if file.description else {}
        names = (signature.prefix + name for name in ("actions", "next_state", "samples"))
        self._outputs = [name for name in names if name in file.outputs] if file.description else ["actions"]
        self._has_samples = self._outputs[-1] == f"{signature.prefix}samples"

    def act(self, observations: Observations, masks: Array | None, active: Array | None = None) -> Array:
        """The game's row of actions for each agent, or NaN where the network's output was not finite.

        The state moves on for the agents that are `active`, or for all.
        """
        layout = self._signature.spec.layout
        if not layout.has_starts:
            return self._act(observations, masks, active)
        # A game's choices count from 0, while a file takes and gives the environment's own numbers.
        shifted = {
            field.name: observations[field.name] + np.array(field.starts, np.float32).reshape(field.shape)
            for field in layout.observations
            if field.starts
        }
        actions = self._act({**observations, **shifted}, masks, active)
        return actions if layout.action_starts is None else actions - layout.action_starts

    def _act(self, observations: Observations, masks: Array | None, active: Array | None) -> Array:
        signature, feeds = self._signature, self._feeds
        if not self._file.description:
            return self._act_plainly(observations)
        for field, name in signature.observations.items():
            feeds[name] = observations[field]
        if masks is not None:
            feeds[f"{signature.prefix}masks"] = masks
        if signature.state_size:
            feeds[f"{signature.prefix}state"] = self.state
        if self._random:
            noise = next(self._noise, None)
            feeds[f"{signature.prefix}noise"] = self._sample_noise(1)[0] if noise is None else noise
        outputs = self._run(feeds)
        if signature.state_size:
            self.state = outputs[1] if active is None else np.where(active[:, None], outputs[1], self.state)
        if self._has_samples:
            self.samples = outputs[-1]
        return outputs[0]

    def reset(self, agents: Array) -> None:
        """Clears the state of the agents that are flagged, whose episodes are over."""
        if self._signature.state_size:
            self.state = np.where(agents[:, None], np.float32(0), self.state)

    def prepare_noise(self, steps: int) -> None:
        """Draws the noise of the next steps at once, which is quicker."""
        self._noise = iter(self._sample_noise(steps))

    def _sample_noise(self, steps: int) -> Array:
        assert self._random
        layout, rows = self._signature.spec.layout, (steps, len(self.state))
        parts = (
            self._random.standard_normal((*rows, layout.box_size)),
            self._random.gumbel(size=(*rows, layout.exists.size)),
        )
        return np.concatenate(parts, axis=2, dtype=np.float32)

    def _run(self, feeds: dict[str, Array]) -> list[Array]:
        try:
            return self._file.session.run(self._outputs, feeds)
        except Exception as error:  # its exceptions share no other base
            raise TfueError(f"{self._file.path} failed to run: {error}") from None

    def _act_plainly(self, observations: Observations) -> Array:
        """A plain model gets all of an agent's observations as one row of floats."""
        layout, declared = self._signature.spec.layout, self._file.inputs["obs"].shape or [1]
        parts = [observations[field.name].reshape(-1, field.size) for field in layout.observations]
        rows = np.concatenate(parts, axis=1, dtype=np.float32)
        if len(declared) > 2 and all(isinstance(each, int) for each in declared[1:]):
            rows = rows.reshape(len(rows), *declared[1:])
        batches = rows[:, None] if declared[0] == 1 else [rows]
        actions = np.concatenate([self._run({"obs": batch})[0].ravel() for batch in batches])
        if actions.size != len(rows) * layout.action_size:
            given = actions.size // len(rows)
            raise TfueError(
                f"{self._file.path} gives {given} values for an agent, whose actions have {layout.action_size}."
            )
        return actions.reshape(len(rows), layout.action_size)
