"""A player with a project of its own, and assertions on what its components hear."""

import json
import sys
import textwrap
import time

from tfue.player import Component, Player

PATIENCE = 120

HEADER = """\
import os, sys, threading, time
from pathlib import Path
import numpy as np
import unreal_engine as ue
from TFPluginAPI import TFPluginAPI

HERE = Path(__file__).parent

def wait_until(condition):
    while not condition():
        time.sleep(0.002)

def getApi():
    return Script.getInstance()

class Script(TFPluginAPI):
"""


def class_source(body):
    """A script whose API class has this body."""
    return HEADER + textwrap.indent(textwrap.dedent(body), "    ")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


class Game:
    def __init__(self, project, placement, **settings):
        self.project = project
        self.scripts = project / "Content" / "Scripts"
        self.scripts.mkdir(parents=True, exist_ok=True)
        self.placement = placement
        self.player = Player(project, **{"python": sys.executable, "frame_rate": 500, **settings})
        self.logs = []
        self._held = []

    def write(self, name, source):
        file = self.scripts / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(source), "utf-8")

    def write_class(self, body, module="script"):
        self.write(f"{module}.py", class_source(body))

    def begin(self, module="script", **options):
        usual = {"placement": self.placement, "train": False, "timeout": PATIENCE / 2}
        return Component(self.player, module, **usual | options)

    def start(self, body, module="script", **options):
        """Writes a script, begins it and waits for its setup."""
        self.write_class(body, module)
        component = self.begin(module, **options)
        self.expect("OnSetupComplete")
        return component

    def next(self):
        """The next event that is no log line."""
        while not self._held:
            self._read()
        return self._held.pop(0)

    def expect(self, kind):
        event = self.next()
        assert event.kind == kind, f"{event}\n{self.log_text()}"
        return event

    def result(self):
        return json.loads(self.expect("OnInputResults").data)

    def ask(self, component, value=None):
        component.send_json(json.dumps(value))
        return self.result()

    def call(self, component, function, argument="", **options):
        component.call(function, argument, **options)
        return self.expect("CustomFunctionResult").data

    def settle(self, component):
        """Asserts that nothing more is heard until no call is pending."""
        component.ask_when_idle()
        self.expect("Idle")

    def log_with(self, text):
        while not (found := [event for event in self.logs if text in event.data]):
            self._read()
        return found[0]

    def log_text(self):
        return "\n".join(event.data for event in self.logs)

    def quit(self):
        """Asserts a clean exit, with nothing heard on the way."""
        self.player.quit()
        self.expect("Stats")
        assert self.player.process.returncode == 0

    def _read(self):
        try:
            event = self.player.next_event(PATIENCE)
        except TimeoutError as error:
            error.add_note(self.log_text())
            raise
        assert event, f"the player has ended\n{self.log_text()}"
        if event.kind in ("Log", "InstallProgress"):
            self.logs.append(event)
        else:
            self._held.append(event)
