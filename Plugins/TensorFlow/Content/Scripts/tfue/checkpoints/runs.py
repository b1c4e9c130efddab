"""The folders of a `save_dir`: run_1, run_2 and so on, each with its checkpoints."""

import itertools
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from tfue.errors import TfueError


def _numbered(folder: Path, pattern: str) -> dict[int, Path]:
    matches = ((re.fullmatch(pattern, each.name), each) for each in folder.glob("*"))
    return dict(sorted((int(match[1]), each) for match, each in matches if match))


def runs_in(save_dir: Path) -> list[Path]:
    return list(_numbered(save_dir, r"run_(\d+)").values())


def checkpoints_in(run: Path) -> list[Path]:
    """The oldest first."""
    return list(_numbered(run, r"checkpoint_(\d+)_steps\.zip").values())


def checkpoint_file(run: Path, steps: int) -> Path:
    return run / f"checkpoint_{steps}_steps.zip"


def snapshots_in(run: Path) -> list[Path]:
    """Those of self-play, the oldest first."""
    return list(_numbered(run / "snapshots", r"snapshot_(\d+)_steps\.zip").values())


def snapshot_file(run: Path, steps: int) -> Path:
    return run / "snapshots" / f"snapshot_{steps}_steps.zip"


def best_file(run: Path) -> Path:
    return run / "best.zip"


def replay_file(checkpoint: Path) -> Path:
    return checkpoint.with_suffix(".replay")


def find_checkpoint(path: Path) -> Path:
    """A file as it is; of a run or a `save_dir`, the newest."""
    if path.is_file():
        return path
    if not path.is_dir():
        raise TfueError(f"There is no checkpoint or folder at {path}.")
    for folder in reversed([path, *runs_in(path)]):
        if found := checkpoints_in(folder):
            return found[-1]
    raise TfueError(f"{path} holds no checkpoint.")


def find_snapshots(path: Path) -> list[Path]:
    """Of a run or its `snapshots` folder; of a `save_dir`, those of its latest run that has any."""
    for folder in reversed([path.parent if path.name == "snapshots" else path, *runs_in(path)]):
        if found := snapshots_in(folder):
            return found
    raise TfueError(f"{path} holds no snapshots. Training with `self_play` saves them.")


def new_run(save_dir: Path) -> Path:
    try:
        save_dir.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(max(_numbered(save_dir, r"run_(\d+)"), default=0) + 1):
            try:
                (run := save_dir / f"run_{number}").mkdir()
                break
            except FileExistsError:  # another trainer took it this instant
                continue
    except OSError as error:
        raise TfueError(f"Cannot make a run's folder in {save_dir}: {error.strerror}.") from None
    return run


@contextmanager
def held(run: Path) -> Iterator[None]:
    """Keeps other trainers out. The system lets go if this process dies."""
    try:
        lock = filelock.FileLock(run / ".lock").acquire(timeout=0)
    except filelock.Timeout:
        raise TfueError(f"{run} is still being trained by another process.") from None
    except OSError as error:
        raise TfueError(f"Cannot write in {run}: {error.strerror}.") from None
    with lock:
        for leftover in run.glob("**/.saving-*"):  # of a killed save, whose name may never be saved again
            shutil.rmtree(leftover, ignore_errors=True)
        yield
