"""Answers the game's JSON input. To try it without the game:

tfue play Content/Scripts/plain_script.py --input '{"a": 1, "b": 2}'
"""

from typing import Any

from TFPluginAPI import TFPluginAPI


class PlainScript(TFPluginAPI):
    def onSetup(self) -> None:
        """Runs once at Begin Play, before any input. Load models here."""
        self.calls = 0

    def onJsonInput(self, jsonInput: dict[str, Any]) -> dict[str, Any]:
        """Send Json Input calls this, and the result arrives in On Input Results."""
        self.calls += 1
        return {"sum": jsonInput["a"] + jsonInput["b"], "calls": self.calls}


def getApi() -> PlainScript:
    return PlainScript.getInstance()
