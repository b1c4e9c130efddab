"""`tfue train` as a process of its own, to be signalled."""

import signal
import subprocess
import sys
import time
from pathlib import Path

from tfue.checkpoints.runs import checkpoints_in


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Trainer:
    def __init__(self, *arguments, environment=None):
        self._log = Path(f"trainer{time.time_ns()}.log")
        with self._log.open("wb") as log:
            command = [sys.executable, "-m", "tfue", "train", *arguments]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        print(self.log())

    def log(self):
        return self._log.read_text()

    def saved_steps(self):
        return [int(each.name.split("_")[1]) for each in checkpoints_in(Path("runs/run_1"))]

    def wait_until(self, condition):
        wait_until(lambda: self.process.poll() is not None or condition())
        assert self.process.poll() is None

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait()
