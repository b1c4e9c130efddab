"""Moves its own actor to wherever the game sends it. To try it without the game:

tfue play Content/Scripts/scene_script.py --input '{"x": 100, "y": 0, "z": 0}' --wait 2
"""

import unreal_engine as ue
from TFPluginAPI import TFPluginAPI

SPEED = 300  # centimetres a second


class SceneScript(TFPluginAPI):
    target: ue.FVector | None = None

    def onSetup(self) -> None:
        """`self.uobject` is the component. In Unreal, set its actor's mobility to Movable."""
        self.actor = self.uobject.get_owner()

    def onJsonInput(self, jsonInput: dict[str, float]) -> dict[str, float]:
        """Send Json Input calls this, and the result arrives in On Input Results."""
        self.target = ue.FVector(jsonInput["x"], jsonInput["y"], jsonInput["z"])
        return {"distance": (self.target - self.actor.get_actor_location()).length()}

    def onTick(self, deltaTime: float) -> None:
        """Runs once a frame. The game never waits for it."""
        if self.target is None:
            return
        location = self.actor.get_actor_location()
        remaining = self.target - location
        if remaining.length() > SPEED * deltaTime:
            self.actor.set_actor_location(location + remaining.normalized() * SPEED * deltaTime)
        else:
            self.actor.set_actor_location(self.target)
            self.callEvent("Arrived", self.actor.get_actor_location(), useJson=True)
            self.target = None


def getApi() -> SceneScript:
    return SceneScript.getInstance()
