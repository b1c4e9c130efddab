import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.packages.workshop import Answer, version_in, write

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or permissions")


def read_until(process, text):
    assert any(text in line for line in iter(process.stdout.readline, "")), f"never said {text}"


def test_a_manifest_alone_gets_its_packages_installed_with_progress(workshop):
    workshop.wheel("six", "1.16.0", requires=["helper"])
    workshop.wheel("helper", "2.0")
    workshop.manifest({"six": "1.0"})
    answer = workshop.bootstrap()
    assert answer.status == 0
    assert version_in(answer["python"], "helper") == "2.0"
    fractions = [float(line.split("\t")[0]) for line in answer.all("progress")]
    assert (fractions[0], fractions[-1], fractions) == (0, 1, sorted(fractions))
    assert "six==1.16.0" in answer.all("progress")[-1]
    assert answer.all("env") == ["TF_CPP_MIN_LOG_LEVEL=3", "TF_FORCE_GPU_ALLOW_GROWTH=true"]
    assert all(Path(each).is_file() for each in answer.all("libpython"))


def test_nothing_changed_means_no_installer_and_no_index(workshop):
    manifest = workshop.manifest({})
    first = workshop.bootstrap()
    shutil.rmtree(workshop.wheels)
    shutil.rmtree(workshop.folder / "cache")
    assert workshop.bootstrap().lines == [line for line in first.lines if line[0] != "progress"]
    manifest.write_text(manifest.read_text() + "\n")
    assert workshop.bootstrap().lines == [line for line in first.lines if line[0] != "progress"]
    assert not (workshop.folder / "cache").exists()


def test_a_change_makes_a_new_environment_and_the_old_goes_once_nothing_runs_in_it(workshop):
    workshop.wheel("six", "1.16.0")
    old = workshop.bootstrap()["python"]
    with subprocess.Popen(
        [old, "-c", "print(flush=True); input()"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as game:
        game.stdout.readline()
        write(workshop.project / "Content/Scripts/requirements.txt", "-r more.txt")
        more = write(workshop.project / "Content/Scripts/more.txt", "six")
        assert version_in(workshop.bootstrap()["python"], "six") == "1.16.0"
        assert (version_in(old, "numpy"), version_in(old, "six")) == ("1.26", None)
        game.communicate(b"\n")
    workshop.wheel("extra", "1")
    write(more, "extra")
    new = workshop.bootstrap()["python"]
    assert workshop.environments() == [Path(new).parents[1]]


def test_folders_that_are_not_ours_are_never_removed(workshop):
    theirs = write(workshop.home / "envs/research/notes.txt")
    assert workshop.bootstrap().status == 0
    assert theirs.exists()


def test_the_lock_gives_a_teammate_the_same_versions_until_an_upgrade(workshop, tfue):
    workshop.wheel("six", "1.0")
    workshop.wheel("extra", "1.0")
    workshop.manifest({"six": "latest"})
    workshop.bootstrap()
    lock = workshop.project / "upymodule.lock"
    assert "/" not in lock.read_text()
    workshop.wheel("six", "2.0")
    shutil.rmtree(workshop.home)
    assert version_in(workshop.bootstrap()["python"], "six") == "1.0"

    lock.write_text(lock.read_text().replace("-py3.", "-another-py3."))  # as if made on another platform
    workshop.manifest({"six": "latest", "extra": "latest"})
    assert version_in(workshop.bootstrap()["python"], "six") == "1.0"
    assert len(json.loads(lock.read_text())["targets"]) == 2

    assert tfue("pip", "sync", "--upgrade", workshop.project)[0] == 0
    assert version_in(workshop.bootstrap()["python"], "six") == "2.0"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<<<<<<< HEAD", "line 1"),
        ('{"format": 2}', "newer release"),
        ('{"format": 1, "targets": {"x": {"requirements": "", "packages": {"a": "1\\n--pre"}}}}', "damaged"),
    ],
)
def test_a_bad_lock_is_named_and_left_alone(workshop, content, cause):
    lock = write(workshop.project / "upymodule.lock", content)
    error = workshop.bootstrap()["error"]
    assert "upymodule.lock" in error
    assert cause in error
    assert lock.read_text() == content


def test_a_folder_that_only_holds_a_script_is_left_clean(workshop):
    workshop.project = write(workshop.folder / "loose/script.py").parent
    assert workshop.bootstrap().status == 0
    assert [each.name for each in workshop.project.iterdir()] == ["script.py"]


def test_old_pins_give_todays_tensorflow_and_never_a_pre_release_or_a_second_build(workshop):
    workshop.wheel("tensorflow", "2.30.0")
    workshop.wheel("tensorflow", "2.31.0rc1")
    workshop.wheel("tensorflow-cpu", "2.30.0")
    workshop.wheel("addon", "1", requires=["tensorflow-cpu"])
    workshop.manifest({"tensorflow-gpu": "2.0.0-beta1", "addon": "latest"})
    assert version_in(workshop.bootstrap()["python"], "tensorflow") == "2.30.0"
    assert "tensorflow-cpu" not in workshop.locked()


