"""`tfue pip` and `tfue doctor`."""

import asyncio
import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.packages.workshop import BOOTSTRAP, build_wheel, version_in, write
from tfue.packages.environments import Environment
from tfue.packages.health import explain, path_warning
from tfue.packages.programs import Outcome
from tfue.server.runtimes import Launcher


@pytest.fixture
def pip(workshop, tfue, monkeypatch):
    monkeypatch.chdir(workshop.project / "Content")
    return lambda *arguments: tfue("pip", *arguments)


def test_what_is_installed_goes_into_the_manifest_and_survives_a_sync(workshop, pip):
    for name, version in [("six", "1.0"), ("six", "2.0"), ("Pillow", "10.0")]:
        workshop.wheel(name, version)
    manifest = write(
        workshop.project / "upymodule.json", '{\r\n\t"name": "größe",\r\n\t"pythonModules": {"Six": 1.0}\r\n}'
    )
    assert pip("install", "six==1.0", "--user", "Pillow")[0] == 0
    assert json.loads(manifest.read_bytes()) == {"name": "größe", "pythonModules": {"Six": "==1.0", "pillow": "latest"}}
    assert b'\r\n\t"name"' in manifest.read_bytes()
    assert pip("install", "six")[0] == pip("sync")[0] == 0
    assert ["six", "1.0"] in [line.split() for line in pip("list")[1].splitlines()]
    assert "Pillow==10.0" in pip("freeze")[1]


def test_upgrade_and_pre_move_only_the_named_package(workshop, pip):
    for name in ("one", "two"):
        workshop.wheel(name, "1.0")
    pip("install", "one", "two")
    for name in ("one", "two"):
        workshop.wheel(name, "2.0")
        workshop.wheel(name, "3.0b1")
    pip("install", "-U", "one")
    assert (workshop.locked()["one"], workshop.locked()["two"]) == ("2.0", "1.0")
    pip("install", "--pre", "--upgrade", "one")
    pip("uninstall", "two")
    assert workshop.locked()["one"] == "3.0b1"


def test_a_wheel_file_and_a_wheel_folder_last_but_stay_out_of_the_lock(workshop, pip):
    wheel = build_wheel(workshop.folder / "my downloads", "local", "1.0")
    build_wheel(workshop.folder / "more wheels", "linked", "1.0")
    assert pip("install", wheel, "linked", "-f", workshop.folder / "more wheels")[0] == 0
    shutil.rmtree(workshop.home)
    python = workshop.bootstrap()["python"]
    assert version_in(python, "local") == version_in(python, "linked") == "1.0"
    assert "file:" not in (workshop.project / "upymodule.lock").read_text()


def test_a_hash_is_checked_even_if_that_version_is_installed_already(workshop, pip):
    digest = hashlib.sha256(workshop.wheel("six", "1.0").read_bytes()).hexdigest()
    requirements = write(workshop.project / "Content/Scripts/requirements.txt", "six==1.0")
    assert pip("sync")[0] == 0
    write(requirements, f"six==1.0 --hash=sha256:{'0' * 64}")
    status, output = pip("sync")
    assert status == 1
    assert "Hash mismatch" in output
    write(requirements, f"six==1.0 \\\n  --hash=sha256:{'0' * 64} \\\n  --hash sha256:{digest.upper()}  # either")
    assert pip("sync")[0] == 0


def test_hashes_from_an_installed_file_are_checked_and_kept(workshop, pip):
    digest = hashlib.sha256(workshop.wheel("six", "1.0").read_bytes()).hexdigest()
    assert pip("install", "-r", write(workshop.folder / "bad.txt", f"six==1.0 --hash=sha256:{'0' * 64}"))[0] == 1
    line = f"six==1.0 --hash=sha256:{digest}"
    assert pip("install", "six==1.0")[0] == pip("install", "-r", write(workshop.folder / "good.txt", line))[0] == 0
    assert pip("install", "six")[0] == 0
    assert (workshop.project / "Content/Scripts/requirements.txt").read_text().splitlines() == [line]


def test_uninstall_keeps_the_rest_of_the_file_and_says_what_stays(workshop, pip):
    workshop.wheel("six", "1.0")
    workshop.wheel("helper", "1.0")
    workshop.wheel("other", "1.0", requires=["helper"])
    requirements = write(workshop.project / "Content/Scripts/requirements.txt", "# mine\nSix>=1\nother  # needed\n")
    status, output = pip("uninstall", "-y", "six", "numpy", "helper", "absent")
    assert (status, requirements.read_text()) == (0, "# mine\nother  # needed\n")
    assert "six" not in workshop.locked()
    for news in ("numpy stays", "helper stays", "absent is not installed"):
        assert news in output


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["absent"], 1),
        (["six; touch owned"], 1),
        (["--no-deps", "six"], 2),
        ([], 2),
        (["six", "-i", "https://user:secret@example.invalid"], 2),
    ],
)
def test_a_failed_install_changes_nothing(workshop, pip, arguments, status):
    before = workshop.manifest({}).read_bytes()
    assert pip("install", *arguments)[0] == status
    assert (workshop.project / "upymodule.json").read_bytes() == before
    assert not [*workshop.project.rglob("requirements.txt"), *workshop.project.rglob("owned")]


