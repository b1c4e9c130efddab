"""The README's first commands, on every Python."""

import re

import pytest

import dev
from tests.exhaustive import usually
from tfue.packages.target import PYTHONS

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

# The last two complete the plugin's manifest, or every play would log a warning.
TEST_TOOLS = ("hypothesis", "packaging", "psutil", "pytest", "pytest-timeout", "tf-keras", "tf2onnx")


@pytest.mark.parametrize("version", usually(["3.12", "3.14"], PYTHONS))
def test_the_demo_reads_ten_digits_and_a_policy_learns_and_plays(user, version, pytestconfig):
    output = user.run(user.python, "dev.py", "demo")
    assert re.findall(r'"prediction":(\d)', output) == list("0123456789")
    assert "embedded in this process" in output
    if version != PYTHONS[-1] and not pytestconfig.getoption("exhaustive"):
        return

    output = user.run(user.python, "dev.py", "policy")
    assert float(re.search(r"agent: return (-?[\d.]+)", output)[1]) > 10
    assert (user.clone / "runs/collector.gif").is_file()

    tools = user.clone / ".venv" / dev.TOOLS.name
    user.run(tools / "uv", "pip", "install", "--quiet", "-c", dev.TESTED_VERSIONS, *TEST_TOOLS)
    # The rest of CI runs on the oldest Python, so what differs between Pythons is run again on the newest.
    chosen = ["tests/placements", "tests/contract", "--placements=embedded"] if version == PYTHONS[-1] else []
    headers = "tests/placements/test_choice.py::test_our_cpython_declarations_match_its_headers"
    user.run(tools / "python", "-m", "pytest", "-q", "-m", "not slow", "-k", "not remote", *(chosen or [headers]))
