"""Everything of ours that a packaged game needs as loose files: Python cannot read a .pak."""

from pathlib import Path

from tfue.atomic_files import save_bytes
from tfue.errors import TfueError
from tfue.locations import scripts_folder
from tfue.packages.environments import SHIPPED
from tfue.packages.folders import copy_file, files_below
from tfue.packages.lock import lock_file
from tfue.packages.manifests import is_json, read_text
from tfue.packages.models.lookup import MODELS
from tfue.packages.plan import Plan
from tfue.packages.programs import holds_password
from tfue.packages.report import Report
from tfue.packages.sources import is_our_plugin, plugins_of
from tfue.packages.sync import installing
from tfue.packages.target import Target, this_machine
from tfue.shipping.choices import Choices
from tfue.shipping.declared_models import make_models
from tfue.shipping.engine import Engine, project_file
from tfue.shipping.generated import ONNX_RUNTIME, PYTHON, make_onnx_runtime, make_python, remove_generated
from tfue.shipping.model_check import check_models
from tfue.shipping.onnx_files import external_files
from tfue.shipping.portable_python import TARGET_PLATFORMS, PortablePython
from tfue.shipping.runtime_downloads import downloads_in, models_asked_for

_STAGED_LIST = "tfue-staged.txt"
_MODEL_FILES = (".onnx", ".onnx.data", ".labels")


