"""Runs `download.py`, with a huggingface_hub that is no part of the project's environment or of its game."""

import functools
import json
import os
import sys
import time
from pathlib import Path

from tfue.errors import TfueError
from tfue.locations import plugin_package
from tfue.packages import programs
from tfue.packages.models.declarations import Model
from tfue.packages.models.sizes import describe_size
from tfue.packages.models.store import Snapshot, stored
from tfue.packages.plan import Plan
from tfue.packages.report import Report
from tfue.packages.tools import tool_folder

_START = """
import sys
sys.path[:0] = sys.argv[2:]
from tfue.packages.models.download import main
main(sys.argv[1])
"""
_LONGEST_TIMEOUT = 86400
_LONGEST_SILENCE = 5


class Hub:
    def __init__(self, plan: Plan, report: Report) -> None:
        self._plan, self._report = plan, report

    @functools.cached_property
    def _client(self) -> Path:
        return tool_folder("huggingface-hub", self._plan, self._report, may_borrow=True)

    def fetch(self, model: Model, revision: str) -> Snapshot:
        """Call it inside `installing`."""
        command: list[str | Path] = [sys.executable, "-I", "-S", "-X", "utf8", "-c", _START]
        request = json.dumps({"repository": model.repository, "revision": revision, "patterns": model.patterns})
        command += [request, plugin_package().parent, self._client]
        progress = _Progress(model, self._report)
        answers = {}

        def on_line(line: str) -> None:
            key, _, value = line.partition("\t")
            if key == "progress":
                progress.update(*json.loads(value))
            elif key in ("key", "error"):
                answers[key] = json.loads(value)

        self._report.progress(None, f"Looking up the model {model}")
        outcome = programs.run(command, client_variables(), on_line, progress.on_quiet)
        if "key" not in answers or not (snapshot := stored(answers["key"])):
            other_lines = [line for line in outcome.output.splitlines() if line and not line.startswith("progress\t")]
            raise TfueError(answers.get("error") or " ".join(["The download was interrupted.", *other_lines[-1:]]))
        self._report.progress(1.0, f"Fetched the model {model}, {describe_size(snapshot.size)}")
        return snapshot


def client_variables() -> dict[str, str]:
    """The user's HF_ variables apply. A huge timeout, meant as "never", would overflow in the HTTP library."""
    timeouts = {name: os.environ.get(name, "") for name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT")}
    capped = {name: str(min(int(value), _LONGEST_TIMEOUT)) for name, value in timeouts.items() if value.isdecimal()}
    return {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_VERBOSITY": "error", **capped}


class _Progress:
    """Reports each further twentieth of a download, and in between often enough to show that it is alive."""

    def __init__(self, model: Model, report: Report) -> None:
        self._model, self._report = model, report
        self._fraction, self._time = -1.0, time.monotonic()

    def update(self, received: int, total: int) -> None:
        if received / total >= self._fraction + 0.05 or time.monotonic() - self._time > _LONGEST_SILENCE:
            self._fraction, self._time = received / total, time.monotonic()
            sizes = f"{describe_size(received)} of {describe_size(total)}"
            self._report.progress(self._fraction, f'Downloading the model "{self._model.name}": {sizes}')

    def on_quiet(self) -> None:
        self._report.progress(None, f"Still waiting for the hub to describe {self._model}")
