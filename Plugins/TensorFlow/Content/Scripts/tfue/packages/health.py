"""Tries an interpreter's packages in a child process, where a crash harms nobody, and explains a failure."""

import re
import shutil
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from tfue.errors import TfueError
from tfue.packages import programs
from tfue.packages.blame import blame
from tfue.packages.profiles import variables_of

_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)
_WINDOWS_PATH_LIMIT = 259
_DEEPEST_FILE = 165  # characters below site-packages, in TensorFlow

NO_AVX = (
    "It uses instructions that this processor lacks: TensorFlow's builds need AVX. In a virtual machine, turn AVX on. "
    'Otherwise run scripts on another machine with `tfue host`, or choose the profile "torch" or "none".'
)
NO_CPP_RUNTIME = (
    "A C++ runtime is missing or too old. On Windows install the latest Microsoft Visual C++ Redistributable (x64), "
    "https://aka.ms/vs/17/release/vc_redist.x64.exe; on Linux install libstdc++6."
)

_NATIVE_TENSORFLOW = "tensorflow.python.pywrap_tensorflow"
_TRY_IMPORTS = """
import gc, importlib, importlib.util, os, sys
gc.disable()
print(*(f"searching {folder}" for folder in sys.path), sep="\\n")
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its threads would spin on the core that compiles ahead.
for module in sys.argv[1:]:
    name = module.partition(".")[0]
    if name in ("numpy", "orjson") or importlib.util.find_spec(name):
        print("importing", name, flush=True)
        if module != name:  # Only that part: the package's __init__ does not run.
            sys.modules[name] = importlib.util.module_from_spec(importlib.util.find_spec(name))
        importlib.import_module(module)
os._exit(0)
"""


def check_imports(
    python: str | Path, profile: str, on_quiet: Callable[[], None] = lambda: None, *, native_only: bool = False
) -> None:
    """`native_only` stops once TensorFlow's libraries have loaded, which shows whether this machine can run them."""
    frameworks = ["torch", "keras"] if profile == "torch" else [_NATIVE_TENSORFLOW if native_only else "tensorflow"]
    command = [python, "-I", "-X", "utf8", "-c", _TRY_IMPORTS, "numpy", "orjson", *frameworks]
    outcome = programs.run(command, variables_of(profile), on_quiet=on_quiet)
    if outcome.status:
        raise TfueError(explain(outcome))


def explain(outcome: programs.Outcome) -> str:
    imported = re.findall(r"^importing (\w+)$", outcome.output, re.MULTILINE)
    culprit = imported[-1] if imported else "Python"
    errors = re.findall(r"^[\w.]+Error: .*", outcome.output, re.MULTILINE)
    symptom = errors[0] if errors else f"exit status {outcome.status}"
    if outcome.status in _ILLEGAL_INSTRUCTION or re.search(r"compiled to use \w+ instructions", outcome.output):
        symptom, cause = "illegal instruction", NO_AVX
    elif re.search(r"msvcp\d+|vcruntime\d+|libstdc\+\+|GLIBCXX|DLL load failed", outcome.output, re.IGNORECASE):
        cause = NO_CPP_RUNTIME + (f" If it is there already: {NO_AVX}" if "initialization routine" in symptom else "")
    else:
        cause = blame(culprit, outcome.output, re.findall(r"^searching (.*)", outcome.output, re.MULTILINE))
    return f"{culprit} does not load ({symptom}). {cause}"


def path_warning(site_packages: Path) -> str | None:
    """Says so if files below this folder would pass the length that Windows allows by default."""
    excess = len(str(site_packages)) + _DEEPEST_FILE - _WINDOWS_PATH_LIMIT
    if excess <= 0:
        return None
    return (
        f"{site_packages} is {excess} characters too long for TensorFlow's deepest files, "
        "unless Windows has long paths enabled."
    )


def path_problem(site_packages: Path) -> str | None:
    """The same, if this machine has that limit."""
    if sys.platform == "win32":
        import ctypes

        allows_long_paths = getattr(ctypes.windll.ntdll, "RtlAreLongPathsEnabled", lambda: 0)
        if not allows_long_paths() & 0xFF and (warning := path_warning(site_packages)):
            return f"{warning} Set TFUE_HOME to a short folder such as C:\\tfue."
    return None


def gpu_names() -> list[str]:
    """NVIDIA's cards, as their driver lists them."""
    if not (program := shutil.which("nvidia-smi")):
        return []
    outcome = programs.run([program, "--query-gpu=name,memory.total,driver_version", "--format=csv,noheader"])
    return [] if outcome.status else outcome.output.splitlines()


def gpu_problem(profile: str) -> str | None:
    """Why a profile that wants a GPU will compute on the CPU."""
    if profile == "cuda" and sys.platform != "linux":
        return 'TensorFlow uses CUDA only on Linux, so scripts run on the CPU. Here the profile "torch" uses the GPU.'
    if not shutil.which("nvidia-smi"):
        return f'The profile is "{profile}", but no NVIDIA driver was found, so scripts run on the CPU.'
    return None
