import sys
from pathlib import Path

import pytest

from tests.packages.workshop import workshop  # noqa: F401
from tfue.shipping.engine import HOST_PLATFORM, Engine


@pytest.mark.skipif(sys.platform == "win32", reason="the engine's Python is a link")
def test_the_editor_installs_and_preloads_with_no_python_but_the_engines(run_case, workshop, tmp_path):  # noqa: F811
    workshop.real_runtime()
    python = Engine(tmp_path).python(HOST_PLATFORM) / "bin" / "python3"
    python.parent.mkdir(parents=True)
    python.symlink_to(Path(sys._base_executable).resolve())
    uv = Path(sys.executable).with_name("uv").read_bytes()
    workshop.wheel("uv", "1.0", files={"uv-1.0.data/scripts/uv": uv})
    run_case("TheEditorInstallsAndPreloadsWithTheEnginesPython", CASE_PYTHON="", PATH=str(tmp_path))
