"""Where the installer's news goes."""

import sys


class Report:
    """Prints for a terminal. The bootstrap and upypip send the same news elsewhere."""

    def progress(self, fraction: float | None, text: str) -> None:
        self.log(text)

    def log(self, text: str) -> None:
        print(text, flush=True)

    def warning(self, text: str) -> None:
        self.log(f"warning: {text}")

    def setback(self, text: str) -> None:
        """An install has failed, and the work goes on without it."""
        self.warning(text)


class StderrReport(Report):
    """Leaves standard output to a command's result."""

    def log(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)


class CoreReport(Report):
    """Prints the lines that the C++ core reads: a key, a tab and an escaped value."""

    def send(self, key: str, value: object) -> None:
        escaped = str(value).replace("\\", "\\\\").replace("\n", "\\n")
        print(f"{key}\t{escaped}", flush=True)

    def progress(self, fraction: float | None, text: str) -> None:
        self.send("progress", f"{'' if fraction is None else round(fraction, 3)}\t{text}")

    def log(self, text: str) -> None:
        self.send("log", text)

    def warning(self, text: str) -> None:
        self.send("warning", text)

    def setback(self, text: str) -> None:
        self.send("setback", text)
