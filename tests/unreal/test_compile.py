"""Compiles every source file for each platform, kind of build and engine version that the plugin is for."""

import json
import re
import subprocess

import pytest

from tests.exhaustive import usually
from tests.unreal.compiler import CLANG, Target
from tests.unreal.modules import MODULES, RUNTIME

pytestmark = pytest.mark.slow

MINORS = range(4, 10)
OLDEST, NEWEST = MINORS[0], MINORS[-1]
BUILDS = [(kind, configuration) for kind in ("Editor", "Game") for configuration in ("Development", "Shipping")]
WINDOWS_EDITOR = Target("Win64", "Editor", "Development", NEWEST)
WINDOWS_GAME = Target("Win64", "Game", "Shipping", NEWEST)
LINUX_GAME = Target("Linux", "Game", "Shipping", NEWEST)


def engine_facing_sources(module):
    """All but the core, which includes nothing of the engine's and so is the same for every version."""
    return [each for each in sorted(module.rglob("*.cpp")) if not each.is_relative_to(RUNTIME / "Core")]


@pytest.mark.exhaustive
def test_each_file_compiles_alone(compiler_for):
    compiler = compiler_for(WINDOWS_EDITOR)
    sources = [(module, source) for module in WINDOWS_EDITOR.modules for source in module.rglob("*.cpp")]
    assert "".join(compiler.errors(module, source) for module, source in sources) == ""


@pytest.mark.parametrize(
    "target",
    usually([WINDOWS_GAME, LINUX_GAME], [*(Target("Win64", *build, NEWEST) for build in BUILDS[1:]), LINUX_GAME]),
    ids=str,
)
def test_the_core_compiles_for_the_other_targets(compiler_for, target):
    """Joined, apart from the files that include the system's headers, whose macros would spread."""
    compiler, sources = compiler_for(target), sorted((RUNTIME / "Core").rglob("*.cpp"))
    apart = [each for each in sources if each.parent.name == "Platform"]
    joined = compiler.joined(each for each in sources if each not in apart)
    assert "".join(compiler.errors(RUNTIME, source) for source in (joined, *apart)) == ""


OLDEST_WINDOWS_GAME = Target("Win64", "Game", "Shipping", OLDEST)
OLDEST_LINUX_EDITOR = Target("Linux", "Editor", "Development", OLDEST)
MAC_EDITOR = Target("Mac", "Editor", "Development", NEWEST)
ENGINES = [
    *(Target("Win64", *build, minor) for build in BUILDS for minor in (OLDEST, NEWEST)),
    *(Target("Win64", "Editor", "Development", minor) for minor in MINORS[1:-1]),
    OLDEST_LINUX_EDITOR,
    LINUX_GAME,
    MAC_EDITOR,
]


@pytest.mark.parametrize(
    "target",
    usually([WINDOWS_EDITOR, WINDOWS_GAME, OLDEST_WINDOWS_GAME, OLDEST_LINUX_EDITOR, MAC_EDITOR], ENGINES),
    ids=str,
)
def test_each_module_compiles_joined_for_each_engine(compiler_for, target):
    compiler = compiler_for(target)
    for module in target.modules:
        assert compiler.errors(module, compiler.joined(engine_facing_sources(module))) == ""


WIN32 = '#include "Core/Platform/Win32.h"\n'
KEY_PARAMS = '#include "GameFramework/PlayerInput.h"\nFInputKeyParams* Input;'
KEY_EVENT = '#include "InputKeyEventArgs.h"\nFInputKeyEventArgs* Input;'
SOURCE_ART = '#include "Engine/Texture.h"\nbool Has(UTexture* Texture) { return Texture->Source.IsValid(); }'


@pytest.mark.parametrize(
    ("fault", "rejected_by", "accepted_by", "message"),
    [
        ("#if defined(_WIN32)\n#error planted\n#endif", WINDOWS_GAME, LINUX_GAME, "planted"),
        ("#if UE_BUILD_SHIPPING\n#error planted\n#endif", WINDOWS_GAME, WINDOWS_EDITOR, "planted"),
        (SOURCE_ART, WINDOWS_GAME, WINDOWS_EDITOR, "no member named 'Source'"),
        (KEY_PARAMS, WINDOWS_GAME, Target("Win64", "Game", "Shipping", 5), "FInputKeyParams"),
        (KEY_EVENT, Target("Win64", "Game", "Shipping", 5), WINDOWS_GAME, "FInputKeyEventArgs"),
        ('FString Text = u"wide";', WINDOWS_GAME, LINUX_GAME, "no viable conversion"),
        ("static_assert(sizeof(long) == 8);", WINDOWS_GAME, LINUX_GAME, "static assertion failed"),
        (WIN32 + "int near = 0;", WINDOWS_GAME, LINUX_GAME, "expected unqualified-id"),
        ("void Clear(std::span<int> Items) { std::ranges::fill(Items, 0); }", LINUX_GAME, WINDOWS_GAME, "'fill'"),
    ],
    ids=["Win64", "Shipping", "game", "new engine", "old engine", "TCHAR", "long", "Windows' macros", "ranges"],
)
def test_a_planted_fault_fails_only_the_target_that_it_is_for(compiler_for, fault, rejected_by, accepted_by, message):
    rejecting, accepting = compiler_for(rejected_by), compiler_for(accepted_by)
    assert message in rejecting.errors(RUNTIME, rejecting.source(fault))
    assert accepting.errors(RUNTIME, accepting.source(fault)) == ""


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (WIN32 + "auto Attribute = PROC_THREAD_ATTRIBUTE_HANDLE_LIST;", "undeclared identifier 'FALSE'"),
        (WIN32 + 'auto Done = DeleteFile(L"");', "undeclared identifier 'DeleteFile'"),
        ("struct Gate { bool check(int); };", "error"),
        ("#if NOT_DEFINED\n#endif", "-Wundef"),
        ("struct Box { int size; explicit Box(int size) : size(size) {} };", "-Wshadow"),
        ("int Twice(int A) { return 2 * A; return 0; }", "-Wunreachable-code"),
        ("struct Base { virtual void Run(); };", "-Wnon-virtual-dtor"),
        ("int Sum(int Count) { int Items[Count]; return Items[0] = 0; }", "-Wvla-extension"),
        ("void Run(int); auto Cast = reinterpret_cast<void (*)(unsigned)>(&Run);", "-Wcast-function-type"),
    ],
    ids=["FALSE", "DeleteFile", "check", "C4668", "C4458", "C4702", "C4265", "C2131", "C4191"],
)
def test_a_planted_fault_fails_on_windows(compiler_for, fault, message):
    compiler = compiler_for(WINDOWS_EDITOR)
    assert message in compiler.errors(RUNTIME, compiler.source(fault))


def test_other_modules_use_nothing_that_the_runtime_module_does_not_export(compiler_for, tmp_path):
    compiler = compiler_for(Target("Linux", "Editor", "Development", NEWEST))
    for module in set(MODULES) - {RUNTIME}:
        source = compiler.joined(engine_facing_sources(module))
        assert compiler.errors(module, source, "-c", "-o", tmp_path / "module.o") == ""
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
    sources = [main, RUNTIME / "Core/Json/Json.cpp"]
    subprocess.check_call([*CLANG, "-stdlib=libc++", f"-I{RUNTIME}", *sources, "-o", tmp_path / "main"])
    lines = subprocess.check_output([tmp_path / "main"], text=True).split()
    assert [json.loads(each) for each in lines] == [0.1, 1 / 3, -1e300, 5e-324, 12, 0.1, 0.33333334]
