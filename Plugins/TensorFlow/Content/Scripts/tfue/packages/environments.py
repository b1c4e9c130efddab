"""The virtual environments in the user's folder. None changes once it is ready, since its libraries may be loaded."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from tfue.locations import user_folder

# In a Python that `tfue package` made for a game. The format is in docs/reference/packaged-games.md.
SHIPPED = "tfue-shipped.json"
DEBUG_PORT = 5678  # debugpy's usual one, as in PythonSettings.h
DEBUGGER_VARIABLE = "TFUE_DEBUGGER"  # from the bootstrap to the runtime
IN_USE_HOOK = "tfue-in-use.pth"  # in the site-packages of each of our environments


class Environment(NamedTuple):
    folder: Path

    @property
    def python(self) -> Path:
        return self.folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

    @property
    def site_packages(self) -> Path:
        library = "Lib" if sys.platform == "win32" else "lib/python{}.{}".format(*sys.version_info)
        return self.folder / library / "site-packages"

    @property
    def contents(self) -> Path:
        """Lists the base interpreter and the packages. Written last: without it, the environment is not ready."""
        return self.folder / "tfue-contents.txt"

    @property
    def in_use(self) -> Path:
        """Held open by every process that runs in the environment."""
        return self.folder / "tfue-in-use"

    def is_ready(self) -> bool:
        return self.contents.is_file() and self.python.is_file()


def environments_folder() -> Path:
    return user_folder().absolute() / "envs"


def all_environments() -> list[Environment]:
    """Only folders with a name of our making, since they may be deleted: TFUE_HOME might have had an envs before."""
    return [Environment(folder) for folder in sorted(environments_folder().glob("[0-9a-f]" * 8 + "/"))]


def new_environment() -> Environment:
    """A place that is not taken. It does not exist yet."""
    return Environment(environments_folder() / os.urandom(4).hex())


def is_packaged_game() -> bool:
    """Whether this is the Python that a game was packaged with, or an environment made from it."""
    return Path(sys.base_prefix, SHIPPED).exists()


def base_interpreter() -> str:
    """Identifies the Python that environments are made from. The same inside one of them as outside."""
    return "{} {}.{}".format(os.path.normcase(os.path.realpath(sys.base_prefix)), *sys.version_info)
