"""Reads Minari datasets, from `tfue record` or from anywhere, as rows of the policies that they fit."""

import dataclasses
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium.envs.registration import parse_env_id

from tfue.errors import TfueError
from tfue.policy.fit import Period, layout_difference, period_difference
from tfue.policy.layout import PolicyLayout
from tfue.policy.mapping import PolicyMapping, PolicySpec
from tfue.rl.layout import Array, Field
from tfue.rl.space_fields import Leaf, leaves_of
from tfue.training.config import Config

_MASK = "action_mask"
_MOST_BYTES = 8 << 30  # of one dataset's observations, with their stacked frames
_OVERRIDE = "If it is meant for this game all the same, set `imitation.other_game: true`."


class Demonstrations(NamedTuple):
    """One policy's recorded episodes, end to end, with a row for each decision."""

    observations: dict[str, Array]
    masks: Array
    actions: Array  # as the network samples them: the boxes from -1 to 1, then the branches
    lengths: Array  # of each episode
    terminations: int  # how many of the episodes came to a true ending

    @staticmethod
    def joined(parts: list["Demonstrations"]) -> "Demonstrations":
        observations, masks, actions, lengths, terminations = zip(*parts, strict=True)
        fields = {name: np.concatenate([each[name] for each in observations]) for name in observations[0]}
        return Demonstrations(
            fields, np.concatenate(masks), np.concatenate(actions), np.concatenate(lengths), sum(terminations)
        )


def read_demonstrations(config: Config, mapping: PolicyMapping) -> dict[str, Demonstrations]:
    """By the name of each policy that has any. Raises for a dataset that is damaged, or that fits no policy."""
    assert config.imitation
    found: dict[str, list[Demonstrations]] = {}
    for folder in config.imitation.demonstrations:
        dataset = _Dataset(folder)
        specs = dataset.fitting(mapping.specs)
        if not config.imitation.other_game:
            dataset.require_same_game(config.env or "", mapping.period, specs[0].layout)
        rows = dataset.rows(specs[0].layout, config.frame_stack)
        for spec in specs:
            found.setdefault(spec.name, []).append(rows)
    if not config.total_timesteps and (left := [spec.name for spec in mapping.specs if spec.name not in found]):
        raise TfueError(f"No demonstrations fit the policy '{left[0]}', so cloning alone would leave it untrained.")
    return {name: Demonstrations.joined(parts) for name, parts in found.items()}


