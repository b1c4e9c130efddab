"""Runs the real Unreal classes on the stand-in engine."""

import re
from pathlib import Path

import pytest

SOURCES = sorted((Path(__file__).parent / "cases").glob("*.cpp"))
CASES = [name for source in SOURCES for name in re.findall(r"^CASE\((\w+)\)", source.read_text("utf-8"), re.MULTILINE)]


@pytest.mark.parametrize("name", CASES)
def test_case(run_case, name):
    run_case(name)
