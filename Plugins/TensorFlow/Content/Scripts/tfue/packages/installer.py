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
from tfue.packages.index import uv_variables
from tfue.packages.plan import Plan
from tfue.packages.report import Report
from tfue.packages.requirement import TENSORFLOW_ALIASES
from tfue.packages.target import UV_PLATFORMS, Target, this_machine

_DISK_FULL = re.compile(r"No space left|not enough space|quota exceeded|os error (28|112)\b", re.IGNORECASE)
_NO_NETWORK = re.compile(
    r"error sending request|Request failed|\bnetwork\b|timed out|Retrying \(|dns error", re.IGNORECASE
)


class Installer:
    def __init__(self, plan: Plan, report: Report, target: Target) -> None:
        self._plan, self._report, self._target = plan, report, target
        self._picks_torch_build = plan.profile == "torch" and target.is_windows  # PyPI's has no CUDA there

    def resolve(self, preferences: list[str], options: Sequence[str] = ()) -> list[str]:
        """Every package that the plan needs, as `name==version` or `name @ address`."""
        with self._scratch(self._plan.lines()) as scratch:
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
        if any(line.startswith("tensorflow==") for line in lines):
            lines = [line for line in lines if line.partition("==")[0] not in TENSORFLOW_ALIASES]
        return lines

    def install(self, resolved: list[str], python: str | Path, options: Sequence[str] = ()) -> None:
        with self._scratch(resolved) as scratch:
            self._uv(["install", "--no-deps", "--requirements", "wanted.txt", *options], python, scratch, (0.05, 0.8))

    def _scratch(self, wanted: list[str]) -> tempfile.TemporaryDirectory[str]:
        scratch = tempfile.TemporaryDirectory(dir=user_folder().absolute(), ignore_cleanup_errors=True)
        Path(scratch.name, "wanted.txt").write_text("\n".join(wanted), "utf-8")
        return scratch

    @functools.cached_property
    def _program(self) -> Path:
        if program := programs.kept_uv():
            return program
        outcome = programs.fetch_uv(self._report, self._plan.index)
        if program := programs.kept_uv():
            return program
        raise self._failure(outcome.output)

    def _uv(self, arguments: list[str], python: str | Path, folder: str, span: tuple[float, float]) -> None:
        variables = uv_variables(self._plan.index) | ({"UV_TORCH_BACKEND": "auto"} if self._picks_torch_build else {})
        flags = ["--python", str(python), "--color=never", "--no-python-downloads"]
        if "PIP_NO_INDEX" in variables:
            flags.append("--no-index")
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
        return TfueError(programs.without_passwords(f"{cause}\n{detail}"))