class _Dataset:
    def __init__(self, folder: Path) -> None:
        from minari.dataset.minari_storage import MinariStorage

        self._folder = folder
        data = next((each for each in (folder / "data", folder) if (each / "metadata.json").is_file()), None)
        if not data:
            cause = "it has no data/metadata.json" if folder.is_dir() else "there is no such folder"
            raise TfueError(f"{folder} is not a Minari dataset: {cause}. `tfue record` makes one.")
        with self._reading():
            metadata = MinariStorage.read_raw_metadata(data)
            if not metadata.keys() >= {"observation_space", "action_space"}:
                # Minari would make the environment that the file names, which runs any code that it likes.
                raise TfueError(f"{folder} does not state its observation and action spaces.")
            self._storage = MinariStorage.read(data)
            self._episodes, self._steps = int(metadata["total_episodes"]), int(metadata["total_steps"])
            self._env_id = json.loads(metadata.get("env_spec") or "{}").get("id")
            recorded = metadata.get("tfue")
            self._group = recorded and recorded["group"]
            self._period = recorded and Period(recorded["ticks_per_step"], recorded["delta"])
            self._layout = recorded and PolicyLayout.from_json(recorded)
            observed = leaves_of(self._storage.observation_space, "observation")
            self._observed = [leaf for leaf in observed if leaf.path[:1] != (_MASK,)]
            self._has_observed_mask = len(self._observed) < len(observed)
            self._actions = leaves_of(self._storage.action_space, "action")
        if not self._steps:
            raise TfueError(f"{folder} holds no steps.")

    def fitting(self, specs: list[PolicySpec]) -> list[PolicySpec]:
        """The policies of the group that was recorded, or else all that are alike."""
        specs = [spec for spec in specs if self._group in spec.groups] or specs
        differences = [
            layout_difference(self._layout or self._seen_as(spec.layout), spec.layout, "the recording")
            for spec in specs
        ]
        if all(differences):
            raise TfueError(f"{self._folder} is a recording of another game: {differences[0]}.")
        return [spec for spec, difference in zip(specs, differences, strict=True) if not difference]

    def require_same_game(self, env: str, period: Period, layout: PolicyLayout) -> None:
        """Games that differ may have spaces of one shape."""
        difference = (
            period_difference(self._period, period).replace("the policy", "the recording") if self._period else ""
        )
        if (
            self._env_id
            and env.startswith("gym:")
            and parse_env_id(self._env_id)[1] != parse_env_id(env.rpartition(":")[2])[1]
        ):
            difference = f"it was recorded in {self._env_id}"
        for leaf, field in zip(_in_order(self._observed, layout.observations), layout.observations, strict=True):
            ends = zip((leaf.field.low, leaf.field.high), (field.low, field.high), strict=True)
            if not difference and field.kind == "box" and not all(np.allclose(*each) for each in ends):
                difference = f"the bounds of its observation '{field.name}' differ"
        if difference:
            raise TfueError(f"{self._folder} is a recording of another game: {difference}. {_OVERRIDE}")

    def rows(self, layout: PolicyLayout, frames: int) -> Demonstrations:
        size = self._steps * frames * sum(field.size * field.dtype.itemsize for field in layout.observations)
        if size > _MOST_BYTES:
            raise TfueError(
                f"{self._folder} would take {size / 2**30:,.0f} GiB of memory, and the limit is {_MOST_BYTES >> 30}. "
                "Use fewer episodes."
            )
        with self._reading():
            episodes = self._storage.get_episodes(range(self._episodes))
            parts = [self._episode(each, layout) for each in episodes if len(each["rewards"])]
            rows = Demonstrations.joined(parts)
            if len(rows.actions) != self._steps:
                raise ValueError(f"it has {len(rows.actions):,} of its {self._steps:,} steps")
        return rows

    def _episode(self, episode: dict[str, Any], layout: PolicyLayout) -> Demonstrations:
        steps = len(episode["rewards"])

        def columns(part: str, leaves: list[Leaf], fields: tuple[Field, ...]) -> dict[str, Array]:
            pairs = zip(_in_order(leaves, fields), fields, strict=True)
            return {field.name: _column(episode[part], leaf, field, steps) for leaf, field in pairs}

        taken = columns("actions", self._actions, layout.actions).values()
        actions = np.hstack([each.reshape(steps, -1) for each in taken])[:, np.argsort(layout.action_order)]
        centre, reach = layout.centre_and_reach
        boxes = np.clip(actions[:, : layout.box_size], layout.low, layout.high)
        actions[:, : layout.box_size] = (boxes - centre) / np.where(reach > 0, reach, 1)

        masks = np.ones((steps, layout.mask_size), bool)
        given = (episode["observations"] if self._has_observed_mask else episode["infos"] or {}).get(_MASK)
        if layout.mask_size and isinstance(given, np.ndarray):
            masks = given[:steps].reshape(masks.shape) != 0
        observations = columns("observations", self._observed, layout.observations)
        return Demonstrations(observations, masks, actions, np.array([steps]), int(episode["terminations"][-1]))

    def _seen_as(self, layout: PolicyLayout) -> PolicyLayout:
        """The dataset's spaces as a layout. What a space cannot say is taken from the game's."""

        def fields(leaves: list[Leaf], like: tuple[Field, ...]) -> tuple[Field, ...]:
            if len(leaves) != len(like):
                return tuple(leaf.field for leaf in leaves)
            return tuple(
                dataclasses.replace(
                    leaf.field, name=leaf.field.name if len(like) > 1 else own.name, is_entity_list=own.is_entity_list
                )
                for leaf, own in zip(_in_order(leaves, like), like, strict=True)
            )

        observations, actions = fields(self._observed, layout.observations), fields(self._actions, layout.actions)
        return PolicyLayout(observations, actions, layout.mask_size)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except ImportError as error:  # such as pyarrow, for Minari's other format
            raise TfueError(f"Cannot read {self._folder}: {error}") from None
        except (OSError, ValueError, LookupError, TypeError, AttributeError, AssertionError, RuntimeError) as error:
            cause = error.args[0] if isinstance(error, KeyError) else error
            raise TfueError(f"{self._folder} is damaged or cut short: {cause}.") from None


def _in_order(leaves: list[Leaf], fields: tuple[Field, ...]) -> list[Leaf]:
    """Gymnasium sorts the keys of a Dict, which a game need not have done."""
    by_name = {leaf.field.name: leaf for leaf in leaves}
    return [by_name[field.name] for field in fields] if by_name.keys() == {each.name for each in fields} else leaves


def _column(values: Any, leaf: Leaf, field: Field, steps: int) -> Array:
    """A field's first rows, out of an episode's nested arrays. Choices count from 0."""
    for key in leaf.path:
        values = values[key]
    if len(values) < steps:
        raise ValueError(f"an episode of {steps} steps has {len(values)} rows of '{field.name}'")
    rows = np.asarray(values[:steps]).reshape(steps, *field.shape).astype(field.dtype)
    if not np.isfinite(rows).all():
        raise ValueError(f"'{field.name}' has a NaN or an infinity")
    if field.choices:
        rows -= np.ravel(leaf.space.start).reshape(field.shape)
        if ((rows < 0) | (rows >= np.reshape(field.choices, field.shape))).any():
            raise ValueError(f"'{field.name}' has a value outside its space")
    return rows
