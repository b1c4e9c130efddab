"""Windows, as near as Linux gets: MinGW's build of our C++, and real Windows CPython, under Wine.

Everything is kept in build/windows, and made again only when its recipe changes. To run tests there by hand:

    python -m tests.windows.lane tests/contract -x
"""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dev
from tfue.locations import plugin_folder, scripts_folder

FOLDER = dev.BUILD / "windows"
PREFIX, PROGRAMS, BASE_PYTHON, VENV = (FOLDER / name for name in ("prefix", "programs", "python", "venv"))
PYTHON = VENV / "Scripts" / "python.exe"

# What the tests that run under Wine may import.
PACKAGES = (
    *("gymnasium", "numpy", "orjson", "pettingzoo", "pillow", "rich", "uv"),
    *("filelock", "hypothesis", "packaging", "psutil", "pytest", "pytest-timeout", "pytest-xdist"),
)

_COMPILER = "x86_64-w64-mingw32-g++-posix"
_FOR_WINDOWS = ("--python-platform=x86_64-pc-windows-msvc", "--python-version=3.11", "--only-binary=:all:")
_TESTED = ("-c", dev.TESTED_VERSIONS)  # So that no new release elsewhere can break the lane.


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def wine(*command: str | Path, stdin: str = "", **variables: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs a Windows program in the repository's root, printing its output as it comes. Ends all that it leaves."""
    environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ} | {
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all",
        # numpy aborts on Wine's own C runtime.
        "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe=d;ucrtbase=n,b",
        "LC_ALL": "C.UTF-8",
        "PYTHONIOENCODING": "utf-8",
        "TFUE_PLAYER": windows_path(PROGRAMS / "tfue-player.exe"),
        "TFUE_PREBUILT": windows_path(PROGRAMS),
        "UV_LINK_MODE": "copy",  # Wine takes hard links to one DLL for one module
        **{name: _for_wine(value) for name, value in variables.items()},
    }
    # With no preloader, a randomly placed heap can cover an address that Wine needs, and that process does not start.
    arguments = ["setarch", "--addr-no-randomize", "wine", *map(_for_wine, command)]
    # Pipes, because Windows' Python does not start on a Unix file.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(arguments, cwd=dev.ROOT, env=environment, **pipes) as process, ThreadPoolExecutor(1) as pool:
        output = pool.submit(_echo, process.stdout)
        try:
            if stdin:
                process.stdin.write(stdin.encode())
                process.stdin.close()
            process.wait()
        finally:
            subprocess.run(["wineserver", "--kill"], env=environment)  # only this prefix's processes
        return subprocess.CompletedProcess(arguments, process.returncode, output.result())


def _for_wine(value: str | Path) -> str:
    return windows_path(value) if isinstance(value, Path) else value


def _echo(stream) -> str:
    text = ""
    while chunk := stream.read1().decode(errors="replace"):
        print(chunk, end="", flush=True)
        text += chunk
    return text


def pytest_under_wine(*arguments: str) -> subprocess.CompletedProcess[str]:
    return wine(PYTHON, "-m", "pytest", "-q", "-m", "not slow", "-p", "no:cacheprovider", *arguments)


def prepare() -> None:
    _once(BASE_PYTHON, "3.11", _fetch_python)
    _once(PREFIX, (Path(__file__).parent / "ProcessPrng.cpp").read_text(), _make_prefix)
    _once(VENV, f"{PACKAGES} {dev.ROOT} {(dev.ROOT / dev.TESTED_VERSIONS).read_text()}", _make_venv)


def build(*targets: str) -> None:
    """Cross-compiles CMake targets into PROGRAMS, with warnings as errors."""
    if not (PROGRAMS / "build.ninja").exists():
        options = ["-DCMAKE_SYSTEM_NAME=Windows", f"-DCMAKE_CXX_COMPILER={_COMPILER}", "-DCMAKE_BUILD_TYPE=Release"]
        dev.run("cmake", "-B", PROGRAMS, "-GNinja", "-DTFUE_DEV=ON", *options, "--log-level=ERROR")
    dev.run("cmake", "--build", PROGRAMS, "--target", *targets, "--", "--quiet")


def download_wheels(requirements: list[str]) -> Path:
    """A folder with Windows' wheels of these packages and of all that they need."""
    wheels = FOLDER / "wheels"
    resolve = [dev.TOOLS / "uv", "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate", *_FOR_WINDOWS]
    pins = subprocess.check_output([*resolve, *_TESTED], input="\n".join(requirements), text=True, cwd=dev.ROOT).split()
    options = ["--platform=win_amd64", "--python-version=3.11", "--only-binary=:all:", "--no-deps"]
    dev.run("python", "-m", "pip", "download", "-qq", "--dest", wheels, *options, *pins)
    return wheels


def _once(folder: Path, recipe: str, make: Callable[[], None]) -> None:
    stamp = folder / f"made-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"
    if not stamp.exists():
        shutil.rmtree(folder, ignore_errors=True)
        make()
        stamp.touch()


def _must(outcome: subprocess.CompletedProcess[str]) -> None:
    assert outcome.returncode == 0, f"{outcome.args}: {outcome.stdout}"


def _fetch_python() -> None:
    command = ["micromamba", "create", "-qy", "-p", str(BASE_PYTHON), "--platform=win-64", "-c", "conda-forge"]
    subprocess.run([*command, "python=3.11", "--always-copy"], check=True)
    # It puts pure Python packages where Linux would have them, and Wine cannot tell lib from Lib.
    for name in ("lib", "bin"):
        shutil.rmtree(BASE_PYTHON / name, ignore_errors=True)


def _make_prefix() -> None:
    _must(wine("wineboot", "--init"))
    _must(wine("winecfg", "-v", "win10"))
    system = PREFIX / "drive_c/windows/system32"
    (system / "ucrtbase.dll").unlink()
    shutil.copy(BASE_PYTHON / "ucrtbase.dll", system)
    if not (library := system / "bcryptprimitives.dll").exists():
        source = Path(__file__).parent / "ProcessPrng.cpp"
        subprocess.run([_COMPILER, "-shared", "-static", source, "-o", library], check=True)


def _make_venv() -> None:
    _must(wine(BASE_PYTHON / "python.exe", "-m", "venv", "--without-pip", VENV))
    site_packages = VENV / "Lib" / "site-packages"
    options = ["--quiet", "--link-mode=copy", "--target", site_packages, *_FOR_WINDOWS, *_TESTED]
    dev.run("uv", "pip", "install", *options, *PACKAGES)
    (site_packages / "bin" / "uv.exe").rename(PYTHON.with_name("uv.exe"))
    (site_packages / "tfue.pth").write_text(windows_path(scripts_folder(plugin_folder())))


if __name__ == "__main__":
    prepare()
    build("tfue-player")
    sys.exit(pytest_under_wine(*sys.argv[1:]).returncode)
