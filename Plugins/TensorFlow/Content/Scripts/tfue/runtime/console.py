"""The script behind the editor's Python console and its preloading. Only a local runtime offers it."""

import code
import importlib
import importlib.util

from tfue.api.base import TFPluginAPI
from tfue.runtime.loading import one_import_at_a_time
from tfue.runtime.output import flush_output


class Console(TFPluginAPI):
    def onSetup(self) -> None:
        self._console = code.InteractiveConsole({"__name__": "__console__"})

    def run(self, text: str) -> None:
        """One line is taken as at Python's prompt, and may open a block. Several lines are a whole program."""
        if "\n" in text.strip():
            self._console.runsource(text + "\n", "<console>", "exec")
        else:
            self._console.push(text.rstrip())
        flush_output()

    def preload(self, _: str) -> None:
        if importlib.util.find_spec("tensorflow"):
            with one_import_at_a_time():
                importlib.import_module("tensorflow")


def getApi() -> Console:
    return Console.getInstance()
