"""Resolves and installs with uv, and says in plain words why it failed."""

import functools
import os
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tfue.errors import TfueError
from tfue.locations import user_folder
from tfue.packages import programs
from tfue.packages.downloads import Downloads
from tfue.packages.families import clashes_in
from tfue.packages.index import Indexes
from tfue.packages.plan import Plan
from tfue.packages.report import Report
from tfue.packages.requirement import canonical_name, name_in
from tfue.packages.target import UV_PLATFORMS, Target, this_machine
from tfue.packages.variables import VARIABLE, unset_note

_DISK_FULL = re.compile(r"No space left|not enough space|quota exceeded|os error (28|112)\b", re.IGNORECASE)
_NO_NETWORK = re.compile(
    r"error sending request|Request failed|\bnetwork\b|timed out|Retrying \(|dns error", re.IGNORECASE
)


class Installer:
    def __init__(self, plan: Plan, report: Report, target: Target) -> None:
        self._plan, self._report, self._target = plan, report, target
        self._picks_torch_build = plan.profile == "torch" and target.is_windows  # PyPI's has no CUDA there

    def resolve(self, wanted: list[str], preferences: list[str], options: Sequence[str] = ()) -> list[str]:
        """Every package that these lines need, as `name==version` or `name @ address`."""
        with self._scratch(wanted) as scratch:
            output = Path(scratch, "resolved.txt")
            output.write_text("\n".join(preferences), "utf-8")
            # By default a minimum such as 2.0.0b1 would let every later pre-release in.
            flags = ["--no-header", "--no-annotate", "--prerelease=if-necessary", *options]
            self._uv(
                ["compile", "wanted.txt", "--output-file", output.name, *flags], sys.executable, scratch, (0.02, 0.05)
            )
            lines = sorted(output.read_text("utf-8").splitlines())
        if self._picks_torch_build:  # The build suits this machine's driver, so the lock must not name it.
            lines = [re.sub(r"^(torch\w*==[^+]+)\+.*", r"\1", line) for line in lines]
        return lines

    def install(self, resolved: list[str], python: str | Path, options: Sequence[str] = ()) -> None:
        with self._scratch(resolved) as scratch:
            self._uv(["install", "--no-deps", "--requirements", "wanted.txt", *options], python, scratch, (0.05, 0.8))

    def settle_clashes(
        self, resolved: list[str], python: str | Path, site_packages: Path, options: Sequence[str] = ()
    ) -> bool:
        """After `install`, gives each file that packages share to the chosen one. Says whether there were any."""
        clashes = list(clashes_in(site_packages, self._plan.rank))
        removed: set[str] = set()
        for winner, loser, is_family in clashes:
            if is_family and not {winner.name, loser.name} & removed:
                news = f"{winner.name} is installed in place of {loser.name}, which has the same files."
                is_overruled = self._plan.rank(loser.name) == self._plan.rank(winner.name) > 0
                (self._report.warning if is_overruled else self._report.log)(news)
                loser.remove()
                removed.add(loser.name)
        lines = {canonical_name(name_in(line)): line for line in resolved}
        for name in reversed(dict.fromkeys(each.winner.name for each in clashes)):  # The first choice writes last.
            if name not in removed:
                self.install([lines[name]], python, [*options, "--reinstall"])
        return bool(clashes)

    def _scratch(self, wanted: list[str]) -> tempfile.TemporaryDirectory[str]:
        scratch = tempfile.TemporaryDirectory(dir=user_folder().absolute(), ignore_cleanup_errors=True)
        Path(scratch.name, "wanted.txt").write_text("\n".join(wanted), "utf-8")
        return scratch

    @functools.cached_property
    def _indexes(self) -> Indexes:
        return Indexes(self._plan.index)

    @functools.cached_property
    def _program(self) -> Path:
        if program := programs.kept_uv():
            return program
        outcome = programs.fetch_uv(self._report, self._indexes.pip_variables())
        if program := programs.kept_uv():
            return program
        raise self._failure(outcome.output)

    def _uv(self, arguments: list[str], python: str | Path, folder: str, span: tuple[float, float]) -> None:
        variables = self._indexes.uv_variables() | ({"UV_TORCH_BACKEND": "auto"} if self._picks_torch_build else {})
        flags = ["--python", str(python), "--color=never", "--no-python-downloads"]
        if self._indexes.are_off:
            flags.append("--no-index")
        if config := self._indexes.uv_config():
            Path(folder, "uv.toml").write_text(config, "utf-8")
            if {"UV_NO_CONFIG", "UV_CONFIG_FILE"} & os.environ.keys():  # Otherwise uv finds it, and adds the user's.
                flags += ["--config-file", "uv.toml"]
        if self._target != this_machine():
            platform = UV_PLATFORMS[self._target.platform]
            flags += ["--python-platform", platform, "--python-version", self._target.python, "--only-binary=:all:"]
        # What the user has set for uv itself wins.
        variables = {name: value for name, value in variables.items() if name not in os.environ}
        downloads = Downloads(self._report, span)
        command: list[str | Path] = [self._program, "pip", *arguments, *flags]
        outcome = programs.run(command, variables, downloads.on_line, downloads.on_quiet, Path(folder))
        if outcome.status:
            raise self._failure(outcome.output)

    def _failure(self, output: str) -> TfueError:
        start = re.search(r"^\W*error\b", output, re.MULTILINE | re.IGNORECASE)
        detail = output[start.start() if start else 0 :][:4000].strip()
        if _DISK_FULL.search(output):
            cause = f"The disk is full. Make room for {user_folder()}, or set TFUE_HOME and UV_CACHE_DIR elsewhere."
        elif _NO_NETWORK.search(output) and "No solution found" not in output:
            cause = "The package index cannot be reached. Check the network, and pip's index and proxy settings."
        else:
            words = set(re.findall(r"[a-z0-9][a-z0-9-]*", detail))
            blamed = [f"\n  {each} in {each.source}" for each in self._plan.requirements if each.name in words]
            cause = "The packages cannot be installed." + (f" Check:{''.join(blamed)}" if blamed else "")
        asked = " ".join([*(address for _, address in self._plan.index), *self._plan.lines()])
        for name in VARIABLE.findall(asked):
            if secret := os.environ.get(name):
                detail = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", f"${{{name}}}", detail)
        return TfueError(programs.without_passwords(f"{cause}{unset_note(asked)}\n{detail}"))
