import functools
import os
import signal
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import dev
import tfue  # noqa: F401 (turns ONNX Runtime's telemetry off before any test imports it)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the programs to which tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--placements", help="run the tests that take a placement only on these, such as embedded,remote")
    parser.addoption("--exhaustive", action="store_true", help="also run the combinations that CI has no time for")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("exhaustive") and not item.config.getoption("exhaustive"):
        pytest.skip("needs --exhaustive")


def pytest_collection_modifyitems(config, items):
    if chosen := config.getoption("placements"):
        placement_of = {item: item.callspec.params.get("placement") for item in items if hasattr(item, "callspec")}
        others = {item for item, placement in placement_of.items() if placement not in (None, *chosen.split(","))}
        config.hook.pytest_deselected(items=list(others))
        items[:] = [item for item in items if item not in others]


@pytest.fixture(scope="session")
def native():
    """native(name) builds a CMake target, such as tests/native/<name>.cpp, and returns the program."""

    @functools.cache
    def build(target):
        if prebuilt := os.environ.get("TFUE_PREBUILT"):  # under Wine; see tests/windows
            return Path(prebuilt, f"{target}.exe")
        with FileLock(dev.VENV / "build.lock"):
            return dev.build(target)

    return build
