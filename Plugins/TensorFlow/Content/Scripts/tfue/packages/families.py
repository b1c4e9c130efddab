"""Packages that install the same files, such as onnxruntime and onnxruntime-gpu, or OpenCV's four builds.

Installers let them overwrite each other in any order. They are found here by their files, so no list is needed.
"""

import csv
import itertools
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from tfue.packages.requirement import canonical_name

_CODE = (".py", ".so", ".pyd", ".dll", ".dylib")
_STRAYS = ("../", "test/", "tests/", "docs/", "examples/")  # which unrelated packages ship by mistake


class Installed(NamedTuple):
    """A package in site-packages."""

    name: str
    info: Path  # its .dist-info folder
    hashes: dict[str, str]  # of each of its files, by the path from site-packages
    size: int

    @property
    def code(self) -> list[str]:
        return [path for path in self.hashes if path.endswith(_CODE) and not path.startswith(_STRAYS)]

    def remove(self) -> None:
        for path in self.hashes:
            if not path.startswith("../") and (file := self.info.parent / path).is_file():
                file.unlink()
        shutil.rmtree(self.info, ignore_errors=True)


class Clash(NamedTuple):
    winner: Installed
    loser: Installed
    is_family: bool  # They are two builds of one thing. Otherwise they share only a few files, and both are needed.


def installed_in(site_packages: Path) -> list[Installed]:
    packages = []
    for record in sorted(site_packages.glob("*.dist-info/RECORD")):
        rows = [row for row in csv.reader(record.read_text("utf-8").splitlines()) if len(row) == 3]
        name = record.parent.name.partition("-")[0]
        size = sum(int(row[2]) for row in rows if row[2].isdigit())
        packages.append(Installed(canonical_name(name), record.parent, {row[0]: row[1] for row in rows}, size))
    return packages


def clashes_in(site_packages: Path, rank: Callable[[str], int]) -> Iterator[Clash]:
    """Each pair that wants different code in one file. The higher rank wins, then the larger build, as it has more."""
    packages = sorted(installed_in(site_packages), key=lambda each: (rank(each.name), each.size), reverse=True)
    owners: defaultdict[str, list[int]] = defaultdict(list)
    for number, package in enumerate(packages):
        for path in package.code:
            owners[path].append(number)
    shared: Counter[tuple[int, int]] = Counter()
    differing = set()
    for path, numbers in owners.items():
        for pair in itertools.combinations(numbers, 2):
            shared[pair] += 1
            first, second = (packages[number].hashes[path] for number in pair)
            if first != second or not first:
                differing.add(pair)
    for pair in sorted(differing):
        winner, loser = packages[pair[0]], packages[pair[1]]
        yield Clash(winner, loser, is_family=2 * shared[pair] > len(loser.code))
