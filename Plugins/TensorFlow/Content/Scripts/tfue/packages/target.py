"""A platform and a Python version to resolve packages for."""

import sys
import sysconfig
from typing import NamedTuple


class Target(NamedTuple):
    platform: str  # as sysconfig.get_platform names it: win-amd64, linux-x86_64
    python: str  # 3.11

    def __str__(self) -> str:
        return f"{self.platform}-py{self.python}"

    @property
    def is_windows(self) -> bool:
        return self.platform.startswith("win")


def this_machine() -> Target:
    return Target(sysconfig.get_platform(), "{}.{}".format(*sys.version_info))
