"""Compiles the modules as the engine does on Linux: clang 16 and libc++, with the engine's macros in every file."""

import json
import re
import subprocess

import pytest

from dev import ROOT
from tests.unreal.header_tool.generate import generate
from tests.unreal.modules import MODULES, PLUGIN, STAND_IN, module_files

pytestmark = pytest.mark.slow

RUNTIME = PLUGIN / "Source" / "TensorFlow"
CLANG = [
    "clang++-16",
    "-std=c++20",
    "-stdlib=libc++",
    "-fno-rtti",
    "-fno-exceptions",
    "-Wall",
    "-Wextra",
    "-Wshadow-all",
]
CLANG += ["-Wundef", "-Werror", "-Wno-unused-parameter", "-Wno-missing-field-initializers"]
SWITCHES = re.findall(
    r"UE_VERSION_OLDER_THAN\(5, (\d+)", "".join(each.read_text("utf-8") for each in module_files(".h", ".cpp"))
)
MINOR_VERSIONS = sorted({4, *map(int, SWITCHES)})


class Build:
    def __init__(self, folder, *, editor, minor, platform="LINUX"):
        self.folder = folder
        generate(folder, module_files(".h"))
        defines = [f"-DWITH_EDITOR={editor:d}", f"-DSTAND_IN_MINOR_VERSION={minor}", "-DTFUE_IN_UNREAL=1"]
        defines += [f"-DPLATFORM_{platform}=1"] * (platform != "LINUX")
        self._command = [*CLANG, *defines, "-isystem", STAND_IN, f"-I{folder}"]
        forced = folder / "Forced.h"
        forced.write_text('#include <chrono>\n#include <optional>\n#include <span>\n#include "CoreMinimal.h"\n')
        subprocess.check_call([*self._command, "-xc++-header", forced, "-o", folder / "Forced.pch"])

    def errors(self, module, source, *options):
        """A module sees its own folders, and only the public ones of the runtime module."""
        folders = [module / "Public", module / "Private", RUNTIME / "Public", RUNTIME, ROOT / "samples"]
        command = [*self._command, "-include-pch", self.folder / "Forced.pch", *(f"-I{each}" for each in folders)]
        return subprocess.run(
            [*command, *(options or ["-fsyntax-only"]), source], capture_output=True, text=True
        ).stderr

    def source(self, text):
        (self.folder / "Source.cpp").write_text(text, "utf-8")
        return self.folder / "Source.cpp"

    def joined(self, module):
        return self.source("".join(f'#include "{each}"\n' for each in sorted(module.glob("Private/**/*.cpp"))))


def test_each_file_compiles_alone_for_a_game(tmp_path):
    build = Build(tmp_path, editor=False, minor=MINOR_VERSIONS[-1])
    modules = [module for module in MODULES if not module.name.endswith("Editor")]
    assert "".join(build.errors(module, source) for module in modules for source in module.rglob("*.cpp")) == ""

    editor_only = build.source('#include "Engine/Texture.h"\nbool Has(UTexture* T) { return T->Source.IsValid(); }')
    assert "no member named 'Source'" in build.errors(RUNTIME, editor_only)


@pytest.mark.parametrize(
    ("minor", "platform"), list(zip(MINOR_VERSIONS, ["WINDOWS", "MAC", *["LINUX"] * 9], strict=False))
)
def test_the_editor_compiles_on_each_side_of_each_version_switch(tmp_path, minor, platform):
    build = Build(tmp_path, editor=True, minor=minor, platform=platform)
    assert "".join(build.errors(module, build.joined(module)) for module in MODULES) == ""


def test_other_modules_use_nothing_that_the_runtime_module_does_not_export(tmp_path):
    build = Build(tmp_path, editor=True, minor=MINOR_VERSIONS[-1])
    for module in set(MODULES) - {RUNTIME}:
        assert build.errors(module, build.joined(module), "-c", "-o", tmp_path / "module.o") == ""
        needed = subprocess.check_output(["nm", "--undefined-only", "--demangle", tmp_path / "module.o"], text=True)
        assert "TensorFlow" in needed
        assert re.findall(r"U (?:tfue|TensorFlow)::.*", needed) == []


def test_numbers_read_back_where_the_library_has_no_to_chars_for_floats(tmp_path):
    main = tmp_path / "main.cpp"
    main.write_text("""
        #include <cstdio>
        #include "Core/Json/Json.h"
        int main() {
          for (double each : {0.1, 1.0 / 3, -1e300, 5e-324, 12.0}) std::puts(tfue::Json::number(each).text.c_str());
          for (float each : {0.1f, 1.0f / 3}) std::puts(tfue::Json::number(each).text.c_str());
        }
    """)
    subprocess.check_call([*CLANG, f"-I{RUNTIME}", main, RUNTIME / "Core/Json/Json.cpp", "-o", tmp_path / "main"])
    lines = subprocess.check_output([tmp_path / "main"], text=True).split()
    assert [json.loads(each) for each in lines] == [0.1, 1 / 3, -1e300, 5e-324, 12, 0.1, 0.33333334]
