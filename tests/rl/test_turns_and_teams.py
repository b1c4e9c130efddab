"""PettingZoo's interfaces on games with turns and respawns, and the worlds that have those."""

import sys
import types

import numpy as np
import pytest
from gymnasium.spaces import Discrete
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import tfue.rl
from tests.rl.conftest import seeded
from tfue.errors import TfueError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")

CONNECT_FOUR = "pettingzoo:pettingzoo.classic.connect_four_v3"


@pytest.mark.parametrize("target", ["soccer", "tag", "tictactoe", CONNECT_FOUR])
def test_pettingzoo_accepts_the_turn_by_turn_interface(target, closing):
    api_test(seeded(closing(tfue.rl.make_aec(target))), 700)


def test_connect_four_plays_as_the_original_does(closing):
    from pettingzoo.classic import connect_four_v3

    ours, original, random = closing(tfue.rl.make_aec(CONNECT_FOUR)), connect_four_v3.env(), np.random.default_rng(0)
    for seed in range(5):
        ours.reset(seed)
        original.reset(seed)
        while original.agents:
            if original.terminations[original.agent_selection]:  # The order of those who have ended is free.
                assert ours.rewards == original.rewards and all(ours.terminations.values())
                break
            (observation, *result, info), (expected, *wanted, _) = ours.last(), original.last()
            assert (ours.agent_selection, result) == (original.agent_selection, wanted)
            np.testing.assert_equal(
                [observation, info["action_mask"]], [expected["observation"], expected["action_mask"]]
            )
            ours.step(action := random.choice(np.flatnonzero(info["action_mask"])))
            original.step(action)


def test_soccer_players_fall_respawn_and_share_their_team_s_rewards(closing):
    game, random = closing(tfue.rl.connect("soccer", 64)), np.random.default_rng(0)
    game.reset(0)
    batches = [game.step({"player": random.integers(10, size=(256, 1))})["player"] for _ in range(450)]
    rewards, active = (
        np.array([getattr(each, name) for each in batches]).reshape(-1, 64, 4) for name in ("rewards", "active")
    )
    assert np.array_equal(rewards, rewards[..., :1] * [1, 1, -1, -1])
    assert (abs(rewards[1:][~active[:-1]]) > 0.5).any()
    endings = np.array([each.terminated | each.truncated for each in batches]).reshape(active.shape)
    assert (~active[:-1] & active[1:] & ~endings[1:]).any()
    assert np.array_equal(endings.all(axis=2), endings.any(axis=2))
    outcomes = [metrics["outcome"] for each in batches for metrics in each.metrics[::4]]
    assert outcomes.count(1) == pytest.approx(outcomes.count(-1), rel=0.5) and 0 in outcomes


def test_a_fallen_agent_stays_in_the_parallel_interface_and_needs_no_action(closing):
    env, falls = closing(tfue.rl.make_parallel("soccer")), 0
    for seed in range(50):
        _, infos = env.reset(seed=seed)
        random = np.random.default_rng(seed)
        while env.agents:
            assert len(env.agents) == 4
            playing = [agent for agent in env.agents if infos[agent].get("in_play", True)]
            falls += len(playing) < 4
            *_, infos = env.step({agent: random.integers(10) for agent in playing})
    assert falls > 0


def test_random_play_does_not_open_the_vault(closing):
    game, random = closing(tfue.rl.connect("vault", 1000)), np.random.default_rng(0)
    game.reset(0)
    assert sum(game.step({"agent": random.integers(5, size=(1000, 1))})["agent"].rewards.sum() for _ in range(450)) == 0


def test_the_way_out_of_the_dark_can_be_found_by_ear(closing):
    env, successes = closing(tfue.rl.make("chimes")), 0
    for seed in range(20):
        heard, info = env.reset(seed=seed)
        while not info:
            heard, *_, info = env.step(heard[:, 1].argmax())
        successes += info["metrics"]["success"]
    assert successes >= 15


def test_an_environment_on_a_running_game_has_a_spec_whose_copy_takes_over(native, running, closing):
    address = running(native("tfue-player"), "world", "cartpole", "-TfuePort=0").address
    check_env(env := closing(tfue.rl.make(address)))
    copy = closing(env.spec.make())
    first, _ = copy.reset(seed=1)
    with pytest.raises(tfue.rl.GameLostError):
        env.step(0)
    copy.close()
    assert np.array_equal(env.reset(seed=1)[0], first)


@pytest.fixture
def faulty(closing, monkeypatch):
    """faulty(turns, after_step) connects to an environment of two agents, which `after_step` meddles with."""

    def connect(turns, after_step):
        env = types.SimpleNamespace(possible_agents=["a", "b"], starters=["a", "b"], close=lambda: None)
        env.unwrapped, env.agent_selection = env, "a"
        env.observation_space = env.action_space = lambda _: Discrete(2)

        def reset(seed):
            env.agents = list(env.starters)
            return dict.fromkeys(env.agents, 1), {}

        def step(_):
            after_step(env)
            return dict.fromkeys(env.agents, 1), {}, {}, {}, {}

        env.reset, env.step, env.last = reset, step, lambda: (1, 0, False, False, {})
        monkeypatch.setitem(
            sys.modules, "faulty", types.SimpleNamespace(**{"env" if turns else "parallel_env": lambda: env})
        )
        (game := closing(tfue.rl.connect("pettingzoo:faulty"))).reset()
        return lambda: game.step({"a": [[0]], "b": [[0]]})

    return connect


@pytest.mark.parametrize("turns", [False, True])
def test_python_agents_that_all_leave_end_and_an_environment_that_stays_empty_is_an_error(faulty, turns):
    step = faulty(turns, lambda env: (env.agents.clear(), env.starters.clear()))
    batch = step()["a"]
    assert batch.terminated.all() and batch.final_observations["observation"].tolist() == [1]
    with pytest.raises(TfueError, match="no agent to decide for 10000 steps"):
        for _ in range(10_001):
            step()


def test_a_python_agent_that_is_not_a_possible_one_is_named(faulty):
    with pytest.raises(TfueError, match="Agent c in arena 0: it is not one of the `possible_agents`"):
        faulty(False, lambda env: env.agents.append("c"))()
