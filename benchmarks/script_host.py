"""Drives benchmarks/native/script_calls.cpp, or a program that takes the same requests."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import dev
from tfue.locations import plugin_folder

Ask = Callable[[str, int, int], list[float]]
Host = Callable[..., AbstractContextManager[Ask]]


@contextmanager
def host(
    placement: str, script: str = "answers", *, installs: bool = False, program: str = "script_calls"
) -> Iterator[Ask]:
    """Gives ask(work, size, count), which returns the numbers that the program prints."""
    with tempfile.TemporaryDirectory() as folder:
        mode = "install" if installs else "as-is"
        command = [dev.build(program), plugin_folder(), folder, sys.executable, mode, placement, script]
        environment = os.environ | {"TFUE_HOME": folder, "TF_CPP_MIN_LOG_LEVEL": "3"}
        with subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        ) as process:

            def ask(work: str, size: int, count: int) -> list[float]:
                assert process.stdin and process.stdout
                print(work, size, count, file=process.stdin, flush=True)
                return [float(number) for number in process.stdout.readline().split()]

            yield ask
