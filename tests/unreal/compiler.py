"""Compiles against the stand-in as the engine's build tool would, with clang 16 as each platform's compiler."""

import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dev import ROOT
from tests.unreal.modules import MODULES, RUNTIME, STAND_IN

CLANG = ["clang++-16", "-std=c++20", "-fno-rtti", "-fno-exceptions"]
WARNINGS = [
    *("-Werror", "-Wall", "-Wextra", "-Wno-unused-parameter", "-Wno-missing-field-initializers"),
    *("-Wshadow-all", "-Wundef", "-Wnon-virtual-dtor"),
    "-Wunreachable-code-aggressive",  # an error with MSVC from 5.4, and with clang from 5.8
    "-Wpedantic",  # MSVC has none of GNU's extensions
    "-Wcast-function-type-strict",  # MSVC's C4191
]
_LIBCXX = ["-stdlib=libc++"]  # Version 15, which like the engine's up to 5.5 has no std::ranges algorithms.
_FORCED = ("<algorithm>", "<chrono>", "<functional>", "<optional>", "<span>", '"CoreMinimal.h"')


@dataclass(frozen=True)
class Target:
    platform: str
    """Win64, Linux or Mac. Mac has only the engine's macros of its own; its system's headers are Linux's."""
    kind: str
    """Editor or Game."""
    configuration: str
    """Development or Shipping."""
    minor: int
    """Of Unreal 5."""

    def __str__(self) -> str:
        return f"{self.platform}-{self.kind}-{self.configuration}-5.{self.minor}"

    @property
    def modules(self) -> list[Path]:
        return [module for module in MODULES if self.kind == "Editor" or not module.name.endswith("Editor")]

    @property
    def options(self) -> list[str]:
        macros = {
            "TFUE_IN_UNREAL": 1,
            "STAND_IN_MINOR_VERSION": self.minor,
            "WITH_EDITOR": self.kind == "Editor",
            "UE_BUILD_SHIPPING": self.configuration == "Shipping",
            "PLATFORM_WINDOWS": self.platform == "Win64",
            "PLATFORM_MAC": self.platform == "Mac",
        }
        system = _windows_options() if self.platform == "Win64" else _LIBCXX
        return [*system, *(f"-D{name}={value:d}" for name, value in macros.items()), "-DTENSORFLOW_API="]


def _windows_options() -> list[str]:
    (library,) = Path("/usr/lib/gcc/x86_64-w64-mingw32").glob("*-posix/include/c++")
    return [
        *("--target=x86_64-w64-mingw32", "-nostdinc++", f"-isystem{library}", f"-isystem{library}/x86_64-w64-mingw32"),
        *("-DUNICODE", "-D_UNICODE", "-D_WIN32_WINNT=0x0601", "-DWINVER=0x0601"),
    ]


class Compiler:
    def __init__(self, target: Target, folder: Path, generated: Path) -> None:
        """`folder` is for its own files, and `generated` holds the header tool's."""
        self.target = target
        self._folder = folder
        self._options = [*CLANG[1:], *target.options, *WARNINGS, f"-isystem{STAND_IN}", f"-isystem{generated}"]
        self._forced = self.source("".join(f"#include {each}\n" for each in _FORCED), "Forced.h")

    def source(self, text: str, name: str = "Source.cpp") -> Path:
        (self._folder / name).write_text(text, "utf-8")
        return self._folder / name

    def joined(self, sources: Iterable[Path]) -> Path:
        """One file that includes them all, which is several times quicker to compile."""
        return self.source("".join(f'#include "{each}"\n' for each in sources), "Joined.cpp")

    def errors(self, module: Path, source: Path, *options: str | Path) -> str:
        command = [CLANG[0], *self.options_for(module), *(options or ["-fsyntax-only"]), source]
        compiled = subprocess.run(command, capture_output=True, encoding="utf-8")
        return compiled.stderr or (f"{source}: status {compiled.returncode}" if compiled.returncode else "")

    def options_for(self, module: Path) -> list[str]:
        return [*self._options, *_folders_of(module), "-include-pch", str(self._precompiled)]

    @cached_property
    def _precompiled(self) -> Path:
        """The engine forces its shared precompiled header into every file, the core's too."""
        output = self._forced.with_suffix(".pch")
        options = ["-fpch-instantiate-templates", "-xc++-header", self._forced, "-o", output]
        subprocess.check_call([CLANG[0], *self._options, *options])
        return output


def _folders_of(module: Path) -> list[str]:
    """A module sees its own folders, and only the public ones of the runtime module."""
    return [
        f"-I{each}" for each in (module / "Public", module / "Private", RUNTIME / "Public", RUNTIME, ROOT / "samples")
    ]
