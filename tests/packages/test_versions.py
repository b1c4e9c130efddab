"""Which version, and which build, of a package a project gets."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.packages.workshop import version_in, write
from tfue.packages.environments import Environment
from tfue.packages.interpreter import installed_versions
from tfue.packages.target import this_machine
from tfue.packages.tested import known_good_versions

NUMPY = known_good_versions(this_machine())["numpy"]


def site_packages_of(python):
    return Environment(Path(python).parents[1]).site_packages


def test_a_fresh_project_gets_the_tested_version_unless_it_asks_for_another(workshop):
    for version in (NUMPY, "99"):
        workshop.wheel("numpy", version)
    assert version_in(workshop.bootstrap()["python"], "numpy") == NUMPY
    workshop.manifest({"numpy": "98"})
    assert version_in(workshop.bootstrap()["python"], "numpy") == "99"


def test_the_manuals_recipe_for_a_machine_with_no_network_gives_it_the_tested_version(workshop, monkeypatch):
    for version in (NUMPY, "99"):
        workshop.wheel("numpy", version)
    workshop.wheel("uv", "1.0")

    def run(*words):
        return subprocess.check_output([sys.executable, "-m", *words], cwd=workshop.project)

    write(workshop.project / "wanted.txt", run("tfue", "pip", "plan", "--resolved"))
    run("pip", "download", "--no-deps", "-d", "Wheels", "-r", "wanted.txt", "uv")
    monkeypatch.delenv("PIP_FIND_LINKS")
    write(workshop.project / "Content/Scripts/requirements.txt", "--no-index\n--find-links ../../Wheels")
    assert version_in(workshop.bootstrap()["python"], "numpy") == NUMPY


def test_a_failed_import_names_the_untested_package_and_a_remedy_that_works(workshop, tfue):
    for version in (NUMPY, "99"):
        workshop.wheel("numpy", version)
    tensorflow = known_good_versions(this_machine())["tensorflow"]
    workshop.wheel("tensorflow", tensorflow, requires=["numpy"], code="import numpy; assert numpy.__version__ != '99'")
    workshop.manifest({"numpy": "99"})
    error = workshop.bootstrap()["error"]
    assert f"tensorflow {tensorflow}" in error
    assert "tested with: numpy 99." in error
    assert "rebuild" not in error
    assert tfue(*error.split("`")[1].split()[1:], "--project", workshop.project)[0] == 0


@pytest.mark.skipif(this_machine().platform != "linux-x86_64", reason="elsewhere the check is always the full one")
def test_only_a_first_install_of_the_tested_versions_gets_the_short_check(workshop, tfue):
    tested, gate = known_good_versions(this_machine()), workshop.folder / "this machine runs it"
    shutil.rmtree(workshop.wheels)
    for name in ("numpy", "orjson", "onnxruntime", "tf-keras", "tf2onnx", "six"):
        workshop.wheel(name, tested[name])
    native = f"import os, signal\nos.path.exists({str(gate)!r}) or os.kill(os.getpid(), signal.SIGILL)"
    files = {"tensorflow/python/pywrap_tensorflow.py": native}
    workshop.wheel("tensorflow", tested["tensorflow"], code="raise ValueError('in full')", files=files)
    assert "AVX" in workshop.bootstrap()["error"]
    gate.touch()
    workshop.wheel("untested", "1")
    workshop.manifest({"untested": "latest"})
    assert "in full" in workshop.bootstrap()["error"]
    workshop.manifest({})
    assert workshop.bootstrap().status == 0
    workshop.manifest({"six": "latest"})
    assert "in full" in workshop.bootstrap()["setback"]


def build_of(workshop, name, module, padding=0, **options):
    """A package whose `module` gives the package's name as its version."""
    files = {f"{module}/__init__.py": f"__version__ = {name!r}", f"{module}/core.py": "#" * padding}
    workshop.wheel(name, "1.40", files=files, **options)


def test_the_users_build_of_onnx_runtime_replaces_the_plugins(workshop, tfue):
    build_of(workshop, "onnxruntime-gpu", "onnxruntime")
    workshop.manifest({"onnxruntime-gpu": "latest; os_name == 'other'"})
    assert version_in(workshop.bootstrap()["python"], "onnxruntime") == "1.20"
    workshop.manifest({"onnxruntime-gpu": "latest"})
    assert version_in(workshop.bootstrap()["python"], "onnxruntime") == "onnxruntime-gpu"
    assert "onnxruntime" not in workshop.locked()
    status, output = tfue("doctor", workshop.project)
    assert (status, "is not installed" in output) == (0, False)


def test_the_users_choice_wins_in_a_family_that_no_list_names(workshop):
    build_of(workshop, "vision", "cv")
    build_of(workshop, "vision-headless", "cv", padding=1000)
    workshop.wheel("tool", "1", requires=["vision", "vision-headless"])
    for chosen, expected in [("vision", "vision"), ("vision-headless", "vision-headless"), ("tool", "vision-headless")]:
        workshop.manifest({"tool": "latest", chosen: "latest"})
        python = workshop.bootstrap()["python"]
        assert version_in(python, "cv") == expected
        assert installed_versions([site_packages_of(python)]).keys() & {"vision", "vision-headless"} == {expected}


def test_packages_that_only_share_a_namespace_both_stay(workshop):
    for name in ("one", "two"):
        workshop.wheel(name, "1", files={"space/__init__.py": f"__version__ = {name!r}", f"space/{name}.py": ""})
    workshop.wheel("tool", "1", requires=["two"])
    workshop.manifest({"one": "latest", "tool": "latest"})
    python = workshop.bootstrap()["python"]
    assert version_in(python, "space") == "one"
    subprocess.run([python, "-I", "-c", "import space.one, space.two"], check=True)


@pytest.mark.parametrize("as_is", [False, True])
def test_doctor_finds_builds_that_overwrite_each_other(workshop, tfue, as_is):
    build_of(workshop, "onnxruntime-gpu", "onnxruntime")
    workshop.manifest({"onnxruntime-gpu": "latest"})
    python = workshop.bootstrap()["python"]
    shutil.unpack_archive(next(workshop.wheels.glob("onnxruntime-1.20*")), site_packages_of(python), "zip")
    status, output = tfue("doctor", workshop.project, *["--python", python] * as_is)
    assert (status, "onnxruntime-gpu and onnxruntime overwrite each other" in output) == (1, True)


def test_only_the_build_that_is_kept_is_said_to_be_installed(workshop):
    build_of(workshop, "vision", "cv")
    build_of(workshop, "vision-headless", "cv", padding=1000)
    workshop.manifest({"vision": "latest", "vision-headless": "latest"})
    news = workshop.bootstrap().all("progress")[-1]
    assert ("vision-headless==" in news, "vision==" in news) == (True, False)
