"""Node, with the packages that clients/package.json names."""

import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

import dev

CLIENTS = Path(__file__).parent / "clients"


def program(name: str) -> str:
    found = shutil.which(name)
    assert found, f"{name} is not on PATH; .ci/run lists what to install"
    return found


def install_clients() -> None:
    with FileLock(dev.VENV / "npm.lock"):
        subprocess.run(
            [program("npm"), "install", "--silent", "--no-package-lock", "--no-audit"], cwd=CLIENTS, check=True
        )
