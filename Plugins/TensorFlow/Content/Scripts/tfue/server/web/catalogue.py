"""What the served folder holds, found without running any of it."""

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tfue.api.base import TFPluginAPI
from tfue.runtime.loading import PACKAGE, served_script_folders


def list_scripts(served: Path) -> list[dict[str, Any]]:
    """Each script's name, the first line of its docstring, and its custom functions."""
    scripts = []
    for name, file in _sources(served):
        try:
            source = file.read_bytes()
            if re.search(rb"getApi|get_api", source.replace(b"\0", b"")):  # One in UTF-16 is listed too.
                scripts.append({"name": name, **_describe(ast.parse(source))})
        except (OSError, SyntaxError, ValueError, RecursionError):  # Starting it will say what is wrong.
            scripts.append({"name": name, "summary": "", "functions": []})
    return sorted(scripts, key=lambda script: script["name"].casefold())


def fingerprint(served: Path) -> dict[Path, tuple[int, int]]:
    """Differs once a source file has been edited, added or removed."""
    stamps = {}
    beside = served.glob("*.py") if served_script_folders(served) == [served / PACKAGE] else ()
    for file in [*beside, *(file for _, file in _sources(served))]:
        try:
            stamps[file] = (status := file.stat()).st_mtime_ns, status.st_size
        except OSError:
            continue
    return stamps


def _sources(served: Path) -> Iterator[tuple[str, Path]]:
    for folder in served_script_folders(served):
        for place, subfolders, files in os.walk(folder):
            is_environment = "pyvenv.cfg" in files
            subfolders[:] = [] if is_environment else [each for each in subfolders if "." not in each]
            for file in (Path(place, each) for each in files if each.lower().endswith(".py")):
                yield ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"), file


def _describe(module: ast.Module) -> dict[str, Any]:
    classes = [node for node in module.body if isinstance(node, ast.ClassDef)]
    api_classes = [node for node in classes if any("PluginAPI" in ast.unparse(base) for base in node.bases)]
    members = (node for each in api_classes or classes for node in each.body)
    methods = (node.name for node in members if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    return {
        "summary": (ast.get_docstring(module) or "").partition("\n")[0],
        "functions": [name for name in methods if not name.startswith("_") and not hasattr(TFPluginAPI, name)],
    }
