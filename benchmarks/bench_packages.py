"""Installing the plugin's own manifest from a folder of wheels, against pip, and finding that nothing has changed."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import dev
from benchmarks.figures import Figure, interleaved
from tfue.locations import plugin_folder, scripts_folder
from tfue.packages.plan import Plan
from tfue.packages.tested import TESTED_VERSIONS
from tfue.player import Component, Player

BOOTSTRAP = scripts_folder(plugin_folder()) / "tfue" / "packages" / "bootstrap.py"
WHEELS = dev.BUILD / "wheels"
BASE_PYTHON = getattr(sys, "_base_executable", sys.executable)  # as on a user's machine, it has no uv
FIRST_IMPORT = ("-I", "-c", "import os, tensorflow; os._exit(0)")  # Unloading it would add a second.
SCRIPT = """
import tensorflow
from TFPluginAPI import TFPluginAPI

class First(TFPluginAPI):
    pass

def getApi():
    return First.getInstance()
"""


class Machine:
    """A new project and empty caches, with the wheels in place of an index."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "Game.uproject").write_text("{}")
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "UV_"))}
        self._environment |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": WHEELS.as_uri(), "PIP_CONFIG_FILE": os.devnull}
        self._environment |= {name: str(folder / name) for name in ("TFUE_HOME", "UV_CACHE_DIR", "PIP_CACHE_DIR")}

    def run(self, *command: str | Path) -> str:
        return subprocess.run(command, env=self._environment, capture_output=True, text=True, check=True).stdout

    def bootstrap(self) -> str:
        lines = self.run(BASE_PYTHON, "-I", "-S", "-X", "utf8", BOOTSTRAP, "--project", self.folder).splitlines()
        return dict(line.split("\t", 1) for line in lines)["python"].replace("\\\\", "\\")

    def seconds_with_ours(self) -> float:
        """From the start of the game until a script that imports TensorFlow is set up in it."""
        scripts_folder(self.folder).mkdir(parents=True)
        (scripts_folder(self.folder) / "first.py").write_text(SCRIPT)
        start = time.perf_counter()
        with Player(self.folder, environment=self._environment, engine_python=BASE_PYTHON) as player:
            Component(player, "first", train=False)
            for event in iter(player.next_event, None):
                if event.kind == "OnSetupComplete":
                    return time.perf_counter() - start
                if event.kind == "OnError":
                    raise RuntimeError(event.data)
        raise RuntimeError("The player ended early.")

    def seconds_with_pip(self, lines: Sequence[str]) -> float:
        self.run(BASE_PYTHON, "-m", "venv", self.folder / "venv")
        python = self.folder / "venv" / dev.TOOLS.name / "python"
        start = time.perf_counter()
        self.run(python, "-m", "pip", "install", "-c", TESTED_VERSIONS, *lines)
        self.run(python, *FIRST_IMPORT)
        return time.perf_counter() - start

    def milliseconds_unchanged(self) -> float:
        self.bootstrap()
        return statistics.median(timeit.repeat(self.bootstrap, number=1, repeat=21)) * 1000


def measure(scale: float) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        lines = Plan(Path(scratch)).lines()
        download = [sys.executable, "-m", "pip", "download", "-qq", "--dest", str(WHEELS), "-c", str(TESTED_VERSIONS)]
        subprocess.run([*download, "uv", *lines], check=True)

    def on_a_new_machine(work: Callable[[Machine], float]) -> float:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            return work(Machine(Path(folder)))

    ours, pip = interleaved(
        lambda: on_a_new_machine(Machine.seconds_with_ours),
        lambda: on_a_new_machine(lambda machine: machine.seconds_with_pip(lines)),
        rounds=max(1, round(5 * scale)),
    )
    work = "cold install, to the end of a script's import tensorflow"
    yield Figure(work, ours, "s", pip, "pip install", "at least 2x", pip >= 2 * ours)
    unchanged = on_a_new_machine(Machine.milliseconds_unchanged)
    yield Figure("nothing changed, with Python's start", unchanged, "ms", target="under 50", met=unchanged < 50)
