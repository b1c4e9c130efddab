"""Keeps a policy file fresh during a run, for a game whose agents pick it up as they play."""

import math
import time

from tfue.errors import TfueError
from tfue.outputs import replacing, require_replaceable
from tfue.training.config import Export
from tfue.training.messages import say


class LiveExport:
    def __init__(self, given: Export) -> None:
        """Raises if the file has no place, before any training."""
        try:
            given.file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise TfueError(
                f"Cannot make the folder {given.file.parent} for `export.file`: {error.strerror}."
            ) from None
        require_replaceable(given.file)
        self._given = given
        self._written_at = -math.inf
        self._has_failed = False

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._written_at >= self._given.seconds

    def write(self, content: bytes) -> None:
        """A failure does not stop the run: on Windows, a reader keeps the file from being replaced for a moment."""
        try:
            with replacing(self._given.file) as stream:
                stream.write(content)
            self._has_failed = False
        except TfueError as error:
            if not self._has_failed:
                say(f"{self._given.file} is out of date. {error}")
            self._has_failed = True
        self._written_at = time.monotonic()
