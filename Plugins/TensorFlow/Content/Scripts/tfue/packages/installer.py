"""Resolves and installs with uv, and says in plain words why it failed."""

import functools
import os
import re
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tfue.errors import TfueError
from tfue.locations import user_folder
from tfue.packages import programs
from tfue.packages.downloads import Downloads
from tfue.packages.families import clashes_in
from tfue.packages.index import Indexes
from tfue.packages.origins import local_files
from tfue.packages.plan import Plan
from tfue.packages.report import Report
from tfue.packages.requirement import canonical_name, name_in
from tfue.packages.target import UV_PLATFORMS, Target, this_machine
from tfue.packages.variables import VARIABLE, unset_note

_DISK_FULL = re.compile(r"No space left|not enough space|quota exceeded|os error (28|112)\b", re.IGNORECASE)
_NO_NETWORK = re.compile(
    r"error sending request|Request failed|\bnetwork\b|timed out|Retrying \(|dns error", re.IGNORECASE
)
_REFUSED = re.compile(r"\b40[13] (?:Unauthorized|Forbidden)")
_WRONG_WHEELS = re.compile(r"([a-z0-9][\w.-]*)(?:[\[{<>=!~]\S*)?\s+ha(?:s|ve)\s+no\s+wheels\s+with\s+a\s+matching")


class Installer:
    def __init__(self, plan: Plan, report: Report, target: Target) -> None:
        self._plan, self._report, self._target = plan, report, target
        self._picks_torch_build = plan.profile == "torch" and target.is_windows  # PyPI's has no CUDA there
        self._pooled: set[str] = set()  # packages of which an extra index has wheels only for other Pythons

    def resolve(self, wanted: list[str], preferences: list[str], options: Sequence[str] = ()) -> list[str]:
        """Every package that these lines need, as `name==version` or `name @ address`."""
        tried: set[str] = set()
        while True:
            lines = self._compile(wanted, preferences, options)
            if not self._indexes.may_hide_wheels or "--upgrade" in options:
                return lines
            # uv passes over a preferred version whose wheel is hidden, and says why only when asked for it alone.
            pooled, moved = set(self._pooled), set(map(name_in, set(lines) - set(preferences)))
            for pin in preferences:
                if name_in(pin) in moved and pin not in tried:
                    tried.add(pin)
                    with suppress(TfueError):
                        self._compile([pin], [pin], ["--no-deps", "--only-binary=:all:"])
            if self._pooled == pooled:
                return lines

    def _compile(self, wanted: list[str], preferences: list[str], options: Sequence[str]) -> list[str]:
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
        # uv takes a wheel from its cache by name and version, even if the one in the folder has been rebuilt.
        local = {canonical_name(file.name.partition("-")[0]) for file in local_files(self._plan)}
        local |= {each.name for each in self._plan.requirements if each.versions.startswith(" @ file:")}
        options = [*options, *(f"--refresh-package={name}" for name in map(name_in, resolved) if name in local)]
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
                if is_overruled:
                    self._report.warning(news)
                else:
                    self._report.log(news)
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
        outcome = self._run_uv(arguments, python, folder, span, self._pooled)
        while outcome.status and self._indexes.may_hide_wheels:
            if not (hidden := set(_WRONG_WHEELS.findall(outcome.output)) - self._pooled):
                break
            again = self._run_uv(arguments, python, folder, span, self._pooled | hidden)
            if again.status and "--find-links" in again.output:  # The main index lacks the package.
                break
            outcome = again
            self._pooled |= hidden
        if outcome.status:
            raise self._failure(outcome.output)

    def _run_uv(
        self, arguments: list[str], python: str | Path, folder: str, span: tuple[float, float], pooled: set[str]
    ) -> programs.Outcome:
        variables = self._indexes.uv_variables(sorted(pooled))
        if self._picks_torch_build:
            variables["UV_TORCH_BACKEND"] = "auto"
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
        return programs.run(command, variables, downloads.on_line, downloads.on_quiet, Path(folder))

    def _failure(self, output: str) -> TfueError:
        start = re.search(r"^\W*error\b", output, re.MULTILINE | re.IGNORECASE)
        detail = output[start.start() if start else 0 :][:4000].strip()
        if _DISK_FULL.search(output):
            cause = f"The disk is full. Make room for {user_folder()}, or set TFUE_HOME and UV_CACHE_DIR elsewhere."
        elif refused := _REFUSED.search(output):
            cause = f"A package index refused the login ({refused[0]}). Check the user name and password for it."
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
