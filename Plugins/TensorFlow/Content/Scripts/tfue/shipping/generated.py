"""Fills Binaries/<platform>/Python and Binaries/<platform>/OnnxRuntime, where a packaged game looks for them."""

import hashlib
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import tfue
from tfue.errors import TfueError
from tfue.packages import health, programs
from tfue.packages.environments import SHIPPED
from tfue.packages.folders import copy_file
from tfue.packages.interpreter import installed_versions
from tfue.packages.origins import origins_digest
from tfue.packages.programs import WANTED_UV
from tfue.packages.report import Report
from tfue.packages.requirement import name_in
from tfue.packages.sync import Resolution
from tfue.packages.target import Target, this_machine
from tfue.shipping.portable_python import PortablePython

PYTHON, ONNX_RUNTIME = "Python", "OnnxRuntime"
_WEBGPU = "onnxruntime-ep-webgpu"


def remove_generated(folder: Path) -> None:
    if (folder / SHIPPED).exists():
        shutil.rmtree(folder)


def make_python(folder: Path, project: Path, source: PortablePython, mode: str, report: Report) -> None:
    """With the locked packages in it or, for the first run to install them, with uv."""
    resolution = Resolution(project, report, source.target)
    resolved, profile = resolution.resolve(), resolution.plan.profile

    def fill(draft: Path) -> dict[str, str]:
        report.log(f"Copying Python {source.target.python} from {source.root}")
        python = source.copy_to(draft)
        if mode == "bundled":
            _install(resolution, resolved, python.library / "site-packages")
            _trim(python.library / "site-packages")
        else:
            with tempfile.TemporaryDirectory() as scratch:
                tested = resolution.lock.preferences(python.target, [])
                _install(resolution, resolution.installer.resolve([WANTED_UV], tested), Path(scratch))
                name = "uv.exe" if python.target.is_windows else "uv"
                copy_file(next(filter(Path.is_file, Path(scratch).glob(f"*/{name}"))), python.scripts / name)
        _compile(python, report)
        if mode == "bundled" and python.runs_here:
            health.check_imports(python.program, profile)
        return {"packages": mode, "profile": profile}

    ranks = ascii([resolution.plan.rank(name_in(line)) for line in resolved])  # They decide between clashing packages.
    inputs = [
        source.stamp(),
        mode,
        profile,
        ranks,
        origins_digest(resolution.plan),
        *resolution.plan.with_hashes(resolved),
    ]
    refresh_folder(folder, inputs, fill)
    resolution.save(resolved)


def make_onnx_runtime(folder: Path, project: Path, target: Target, report: Report) -> str:
    """Only the library and its notices, from the wheel of the locked or tested version. Returns that version.

    A project that lists the WebGPU provider gets that beside it.
    """
    resolution = Resolution(project, report, target)
    asked = [str(each) for each in resolution.plan.requirements if each.name == "onnxruntime"]
    asked_gpu = [str(each) for each in resolution.plan.requirements if each.name == _WEBGPU]
    preferred = resolution.lock.preferences(target, resolution.asked)
    preferred = [pin for pin in preferred if name_in(pin) == "onnxruntime" or (asked_gpu and name_in(pin) == _WEBGPU)]

    def fill(draft: Path) -> dict[str, str]:
        least = "onnxruntime>=1.24.4" if asked_gpu else "onnxruntime>=1.20"
        resolved = resolution.installer.resolve([least, *asked, *asked_gpu], preferred, ["--no-deps"])
        wanted = next(line for line in resolved if name_in(line) == "onnxruntime")
        with tempfile.TemporaryDirectory() as scratch:
            _install(resolution, resolved, Path(scratch))
            _copy_webgpu(Path(scratch), draft)
            name = "onnxruntime.dll" if target.is_windows else "libonnxruntime.so"
            if not (library := next(Path(scratch).glob(f"onnxruntime/capi/{name}*"), None)):
                raise TfueError(f"The wheel of {wanted} holds no {name}. Ask for another version in upymodule.json.")
            copy_file(library, draft / name)
            for notice in ("LICENSE", "ThirdPartyNotices.txt"):
                for file in Path(scratch).glob(f"onnxruntime/{notice}"):
                    copy_file(file, draft / notice)
            return {"version": installed_versions([scratch])["onnxruntime"]}

    inputs = [str(target), origins_digest(resolution.plan), *asked, *asked_gpu, *resolution.plan.with_hashes(preferred)]
    return refresh_folder(folder, inputs, fill)["version"]


