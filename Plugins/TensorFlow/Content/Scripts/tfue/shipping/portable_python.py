"""A Python installation that can be copied into a game, for this platform or the other."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tfue.errors import TfueError
from tfue.packages import programs
from tfue.packages.folders import copy_file, files_below
from tfue.packages.target import PYTHONS, Target, this_machine

TARGET_PLATFORMS = {"Win64": "win-amd64", "Linux": "linux-x86_64"}

# venv/scripts/posix holds only shell scripts, and the engine may take its name for another platform's.
_UNUSED_MODULES = ("site-packages", "test", "idlelib", "turtledemo", "posix", "config-3*", "*.pdb")
_MAPPED_LIBPYTHON = (
    "print(*{line.split(None, 5)[5] for line in open('/proc/self/maps') if 'libpython3' in line}, end='')"
)


class PortablePython(NamedTuple):
    root: Path
    target: Target

    @staticmethod
    def at(path: Path, platform: str) -> "PortablePython":
        """`path` is the installation's folder or its interpreter."""
        advice = (
            "Name another with --python: the engine's, python.org's for Windows, python-build-standalone's or conda's."
        )
        for root in (path, path.parent, path.parent.parent) if path.is_file() else (path,):
            if (root / "pyvenv.cfg").exists() or root == Path("/usr"):
                raise TfueError(f"{root} cannot be moved: it is a virtual environment, or the system's. {advice}")
            for version in PYTHONS:
                found = PortablePython(root, Target(TARGET_PLATFORMS[platform], version))
                if found._landmark.is_file() and (found.library / "os.py").is_file():
                    return found
        raise TfueError(f"{path} is not a full Python {PYTHONS[0]} to {PYTHONS[-1]} for {platform}. {advice}")

    @property
    def program(self) -> Path:
        return self.root / ("python.exe" if self.target.is_windows else "bin/python3")

    @property
    def library(self) -> Path:
        return self.root / ("Lib" if self.target.is_windows else f"lib/python{self.target.python}")

    @property
    def scripts(self) -> Path:
        return self.root / ("Scripts" if self.target.is_windows else "bin")

    @property
    def runs_here(self) -> bool:
        return self.target.platform == this_machine().platform

    @property
    def _landmark(self) -> Path:
        version = self.target.python
        return self.root / (
            f"python{version.replace('.', '')}.dll" if self.target.is_windows else f"bin/python{version}"
        )

    def stamp(self) -> str:
        """Changes when the installation is updated."""
        status = self._landmark.stat()
        return f"{self.root} {status.st_size} {status.st_mtime_ns}"

    def copy_to(self, root: Path) -> "PortablePython":
        """Without its packages, tools and headers. Links become files, since game stores do not keep them."""
        copy = self._replace(root=root)
        for file in [*self._binaries(), *files_below(self.library, _UNUSED_MODULES)]:
            copy_file(file, root / file.relative_to(self.root))
        copy_file(self.program if self.target.is_windows else self._landmark, copy.program)
        (copy.library / "site-packages").mkdir(exist_ok=True)
        if copy.runs_here:
            copy._check_independence(self.root)
        return copy

    def _binaries(self) -> Iterator[Path]:
        if self.target.is_windows:  # conda keeps OpenSSL and the like in Library/bin
            for pattern in ("python*.exe", "*.dll", "LICENSE*", "DLLs/*.pyd", "DLLs/*.dll", "Library/bin/*.dll"):
                yield from self.root.glob(pattern)
        else:
            # Programs ask for libz.so.1: libz.so is for the linker, and libz.so.1.3 is the same file again.
            libraries = sorted(filter(Path.is_file, self.root.glob("lib/*.so.*")), key=lambda file: len(file.name))
            yield from {file.resolve(): file for file in reversed(libraries)}.values()
            yield from (file for file in self.root.glob("lib/*.so") if not file.is_symlink())
            yield from self.root.glob("lib/libpython3*.so.1.0")

    def _check_independence(self, source: Path) -> None:
        script = "import ctypes, socket, ssl, sys; print(sys.prefix); " + (
            _MAPPED_LIBPYTHON if sys.platform == "linux" else ""
        )
        outcome = programs.run([self.program, "-I", "-B", "-X", "utf8", "-c", script])
        used = (Path(line).resolve() for line in outcome.output.splitlines() if line)
        if outcome.status or not all(each.is_relative_to(self.root.resolve()) for each in used):
            detail = re.sub(r"\s+", " ", outcome.output.splitlines()[-1] if outcome.output else "")
            raise TfueError(
                f"{source} is not relocatable: a copy does not work by itself ({detail}). Name another with --python."
            )
