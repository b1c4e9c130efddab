"""A game with any spaces, in which every step asks a question: repeat the cue, a number from 0 to 2."""

import dataclasses

import numpy as np

from tfue.rl import Batch, Field, Game, Group
from tfue.rl.layout import GameLayout
from tfue.rl.link import GameLink

EPISODE = 4
ARENAS = 8


def field(name, kind, shape=(), choices=(), low=-np.inf, high=np.inf, dtype=np.float32):
    return Field(name, kind, shape, np.dtype(dtype), np.full(shape, low, dtype), np.full(shape, high, dtype), choices)


CENTIMETRES = field("place", "box", (2,))  # far from zero, as in a game
UNIT = field("unit", "box", (1,))
NUMBER = field("number", "discrete", choices=(3,))
CAMERA = field("camera", "box", (36, 40, 3), low=0, high=255, dtype=np.uint8)
CROWD = dataclasses.replace(field("crowd", "box", (5, 3)), is_entity_list=True)
DEPTH = field("depth", "box", (36, 36, 1), low=0, high=500)

THROTTLE = field("throttle", "box", (1,), low=10, high=30)
CHOICE = field("choice", "discrete", choices=(3,))
DIALS = field("dials", "multi_discrete", (2,), choices=(5, 3))
SWITCHES = field("switches", "multi_binary", (2,))


def observation(of, cues):
    if of is CENTIMETRES:
        return np.stack([5000 + 100 * cues, np.full(len(cues), -300)], axis=1).astype(np.float32)
    if of is UNIT:
        return (cues[:, None] - 1).astype(np.float32)
    if of is NUMBER:
        return cues.astype(np.float32)
    if of is CROWD:
        return (
            (np.arange(5)[:, None] <= cues[:, None, None])
            * np.float32([1, 7, -2])
            * np.float32([[1, n, n] for n in range(5)])
        )
    pictures = np.zeros((len(cues), *of.shape), of.dtype)
    for picture, cue in zip(pictures, cues, strict=True):
        picture[4:20, 12 * cue : 12 * cue + 12, 0] = of.high.max()
    return pictures


def marks(of, answers, cues):
    """From 0 to 1 for each agent."""
    if of.kind == "box":
        assert (answers >= of.low).all() and (answers <= of.high).all()
        return np.maximum(1 - abs(answers[:, 0] - (14 + 6 * cues)) / 8, 0)
    assert (answers == answers.round()).all() and (answers >= 0).all() and (answers < (of.choices or 2)).all()
    return (answers == (cues % 2 if of.kind == "multi_binary" else cues)[:, None]).mean(axis=1)


class Quiz(GameLink):
    """A return of 1 is perfect. With masks, the choice after the right one is forbidden."""

    def __init__(self, observations, actions, has_masks=False):
        super().__init__("quiz", None)
        self.choices = [count for each in actions for count in each.choices] if has_masks else []
        self.group = Group("pupil", ("pupil",) * ARENAS, np.arange(ARENAS), observations, actions, sum(self.choices))
        self.layout = GameLayout((self.group,), ARENAS, {}, 1, 0.1)
        self.actions = [np.zeros((ARENAS, self.group.action_size), np.float32)]
        self.batches = [Batch({}, None, *[np.zeros(0)] * 5, {}, [])]

    def send_reset(self, seeds):
        self.random, self.steps = np.random.default_rng(abs(seeds)), 0
        self.ask(np.zeros(ARENAS))

    def send_step(self):
        answers = np.split(self.actions[0], np.cumsum([each.size for each in self.group.actions])[:-1], axis=1)
        for each, answer in zip(self.group.actions, answers, strict=True):
            if self.choices and each.choices:
                assert (answer != (self.cues[:, None] + 1) % 3).all(), "a forbidden choice was made"
        self.steps += 1
        rewards = np.mean([marks(*pair, self.cues) for pair in zip(self.group.actions, answers, strict=True)], axis=0)
        self.ask(rewards / EPISODE, has_ended=self.steps % EPISODE == 0)

    def ask(self, rewards, has_ended=False):
        batch, self.cues = self.batches[0], self.random.integers(3, size=ARENAS)
        batch.observations = {each.name: observation(each, self.cues) for each in self.group.observations}
        if self.choices:
            batch.masks = np.hstack([np.arange(count) != (self.cues[:, None] + 1) % 3 for count in self.choices])
        batch.rewards = rewards.astype(np.float32)
        batch.terminated = (np.arange(ARENAS) % 2 == 0) & has_ended
        batch.truncated = ~batch.terminated & has_ended
        batch.active = np.full(ARENAS, not has_ended or self.autoreset != "disabled")
        batch.clear_endings()
        if has_ended:
            batch.ended, batch.final_observations, batch.metrics = np.arange(ARENAS), batch.observations, [{}] * ARENAS

    def configure(self, autoreset, ticks, delta):
        self.autoreset = autoreset

    def start(self, arenas):
        pass

    def receive(self):
        pass


def quiz(observations, actions, has_masks=False):
    return Game([Quiz(tuple(observations), tuple(actions), has_masks)])
