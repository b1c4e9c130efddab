import os
import subprocess
import sys

import pytest


@pytest.fixture
def run_case(native, tmp_path):
    """run_case(name) runs a CASE of tests/unreal/cases in tmp_path, whose Project folder is the Unreal project."""

    def run(name, **variables):
        (tmp_path / "Project" / "Content" / "Scripts").mkdir(parents=True, exist_ok=True)
        environment = os.environ | {"TFUE_HOME": str(tmp_path / "home"), "CASE_PYTHON": sys.executable} | variables
        program = native("unreal-cases")
        result = subprocess.run([program, name], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stderr[-4000:]
        return result.stdout

    return run
