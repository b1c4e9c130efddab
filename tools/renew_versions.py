"""Writes tested-versions.txt: all that pyproject.toml, the manifests and the profiles ask for, on every target.

`python dev.py versions` runs this, and then the tests that earn the file its name.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import dev
from tfue.atomic_files import save_bytes
from tfue.packages.plan import Plan
from tfue.packages.profiles import PROFILES
from tfue.packages.target import PYTHONS, UV_PLATFORMS, Target
from tfue.packages.tested import TESTED_VERSIONS, known_good_versions

TARGETS = [Target(platform, python) for platform in UV_PLATFORMS for python in PYTHONS]
HEADER = "# The versions that this release was tested with. `python dev.py versions` writes this file."


def resolve(target: Target, options: Sequence[str] = ()) -> dict[str, str]:
    """Keeps the tested versions, unless uv's `options` say otherwise. Only wheels count, as users have no compiler."""
    with tempfile.TemporaryDirectory() as scratch:
        wanted, pins = Path(scratch, "wanted.txt"), Path(scratch, "pins.txt")
        projects = [dev.ROOT, *(manifest.parent for manifest in dev.ROOT.glob("samples/*/upymodule.json"))]
        declared = [line for project in projects for line in Plan(project).lines()]
        wanted.write_text("\n".join([*declared, *(line for p in PROFILES.values() for line in p.adds)]))
        pins.write_text("\n".join(map("==".join, known_good_versions(target).items())))
        command: list[str | Path] = [dev.TOOLS / "uv", "pip", "compile", "pyproject.toml", wanted, "--all-extras"]
        command += ["--group=build", "--group=test", "--output-file", pins, "--quiet", "--no-header", "--no-annotate"]
        command += ["--python", sys.executable, "--python-version", target.python, "--no-python-downloads"]
        command += ["--python-platform", UV_PLATFORMS[target.platform], "--only-binary=:all:", *options]
        variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
        subprocess.run(command, cwd=dev.ROOT, env=variables, stdout=subprocess.DEVNULL, check=True)
        return dict(line.split("==") for line in pins.read_text().split())


def constraint_lines(name: str, versions: dict[Target, str]) -> list[str]:
    """With the fewest markers that tell the versions apart."""
    for variables in ([], ["python_version"], ["sys_platform"], ["python_version", "sys_platform"]):
        pins = set()
        for target, version in versions.items():
            facts = {"python_version": target.python, "sys_platform": target.system}
            pins.add((" and ".join(f"{each} == '{facts[each]}'" for each in variables), version))
        if len(pins) == len(dict(pins)):
            break
    return [f"{name}=={version}" + (f" ; {marker}" if marker else "") for marker, version in sorted(pins)]


def all_lines(options: Sequence[str] = ()) -> Iterator[str]:
    packages: defaultdict[str, dict[Target, str]] = defaultdict(dict)
    for target in TARGETS:
        for name, version in resolve(target, options).items():
            packages[name][target] = version
    yield HEADER
    for name, versions in sorted(packages.items()):
        yield from constraint_lines(name, versions)


def main() -> None:
    parser = argparse.ArgumentParser("dev.py versions", description="Renews the tested versions, and tests them.")
    parser.add_argument("packages", nargs="*", help="move only these; default: all")
    parser.add_argument("--keep", action="store_true", help="move none that still fits: only add what is missing")
    given = parser.parse_args()
    upgrades = [f"--upgrade-package={name}" for name in given.packages] or ([] if given.keep else ["--upgrade"])
    save_bytes(TESTED_VERSIONS, "".join(f"{line}\n" for line in all_lines(upgrades)).encode())


if __name__ == "__main__":
    main()
