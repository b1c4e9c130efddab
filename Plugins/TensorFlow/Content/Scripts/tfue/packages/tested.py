"""The versions that this release was tested with, which a project gets unless it asks for others.

They are kept as a constraints file, so that pip and uv can read them too. `python dev.py versions` writes it.
"""

import re
from pathlib import Path

from tfue.packages.target import Target

TESTED_VERSIONS = Path(__file__).with_name("tested-versions.txt")


def known_good_versions(target: Target) -> dict[str, str]:
    """By package name. The file's markers are only ever equalities that must all hold."""
    facts = {("python_version", target.python), ("sys_platform", target.system)}
    lines = re.findall(r"^([\w-]+)==(\S+)(.*)", TESTED_VERSIONS.read_text("utf-8"), re.MULTILINE)
    return {name: version for name, version, marker in lines if facts >= set(re.findall(r"(\w+) == '(.*?)'", marker))}
