"""Both choose at once. A lunge beats the four weak moves, and loses to a parry, which draws with all else.

So a lunge is best against random play, and only a parry cannot be beaten.
"""

from gymnasium.spaces import Discrete
from pettingzoo import ParallelEnv

LUNGE, PARRY = 0, 1


def beats(one, other):
    return (one == LUNGE and other > PARRY) or (one, other) == (PARRY, LUNGE)


class Duel(ParallelEnv):
    possible_agents = ("fencer_0", "fencer_1")

    def observation_space(self, agent):
        return Discrete(2)

    def action_space(self, agent):
        return Discrete(6)

    def reset(self, seed=None, options=None):
        self.agents = list(self.possible_agents)
        return dict.fromkeys(self.agents, 0), {}

    def step(self, actions):
        (first, second), (one, other), self.agents = actions, actions.values(), []
        reward = float(beats(one, other)) - beats(other, one)
        each = [dict.fromkeys(actions, value) for value in (0, True, False)]
        return each[0], {first: reward, second: -reward}, each[1], each[2], {}


parallel_env = Duel