def _copy_webgpu(site_packages: Path, folder: Path) -> None:
    """The provider and, on Windows, the shader compiler beside it. Its preview of Direct3D needs Developer Mode."""
    for file in site_packages.glob("onnxruntime_ep_webgpu/*"):
        if file.suffix in (".dll", ".so"):
            copy_file(file, folder / file.name)
    for notice in site_packages.glob("onnxruntime_ep_webgpu-*.dist-info/licenses/*"):
        copy_file(notice, folder / f"WebGPU-{notice.name}")


def make_model_checker(folder: Path, project: Path, version: str, report: Report) -> None:
    """That version of the onnxruntime package, for the Python that is running. It is not part of the game."""
    resolution = Resolution(project, report, this_machine())

    def fill(draft: Path) -> dict[str, str]:
        preferred = resolution.lock.preferences(this_machine(), [])
        resolved = resolution.installer.resolve([f"onnxruntime=={version}"], preferred)
        resolution.installer.install(resolved, sys.executable, ["--target", str(draft)])
        return {}

    refresh_folder(folder, [version, str(this_machine())], fill)


def refresh_folder(folder: Path, inputs: list[str], fill: Callable[[Path], dict[str, Any]]) -> dict[str, Any]:
    """Makes the folder anew unless it was made from the same inputs. Returns the facts that `fill` gave for it."""
    digest = hashlib.sha256(ascii([tfue.__version__, *inputs]).encode()).hexdigest()[:16]
    with suppress(FileNotFoundError, ValueError):
        if (marker := json.loads((folder / SHIPPED).read_bytes())).get("inputs") == digest:
            return marker
    if folder.exists() and not (folder / SHIPPED).exists():
        raise TfueError(f"{folder} is in the way, and was not made by this plugin. Move it elsewhere.")
    # Not `saving`, whose scratch folder would take TensorFlow's files past Windows' path limit.
    draft = folder.with_name(f".{folder.name}")
    shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
    try:
        draft.mkdir(parents=True)
        marker = {"format": 1, "inputs": digest, **fill(draft)}
        (draft / SHIPPED).write_text(json.dumps(marker))
        remove_generated(folder)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return marker


def _install(resolution: Resolution, lines: list[str], folder: Path) -> None:
    options = ["--target", str(folder), "--link-mode=copy"]
    lines = resolution.plan.with_hashes(lines)
    resolution.installer.install(lines, sys.executable, options)
    resolution.installer.settle_clashes(lines, sys.executable, folder, options)


def _trim(site_packages: Path) -> None:
    """C++ headers, which have the longest paths of all, and files that name this machine's folders."""
    for folder in ("bin", "Scripts", "tensorflow/include", "torch/include"):
        shutil.rmtree(site_packages / folder, ignore_errors=True)
    for file in [*site_packages.glob(".lock"), *site_packages.glob("*.dist-info/direct_url.json")]:
        file.unlink()


def _compile(python: PortablePython, report: Report) -> None:
    """A game's folder may be read-only, and without bytecode every start would compile TensorFlow again."""
    if not python.runs_here and python.target.python != this_machine().python:
        report.warning(f"The game will start slowly. To precompile it, run tfue with Python {python.target.python}.")
        return
    report.log("Compiling bytecode")
    compiler = python.program if python.runs_here else sys.executable
    # Unchecked, because copying a game changes its files' times. The status is ignored: packages hold broken samples.
    options = ["-qq", "-f", "-j0", "--invalidation-mode=unchecked-hash", "-s", str(python.root)]
    programs.run([compiler, "-I", "-B", "-m", "compileall", *options, python.library])
