"""Small Gymnasium tasks, each of which needs one thing of a learner. Name them `gym:tests.training.tasks:NAME-v0`."""

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Sequence


class Question(gymnasium.Env):
    """The last of `steps` actions earns 1 if it is the answer, and -1 if not."""

    action_space = Discrete(2)
    steps = 1

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.answer, self.taken = int(self.np_random.integers(2)), 0
        return self.view(), {}

    def step(self, action):
        self.taken += 1
        is_over = self.taken == self.steps
        return self.view(), float(is_over and (1 if action == self.answer else -1)), is_over, False, {}


class Corner(Question):
    observation_space = Box(0, 1, (8, 8, 1))

    def view(self):
        return np.pad(np.float32([[[self.answer]]]), [(7, 0), (7, 0), (0, 0)])


class FaintCorner(Corner):
    """A code of 0 or 1, in a byte."""

    observation_space = Box(0, 255, (8, 8, 1), np.uint8)

    def view(self):
        return super().view().astype(np.uint8)


class DeepCorner(Corner):
    """A depth in centimetres, with no declared bound."""

    observation_space = Box(0, np.inf, (8, 8, 1))

    def view(self):
        return 5000 - 4000 * super().view()


class Recall(Question):
    observation_space = Box(-1, 1, (1,))
    steps = 6

    def view(self):
        return np.float32([0 if self.taken else 2 * self.answer - 1])


class Pair(Question):
    """Which column of a board holds two stones, one above the other? In training it is one of the first `columns`."""

    observation_space, action_space = Box(0, 1, (4, 7, 1)), Discrete(7)

    def __init__(self):
        self.columns = 4

    def reset(self, *, seed=None, options=None):
        gymnasium.Env.reset(self, seed=seed)
        self.answer, self.taken = int(self.np_random.integers(self.columns)), 0
        return self.view(), {}

    def view(self):
        board, row = np.zeros((4, 7, 1), np.float32), self.np_random.integers(3)
        board[row : row + 2, self.answer] = 1
        return board


class Nearest(Question):
    """On which side of the agent is the nearest of up to 24 things?"""

    observation_space = Dict(own=Box(-np.inf, np.inf, (1,)), things=Sequence(Box(-np.inf, np.inf, (2,))))

    def view(self):
        count = self.np_random.integers(1, 25)
        sides, distances = self.np_random.choice([-1, 1], count), self.np_random.uniform(400, 1000, count)
        nearest = self.np_random.integers(count)
        sides[nearest], distances[nearest] = 2 * self.answer - 1, 200
        return {"own": np.float32([0]), "things": tuple(np.float32([sides, distances]).T)}


class PaddedNearest(Nearest):
    """The same, as a plain box."""

    observation_space = Box(-np.inf, np.inf, (24, 2))

    def view(self):
        things = super().view()["things"]
        return np.pad(things, [(0, 24 - len(things)), (0, 0)])


class Lock(gymnasium.Env):
    """Earns 1 for `length` right choices in a row. A wrong one goes back to the start."""

    observation_space, action_space = Discrete(13), Discrete(4)

    def __init__(self):
        self.length = 12

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.taken = 0
        return 0, {}

    def step(self, action):
        self.place, self.taken = self.place + 1 if action == self.place * 7 % 11 % 4 else 0, self.taken + 1
        return self.place, float(self.place >= self.length), self.place >= self.length, self.taken == 24, {}


class Wind(gymnasium.Env):
    """Earns up to 1 for pushing against the wind, which the reset reads."""

    observation_space, action_space = Box(-2, 2, (1,)), Box(-2, 2, (1,))

    def __init__(self):
        self.wind, self.gust = 1.0, 0.0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.felt = np.float32([self.wind])
        return self.felt, {}

    def step(self, action):
        return self.felt.copy(), 1 - abs(float(action[0] + self.felt[0]) + self.gust), True, False, {}


for task in (Corner, Pair, FaintCorner, DeepCorner, Recall, Nearest, PaddedNearest, Lock, Wind):
    gymnasium.register(f"{task.__name__}-v0", f"{__name__}:{task.__name__}")


def unpaid_cart_pole():
    return gymnasium.wrappers.TransformReward(gymnasium.make("CartPole-v1"), lambda _: 0.0)


gymnasium.register("UnpaidCartPole-v0", unpaid_cart_pole)
