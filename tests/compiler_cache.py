"""Tests that build the player in a copy of the project share one compilation, where ccache is installed."""

import shutil

import dev


def compiler_cache(folder):
    """The variables for a build under `folder`. ccache matches builds whose paths are alike relative to it."""
    if not shutil.which("ccache"):
        return {}
    (folder / "tmp").mkdir(exist_ok=True)
    return {
        "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
        "CCACHE_DIR": str(dev.BUILD / "ccache"),
        "CCACHE_BASEDIR": str(folder),
        "SKBUILD_BUILD_DIR": "build/wheel",
        "TMPDIR": str(folder / "tmp"),
    }