def test_every_command_takes_the_project_as_an_option(workshop, tfue):
    workshop.wheel("six", "1.0")
    assert tfue("pip", "install", f"--project={workshop.project}", "six")[0] == 0
    for command in ("plan", "list"):
        assert "six" in tfue("pip", command, "--project", workshop.project)[1]
        assert "six" in tfue("pip", "--project", workshop.project, command)[1]
        assert "six" in tfue("pip", command, workshop.project)[1]


def test_the_profile_can_be_chosen(workshop, pip):
    assert pip("profile", "none")[0] == 0
    assert set(workshop.locked()) == {"numpy", "orjson"}


def test_a_server_says_why_it_keeps_the_earlier_packages(workshop, capfd):
    async def serve():
        async with Launcher(workshop.project, None, grace=1).in_service():
            pass

    workshop.bootstrap()
    workshop.manifest({"absent": "latest"})
    asyncio.run(serve())
    assert "the packages that they had before" in capfd.readouterr().out


def test_doctor_names_the_interpreter_and_the_versions_that_scripts_use(workshop):
    # As the editor's menu runs it: by path, with a Python that need not have tfue.
    command = [
        sys.executable,
        "-I",
        "-S",
        "-X",
        "utf8",
        BOOTSTRAP.parents[1] / "__main__.py",
        "doctor",
        workshop.project,
    ]
    assert "will make" in subprocess.check_output(command, encoding="utf-8")
    python = workshop.bootstrap()["python"]
    output = subprocess.check_output(command, encoding="utf-8")
    for fact in (python, "tensorflow 2.18", "GPU", "No problems"):
        assert fact in output


def test_doctor_finds_a_broken_environment_and_its_remedy_works(workshop, tfue):
    broken = Environment(Path(workshop.bootstrap()["python"]).parents[1])
    shutil.rmtree(broken.site_packages / "numpy")
    status, output = tfue("doctor", workshop.project)
    assert status == 1
    assert "numpy does not load" in output
    assert "tfue pip sync --rebuild" in output
    tfue("pip", "sync", "--rebuild", workshop.project)
    assert tfue("doctor", workshop.project)[0] == 0


def test_doctor_examines_another_interpreter_as_it_is(workshop, tfue):
    python = workshop.bootstrap()["python"]
    workshop.manifest({"six": "latest"})
    output = tfue("doctor", workshop.project, "--python", python)[1]
    assert "tensorflow 2.18" in output
    assert "six is not installed" in output


@pytest.mark.parametrize(
    ("status", "output", "remedy"),
    [
        (0xC000001D, "", "AVX"),
        (-6, "The TensorFlow library was compiled to use AVX instructions, but these aren't available", "AVX"),
        (1, "ImportError: Could not find the DLL(s) 'msvcp140.dll or msvcp140_1.dll'.", "Redistributable"),
        (1, "ImportError: DLL load failed while importing _pywrap_tensorflow_internal", "Redistributable"),
    ],
)
def test_a_failed_import_gets_its_remedy(status, output, remedy):
    assert remedy in explain(Outcome(status, f"importing tensorflow\n{output}"))


def test_the_usual_environment_fits_windows_path_limit_and_a_deep_one_does_not():
    usual = "C:/Users/Firstname Lastname/AppData/Local/tfue/envs/12345678/Lib/site-packages"
    assert path_warning(Path(usual)) is None
    assert "too long" in path_warning(Path("D:/" + "deep/" * 20))


def test_doctor_reports_an_install_that_failed_or_will_fail(workshop, tfue):
    workshop.wheel("tensorflow", "3.0", code="raise ImportError('broken')")
    workshop.manifest({"tensorflow": "==2.18"})
    workshop.bootstrap()
    workshop.manifest({"six": "==99"})
    status, output = tfue("doctor", workshop.project)
    assert (status, "The next install will fail" in output) == (1, True), output
    workshop.manifest({"tensorflow": "==3.0"})
    assert workshop.bootstrap().all("setback")
    status, output = tfue("doctor", workshop.project)
    assert (status, "The last install failed" in output) == (1, True), output
    workshop.manifest({"tensorflow": "==2.18"})
    assert tfue("doctor", workshop.project)[0] == 0
