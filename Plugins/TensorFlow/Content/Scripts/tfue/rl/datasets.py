"""Turns a game's recordings into a Minari dataset."""

import itertools
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_storage import MinariStorage

from tfue.errors import TfueError
from tfue.rl.conversion import shape_fields
from tfue.rl.layout import Group
from tfue.rl.recordings import RecordedEpisode, Recording


class DatasetSummary(NamedTuple):
    group: str
    episodes: int
    steps: int
    mean_return: float
    unfinished: int  # episodes that were left out, as their recording ends within them


def require_no_dataset(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise TfueError(f"{folder} is not a folder.")
    if (folder / "data").exists():
        raise TfueError(f"{folder} already holds a dataset. Delete {folder / 'data'}, or choose another --output.")


def write_dataset(
    recordings: Sequence[Recording], folder: Path, group: str | None = None, limit: int | None = None
) -> DatasetSummary:
    """Makes `folder`/data, whole or not at all, from the first `limit` episodes of one policy name."""
    require_no_dataset(folder)
    chosen = _of_one_group(recordings, group)
    fields, layout = chosen[0].group, chosen[0].layout
    episodes = itertools.islice((episode for each in chosen for episode in each.episodes()), limit)
    returns: list[float] = []
    metrics: list[dict[str, float]] = []

    def buffers() -> Iterator[EpisodeBuffer]:
        for episode in episodes:
            returns.append(float(episode.rewards.sum(dtype=float)))
            metrics.append({f"metrics/{name.replace('/', '_')}": value for name, value in episode.metrics.items()})
            yield _buffer(fields, episode)

    folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder)).resolve()
    try:
        spaces = fields.observation_space, fields.action_space
        storage = MinariStorage.new(scratch / "data", *spaces, jpeg_encoding=False)
        storage.update_episodes(buffers())
        if not returns:
            raise TfueError(f"No episode had ended in {', '.join(str(each.path) for each in chosen)}.")
        storage.update_episode_metadata(metrics)
        described = {"group": fields.name} | {key: value for key, value in layout.items() if key != "name"}
        storage.update_metadata({"dataset_id": _id_of(folder), "minari_version": minari.__version__, "tfue": described})
        steps = int(storage.total_steps)
        (scratch / "data").rename(folder / "data")
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return DatasetSummary(fields.name, len(returns), steps, fmean(returns), sum(each.unfinished for each in chosen))


def _of_one_group(recordings: Sequence[Recording], group: str | None) -> list[Recording]:
    names = sorted({each.group.name for each in recordings})
    chosen = [each for each in recordings if group in (None, each.group.name)]
    if not chosen or (group is None and len(names) > 1):
        raise TfueError(f"The recordings are of the policy names {', '.join(names)}. Choose one with --group.")
    for other in chosen[1:]:
        if differing := [key for key, value in chosen[0].layout.items() if other.layout.get(key) != value]:
            raise TfueError(
                f"{other.path} is of another game, or another version of it, than {chosen[0].path}: they differ in "
                f"{', '.join(differing)}. Move one of them away."
            )
    for fields in (chosen[0].group.observations, chosen[0].group.actions):
        if len(fields) > 1 and (names := [each.name for each in fields if "/" in each.name or each.name == "."]):
            raise TfueError(f"A Minari dataset cannot hold a field named '{names[0]}'. Rename it in the game.")
    return chosen


def _buffer(group: Group, episode: RecordedEpisode) -> EpisodeBuffer:
    columns = np.split(episode.actions, np.cumsum([field.size for field in group.actions[:-1]], dtype=int), axis=1)
    actions = {field.name: rows.reshape(-1, *field.shape) for field, rows in zip(group.actions, columns, strict=True)}
    is_last: Any = np.arange(len(episode.rewards)) == len(episode.rewards) - 1
    rewards: Any = episode.rewards
    return EpisodeBuffer(
        observations=shape_fields(group.observations, episode.observations),
        actions=shape_fields(group.actions, actions),
        rewards=rewards,
        terminations=is_last & episode.is_terminated,
        truncations=is_last & (not episode.is_terminated),
        infos={"action_mask": episode.masks} if group.mask_size else {},
    )


def _id_of(folder: Path) -> str:
    name = re.sub(r"[^\w-]", "_", folder.resolve().name)
    return name if re.search(r"-v\d+$", name) else f"{name}-v0"
