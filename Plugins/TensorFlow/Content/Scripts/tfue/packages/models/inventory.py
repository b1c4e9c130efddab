"""The files and the licence of each model that a project uses."""

from pathlib import Path
from typing import NamedTuple

from tfue.errors import TfueError
from tfue.packages.folders import files_below
from tfue.packages.models import store
from tfue.packages.models.declarations import Model, is_licence_text, select_files
from tfue.packages.models.sizes import describe_size
from tfue.packages.plan import Plan


class ModelFiles(NamedTuple):
    model: Model
    folder: Path
    files: list[str]  # below the folder
    licence: str  # empty if nobody states one
    commit: str = ""

    @property
    def origin(self) -> str:
        """Names no folder of this machine, since it goes into packaged games."""
        return f"hf:{self.model.repository}@{self.commit}" if self.commit else f"the folder {self.folder.name}"

    def __str__(self) -> str:
        size = sum((self.folder / name).stat().st_size for name in self.files)
        return f"{self.model.name}: {self.origin}, {describe_size(size)}, licence: {self.licence or 'not stated'}"


def inventory(project: Path, plan: Plan) -> dict[str, ModelFiles]:
    """By name in lower case. Call it after `fetch_models` has succeeded."""
    keys = store.keys_used_by(project)
    return {
        name: _local(model, model.folder) if model.folder else _stored(model, keys[name])
        for name, model in plan.models.items()
    }


def _stored(model: Model, key: str) -> ModelFiles:
    if not (snapshot := store.stored(key)):
        raise TfueError(f"The files of the model {model} have just been deleted. Try again.")
    files = list(snapshot.files)
    return ModelFiles(
        model, snapshot.folder, files, model.licence or snapshot.licence or _text_in(files), snapshot.commit
    )


def _local(model: Model, folder: Path) -> ModelFiles:
    try:
        files = select_files([file.relative_to(folder).as_posix() for file in files_below(folder)], model.patterns)
    except TfueError as error:
        raise TfueError(f"The model {model} in {model.manifest} cannot be used. {error}") from None
    return ModelFiles(model, folder, files, model.licence or _text_in(files))


def _text_in(files: list[str]) -> str:
    return next((f"see its {name}" for name in files if is_licence_text(name)), "")
