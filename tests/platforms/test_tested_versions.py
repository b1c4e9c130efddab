"""The tested versions cover all that the project asks for, on every Python and platform that it promises."""

import re
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

import dev
from tfue.packages.plan import Plan
from tfue.packages.requirement import canonical_name
from tfue.packages.target import PYTHONS
from tfue.packages.tested import TESTED_VERSIONS, known_good_versions
from tools.renew_versions import TARGETS, all_lines, constraint_lines

PROJECT = tomllib.loads((dev.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
REMEDY = "run `python dev.py versions --keep`"


def test_every_place_that_names_the_pythons_agrees():
    allowed = SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(30))
    assert tuple(allowed) == PYTHONS
    for file in (dev.ROOT / "dev.py", TESTED_VERSIONS.with_name("bootstrap.py")):
        oldest, newest = re.search(r"\(3, (\d+)\) <= sys.* <= \(3, (\d+)\)", file.read_text("utf-8")).groups()
        assert (f"3.{oldest}", f"3.{newest}") == (PYTHONS[0], PYTHONS[-1])


@pytest.mark.parametrize("target", TARGETS, ids=str)
def test_they_are_read_as_pip_reads_them_and_fit_every_requirement(target):
    facts = {"python_version": target.python, "sys_platform": target.system}

    def applying(lines):
        return [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(facts)]

    tested = known_good_versions(target)
    pins = applying(TESTED_VERSIONS.read_text("utf-8").splitlines()[1:])
    assert [(each.name, str(each.specifier)) for each in pins] == [(name, f"=={v}") for name, v in tested.items()]
    extras = [line for extra in PROJECT["optional-dependencies"].values() for line in extra]
    for each in applying([*PROJECT["dependencies"], *extras, *Plan(dev.ROOT).lines()]):
        name = canonical_name(each.name)
        assert name == "tfue" or (name in tested and tested[name] in each.specifier), f"{each}: {REMEDY}"


def test_a_version_gets_only_the_markers_that_it_needs():
    assert constraint_lines("a", dict.fromkeys(TARGETS, "1")) == ["a==1"]
    by_system = constraint_lines("a", {target: str(int(target.is_windows)) for target in TARGETS})
    assert (len(by_system), by_system[-1]) == (3, "a==1 ; sys_platform == 'win32'")
    lone = constraint_lines("a", dict.fromkeys(TARGETS, "1") | {TARGETS[0]: "2"})
    assert "a==2 ; python_version == '3.11' and sys_platform == 'linux'" in lone


def test_versions_that_fail_their_tests_are_taken_back(tmp_path, monkeypatch):
    file = tmp_path / "versions.txt"
    file.write_text("a==1")
    monkeypatch.setattr(dev, "TESTED_VERSIONS", file)
    monkeypatch.setattr(dev, "BUILD", tmp_path)
    monkeypatch.setattr(dev, "run", lambda *_: file.write_text("a==2"))
    monkeypatch.setattr(dev, "test", sys.exit)
    with pytest.raises(SystemExit):
        dev.versions([])
    assert (file.read_text(), (tmp_path / "failed-versions.txt").read_text()) == ("a==1", "a==2")


@pytest.mark.slow
def test_they_fit_together_and_have_wheels_for_every_python_and_platform():
    assert list(all_lines()) == TESTED_VERSIONS.read_text("utf-8").splitlines(), REMEDY
