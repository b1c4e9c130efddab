"""Writes a new script from one of the plugin's templates."""

import itertools
import keyword
import sys
from pathlib import Path

from tfue.errors import UsageError
from tfue.locations import plugin_folder, scripts_folder
from tfue.packages.requirement import canonical_name
from tfue.packages.target import this_machine
from tfue.packages.tested import known_good_versions

TEMPLATES = ("plain", "keras", "streaming", "scene")
_NAMES_IN_TEMPLATES = ("Any", "Generator", "SPEED", "TFPluginAPI")
_LONGEST_NAME = 100


def write_script(project: Path, name: str | None, template: str) -> Path:
    """Never over another file. With no name, it takes the first free one."""
    folder = scripts_folder(project)
    taken = {each.name.lower().removesuffix(".py"): each.name for each in folder.glob("*")}  # Windows ignores case.
    if name is None:
        numbered = (f"{template}_script_{number}" for number in itertools.count(2))
        name = next(each for each in itertools.chain([f"{template}_script"], numbered) if each not in taken)
    name = name.removesuffix(".py")
    _check_name(name)
    if name.lower() in taken:
        raise UsageError(f"{folder} has {taken[name.lower()]} already. Choose another name.")
    source = (plugin_folder() / "Resources" / "Templates" / f"{template}_script.py").read_text("utf-8")
    source = source.replace(f"{template.capitalize()}Script", _class_name(name)).replace(f"{template}_script", name)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{name}.py").open("x", encoding="utf-8") as file:
        file.write(source)
    return folder / f"{name}.py"


def _check_name(name: str) -> None:
    if not name.isidentifier() or keyword.iskeyword(name) or len(name) > _LONGEST_NAME:
        raise UsageError(f"{name[:200]!r} cannot be imported. Use letters, digits and underscores, as in enemy_brain.")
    ours = [each.stem for each in scripts_folder(plugin_folder()).iterdir()]
    modules = [*sys.stdlib_module_names, *known_good_versions(this_machine()), *ours]
    if canonical_name(name) in map(canonical_name, modules):
        raise UsageError(f"A script named {name} would hide the Python module of that name. Try my_{name}.")


def _class_name(name: str) -> str:
    joined = "".join(word[:1].upper() + word[1:] for word in name.split("_"))
    is_taken = keyword.iskeyword(joined) or joined in _NAMES_IN_TEMPLATES
    return joined if joined.isidentifier() and not is_taken else f"Script{joined}"
