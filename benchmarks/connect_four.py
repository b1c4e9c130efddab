"""Plays a policy file on PettingZoo's Connect Four with ONNX Runtime alone, so that no code of ours is the judge."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from pettingzoo.classic import connect_four_v3

Player = Callable[[dict[str, Any], np.random.Generator], int]


def random_player(seen: dict[str, Any], random: np.random.Generator) -> int:
    return int(random.choice(np.flatnonzero(seen["action_mask"])))


def tactical_player(seen: dict[str, Any], random: np.random.Generator) -> int:
    """Wins if it can, else blocks if it must, and else plays at random."""
    board = seen["observation"]
    for whose in range(2):  # its own pieces come first
        for column in np.flatnonzero(seen["action_mask"]).tolist():
            if _makes_four(board[..., whose].tolist(), 5 - int(board[:, column].sum()), column):
                return column
    return random_player(seen, random)


def exported_player(file: Path) -> Player:
    """It takes the likeliest move."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(file, options)

    def play(seen: dict[str, Any], _: np.random.Generator) -> int:
        feeds = {"obs": seen["observation"][None].astype(np.float32), "masks": seen["action_mask"][None] != 0}
        return int(session.run(["actions"], feeds)[0].item())

    return play


def share_won(player: Player, opponent: Player, games: int) -> float:
    """It moves first in every other game. A draw is not a win."""
    env, random, won = connect_four_v3.env(), np.random.default_rng(0), 0
    for game in range(games):
        env.reset()
        own = env.possible_agents[game % 2]
        while not any(env.terminations.values()):
            agent = env.agent_selection
            env.step((player if agent == own else opponent)(env.observe(agent), random))
        won += env.rewards[own] > 0
    return won / games


def _makes_four(pieces: list[list[int]], row: int, column: int) -> bool:
    def run(down: int, across: int) -> int:
        places = ((row + step * down, column + step * across) for step in range(1, 5))
        return next(
            count
            for count, (y, x) in enumerate(places)
            if count == 3 or not (0 <= y < 6 and 0 <= x < 7 and pieces[y][x])
        )

    return any(run(down, across) + run(-down, -across) >= 3 for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)))