class Staging:
    """Prepares the generated folders in the project, and lists them with the project's own files."""

    def __init__(self, project: Path, platform: str, choices: Choices, engine: Engine | None, report: Report) -> None:
        self._project, self._engine, self._report = project, engine, report
        self._has_python = choices.mode != "none"
        self._binaries = Path("Binaries", platform)
        self._name = project_file(project).stem
        self.folders: list[Path] = []  # staged whole
        self.files = [file for each in choices.include for file in (files_below(each) if each.is_dir() else [each])]
        content = (file for each in (project, *plugins_of(project)) for file in files_below(each / "Content"))
        self.files += [file for file in content if file.name.lower().endswith(_MODEL_FILES)]
        plan = Plan(project)
        self.inputs = [*plan.files, lock_file(project)]
        if self._has_python:
            self.files += self._scripts(plan, choices.mode)
        self._models = sorted({file for file in self.files if file.suffix.lower() == ".onnx"})
        self.files += [file for model in self._models for file in external_files(model)]
        self._warn_of_missing_models(plan)
        with installing(report):
            if plan.models and self._has_python:
                self.folders.append(project / self._binaries / MODELS)
                self.files += make_models(self.folders[-1], project, plan, report)
            elif plan.models:
                report.warning('The game has no Python, so what the manifests declare under "models" is left out.')
            if self._has_python:
                self.folders.append(project / self._binaries / PYTHON)
                make_python(self.folders[-1], project, self._python(choices, platform), choices.mode, report)
            if self._models:
                self.folders.append(project / self._binaries / ONNX_RUNTIME)
                target = Target(TARGET_PLATFORMS[platform], this_machine().python)
                self._onnx_runtime_version = make_onnx_runtime(self.folders[-1], project, target, report)
        self.files = sorted(set(self.files))
        self.inputs += [folder / SHIPPED for folder in self.folders]

    def copy_into(self, game: Path) -> None:
        """`game` holds the folders Engine and <project's name>, as BuildCookRun leaves them."""
        for name in (PYTHON, ONNX_RUNTIME, MODELS):
            remove_generated(game / self._name / self._binaries / name)
        self._remove_earlier_files(game)
        generated = (file for folder in self.folders for file in folder.rglob("*") if file.is_file())
        for file in (*self.files, *generated):
            copy_file(file, game / self._place_of(file))

    def load_models(self, game: Path | None = None) -> None:
        """As a check: the copies in a game, or else the project's own."""
        if models := [game / self._place_of(file) if game else file for file in self._models]:
            check_models(models, self._onnx_runtime_version, self._project, self._report, has_python=self._has_python)

    def _remove_earlier_files(self, game: Path) -> None:
        """Those that we staged last time, and that have gone. An old package would hide a new module."""
        listing = game / self._name / self._binaries / _STAGED_LIST
        places = {self._place_of(file).as_posix() for file in self.files}
        earlier = listing.read_text("utf-8").splitlines() if listing.exists() else []
        for file in (game / place for place in earlier if place not in places):
            if file.resolve().is_relative_to(game.resolve()):
                file.unlink(missing_ok=True)
        if places or earlier:
            save_bytes(listing, "\n".join(sorted(places)).encode())

    def _warn_of_missing_models(self, plan: Plan) -> None:
        ours = list(filter(is_our_plugin, plugins_of(self._project)))
        scripts = {file for file in self.files if file.suffix == ".py" and file.is_relative_to(self._project)}
        for script in sorted(file for file in scripts if not any(map(file.is_relative_to, ours))):
            for line, call in downloads_in(script, self._project):
                self._report.warning(
                    f"{script}, line {line}: {call} would download when the game runs, and fail with no network. "
                    'Declare the files under "models" in upymodule.json, and load them from tfue.model_path(NAME).'
                )
            for line, name in models_asked_for(script, self._project):
                if name.lower() not in plan.models:
                    self._report.warning(f'{script}, line {line}: no upymodule.json declares "{name}" under "models".')

    def _place_of(self, file: Path) -> Path:
        if self._engine and not file.is_relative_to(self._project):
            return file.relative_to(self._engine.root)
        return self._name / file.relative_to(self._project)

    def _python(self, choices: Choices, platform: str) -> PortablePython:
        if choices.python:
            return PortablePython.at(choices.python, platform)
        if self._engine and self._engine.python(platform).is_dir():
            return PortablePython.at(self._engine.python(platform), platform)
        raise TfueError(
            f"There is no engine with a Python for {platform}. Name one that can be moved with --python, "
            f'or in upymodule.json: "packaging": {{"python": {{"{platform}": FOLDER}}}}.'
        )

    def _scripts(self, plan: Plan, mode: str) -> list[Path]:
        """Each Content/Scripts with the models and data in it. Manifests go only to a game that installs."""
        plugins = plugins_of(self._project)
        if not any(map(is_our_plugin, plugins)):
            in_engine = filter(is_our_plugin, plugins_of(self._engine.root / "Engine") if self._engine else [])
            if not (ours := next(in_engine, None)):
                raise TfueError(f'The plugin is not in the project. Run: tfue install "{self._project}"')
            plugins.append(ours)
        folders = [list(files_below(scripts_folder(each))) for each in plugins]
        files = [file for each in folders if any(file.suffix == ".py" for file in each) for file in each]
        files = [file for file in (*files, *files_below(scripts_folder(self._project))) if file not in plan.files]
        if mode == "first-run":
            manifests = [file for file in plan.files if file.is_relative_to(self._project)]
            if outside := [file for file in plan.files if file not in manifests and not is_json(file)]:
                raise TfueError(
                    f"{outside[0]} is outside the project, so no player has it. "
                    "Move it into the project, or package with --packages bundled."
                )
            if secret := next((file for file in manifests if holds_password(read_text(file))), None):
                raise TfueError(f"{secret} holds an address with a password, which every player would get.")
            self._check_local_packages(plan, manifests, [*files, *self.files])
            in_plugins = (file for each in folders for file in each if file in plan.files)
            files += [*manifests, *in_plugins, lock_file(self._project)]
        return files

    def _check_local_packages(self, plan: Plan, manifests: list[Path], staged: list[Path]) -> None:
        """They would install on this machine, and on no player's."""
        remedy = 'Name it by a relative path, and list it under "include"; or package with --packages bundled.'
        if absolute := next((file for file in manifests if "file://" in read_text(file)), None):
            raise TfueError(f"{absolute} holds a file:// address, which no player has. {remedy}")
        places = {place.as_uri() for file in staged for place in (file, file.parent)}
        addresses = [value for _, value in plan.index] + [each.versions.lstrip(" @") for each in plan.requirements]
        if missing := [each for each in addresses if each.startswith("file:") and each not in places]:
            raise TfueError(f"The game would install from {missing[0]}, which is not staged. {remedy}")
