"""Proves the plugin on a real engine."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import tfue
from tfue.errors import TfueError, UsageError
from tfue.locations import plugin_folder
from tfue.packages.files import explaining
from tfue.packages.manifests import read_json
from tfue.shipping.engine import HOST_PLATFORM, Engine
from tfue.shipping.plugin import write_archive

_OLDEST_ENGINE = (5, 4)
_TEST_SECONDS = 3600  # A first start compiles shaders.


def verify(engine: Engine, output: Path, *, renders: bool) -> Path:
    """Returns the archive of the built plugin. After a failure, the message says where the logs are."""
    version = _version_of(engine)
    work = Path(tempfile.mkdtemp(prefix="tfue-"))  # Short, for Windows' path limit.
    built = work / "Built"
    try:
        # StrictIncludes compiles each file alone, which finds what a project's own build would hide.
        descriptor = plugin_folder() / "TensorFlow.uplugin"
        arguments = [f"-Plugin={descriptor}", f"-Package={built}", f"-TargetPlatforms={HOST_PLATFORM}"]
        engine.run_uat(["BuildPlugin", *arguments, "-StrictIncludes"])
        with explaining("The automation tests cannot be run"):
            _run_tests(engine, _new_project(work / "Verify", built), work / "Report", renders)
        _check_report(work / "Report" / "index.json")
    except TfueError as error:
        raise TfueError(f"{error}\nThe build, the test project and its Saved/Logs are kept in {work}.") from None
    archive = output / f"TensorFlow-{tfue.__version__}-UE{version}-{HOST_PLATFORM}.zip"
    write_archive(archive, built)
    shutil.rmtree(work, ignore_errors=True)
    return archive


def _version_of(engine: Engine) -> str:
    build = read_json(engine.root / "Engine" / "Build" / "Build.version")
    major, minor = build.get("MajorVersion", 0), build.get("MinorVersion", 0)
    if (major, minor) < _OLDEST_ENGINE:
        raise UsageError(f"{engine.root} is Unreal {major}.{minor}. The plugin needs 5.4 or later.")
    return f"{major}.{minor}"


def _new_project(folder: Path, built: Path) -> Path:
    """Blueprint-only, like those that the archive is for. Its tests need Python, but not TensorFlow."""
    shutil.copytree(built, folder / "Plugins" / "TensorFlow")
    (folder / "Content").mkdir()
    (folder / "upymodule.json").write_text(json.dumps({"name": folder.name, "profile": "none", "pythonModules": {}}))
    project = folder / f"{folder.name}.uproject"
    project.write_text(json.dumps({"FileVersion": 3, "Plugins": [{"Name": "TensorFlow", "Enabled": True}]}))
    return project


def _run_tests(engine: Engine, project: Path, report: Path, renders: bool) -> None:
    """The editor's exit status is ignored: it can be 0 after failures, and not 0 after none."""
    editor = "UnrealEditor-Cmd.exe" if HOST_PLATFORM == "Win64" else "UnrealEditor-Cmd"
    command = [str(engine.root / "Engine" / "Binaries" / HOST_PLATFORM / editor), str(project)]
    command += ["-ExecCmds=Automation RunTests TensorFlow", "-TestExit=Automation Test Queue Empty"]
    command += [f"-ReportExportPath={report}", "-RenderOffScreen" if renders else "-nullrhi"]
    command += ["-unattended", "-nopause", "-nosplash", "-nosound", "-stdout"]
    try:
        subprocess.run(command, timeout=_TEST_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise TfueError(f"The editor did not finish the tests in {_TEST_SECONDS // 60} minutes.") from None


def _check_report(report: Path) -> None:
    if not report.exists():
        raise TfueError("The editor ended without a test report.")
    tests = read_json(report).get("tests", [])
    for test in tests:
        print(f"{test['state']:8}{test['fullTestPath']}", *_messages_of(test), sep="\n          ")
    if not tests:
        raise TfueError("The editor found no TensorFlow tests, so the plugin did not load.")
    if failed := [test for test in tests if test["state"] != "Success"]:
        raise TfueError(f"{len(failed)} of {len(tests)} automation tests did not pass.")


def _messages_of(test: dict[str, Any]) -> list[str]:
    events = (entry["event"] for entry in test.get("entries", []))
    return [event["message"] for event in events if event["type"] != "Info"]
