"""A stand-in for the engine, whose Python for Windows is only the right files."""

import sys
from importlib.metadata import version

import pytest

from tests.packages.workshop import write

RUN_UAT = """#!{python}
import json, os, pathlib, subprocess, sys
options = dict(each.split("=", 1) for each in sys.argv if "=" in each)
game = pathlib.Path(options["-archivedirectory"], "Windows")
(game / "Game").mkdir(parents=True, exist_ok=True)
rules = [sys.executable, "-Xutf8", "-m", "tfue", "package", options["-project"], "--for-build", "--platform", "Win64"]
listed = subprocess.check_output([*rules, "--engine", pathlib.Path(__file__).parents[3]], encoding="utf-8")
watched = {{line[6:]: os.stat(line[6:]).st_mtime_ns for line in listed.splitlines() if line.startswith("watch")}}
(game / "call.json").write_text(json.dumps([sys.argv[1:], listed, watched]))
"""


@pytest.fixture
def engine(workshop, tfue):
    root = workshop.folder / "Epic Games" / "UE_5.6"
    write(root / "Engine/Build/BatchFiles/RunUAT.sh", RUN_UAT.format(python=sys.executable)).chmod(0o755)
    for name in ("python.exe", "python{}{}.dll".format(*sys.version_info), "Lib/os.py", "Lib/site-packages/theirs.py"):
        write(root / "Engine/Binaries/ThirdParty/Python3/Win64" / name)
    write(root / "Engine/Binaries/ThirdParty/Python3/Win64/Lib/venv/scripts/posix/activate.csh")
    write(workshop.project / "Plugins/TensorFlow/Content/Scripts/tfue/__init__.py")
    write(
        workshop.project / "Plugins/TensorFlow/Content/Scripts/upymodule.json", '{"pythonModules": {"tensorflow": "2"}}'
    )
    write(workshop.project / "Content/Scripts/brain.py")
    headers = {"tensorflow/include/deep.h": ""}
    workshop.wheel("tensorflow", "2.20", requires=["only-windows; sys_platform == 'win32'"], files=headers)
    workshop.wheel("only-windows", "1", tag="py3-none-win_amd64")
    # The version of the tests' own, which therefore checks the models.
    workshop.wheel("onnxruntime", version("onnxruntime"), files={"onnxruntime/capi/onnxruntime.dll": "library"})
    workshop.wheel("uv", "1.0", files={"uv-1.0.data/scripts/uv.exe": "program"})
    return root


@pytest.fixture
def package(workshop, engine, tfue):
    return lambda *options: tfue("package", workshop.project, "--platform", "Win64", "--engine", engine, *options)


def staged(workshop):
    game = workshop.project / "Saved/Packaged/Windows/Game"
    files = (each for each in game.rglob("*") if each.is_file() and each.name != "tfue-staged.txt")
    return {each.relative_to(game).as_posix() for each in files}
