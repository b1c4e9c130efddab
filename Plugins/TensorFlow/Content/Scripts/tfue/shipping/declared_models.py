"""Gives a packaged game the models that its manifests declare, each file once."""

import os
from pathlib import Path
from typing import Any

from tfue.errors import TfueError
from tfue.packages.models.fetching import fetch_models
from tfue.packages.models.inventory import ModelFiles, inventory
from tfue.packages.models.store import link_or_copy
from tfue.packages.plan import Plan
from tfue.packages.report import Report
from tfue.shipping.generated import refresh_folder

LICENCES = "LICENSES.txt"


def make_models(folder: Path, project: Path, plan: Plan, report: Report) -> list[Path]:
    """Fills `folder`, and returns the models' files that lie in the project, which are staged where they are.

    A model that cannot be fetched is an error: a game never gets the last working one in its place.
    """
    fetch_models(project, plan, report)
    models = inventory(project, plan)
    places: dict[object, Path] = {}  # Two choices of files from one commit share a folder.
    files: dict[Path, Path] = {}  # where each is staged from, and where it is now
    index = {}
    for name, each in models.items():
        place = places.setdefault(each.commit or each.folder, _place_of(each, folder, project, len(places)))
        files |= {place / file: each.folder / file for file in each.files}
        relative = Path(os.path.relpath(place, folder)).as_posix()
        index[name] = {"folder": relative, "source": each.origin, "license": each.licence}
    copies = {place: source for place, source in files.items() if place != source}
    licences = [str(each) for each in models.values()]

    def fill(draft: Path) -> dict[str, Any]:
        for place, source in copies.items():
            link_or_copy(source, draft / place.relative_to(folder))
        (draft / LICENCES).write_text("".join(f"{line}\n" for line in licences), "utf-8")
        return {"models": index}

    stamps = [f"{place} {source} {source.stat().st_mtime_ns}" for place, source in copies.items()]
    refresh_folder(folder, [ascii(index), *licences, *stamps], fill)
    report.log("\n  ".join(["The game carries these models. Their licences are yours to honour:", *licences]))
    for each in models.values():
        if not each.licence:
            report.warning(f'Nothing states the licence of {each.model}. Find it out, and give it as "license".')
    return [file for file in files if file not in copies]


def _place_of(model_files: ModelFiles, folder: Path, project: Path, number: int) -> Path:
    if model_files.commit:
        return folder / f"{model_files.model.repository.rpartition('/')[2]}-{model_files.commit[:8]}"
    if folder.is_relative_to(model_files.folder):
        raise TfueError(f"The model {model_files.model} would take in the whole project. Give it a folder of its own.")
    return (
        model_files.folder
        if model_files.folder.is_relative_to(project)
        else folder / f"{model_files.folder.name}-{number}"
    )
