"""A platform and a Python version to resolve packages for."""

import sys
import sysconfig
from typing import NamedTuple

PYTHONS = ("3.11", "3.12", "3.13", "3.14")  # bootstrap.py, dev.py and pyproject.toml repeat the range
UV_PLATFORMS = {
    "linux-x86_64": "x86_64-manylinux_2_28",
    "win-amd64": "x86_64-pc-windows-msvc",
    "macosx-14.0-arm64": "aarch64-apple-darwin",
}


class Target(NamedTuple):
    platform: str  # as sysconfig.get_platform names it: win-amd64, linux-x86_64
    python: str  # 3.11

    def __str__(self) -> str:
        return f"{self.platform}-py{self.python}"

    @property
    def is_windows(self) -> bool:
        return self.platform.startswith("win")

    @property
    def system(self) -> str:
        """As `sys.platform` names it."""
        family = self.platform.partition("-")[0]
        return {"win": "win32", "macosx": "darwin"}.get(family, family)


def this_machine() -> Target:
    return Target(sysconfig.get_platform(), "{}.{}".format(*sys.version_info))
