"""Answers in pieces, as a language model does. To try it without the game:

tfue play Content/Scripts/streaming_script.py --input '{"text": "one word at a time"}'
"""

import time
from collections.abc import Generator

from TFPluginAPI import TFPluginAPI


class StreamingScript(TFPluginAPI):
    def onJsonInput(self, jsonInput: dict[str, str]) -> Generator[str, None, dict[str, int]]:
        """Each `yield` arrives in On Partial Result, and what is returned in On Input Results.

        If the game cancels the call, it ends at its next `yield`.
        """
        words = jsonInput["text"].split()
        for word in words:
            time.sleep(0.1)  # Put your model's work in place of this.
            yield word
        return {"words": len(words)}


def getApi() -> StreamingScript:
    return StreamingScript.getInstance()
