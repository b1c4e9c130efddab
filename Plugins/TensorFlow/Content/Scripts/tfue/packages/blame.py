"""Names the packages behind a failed import, and a remedy that changes something."""

import re
from importlib.metadata import distributions
from pathlib import Path

from tfue.packages.environments import IN_USE_HOOK
from tfue.packages.families import installed_in
from tfue.packages.requirement import canonical_name
from tfue.packages.target import this_machine
from tfue.packages.tested import known_good_versions


def blame(module: str, output: str, folders: list[str]) -> str:
    """`output` is what importing `module` printed, in a Python that searches `folders`."""
    found = {canonical_name(each.name): each for each in reversed(list(distributions(path=folders))) if each.name}
    needs = {name: _names_in(each.requires or []) for name, each in found.items()}
    modules = {module, *re.findall(r"-packages[/\\]+(\w+)", output), *re.findall(r"module named '(\w+)", output)}
    packages = [each for folder in folders for each in installed_in(Path(folder))]
    owners = {each.name for each in packages if any(re.split("[/.]", path)[0] in modules for path in each.code)}
    beneath = _with_dependencies(owners, needs) & found.keys()

    def listed(names: set[str]) -> str:
        return ", ".join(f"{name} {found[name].version}" for name in sorted(names & found.keys()))

    is_ours = any(Path(folder, IN_USE_HOOK).exists() for folder in folders)
    suspects = (each for each in packages if each.name in beneath)
    if damaged := {each.name for each in suspects if not all((each.info.parent / p).exists() for p in each.code)}:
        remedy = "`tfue pip sync --rebuild` restores them." if is_ours else "Install it again with that Python's pip."
        return f"Files of {listed(damaged)} have been deleted. {remedy}"
    if not owners:
        return "It is not installed."
    tested = known_good_versions(this_machine())
    untested = {name for name in beneath & tested.keys() if found[name].version.partition("+")[0] != tested[name]}
    involved = f"The error arose in {listed(owners)}."
    if not untested:
        return f"{involved} No tested version has been changed, so look at what the manifests add, and at this machine."
    pins = " ".join(f"{name}=={tested[name]}" for name in sorted(untested))
    remedy = f"`tfue pip install {pins}` asks for the tested ones." if is_ours else f"The tested ones are {pins}."
    return f"{involved} These are not the versions that the plugin was tested with: {listed(untested)}. {remedy}"


def _names_in(requirements: list[str]) -> set[str]:
    plain = (each for each in requirements if "extra" not in each.partition(";")[2])
    return {canonical_name(re.split(r"[^\w.-]", each)[0]) for each in plain}


def _with_dependencies(names: set[str], needs: dict[str, set[str]]) -> set[str]:
    reached = names.union(*(needs.get(name, ()) for name in names))
    return names if reached == names else _with_dependencies(reached, needs)
