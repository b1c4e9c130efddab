"""Fetching a declared model, against huggingface_hub itself, and starting a project whose models have not changed."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.bench_packages import BASE_PYTHON, BOOTSTRAP
from benchmarks.figures import Figure, interleaved
from tfue.packages.models.hub import client_variables

REPOSITORY = "openai/whisper-tiny"
SIZES = {"a model's 2 kB configuration": ["config.json"], "a model of 155 MB": ["*.json", "*.txt", "*.safetensors"]}
REFERENCE = "import sys, huggingface_hub as hub; hub.snapshot_download(sys.argv[1], allow_patterns=sys.argv[2:])"


def seconds_of(home: Path, *command: str | Path) -> float:
    variables = os.environ | client_variables() | {"TFUE_HOME": str(home), "HF_HUB_CACHE": str(home / "hub")}
    start = time.perf_counter()
    subprocess.run(command, env=variables, capture_output=True, check=True)
    return time.perf_counter() - start


def new_project(folder: Path, patterns: list[str]) -> Path:
    models = {"ears": {"source": f"hf:{REPOSITORY}", "files": patterns}} if patterns else {}
    folder.mkdir()
    (folder / "upymodule.json").write_text(json.dumps({"profile": "none", "models": models}))
    return folder


def seconds_to_fetch(patterns: list[str], is_ours: bool) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        project = new_project(Path(scratch, "project"), patterns)
        ours: list[str | Path] = ["-m", "tfue", "models", "--project", project]
        return seconds_of(
            Path(scratch), sys.executable, *(ours if is_ours else ["-c", REFERENCE, REPOSITORY, *patterns])
        )


def measure(scale: float) -> Iterator[Figure]:
    for work, patterns in SIZES.items():
        contenders = (partial(seconds_to_fetch, patterns, is_ours) for is_ours in (True, False))
        ours, theirs = interleaved(*contenders, rounds=max(1, round(5 * scale)))
        yield Figure(f"fetching {work}", ours, "s", theirs, "snapshot_download")
    with tempfile.TemporaryDirectory() as scratch:
        projects = [new_project(Path(scratch, "with"), patterns), new_project(Path(scratch, "without"), [])]
        command = [BASE_PYTHON, "-I", "-S", "-X", "utf8", str(BOOTSTRAP), "--project"]
        starts = [partial(seconds_of, Path(scratch), *command, project) for project in projects]
        ours, without = (seconds * 1000 for seconds in interleaved(*starts, rounds=41))
    yield Figure("nothing changed, with a model", ours, "ms", without, "no model", "under 50", ours < 50)
