"""Standard error for a run, which must go on to save itself when its terminal or its pipe has gone."""

import os
import sys
from typing import IO, cast


class _StandardError:
    """Whatever `sys.stderr` is at the time. After a failed write, that leads nowhere."""

    @property
    def encoding(self) -> str:
        return sys.stderr.encoding

    def isatty(self) -> bool:
        return sys.stderr.isatty()

    def fileno(self) -> int:
        return sys.stderr.fileno()

    def write(self, text: str) -> int:
        try:
            sys.stderr.write(text)
            sys.stderr.flush()
        except OSError:
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), sys.stderr.fileno())
        return len(text)

    def flush(self) -> None:
        """Every write has done so."""


STANDARD_ERROR = cast(IO[str], _StandardError())


def say(message: str) -> None:
    STANDARD_ERROR.write(f"{message}\n")
