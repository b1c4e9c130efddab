"""Brings a project's environment into line with its manifests."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tfue.atomic_files import save_bytes
from tfue.errors import TfueError
from tfue.packages.building import build, environment_with, remove_unused
from tfue.packages.editing import Editor
from tfue.packages.environments import SHIPPED, base_interpreter
from tfue.packages.failures import forget_failure, remember_failure
from tfue.packages.files import explaining, sole_installer
from tfue.packages.ide_environment import ide_environment, make_ide_environment
from tfue.packages.installer import Installer
from tfue.packages.interpreter import installed_versions, shared_library
from tfue.packages.lock import LOCK, Lock, lock_file
from tfue.packages.manifests import Drafts
from tfue.packages.models.fetching import fetch_models, models_checksum
from tfue.packages.origins import index_lines, local_files, origins_digest
from tfue.packages.plan import Plan
from tfue.packages.programs import without_passwords
from tfue.packages.record import Record, checksum_of, last_working, record_file, stamps_of
from tfue.packages.report import Report
from tfue.packages.requirement import name_in
from tfue.packages.target import Target, this_machine
from tfue.packages.tested import are_known_to_import


class InstallError(TfueError):
    """The manifests are well formed, but what they ask for could not be had."""


@contextmanager
def installing(report: Report) -> Iterator[None]:
    """Surrounds all work on manifests, locks and environments: one at a time, and no bare OSError."""
    with explaining("The packages cannot be installed", InstallError), sole_installer(report):
        yield


class Resolution:
    """The versions for one target: the lock's if the requirements are unchanged, else as near to them as can be."""

    def __init__(self, project: Path, report: Report, target: Target, drafts: Drafts | None = None) -> None:
        self.plan = Plan(project, drafts)
        self.lock = Lock(project / LOCK if drafts else lock_file(project))
        self.installer = Installer(self.plan, report, target)
        self.asked = [*self.plan.lines(), *index_lines(self.plan)]  # what the lock's versions answer
        self._report, self._target = report, target

    def resolve(self, options: Sequence[str] = ()) -> list[str]:
        """`options` are uv's, such as --upgrade."""
        lines = self.plan.lines()
        if not options and (pins := self.lock.pins(self._target, self.asked)):
            return self.plan.without_replaced(pins)
        self._report.progress(0.0, without_passwords(f"Resolving {', '.join(lines)}"))
        return self.plan.without_replaced(
            self.installer.resolve(lines, self.lock.preferences(self._target, self.asked), options)
        )

    def save(self, resolved: list[str]) -> None:
        with self.lock.warning_if_unwritable(self._report):
            self.lock.save(self._target, self.asked, resolved)


def sync(
    project: Path, report: Report, options: Sequence[str] = (), *, rebuild: bool = False, editor: Editor | None = None
) -> Record:
    """Call it inside `installing`. It changes no manifest, lock or environment unless the packages install.

    Models come last. If one fails, this raises ModelError, and the new environment is used all the same.
    """
    editor = editor or Editor(project)
    resolution = Resolution(project, report, this_machine(), editor.drafts)
    plan = resolution.plan
    # Taken now, so that an edit during the install counts as a change.
    stamps = stamps_of([*plan.files, *local_files(plan)])
    try:
        resolved = resolution.resolve(options)
        checked = plan.with_hashes(resolved)
        origins = origins_digest(plan)
        environment = None if rebuild else environment_with(checked, origins, plan)
        if not environment:
            # An environment that works is replaced only by one that has passed the full check.
            trusted = are_known_to_import(resolved, this_machine()) and not last_working(project)
            environment = build(checked, origins, resolution.installer, plan, report, fresh=rebuild, trusted=trusted)
            named = {each.name for each in plan.requirements}
            named &= installed_versions([environment.site_packages]).keys()  # Of two builds, one is kept.
            news = f"Installed {', '.join(pin for pin in resolved if name_in(pin) in named)}"
            report.progress(1.0, without_passwords(news))
    except TfueError as error:
        if not editor.drafts and not options:  # Otherwise it is not what the project asks for that failed.
            remember_failure(project, stamps, str(error))
        raise InstallError(str(error)) from None
    forget_failure(project)
    if rebuild:
        _outdate_shipped_pythons(project)
    editor.save()
    resolution.save(resolved)
    stamps |= stamps_of(editor.drafts)
    library = str(shared_library() or "")
    record = Record(str(project), base_interpreter(), environment.folder.name, plan.profile, library, stamps)
    record = record._replace(variables=plan.variables, variables_checksum=checksum_of(plan.variables))
    _update_ide_environment(project, record, report)
    stamps[str(resolution.lock.file)] = "unfinished"  # So the next play tries again, unless the models arrive.
    try:
        models = fetch_models(project, plan, report, upgrade="--upgrade" in options)
        stamps |= stamps_of([resolution.lock.file, *models])
    finally:
        record = record._replace(models_checksum=models_checksum(project, plan))
        save_bytes(record_file(project), json.dumps(record._asdict()).encode())
        remove_unused()
    return record


def _outdate_shipped_pythons(project: Path) -> None:
    """Or the next packaging would reuse packages that were built before."""
    for marker in project.glob(f"Binaries/*/Python/{SHIPPED}"):
        with suppress(ValueError):
            save_bytes(marker, json.dumps(json.loads(marker.read_bytes()) | {"inputs": ""}).encode())


def _update_ide_environment(project: Path, record: Record, report: Report) -> None:
    try:
        if ide_environment(project):
            make_ide_environment(project, record.environment)
    except OSError as error:  # On Windows, an IDE may be running it.
        report.warning(f"Completion is out of date: {error}. Close the IDE, and run `tfue new --setup-only`.")
