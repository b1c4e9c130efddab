"""What `tfue package --for-build` tells TensorFlow.Build.cs, which runs it for each build of a game."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from tfue.atomic_files import save_bytes
from tfue.packages.files import explaining
from tfue.shipping.staging import Staging

_STAGES_ITSELF = "TFUE_STAGES_ITSELF"
_YEAR = 365 * 86400


@contextlib.contextmanager
def staging_nothing(project: Path) -> Iterator[dict[str, str]]:
    """Variables for a build after which the command stages by itself.

    The engine refuses to stage a folder that is named like another platform, such as scipy/signal/windows.
    """
    _outdate_rules(project)
    try:
        yield {_STAGES_ITSELF: "1"}
    finally:
        _outdate_rules(project)


def is_staged_by_command() -> bool:
    return _STAGES_ITSELF in os.environ


def print_listing(project: Path, staging: Staging | None) -> None:
    print(f"watch\t{_outdate_rules(project)}")
    if staging:
        for path in (*staging.files, *(folder / "..." for folder in staging.folders)):
            print(f"stage\t{path}")
        for path in filter(Path.exists, (*staging.inputs, *staging.files)):
            print(f"watch\t{path}")


def _outdate_rules(project: Path) -> Path:
    """The build tool keeps a listing until a watched file is newer, which adding a script does not bring about."""
    stamp = project / "Intermediate" / "TensorFlow" / "always-newer"
    with explaining("The build cannot be prepared"):
        save_bytes(stamp, b"")
        os.utime(stamp, (time.time(), time.time() + _YEAR))
    return stamp