def test_unknown_packages_and_conflicts_name_their_files_and_lose_nothing(workshop, tfue):
    workshop.wheel("six", "1.0")
    workshop.manifest({"absent": "latest"})
    first = workshop.bootstrap()
    assert (first.status, first.all("python")) == (1, [])
    assert "absent in " in first["error"]

    manifest = workshop.manifest({"six": "==1.0"})
    working, locked = workshop.bootstrap()["python"], workshop.locked()
    other = write(workshop.project / "Content/Scripts/requirements.txt", "six==2.0")
    status, output = tfue("pip", "sync", workshop.project)
    assert status == 1
    assert f"six==1.0 in {manifest}" in output
    assert f"six==2.0 in {other}" in output
    later = workshop.bootstrap()
    assert "six==2.0" in later["setback"]
    assert (later["python"], version_in(working, "six"), workshop.locked()) == (working, "1.0", locked)


@pytest.mark.slow
@pytest.mark.parametrize("room", ["for the venv", "for nothing"])
def test_a_full_disk_is_named_and_loses_nothing(workshop, room):
    workshop.wheel("big", "1.0", files={"big/data": bytes(2_000_000)})
    (workshop.home / "envs").mkdir(parents=True)
    # The environments get a disk of one megabyte, in a namespace of its own.
    script = f"""
        mount -t tmpfs -o size=1m tmpfs "$TFUE_HOME/envs" && "$0" -m tfue pip sync || exit
        {'cat /dev/zero > "$TFUE_HOME/envs/filler"' if room == "for nothing" else ""} 2>/dev/null
        "$0" -m tfue pip install big
        echo "status $?, left" $(ls "$TFUE_HOME/envs" | grep -vc filler)
        "$TFUE_HOME"/envs/*/bin/python -B -c "import tensorflow; print('still works')"
    """
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, sys.executable]
    output = subprocess.check_output(command, cwd=workshop.project, stderr=subprocess.STDOUT, text=True)
    for fact in ("No space left", "status 1, left 1", "still works"):
        assert fact in output
    assert not (workshop.project / "upymodule.json").exists()
    assert "big" not in workshop.locked()


def test_a_second_editor_waits_for_the_first_and_then_shares_its_environment(workshop):
    gate = workshop.stall()
    first = workshop.start()
    read_until(first, "Loading the packages")
    second = workshop.start()
    read_until(second, "Waiting for another install")
    gate.touch()
    assert Answer.of(first)["python"] == Answer.of(second)["python"]
    assert len(workshop.environments()) == 1


def test_a_killed_install_leaves_the_last_environment_and_is_done_again(workshop):
    working, locked = workshop.bootstrap()["python"], workshop.locked()
    gate = workshop.stall()
    workshop.manifest({"tensorflow": "3"})
    with workshop.start() as process:
        read_until(process, "Loading the packages")
        process.kill()
    gate.touch()
    assert (version_in(working, "tensorflow"), workshop.locked()) == ("2.18", locked)
    assert version_in(workshop.bootstrap()["python"], "tensorflow") == "3.0"


@posix_only
def test_an_illegal_instruction_on_import_is_explained(workshop):
    workshop.wheel("tensorflow", "3.0", code="import os, signal; os.kill(os.getpid(), signal.SIGILL)")
    error = workshop.bootstrap()["error"]
    assert "tensorflow does not load" in error
    assert "AVX" in error
    assert workshop.environments() == []


def test_decoys_in_the_user_site_and_pythonpath_are_not_picked_up(workshop, monkeypatch):
    decoy = "raise SystemExit('decoy')"
    monkeypatch.setenv("PYTHONPATH", str(write(workshop.folder / "path/tensorflow.py", decoy).parent))
    monkeypatch.setenv("PYTHONUSERBASE", str(workshop.folder / "user"))
    write(workshop.folder / "user/lib/python{}.{}/site-packages/tensorflow.py".format(*sys.version_info), decoy)
    assert version_in(workshop.bootstrap()["python"], "tensorflow") == "2.18"


def test_a_gpu_profile_without_a_gpu_says_that_it_runs_on_the_cpu(workshop, monkeypatch):
    monkeypatch.setenv("PATH", str(workshop.folder))
    workshop.wheel("keras", "3.0", code="import os; assert os.environ['KERAS_BACKEND'] == 'torch'")
    workshop.wheel("torch", "2.0")
    workshop.wheel("onnx", "1.17")
    workshop.manifest({}, profile="torch")
    answer = workshop.bootstrap()
    assert "run on the CPU" in answer["warning"]
    assert "KERAS_BACKEND=torch" in answer.all("env")
    assert version_in(answer["python"], "tensorflow") is None


def test_a_long_project_path_does_not_lengthen_the_environments(workshop):
    workshop.project = Path(str(workshop.folder / "Ünreal Prøjects 猫" / "My Game").ljust(200, "e"))
    workshop.manifest({})
    python = workshop.bootstrap()["python"]
    assert len(os.path.relpath(python, workshop.home)) < 35
    assert version_in(python, "numpy")


def test_as_is_installs_nothing_and_names_what_is_missing(workshop):
    workshop.manifest({"absent": "latest", "pytest": "latest"}, profile="none")
    answer = workshop.bootstrap("--as-is")
    assert answer["python"] == sys.executable
    assert "lacks absent. " in answer["warning"]
    assert not workshop.home.exists()

    venv.create(bare := workshop.folder / "bare", symlinks=os.name != "nt")
    answer = workshop.bootstrap("--as-is", python=bare / Path(sys.executable).relative_to(sys.prefix))
    assert answer.status == 1
    assert "lacks numpy, orjson" in answer["error"]
