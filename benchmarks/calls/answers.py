"""Hooks that do next to nothing, so that what is timed is the way to them."""

import sys
import time
from typing import Any

from TFPluginAPI import TFPluginAPI


class Answers(TFPluginAPI):
    steps = 0
    since = (0, 0.0)

    def onJsonInput(self, value: Any) -> Any:
        return len(value["pixels"]) if "pixels" in value else {"c": value["a"] + value["b"]}

    def onTensorInput(self, tensor: Any) -> int:
        return len(tensor)

    def sendEvents(self, count: str) -> None:
        for number in range(int(count)):
            self.callEvent("Step", {"step": number, "loss": 0.5}, True)

    def onBeginTraining(self) -> None:
        while not self.shouldStop:
            self.steps += 1

    def setSwitchMicroseconds(self, microseconds: str) -> str:
        sys.setswitchinterval(int(microseconds) / 1e6)
        return ""

    def millionStepsASecond(self, _: str) -> float:
        """Since the last time that it was asked."""
        (steps, then), self.since = self.since, (self.steps, time.perf_counter())
        return (self.since[0] - steps) / (self.since[1] - then) / 1e6


def getApi() -> Answers:
    return Answers.getInstance()
