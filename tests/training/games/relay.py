"""The scout decides once: to fall for the team, at a cost, or not. Long after, the team earns 1 if it fell."""

from gymnasium.spaces import Discrete
from pettingzoo import AECEnv

STEPS_OF_THE_RUNNER = 20


class Relay(AECEnv):
    possible_agents = ("scout", "runner")

    def observation_space(self, agent):
        return Discrete(2)

    def action_space(self, agent):
        return Discrete(2)

    def observe(self, agent):
        return 0

    def reset(self, seed=None, options=None):
        self.agents, self.agent_selection, self.taken = list(self.possible_agents), "scout", 0
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.rewards, self.infos = dict(self._cumulative_rewards), {agent: {} for agent in self.agents}
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))

    def step(self, action):
        if action is None:
            return self._was_dead_step(action)
        if self.agent_selection == "scout":
            self.has_fallen = action == 1
            self._cumulative_rewards["scout"] = -0.2 * self.has_fallen
        self.agent_selection, self.taken = "runner", self.taken + 1
        for agent in self.agents if self.taken > STEPS_OF_THE_RUNNER else ():
            self._cumulative_rewards[agent] += float(self.has_fallen)
            self.terminations[agent] = True


env = Relay
