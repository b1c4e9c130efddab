"""The smallest script: adds two numbers or lists with TensorFlow, and has a custom function to subtract instead.

tfue play Content/Scripts/add_example.py --input '{"a": 5, "b": 2}' --call changeOperation - --input '{"a": 5, "b": 2}'
"""

from typing import Any

import tensorflow as tf

import unreal_engine as ue
from TFPluginAPI import TFPluginAPI

OPERATIONS = {"+": tf.add, "-": tf.subtract}


class AddExample(TFPluginAPI):
    def onSetup(self) -> None:
        self.operation = OPERATIONS["+"]

    def onJsonInput(self, jsonInput: dict[str, Any]) -> dict[str, Any]:
        a, b = (tf.constant(jsonInput[name], tf.float32) for name in "ab")
        return {"c": self.operation(a, b)}

    # Blueprint reaches any public method through CallCustomFunction.
    def changeOperation(self, sign: str) -> str:
        self.operation = OPERATIONS[sign]
        ue.log(f"The operation is now a {sign} b")
        return sign


def getApi() -> AddExample:
    return AddExample.getInstance()
