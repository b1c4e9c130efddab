"""The versions that this release was tested with, which a project gets unless it asks for others.

They are kept as a constraints file, so that pip and uv can read them too. `python dev.py versions` writes it.
"""

import re
from pathlib import Path

from tfue.packages.requirement import as_pins
from tfue.packages.target import Target

TESTED_VERSIONS = Path(__file__).with_name("tested-versions.txt")
_IMPORTED_ON = "linux-x86_64"  # For other platforms, CI mostly only checks that the wheels exist and fit together.


def known_good_versions(target: Target) -> dict[str, str]:
    """By package name. The file's markers are only ever equalities that must all hold."""
    facts = {("python_version", target.python), ("sys_platform", target.system)}
    lines = re.findall(r"^([\w-]+)==(\S+)(.*)", TESTED_VERSIONS.read_text("utf-8"), re.MULTILINE)
    return {name: version for name, version, marker in lines if facts >= set(re.findall(r"(\w+) == '(.*?)'", marker))}


def are_known_to_import(resolved: list[str], target: Target) -> bool:
    pins = set(as_pins(known_good_versions(target)))
    return target.platform == _IMPORTED_ON and pins.issuperset(resolved)
