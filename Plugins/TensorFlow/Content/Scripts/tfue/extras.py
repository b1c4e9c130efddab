"""How to install one of this package's extras, such as `serve`."""

import importlib.util
import sys
from pathlib import Path

from tfue.errors import TfueError
from tfue.locations import is_installed_wheel, onnx_runtime_library


def how_to_install(extra: str) -> str:
    """A sentence for an error message."""
    if not is_installed_wheel():
        return f'In a clone of tfue, run: pip install ".[{extra}]"'
    # This Python is named because it has tfue already, so only the extra's packages are fetched.
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    installer = "pip" if importlib.util.find_spec("pip") else "uv pip"  # uv and pipx make environments with no pip.
    return f'Run: {python} -m {installer} install "tfue[{extra}]"'


def require_onnx_runtime() -> Path:
    """This Python's library, for the player to load."""
    if not (library := onnx_runtime_library(sys.path)):
        raise TfueError(f"This needs onnxruntime, from the extra `onnx` or `gpu`. {how_to_install('onnx')}")
    return library
