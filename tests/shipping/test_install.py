"""`tfue install` and `tfue release`."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.packages.workshop import Answer, version_in, write
from tfue.locations import plugin_folder


def old_plugin(plugins, modules):
    write(plugins / "tensorflow-ue4/TensorFlow.uplugin", "{}")
    write(plugins / "tensorflow-ue4/Content/Scripts/mine.py", "precious")
    write(plugins / "tensorflow-ue4/Content/Scripts/upymodule.json", modules)


def companion(project, name, module):
    write(
        project / f"Plugins/{name}-ue4/{name}.uplugin", json.dumps({"Modules": [{"Name": module, "Type": "Runtime"}]})
    )


def test_over_the_old_plugin_it_keeps_a_backup_and_the_packages_and_says_what_can_go(workshop, tfue):
    project = workshop.project
    modules = {"tensorflow-gpu": "1.12.0", "scipy": "1.1", "six": "latest", "PIL": "Pillow"}
    old_plugin(project / "Plugins", json.dumps({"name": "tensorflow-ue4", "pythonModules": modules}))
    workshop.manifest({"six": "==1.16.0"})
    companion(project, "SocketIOClient", "SIOJson")
    companion(project, "UnrealEnginePython", "UnrealEnginePython")
    write(project / "Content/Maps/Player.uasset", b"\xc1\x83\x2a\x9e\x10\0\0\0/Script/SIOJson\0")
    status, output = tfue("install", project / "Game.uproject")
    assert status == 0
    assert (project / "Plugins/TensorFlow/Content/Scripts/tfue/packages/bootstrap.py").is_file()
    assert not (project / "Plugins/tensorflow-ue4").exists()
    assert [each.read_text() for each in project.glob("PluginBackups/*/tensorflow-ue4/**/mine.py")] == ["precious"]
    assert json.loads((project / "upymodule.json").read_bytes())["pythonModules"] == {
        "six": "==1.16.0",
        "scipy": ">=1.1",
    }
    assert "PIL in " in output
    assert "tfue pip profile cuda" in output
    assert f"Remove {project / 'Plugins/UnrealEnginePython-ue4'}" in output
    assert "SocketIOClient-ue4 for now: it is still used by Content/Maps/Player.uasset" in output


def test_a_damaged_old_manifest_is_named_and_does_not_stop_the_install(workshop, tfue):
    old_plugin(workshop.project / "Plugins", "{")
    status, output = tfue("install", workshop.project)
    assert status == 0
    assert "No packages were carried over" in output


def test_into_an_engine_the_packages_go_to_the_plugins_own_manifest(tmp_path, tfue):
    (tmp_path / "Engine/Build/BatchFiles").mkdir(parents=True)
    old_plugin(tmp_path / "Engine/Plugins", '{"pythonModules": {"scipy": "latest"}}')
    assert tfue("install", tmp_path)[0] == 0
    manifest = tmp_path / "Engine/Plugins/Marketplace/TensorFlow/Content/Scripts/upymodule.json"
    assert {"tensorflow", "scipy"} <= json.loads(manifest.read_bytes())["pythonModules"].keys()


def test_a_failure_puts_the_old_plugin_back(workshop, tfue, monkeypatch):
    old_plugin(workshop.project / "Plugins", "{}")

    def rename(source, target):
        if target.name == "TensorFlow":
            raise PermissionError(13, "Access is denied", str(target))
        os.replace(source, target)  # noqa: PTH105
        return target

    monkeypatch.setattr(Path, "rename", rename)
    status, output = tfue("install", workshop.project)
    assert status == 1
    assert "Access is denied" in output
    assert [each.name for each in (workshop.project / "Plugins").iterdir()] == ["tensorflow-ue4"]


@pytest.mark.parametrize("where", ["nowhere", "itself"])
def test_a_wrong_destination_is_refused(workshop, tfue, where):
    tfue("install", workshop.project)
    main = workshop.project / "Plugins/TensorFlow/Content/Scripts/tfue/__main__.py"
    destination = workshop.project if where == "itself" else workshop.wheels
    assert subprocess.call([sys.executable, "-I", "-S", main, "install", destination]) == 2
    assert not (workshop.project / "PluginBackups").exists()


def test_the_release_unpacked_into_a_project_installs_its_packages(workshop, tfue):
    archives = [workshop.folder / "first.zip", workshop.folder / "second.zip"]
    assert [tfue("release", "--output", each)[0] for each in archives] == [0, 0]
    assert archives[0].read_bytes() == archives[1].read_bytes()
    with zipfile.ZipFile(archives[0]) as archive:
        assert not [name for name in archive.namelist() if "__pycache__" in name]
        archive.extractall(workshop.project)
    plugin = workshop.project / "Plugins/TensorFlow"
    assert (plugin / "LICENSE").read_text() == (plugin_folder().parents[1] / "LICENSE").read_text()
    command = [sys.executable, "-I", "-X", "utf8", plugin / "Content/Scripts/tfue/packages/bootstrap.py"]
    process = subprocess.Popen([*command, "--project", workshop.project], stdout=subprocess.PIPE, encoding="utf-8")
    assert version_in(Answer.of(process)["python"], "tensorflow") == "2.18"
