"""A new user: a copy of the working tree, an empty home, and one of the Pythons that the README promises."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

import dev
from tests.compiler_cache import compiler_cache

# Debian 12's is 3.11.2, the oldest that users have. It lacks what later 3.11s gained, such as tarfile's filters.
SYSTEM_PYTHON = Path("/usr/bin/python3.11")


class NewUser:
    def __init__(self, folder, python):
        self.python, self.clone = python, folder / "a clone"
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listing, cwd=dev.ROOT, encoding="utf-8").split("\0"):
            if (dev.ROOT / name).is_file():
                (self.clone / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(dev.ROOT / name, self.clone / name)
        (folder / "home").mkdir()
        dropped = ("VIRTUAL_ENV", "PYTHON", "TFUE_", "PYTEST_")
        self.variables = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
        path = [each for each in os.environ["PATH"].split(os.pathsep) if Path(each) != dev.TOOLS]
        self.variables |= {"HOME": str(folder / "home"), "PATH": os.pathsep.join(path)}
        # Only the downloads are shared. tests/examples runs the demo with empty caches too.
        self.variables["UV_CACHE_DIR"] = subprocess.check_output([dev.TOOLS / "uv", "cache", "dir"], text=True).strip()
        self.variables |= compiler_cache(folder)

    def run(self, *command):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        done = subprocess.run(command, cwd=self.clone, env=self.variables, **options)
        assert done.returncode == 0, done.stdout
        return done.stdout


@pytest.fixture
def python(version):
    if version == "3.11" and SYSTEM_PYTHON.exists():
        return SYSTEM_PYTHON
    folder = dev.BUILD / "pythons" / version
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / "lock"):
        if not (folder / "bin/python").exists():
            create = ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", f"python={version}"]
            subprocess.run(create, check=True)
    return folder / "bin/python"


@pytest.fixture
def user(tmp_path, python):
    yield NewUser(tmp_path, python)
    shutil.rmtree(tmp_path)  # gigabytes
