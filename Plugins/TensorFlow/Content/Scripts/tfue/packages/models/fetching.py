"""Brings the store and the lock into line with the models that a project declares."""

import zlib
from pathlib import Path

from tfue.errors import TfueError
from tfue.packages.environments import is_packaged_game
from tfue.packages.files import explaining
from tfue.packages.lock import Lock, lock_file
from tfue.packages.models import store
from tfue.packages.models.declarations import Model
from tfue.packages.models.hub import Hub
from tfue.packages.models.lookup import last_working, local_folder, locked_snapshot
from tfue.packages.plan import Plan
from tfue.packages.report import Report


class ModelError(TfueError):
    """Some models could not be had. The others are ready, and each that failed keeps its last working files."""

    def __init__(self, causes: dict[str, str]) -> None:
        super().__init__("\n".join(causes.values()))
        self.causes = causes  # by the model's name, in lower case


def fetch_models(project: Path, plan: Plan, report: Report, *, upgrade: bool = False) -> list[Path]:
    """Returns the files that the outcome rests on. Call it inside `installing`.

    It needs no network for a model that is locked and stored. `upgrade` takes each revision's newest commit.
    """
    if is_packaged_game():  # A game that installs its packages on first use still carries its models.
        return []
    lock, hub = Lock(lock_file(project)), Hub(plan, report)
    locked = lock.commits
    commits: dict[str, str] = {}
    keys, files, failures = {}, [], {}
    for name, model in plan.models.items():
        try:
            if model.folder:
                local_folder(model)
                continue
            snapshot = _snapshot_of(model, commits if upgrade else locked | commits, hub)
            commits[model.source], keys[name] = snapshot.commit, snapshot.key
            files += [snapshot.folder / each for each in snapshot.files]
        except TfueError as error:
            failures[name] = str(error)
            if working := last_working(model, project):
                keys[name] = working.key
                failures[name] += f'\nUntil that is put right, "{model.name}" is hf:{working.repository}, as before.'
    store.save_keys(project, keys)
    store.remove_unused()
    with lock.warning_if_unwritable(report):
        # After a failure no commit is forgotten, so that undoing a wrong edit needs no network.
        lock.save_commits(locked | commits if failures else commits)
    if failures:
        raise ModelError(failures)
    return [*files, store.project_record(project)] if files else []


def models_checksum(project: Path, plan: Plan) -> int:
    """Changes when any name comes to stand for another folder. It is 0 for a project with no models."""
    keys = store.keys_used_by(project)
    folders = "".join(ascii([name, str(model.folder or keys.get(name))]) for name, model in sorted(plan.models.items()))
    return zlib.crc32(folders.encode())


def _snapshot_of(model: Model, commits: dict[str, str], hub: Hub) -> store.Snapshot:
    try:
        with explaining("It cannot be stored"):
            return locked_snapshot(model, commits) or hub.fetch(model, commits.get(model.source, model.revision))
    except TfueError as error:
        raise TfueError(f"The model {model} in {model.manifest} cannot be fetched. {error}") from None
