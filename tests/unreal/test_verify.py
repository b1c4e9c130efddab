"""`tfue verify`, against an engine whose two programs are scripts."""

import json
import sys
import tempfile
import zipfile

import pytest

from tfue.cli.main import main
from tfue.shipping.engine import HOST_PLATFORM

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the engine's programs are scripts with a #! line")

PROLOGUE = f"""#!{sys.executable}
import json, pathlib, shutil, sys
options = dict(each.partition("=")[::2] for each in sys.argv[1:])
"""
BUILD_PLUGIN = """
assert sys.argv[1] == "BuildPlugin"
built = pathlib.Path(options["-Package"])
(built / "Binaries").mkdir(parents=True)
(built / "Binaries" / "module").write_text(options["-TargetPlatforms"])
shutil.copy(options["-Plugin"], built)
"""
EDITOR = """
plugin = pathlib.Path(sys.argv[1]).parent / "Plugins" / "TensorFlow"
assert (plugin / "Binaries" / "module").exists() and options["-ExecCmds"] == "Automation RunTests TensorFlow"
(plugin / "litter").touch()
report = pathlib.Path(options["-ReportExportPath"])
report.mkdir()
(report / "index.json").write_text({report!r}, "utf-8-sig")
sys.exit(3)
"""


def editor_reporting(*states):
    entries = [{"event": {"type": "Info", "message": "noise"}}, {"event": {"type": "Error", "message": "It was blue"}}]
    tests = [
        {"fullTestPath": f"TensorFlow.{each}", "state": each, "entries": entries * (each == "Fail")} for each in states
    ]
    return EDITOR.format(report=json.dumps({"tests": tests}))


@pytest.fixture
def verify(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def run(editor, *, build=BUILD_PLUGIN, minor=5):
        engine = tmp_path / "Epic Games" / "Engine"
        files = {
            "Build/BatchFiles/RunUAT.sh": PROLOGUE + build,
            f"Binaries/{HOST_PLATFORM}/UnrealEditor-Cmd": PROLOGUE + editor,
            "Build/Build.version": json.dumps({"MajorVersion": 5, "MinorVersion": minor}),
        }
        for name, text in files.items():
            (engine / name).parent.mkdir(parents=True, exist_ok=True)
            (engine / name).write_text(text)
            (engine / name).chmod(0o755)
        status = main(["verify", "--engine", str(engine.parent), "--output", str(tmp_path / "dist")])
        return status, "".join(capfd.readouterr())

    return run


def test_a_pass_leaves_only_the_archive_of_the_build(verify, tmp_path):
    status, output = verify(editor_reporting("Success"))
    assert status == 0, output
    (archive,) = (tmp_path / "dist").iterdir()
    assert archive.name.endswith(f"-UE5.5-{HOST_PLATFORM}.zip")
    names = set(zipfile.ZipFile(archive).namelist())
    assert names == {"Plugins/TensorFlow/TensorFlow.uplugin", "Plugins/TensorFlow/Binaries/module"}
    assert not list(tmp_path.glob("tfue-*"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"editor": editor_reporting("Success", "Fail")}, "TensorFlow.Fail\n          It was blue"),
        ({"editor": editor_reporting("Success", "NotRun")}, "1 of 2 automation tests did not pass"),
        ({"editor": editor_reporting()}, "found no TensorFlow tests"),
        ({"editor": "pass"}, "without a test report"),
        ({"editor": "pass", "build": "sys.exit(6)"}, "BuildPlugin failed with status 6"),
    ],
)
def test_a_failure_names_the_cause_and_leaves_no_archive(verify, tmp_path, options, cause):
    status, output = verify(**options)
    assert status == 1
    assert cause in output
    assert f"kept in {next(tmp_path.glob('tfue-*'))}" in output
    assert not (tmp_path / "dist").exists()


def test_an_old_engine_is_refused(verify):
    status, output = verify("pass", minor=3)
    assert status == 2
    assert "is Unreal 5.3" in output
