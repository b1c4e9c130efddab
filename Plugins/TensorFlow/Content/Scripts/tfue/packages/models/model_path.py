"""`tfue.model_path`."""

from pathlib import Path

from tfue.api import engine
from tfue.api.component import current_component
from tfue.errors import TfueError
from tfue.packages.environments import is_packaged_game
from tfue.packages.models.declarations import Model
from tfue.packages.models.lookup import is_ready, last_working, local_folder, shipped_models
from tfue.packages.models.store import Snapshot
from tfue.packages.plan import Plan
from tfue.packages.report import Report

_tried: set[Model] = set()  # A model that has older files to go on with is not fetched again at every call.


def model_path(name: str) -> Path:
    """The folder of a model that upymodule.json declares under "models". Read from it, and never write to it.

    A play has fetched it already. Anywhere else, as under `load_script`, the first call fetches it and waits.
    """
    if is_packaged_game():
        if name.lower() not in (shipped := shipped_models()):
            raise TfueError(f'This game was packaged with no model "{name}". It has: {", ".join(shipped) or "none"}.')
        return shipped[name.lower()]
    project = current_component().project.resolve()
    plan = Plan(project)
    if not (model := plan.models.get(name.lower())):
        names = ", ".join(each.name for each in plan.models.values()) or "none"
        raise TfueError(f'No upymodule.json of {project} has "{name}" under "models". They declare: {names}.')
    if model.folder and (model.folder.is_dir() or not last_working(model, project)):
        return local_folder(model)
    return _fetched(model, project, plan).folder


def _fetched(model: Model, project: Path, plan: Plan) -> Snapshot:
    working = last_working(model, project)
    if working and (model in _tried or is_ready(model, project)):
        return working
    from tfue.packages.models.fetching import ModelError, fetch_models
    from tfue.packages.sync import installing

    try:
        with installing(report := _Log()):
            fetch_models(project, plan, report)
    except ModelError as error:
        if cause := error.causes.get(model.name.lower()):
            if not last_working(model, project):
                raise TfueError(cause) from None
            _tried.add(model)
            report.warning(cause)
    working = last_working(model, project)
    assert working
    return working


class _Log(Report):
    def log(self, text: str) -> None:
        engine.log(text)

    def warning(self, text: str) -> None:
        engine.log_warning(text)
