"""Turns uv's output into progress with sizes."""

import re
import time

from tfue.packages.report import Report

_STARTED = re.compile(r"Downloading (\S+) \(([\d.]+)([KMG])iB\)")
_FINISHED = re.compile(r"\s*Downloaded (\S+)")
_MEGABYTES = {"K": 2**10 / 1e6, "M": 2**20 / 1e6, "G": 2**30 / 1e6}


class Downloads:
    """uv names each download of over a megabyte as it starts and as it ends. They take up the range `span`."""

    def __init__(self, report: Report, span: tuple[float, float]) -> None:
        self._report = report
        self._fraction, self._span = span[0], span
        self._running: dict[str, float] = {}
        self._done = 0.0
        self._start = time.monotonic()

    def on_line(self, line: str) -> None:
        if started := _STARTED.fullmatch(line):
            size = self._running[started[1]] = float(started[2]) * _MEGABYTES[started[3]]
            self._say(f"Downloading {started[1]} ({size:.0f} MB)")
        elif (finished := _FINISHED.fullmatch(line)) and finished[1] in self._running:
            self._done += self._running.pop(finished[1])
            total = self._done + sum(self._running.values())
            first, last = self._span
            self._fraction = max(self._fraction, first + (last - first) * self._done / total)
            self._say(f"Downloaded {finished[1]}: {self._done:.0f} of {total:.0f} MB")
        elif line.lstrip().startswith(("Building ", "Built ")):
            self._say(line.strip())

    def on_quiet(self) -> None:
        largest = max(self._running, key=self._running.__getitem__, default=None)
        work = f"downloading {largest} ({self._running[largest]:.0f} MB)" if largest else "installing"
        self._say(f"Still {work}, {time.monotonic() - self._start:.0f} s so far")

    def _say(self, text: str) -> None:
        self._report.progress(self._fraction, text)
