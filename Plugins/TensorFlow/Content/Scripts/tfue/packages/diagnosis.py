"""What `tfue doctor` finds out: which Python and packages scripts will use, and what stands in their way."""

import ctypes
import platform
import sys
from pathlib import Path

import tfue
from tfue.errors import TfueError
from tfue.locations import plugin_folder, user_folder
from tfue.packages import health, programs
from tfue.packages.environments import Environment, base_interpreter, new_environment
from tfue.packages.failures import last_failure
from tfue.packages.families import clashes_in
from tfue.packages.interpreter import installed_versions, shared_library
from tfue.packages.lock import Lock, lock_file
from tfue.packages.models.lookup import is_ready
from tfue.packages.origins import local_files
from tfue.packages.plan import ONNX_RUNTIME_BUILDS, Plan
from tfue.packages.profiles import PROFILES, variables_of
from tfue.packages.record import all_records, last_working
from tfue.packages.report import StderrReport
from tfue.packages.sync import Resolution
from tfue.packages.target import this_machine

_LIST_GPUS = {
    "cuda": "import tensorflow as tf; print('GPUs:', len(tf.config.list_physical_devices('GPU')))",
    "torch": "import torch; print('GPUs:', torch.cuda.device_count())",
}


class Diagnosis:
    """Prints each fact as it is found. Installs and changes nothing."""

    def __init__(self, project: Path, *, as_is: bool) -> None:
        self.problems: list[str] = []
        self._project = project
        _say("tfue", f"{tfue.__version__}, in {plugin_folder()}")
        _say("Project", project)
        _say("Python", f"{platform.python_version()}, {sys.executable}")
        _say("Embedding", shared_library() or "no shared libpython, so scripts run in a child process")
        if as_is:
            _say("Scripts use", "that Python as it is: nothing is installed into it")
        environment = None if as_is else self._find_environment()
        try:
            plan = Plan(project)
            Lock(lock_file(project))
        except TfueError as error:
            self.problems.append(str(error))
            return
        _say("Profile", plan.profile)
        python: str | Path | None = None
        folders: list[Path] = []
        if as_is:
            python, folders = sys.executable, [Path(each) for each in sys.path]
        elif environment:
            python, folders = environment.python, [environment.site_packages]
        _list_packages(plan, installed_versions(folders))
        self._list_models(plan)
        for folder in folders:
            self._check_families(folder, plan, as_is=as_is)
        if not as_is:
            self._check_install(plan)
        self._check_machine(plan)
        self._check_gpu(python, plan.profile)
        if python:
            self._check_imports(python, plan.profile)

    def _find_environment(self) -> Environment | None:
        record = last_working(self._project)
        if not record:
            _say("Scripts use", "an environment that the next play, or `tfue pip sync`, will make from that Python")
        else:
            state = "up to date" if record.is_current() else "to be brought up to date at the next play"
            _say("Scripts use", f"{record.environment.python}, made from that Python and {state}")
        _say("Why", "it runs this command. The editor takes the one in the plugin's settings, else the engine's")
        for other in all_records().values():
            if other.project == str(self._project) and other.base != base_interpreter():
                _say("Also", f"{other.environment.python}, when the Python is {other.base}")
        if problem := health.path_problem(new_environment().site_packages):
            self.problems.append(problem)
        return record.environment if record else None

    def _list_models(self, plan: Plan) -> None:
        for number, model in enumerate(plan.models.values()):
            is_there = is_ready(model, self._project)
            _say("" if number else "Models", f"{model} {'is ready' if is_there else 'is missing'}")
            if not is_there and model.folder:
                self.problems.append(f"The model {model} in {model.manifest} is no folder.")
            elif not is_there:
                _say("", "the next play fetches it, and so does `tfue models`, which says why if it cannot")

    def _check_install(self, plan: Plan) -> None:
        record = last_working(self._project)
        if failure := last_failure(self._project, [*plan.files, *local_files(plan)]):
            self.problems.append(f"The last install failed, and `tfue pip sync` tries it again. {failure}")
        elif not (record and record.is_current()) and user_folder().is_dir() and programs.kept_uv():
            try:
                Resolution(self._project, StderrReport(), this_machine()).resolve()
            except TfueError as error:
                self.problems.append(f"The next install will fail. {error}")

    def _check_families(self, folder: Path, plan: Plan, *, as_is: bool) -> None:
        for winner, loser, is_family in clashes_in(folder, plan.rank):
            if is_family:
                remedy = "`tfue pip sync --rebuild` keeps only"
                if as_is:
                    remedy = "With that Python's pip, uninstall both, and then install only"
                self.problems.append(f"{winner.name} and {loser.name} overwrite each other. {remedy} {winner.name}.")

    def _check_machine(self, plan: Plan) -> None:
        if any(each.name == "tensorflow" for each in plan.requirements) and not _has_avx():
            self.problems.append(f"TensorFlow cannot run. {health.NO_AVX}")
        if sys.platform == "win32":
            try:
                ctypes.WinDLL("msvcp140_1.dll")
            except OSError:
                self.problems.append(health.NO_CPP_RUNTIME)

    def _check_gpu(self, python: str | Path | None, profile: str) -> None:
        _say("GPU", "; ".join(health.gpu_names()) or "no NVIDIA driver found")
        if not PROFILES[profile].wants_gpu:
            _say("", 'scripts compute on the CPU; the profiles "cuda" and "torch" use a GPU')
        elif problem := health.gpu_problem(profile):
            _say("", problem)
        elif python and _finds_no_gpu(python, profile):
            self.problems.append("The framework finds no GPU. Update NVIDIA's driver, then `tfue pip sync --rebuild`.")

    def _check_imports(self, python: str | Path, profile: str) -> None:
        try:
            health.check_imports(python, profile)
            _say("Imports", "the packages load")
        except TfueError as error:
            self.problems.append(str(error))


def _finds_no_gpu(python: str | Path, profile: str) -> bool:
    return "GPUs: 0" in programs.run([python, "-I", "-c", _LIST_GPUS[profile]], variables_of(profile)).output


def _say(label: str, text: object) -> None:
    print(f"{label:13}{text}", flush=True)


def _list_packages(plan: Plan, installed: dict[str, str]) -> None:
    label = "Packages"
    for each in plan.requirements:
        builds = [each.name, *(ONNX_RUNTIME_BUILDS if each.name == "onnxruntime" else ())]
        found = next((f"{name} {installed[name]}" for name in builds if name in installed), None)
        found = found or f"{each.name} is not installed"
        _say(label, f"{found:32} for {programs.without_passwords(str(each))} in {each.source}")
        label = ""


def _has_avx() -> bool:
    """True also where the question does not arise or has no answer."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return True
    if sys.platform == "win32":
        # Older Windows answers no to every feature from SSSE3 (36) on, AVX (39) among them.
        has = ctypes.windll.kernel32.IsProcessorFeaturePresent
        return bool(has(39) or not has(36))
    return sys.platform != "linux" or "avx" in Path("/proc/cpuinfo").read_text("utf-8").split()
