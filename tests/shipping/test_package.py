"""`tfue package` for Windows."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.packages.workshop import build_wheel, write
from tests.shipping.stand_in_engine import staged
from tfue.locations import plugin_folder
from tfue.shipping.choices import read_choices

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="packages for Windows from Linux")


def test_a_bundled_game_gets_scripts_data_python_and_the_locked_packages(workshop, package):
    for name in ("Scripts/models/brain.keras", "Scripts/.env", "Scripts/venv/pyvenv.cfg", "Data/words.txt", "Map.umap"):
        write(workshop.project / "Content" / name)
    write(workshop.project / "Content/Scripts/requirements.txt", "numpy")
    workshop.manifest({}, packaging={"include": ["Content/Data"]})
    workshop.bootstrap()
    workshop.wheel("tensorflow", "2.21")
    assert package()[0] == 0

    arguments, *_ = json.loads((workshop.project / "Saved/Packaged/Windows/call.json").read_text())
    assert arguments[:3] == ["BuildCookRun", f"-project={workshop.project / 'Game.uproject'}", "-platform=Win64"]
    files = staged(workshop)
    assert {each for each in files if not each.startswith("Binaries/Win64/Python/")} == {
        "Content/Data/words.txt",
        "Content/Scripts/brain.py",
        "Content/Scripts/models/brain.keras",
        "Plugins/TensorFlow/Content/Scripts/tfue/__init__.py",
    }
    packages = "Binaries/Win64/Python/Lib/site-packages"
    assert f"{packages}/tensorflow-2.20.dist-info/METADATA" in files
    assert f"{packages}/only_windows/__pycache__/__init__.{sys.implementation.cache_tag}.pyc" in files
    assert not {f"{packages}/theirs.py", f"{packages}/tensorflow/include/deep.h"} & files
    assert not [each for each in files if "/posix/" in each]


def test_a_game_that_installs_on_its_first_run_gets_the_lock_and_uv_in_place_of_packages(workshop, package):
    package()
    assert package("--packages", "first-run")[0] == 0
    files = staged(workshop)
    assert {
        "upymodule.lock",
        "Plugins/TensorFlow/Content/Scripts/upymodule.json",
        "Binaries/Win64/Python/Scripts/uv.exe",
    } <= files
    assert not [each for each in files if "site-packages" in each]


def test_a_game_that_installs_from_a_folder_must_carry_it(workshop, package):
    wheel = build_wheel(workshop.project / "Wheels", "local", "1.0")
    requirements = workshop.project / "Content/Scripts/requirements.txt"
    for lines in ("-f ../../Wheels\nlocal", f"../../Wheels/{wheel.name}"):
        write(requirements, lines)
        workshop.manifest({}, packaging={"packages": "first-run"})
        assert "is not staged" in package()[1]
        workshop.manifest({}, packaging={"packages": "first-run", "include": ["Wheels"]})
        assert package()[0] == 0
    write(requirements, f"local @ {wheel.as_uri()}")
    assert "which no player has" in package()[1]


def test_a_game_that_installs_cannot_read_a_list_from_outside_the_project(workshop, package):
    write(workshop.project.parent / "shared.txt", "numpy")
    write(workshop.project / "Content/Scripts/requirements.txt", "-r ../../../shared.txt")
    assert "shared.txt is outside the project" in package("--packages", "first-run")[1]


@pytest.mark.parametrize(("source", "mode"), [("def getApi(): ...", "bundled"), ("import unreal", "none")])
def test_a_plugin_s_script_needs_python_too(tmp_path, source, mode):
    write(tmp_path / "Plugins/Brain/Content/Scripts/brain.py", source)
    assert read_choices(tmp_path, "Win64", {}).mode == mode


def test_staging_again_removes_only_the_scripts_that_were_deleted(workshop, package):
    old = write(workshop.project / "Content/Scripts/brain/__init__.py")
    package()
    old.unlink()
    game = workshop.project / "Saved/Packaged/Windows"
    write(game / "Game/Content/Scripts/players_own.py")
    assert package("--stage-into", game)[0] == 0
    scripts = {each for each in staged(workshop) if each.startswith("Content/")}
    assert scripts == {"Content/Scripts/brain.py", "Content/Scripts/players_own.py"}


def test_the_build_rules_are_given_the_same_files_with_no_more_work(workshop, package):
    workshop.manifest({}, packaging={"packages": "first-run"})
    package()
    lines = [line.split("\t") for line in package("--for-build")[1].splitlines()]
    assert {line[0] for line in lines} == {"stage", "watch"}
    paths = [Path(path) for key, path in lines if key == "stage"]
    files = [file for each in paths for file in (each.parent.rglob("*") if each.name == "..." else [each])]
    assert {each.relative_to(workshop.project).as_posix() for each in files if each.is_file()} == staged(workshop)


def test_the_command_keeps_its_files_from_the_engine_which_refuses_some_folder_names(workshop, package):
    workshop.wheel("tensorflow", "2.30", files={"tensorflow/android/tools.py": ""})
    assert package()[0] == 0
    assert "Binaries/Win64/Python/Lib/site-packages/tensorflow/android/tools.py" in staged(workshop)
    _, listed, watched = json.loads((workshop.project / "Saved/Packaged/Windows/call.json").read_text())
    assert "stage\t" not in listed
    # Or the editor's next packaging would reuse that empty list.
    assert any(Path(file).stat().st_mtime_ns > then for file, then in watched.items())


def test_the_build_rules_are_out_of_date_once_a_script_is_added(workshop, package):
    watched = [Path(line[6:]) for line in package("--for-build")[1].splitlines() if line.startswith("watch\t")]
    cache = write(workshop.project / "Intermediate/what the build tool keeps")
    write(workshop.project / "Content/Scripts/new.py")
    assert any(file.stat().st_mtime_ns > cache.stat().st_mtime_ns for file in watched)


def test_the_engine_is_found_from_the_project_and_may_hold_the_plugin(workshop, engine, tfue, monkeypatch):
    monkeypatch.setenv("HOME", str(workshop.folder))
    write(workshop.folder / ".config/Epic/UnrealEngine/Install.ini", f"[Installations]\nMine={engine}")
    write(workshop.project / "Game.uproject", '{"EngineAssociation": "Mine"}')
    (workshop.project / "Plugins").rename(engine / "Engine/Plugins")
    assert tfue("package", workshop.project, "--platform", "Win64")[0] == 0
    assert (workshop.project / "Saved/Packaged/Windows/Engine/Plugins/TensorFlow/Content/Scripts/tfue").is_dir()


@pytest.mark.parametrize(
    ("file", "content", "options", "cause"),
    [
        ("upymodule.json", '{"packaging": {"packages": "all"}}', [], "bundled, first-run, none"),
        ("upymodule.json", '{"packaging": {"include": [".."]}}', [], "inside the project"),
        ("upymodule.json", '{"packaging": {"python": {"Win64": "Content"}}}', [], "not a full Python"),
        ("upymodule.json", '{"pythonModules": {"absent": "1"}}', [], "absent>=1 in"),
        ("Content/Scripts/requirements.txt", f"tensorflow --hash=sha256:{'0' * 64}", [], "Hash mismatch"),
        ("Binaries/Win64/Python/mine.txt", "", [], "in the way"),
        (
            "Content/Scripts/requirements.txt",
            "-i https://a:secret@example.invalid",
            ["--packages", "first-run"],
            "password",
        ),
        ("unused", "", ["--platform", "Linux"], "no engine with a Python for Linux"),
        ("unused", "", ["--platform", "Linux", "--python", sys.executable], "virtual environment"),
    ],
)
def test_mistakes_are_named_before_the_long_build(workshop, package, file, content, options, cause):
    written = write(workshop.project / file, content)
    status, output = package(*options)
    assert status == 1
    assert cause in output
    assert written.read_text() == content
    assert not (workshop.project / "Saved").exists()


def test_only_a_packaged_game_is_staged_into(workshop, package):
    game = workshop.folder / "Windows"
    (game / "Game").mkdir(parents=True)
    (workshop.folder / "Game").symlink_to(workshop.project)
    for wrong in (game / "Game", workshop.folder / "Widnows", workshop.folder):
        status, output = package("--stage-into", wrong)
        assert (status, "no packaged game" in output) == (2, True)
    assert package("--stage-into", game)[0] == 0
    assert (game / "Game/Content/Scripts/brain.py").is_file()


@pytest.mark.parametrize("modules", ["", ',\r\n\t"Modules": []'])
def test_a_blueprint_only_project_gets_a_module_before_it_is_built(workshop, engine, package, modules):
    start = '\ufeff{\r\n\t"FileVersion": 3'
    descriptor = write(workshop.project / "Game.uproject", f"{start}{modules}\r\n}}")
    tool = engine / "Engine/Build/BatchFiles/RunUAT.sh"
    tool.write_text(f"{tool.read_text()}assert pathlib.Path(options['-project']).with_name('Source').is_dir()")
    status, output = package()
    assert (status, "empty C++ module" in output) == (0, True)
    assert descriptor.read_bytes().startswith(start.encode())
    assert [each["Name"] for each in json.loads(descriptor.read_bytes())["Modules"]] == ["Game"]
    sources = {each.name: each.read_text() for each in (workshop.project / "Source").rglob("*.*")}
    assert sources.keys() == {"Game.Target.cs", "GameEditor.Target.cs", "Game.Build.cs", "Game.cpp"}
    assert "class GameEditorTarget" in sources["GameEditor.Target.cs"]
    assert "empty C++ module" not in package()[1]


def test_a_project_with_a_part_of_a_module_is_left_alone(workshop, package):
    mine = write(workshop.project / "Source/Game/Game.cpp", "mine")
    status, output = package()
    assert (status, "restore that file" in output, mine.read_text()) == (1, True, "mine")


def test_a_game_that_runs_the_engines_own_program_is_refused(workshop, package):
    game = write(workshop.folder / "Windows/Engine/Binaries/Win64/UnrealGame-Win64-Shipping.exe").parents[3]
    (game / "Game").mkdir()
    status, output = package("--stage-into", game)
    assert (status, "New C++ Class" in output) == (1, True)


def test_a_failed_build_is_reported(engine, package):
    write(engine / "Engine/Build/BatchFiles/RunUAT.sh", "#!/bin/sh\necho cook failed; exit 25")
    status, output = package()
    assert status == 1
    assert "cook failed" in output
    assert "status 25" in output


@pytest.mark.slow
def test_the_build_rules_stage_a_game_and_leave_the_editor_alone(workshop, engine):
    tool = workshop.folder / "BuildTool.exe"
    rules = plugin_folder() / "Source/TensorFlow/TensorFlow.Build.cs"
    subprocess.run(["mcs", "-warnaserror", f"-out:{tool}", Path(__file__).with_name("BuildTool.cs"), rules], check=True)
    python = write(
        engine / "Engine/Binaries/ThirdParty/Python3/Linux/bin/python3", f'#!/bin/sh\nexec "{sys.executable}" "$@"'
    )
    python.chmod(0o755)

    def build(target):
        command = ["mono", tool, engine / "Engine", plugin_folder(), workshop.project / "Game.uproject", target]
        return subprocess.run(command, env=os.environ | {"LC_ALL": "C.UTF-8"}, capture_output=True, encoding="utf-8")

    assert build("Editor").stdout == ""
    output = build("Game").stdout
    assert f"NonUFS\t{workshop.project / 'Content/Scripts/brain.py'}\n" in output
    assert f"NonUFS\t{workshop.project / 'Binaries/Win64/Python/...'}\n" in output
    workshop.manifest({"absent": "latest"})
    failure = build("Game")
    assert failure.returncode != 0
    assert "absent in " in failure.stderr
