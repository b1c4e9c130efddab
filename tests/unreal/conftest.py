import functools
import os
import subprocess
import sys

import pytest

from tests.unreal.compiler import Compiler
from tests.unreal.header_tool.generate import generate
from tests.unreal.modules import module_files


@pytest.fixture(scope="session")
def cases_program(native):
    """A fixture, so that a build that fails is not tried again for each case."""
    try:
        return native("unreal-cases")
    except SystemExit:
        pytest.fail("The Unreal modules do not build.")


@pytest.fixture
def run_case(cases_program, tmp_path):
    """run_case(name) runs a CASE of tests/unreal/cases in tmp_path, whose Project folder is the Unreal project."""

    def run(name, **variables):
        (tmp_path / "Project" / "Content" / "Scripts").mkdir(parents=True, exist_ok=True)
        environment = os.environ | {"TFUE_HOME": str(tmp_path / "home"), "CASE_PYTHON": sys.executable} | variables
        result = subprocess.run(
            [cases_program, name], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )
        assert result.returncode == 0, result.stderr[-4000:]
        return result.stdout

    return run


@pytest.fixture(scope="session")
def compiler_for(tmp_path_factory):
    """compiler_for(target) is a Compiler, whose precompiled header is made once."""
    generated = tmp_path_factory.mktemp("generated")
    generate(generated, module_files(".h"))
    return functools.cache(lambda target: Compiler(target, tmp_path_factory.mktemp(str(target)), generated))
