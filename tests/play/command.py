"""Runs `tfue play` as a user would."""

import json
import subprocess
import sys


def play(script, *arguments, python=sys.executable, tfue=(sys.executable, "-m", "tfue"), **options):
    command = [*tfue, "play", script, *arguments, *(["--python", python] if python else [])]
    return subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)


def events_of(done, *kinds):
    """The data of the --json events of these kinds."""
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert lines[-1]["event"] == "Stats", done
    return [line["data"] for line in lines if line["event"] in kinds]


def results_of(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return [json.loads(data) for data in events_of(done, "OnInputResults")]
