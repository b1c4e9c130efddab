"""pip's command line, carried out on a project's manifests. `tfue pip` and upypip both end here."""

import argparse
import importlib.metadata
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from tfue.errors import TfueError, UsageError
from tfue.packages import programs
from tfue.packages.editing import Editor
from tfue.packages.interpreter import installed_versions
from tfue.packages.launch import prepare
from tfue.packages.manifests import Manifest
from tfue.packages.plan import Plan
from tfue.packages.report import Report, StderrReport
from tfue.packages.requirement import Requirement, combined, from_line
from tfue.packages.sync import Resolution, installing, sync
from tfue.packages.target import this_machine
from tfue.packages.variables import expanded

# They change nothing here: an environment is always the user's own, and always installed whole.
_IGNORED_FLAGS = (
    *("-y", "--yes", "-q", "--quiet", "-v", "--verbose", "--user", "--no-cache-dir", "--no-input"),
    *("-I", "--ignore-installed", "--prefer-binary", "--no-warn-script-location", "--disable-pip-version-check"),
)


class _Parser(argparse.ArgumentParser):
    """What install and uninstall share."""

    def __init__(self, command: str) -> None:
        super().__init__(prog=f"tfue pip {command}", allow_abbrev=False)
        self.add_argument("packages", nargs="*", metavar="PACKAGE")
        self.add_argument("-r", "--requirement", action="append", default=[], type=Path, metavar="FILE")
        self.add_argument(*_IGNORED_FLAGS, action="store_true", help=argparse.SUPPRESS)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().rstrip()}")


class Packages:
    """A project's packages. A change that cannot be installed is never saved."""

    def __init__(self, project: Path, report: Report) -> None:
        self._project, self._report = project, report

    def run(self, arguments: Sequence[str]) -> None:
        """Any pip command line. Those that only look at the environment are left to pip itself."""
        command, *rest = arguments or [""]
        if command == "install":
            self._install(rest)
        elif command == "uninstall":
            self._uninstall(rest)
        elif changing := {"install", "uninstall"}.intersection(rest if command.startswith("-") else []):
            raise UsageError(f"Put `{changing.pop()}` first, and its options after it.")
        else:
            environment = prepare(self._project, self._report).environment
            run_read_only_pip(environment.python, [str(environment.site_packages)], arguments, self._report)

    def sync(self, *, upgrade: bool = False, rebuild: bool = False) -> None:
        with self._editing(["--upgrade"] if upgrade else [], rebuild=rebuild):
            pass

    def set_profile(self, name: str) -> None:
        with self._editing() as editor:
            editor.set_profile(name)

    def uninstall_all(self) -> None:
        """Removes what the project itself asks for. The plugins' packages stay, so scripts still start."""
        with self._editing() as editor:
            editor.remove(removed := editor.requirements())
        if removed:
            self._report.log(f"Removed {', '.join(map(str, removed))}. What the plugins ask for stays.")

    def _install(self, arguments: list[str]) -> None:
        parser = _Parser("install")
        parser.add_argument("-U", "--upgrade", action="store_true")
        parser.add_argument("--pre", action="store_true")
        parser.add_argument("--force-reinstall", action="store_true")
        parser.add_argument("--no-index", action="store_true")
        for flags in (["-i", "--index-url"], ["--extra-index-url"], ["-f", "--find-links"]):
            parser.add_argument(*flags, action="append", default=[], metavar="URL")
        options = parser.parse_intermixed_args(arguments)
        wanted, index = _named(options, parser)
        index += [("index-url", each) for each in options.index_url]
        index += [("extra-index-url", each) for each in options.extra_index_url]
        index += [
            ("find-links", each if "://" in expanded(each) else Path(expanded(each)).resolve().as_uri())
            for each in options.find_links
        ]
        lines = [f"--{name} {value}".strip() for name, value in index]
        if options.no_index:
            lines.append("--no-index")
        if any(map(programs.holds_password, [*lines, *map(str, wanted)])):
            raise UsageError(
                "That address would be saved in the project with its password. "
                "Write ${NAME} in its place, for an environment variable, or put the address in pip's settings."
            )
        if spaced := [value for _, value in index if re.search(r"\s", value)]:
            raise UsageError(f"{spaced[0]!r} is no address.")
        flags = [f"--upgrade-package={each.name}" for each in wanted if options.upgrade]
        flags += [f"--prerelease-package={each.name}=allow" for each in wanted if options.pre]
        with self._editing(flags, rebuild=options.force_reinstall) as editor:
            for line in lines:
                editor.add_line(line)
            for each in combined(wanted):
                editor.add(each)

    def _uninstall(self, arguments: list[str]) -> None:
        parser = _Parser("uninstall")
        unwanted, _ = _named(parser.parse_intermixed_args(arguments), parser)
        names = {each.name for each in unwanted}
        with self._editing() as editor:
            listed = [each for each in editor.requirements() if each.name in names]
            editor.remove(listed)
            kept = {each.name: each.source for each in Plan(self._project, editor.drafts).requirements}
        installed = installed_versions([prepare(self._project, self._report).environment.site_packages])
        for name in sorted(names):
            if name in kept:
                self._report.warning(f"{name} stays, because {kept[name]} asks for it. See also `tfue pip profile`.")
            elif name in installed:
                self._report.warning(f"{name} stays, because another package needs it.")
            elif all(each.name != name for each in listed):
                self._report.warning(f"{name} is not installed.")

    @contextmanager
    def _editing(self, options: Sequence[str] = (), *, rebuild: bool = False) -> Iterator[Editor]:
        editor = Editor(self._project)
        with installing(self._report):
            yield editor
            record = sync(self._project, self._report, options, rebuild=rebuild, editor=editor)
        for file in editor.drafts:
            self._report.log(f"Updated {file}")
        self._report.log(f"The packages are ready: {record.environment.python}")


def _named(options: argparse.Namespace, parser: _Parser) -> tuple[list[Requirement], list[tuple[str, str]]]:
    """The packages and index settings on the command line and in its -r files."""
    files = [Manifest(file.resolve()) for file in options.requirement]
    wanted = [from_line(each.strip(), Path.cwd() / "command line") for each in options.packages]
    if not wanted and not files:
        parser.error("name a package")
    wanted += [each for file in files for each in file.requirements]
    return wanted, [each for file in files for each in file.index]


def resolved_lines(project: Path) -> list[str]:
    """What a sync would install. It changes nothing in the project."""
    with installing(StderrReport()):
        return Resolution(project, StderrReport(), this_machine()).resolve()


def versions_in(folders: list[str]) -> dict[str, str]:
    """Installed versions, under the names that pip shows. Of two, the one that import would find."""
    found = reversed(list(importlib.metadata.distributions(path=folders)))
    versions = {each.name: each.version for each in found if each.name}
    return {name: versions[name] for name in sorted(versions, key=str.lower)}


def run_read_only_pip(python: str | Path, folders: list[str], arguments: Sequence[str], report: Report) -> None:
    """Runs a pip command that installs nothing."""
    if list(arguments) == ["list"]:  # the usual one, which should be quick and need no pip
        versions = versions_in(folders)
        width = max(map(len, ["Package", *versions]))
        for name, version in [("Package", "Version"), ("-" * width, "-------"), *versions.items()]:
            report.log(f"{name:{width}} {version}")
    elif status := programs.run([*programs.pip_command(python), *arguments], programs.PIP_VARIABLES, report.log).status:
        raise TfueError(f"pip ended with status {status}.")
