"""A pawn learns, as it plays, to steer to the actor that has the tag "target".

    tfue play Content/Scripts/chase.py --scene samples/scenes/chase.json --wait 15

The model is a linear policy, trained by policy gradient. It begins by knowing nothing, tries a noisy action for a few
frames, and moves its weights towards that action if it brought the pawn nearer than expected.
"""

import numpy as np

import unreal_engine as ue
from TFPluginAPI import TFPluginAPI

SECONDS_PER_ACTION = 0.1
NOISE = 0.4
LEARNING_RATE = 0.3
TOP_SPEED = 600  # cm/s, which scales the reward


class Chase(TFPluginAPI):
    def onSetup(self) -> None:
        self.pawn = self.uobject.get_owner()
        targets = self.uobject.all_actors_with_tag("target")
        if not targets:
            raise ValueError('No actor has the tag "target". With tfue play, add --scene samples/scenes/chase.json.')
        self.target = targets[0]
        self.target.watch()  # From now its location arrives with each tick, as the pawn's own does.
        self.pawn.bind_event("OnActorBeginOverlap", self.on_overlap)

        self.random = np.random.default_rng(0)
        self.weights = np.zeros((2, 2))
        self.expected_reward = 0.0
        self.catches = 0
        self.seconds = 0.0
        self.choose_action()

    def onTick(self, deltaTime: float) -> None:
        self.seconds += deltaTime
        if self.seconds >= SECONDS_PER_ACTION:
            self.learn()
            self.choose_action()
        self.pawn.add_movement_input([*self.action, 0])

    def choose_action(self) -> None:
        self.start = self.pawn.get_actor_location()
        self.observation = np.array((self.target.get_actor_location() - self.start).normalized())[:2]
        self.noise = self.random.normal(0, NOISE, 2)
        self.action = self.weights @ self.observation + self.noise
        self.seconds = 0.0

    def learn(self) -> None:
        moved = np.array(self.pawn.get_actor_location() - self.start)[:2]
        reward = moved @ self.observation / (TOP_SPEED * self.seconds)
        advantage = reward - self.expected_reward
        self.weights += LEARNING_RATE * advantage * np.outer(self.noise / NOISE, self.observation)
        self.expected_reward += 0.2 * advantage

    def on_overlap(self, pawn: ue.UObject, other: ue.UObject) -> None:
        if other == self.target:
            self.catches += 1
            self.callEvent("Caught", {"catches": self.catches, "reward": round(self.expected_reward, 2)}, True)
            other.set_actor_location(*self.random.uniform(-1000, 1000, 2), other.get_actor_location().z)


def getApi() -> Chase:
    return Chase.getInstance()
