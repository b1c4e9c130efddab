"""When the core calls an agent's hooks, and what the trainer gets from them."""

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence

import tfue.rl
from tfue.errors import TfueError


@pytest.fixture
def counters(scripted, closing):
    def connect(agents=1, arenas=1, **options):
        return closing(tfue.rl.connect(scripted, arenas, args=["counter", str(agents)], **options))

    return connect


def step(game, autoreset="same_step"):
    return game.step({"agent": np.zeros((len(game.groups["agent"].agents), 1))}, autoreset)["agent"]


def test_agents_end_once_each_at_their_own_steps_and_then_the_arena_resets(counters):
    game = counters(agents=3)
    game.set("end_tick", [3, 5, 9])
    batch = game.reset()["agent"]
    endings = []
    for number in range(1, 19):
        batch = game.step({"agent": np.where(batch.active, 0, np.nan)})["agent"]
        endings += [(number, row) for row in batch.ended]
        assert batch.rewards.tolist() == [(number - 1) % 9 < end for end in (3, 5, 9)]
    assert endings == [(3, 0), (5, 1), (9, 2), (12, 0), (14, 1), (18, 2)]


def test_pettingzoo_drops_each_agent_with_its_ending(scripted, closing):
    env = closing(tfue.rl.make_parallel(scripted, args=["counter", "3"]))
    env.reset(options={"properties": {"end_tick": [3, 5, 9]}})
    answered = []
    while env.agents:
        answered.append(len(env.step(dict.fromkeys(env.agents, 0))[0]))
    assert answered == [3, 3, 3, 2, 2, 1, 1, 1, 1]
    assert len(env.reset()[0]) == 3
    with pytest.raises(TfueError, match="Agent counter_1 in arena 0: it needs an action"):
        env.step({"counter_0": 0, "counter_2": 0})


def test_the_final_observation_is_that_of_the_ending_tick(counters):
    game = counters(arenas=2, ticks_per_step=8)
    game.set("end_tick", 3, arenas=[1])
    game.reset()
    batch = step(game)
    assert batch.ended.tolist() == [1]
    assert batch.final_observations["ticks"].tolist() == [[3]]
    assert batch.observations["ticks"].tolist() == [[8], [0]]
    assert batch.rewards.tolist() == [8, 3]
    assert batch.metrics == [{'ticks "lived"\n': 3}]


@pytest.mark.parametrize(
    ("settings", "steps", "is_terminated"),
    [({}, 20, False), ({"truncate_tick": 4}, 4, False), ({"end_tick": 20}, 20, True)],
)
def test_an_ending_is_either_a_termination_or_a_truncation(scripted, closing, settings, steps, is_terminated):
    env = closing(tfue.rl.make(scripted, args=["counter", "1"]))
    env.reset(options={"properties": settings})
    flags = [env.step(0)[2:4] for _ in range(steps)]
    assert flags == [(False, False)] * (steps - 1) + [(is_terminated, not is_terminated)]
    with pytest.raises(TfueError, match="Call reset"):
        env.step(0)


@pytest.mark.parametrize("games", [1, 2])
@pytest.mark.parametrize(
    ("mode", "ticks"),
    [("next_step", [1, 2, 0, 1, 2, 0, 1, 2]), ("same_step", [1, 0, 1, 0, 1, 0]), ("disabled", [1, 2, 1, 2, 1, 2])],
)
def test_every_auto_reset_mode_runs_three_episodes(scripted, closing, mode, ticks, games):
    env = closing(tfue.rl.make_vec(scripted, 2, args=["counter", "1"], autoreset_mode=mode, games=games))
    env.reset(options={"properties": {"end_tick": [1000, 2]}})
    seen, endings, is_waiting = [], 0, False
    while endings < 3:
        observations, _, terminated, _, infos = env.step([0, None] if is_waiting else np.zeros(2, int))
        seen.append(observations["ticks"][:, 0].tolist())
        endings += terminated[1]
        is_waiting = terminated[1] and mode == "next_step"
        if terminated[1] and mode == "same_step":
            assert (infos["_final_obs"].tolist(), infos["final_obs"][1]["ticks"]) == ([False, True], 2)
        if terminated[1] and mode == "disabled":
            with pytest.raises(TfueError, match="arena 1: its episode has ended"):
                env.step([0, None])
            env.reset(options={"reset_mask": terminated})
    assert seen == [[number + 1, tick] for number, tick in enumerate(ticks)]


def test_a_team_reward_reaches_the_living_agents_of_one_arena(counters):
    game = counters(agents=3, arenas=2)
    game.set("team_reward", [10, 0, 0], arenas=[0])
    game.set("end_tick", [9, 9, 1], arenas=[0])
    game.reset()
    assert step(game).rewards.tolist() == [11, 11, 11, 1, 1, 1]
    assert step(game).rewards.tolist() == [11, 11, 0, 1, 1, 1]


def test_one_agent_can_end_its_whole_arena(counters):
    game = counters(agents=2, arenas=2)
    game.set("end_arena_tick", [99, 1, 99, 99])
    game.reset()
    assert step(game).terminated.tolist() == [True, True, False, False]


def test_a_running_action_lengthens_the_step(counters):
    game = counters(arenas=2, ticks_per_step=2, delta=0.25)
    game.set("action_ticks", [0, 7])
    game.reset()
    observations = step(game).observations
    assert observations["clock"].tolist() == [[7, 1.75]] * 2
    assert observations["calls"].tolist() == [[1, 2, 1], [1, 7, 0]]


def test_all_sensors_show_one_tick_also_after_a_set_and_a_reset(counters):
    game = counters(arenas=2, ticks_per_step=3)
    game.reset()
    stepped = step(game)
    game.set("reward", 2)
    for batch in (stepped, game.reset(arenas=[])["agent"], game.reset(arenas=[1])["agent"], game.reset()["agent"]):
        assert {*batch.observations["clock"][:, 0], *batch.observations["picture"].ravel()} == {3}


def test_an_arenas_agents_share_each_episodes_seed(counters):
    game = counters(agents=2, arenas=2)
    first, second, again = (game.reset(seed)["agent"].observations["seed"][:, 0] for seed in (5, None, [6, 5]))
    assert first[0] == first[1] != first[2] == first[3]
    assert second[0] != first[0]
    assert again.tolist() == first[::-1].tolist()


def test_every_value_of_every_space_arrives_exactly_and_in_the_declared_order(scripted, closing):
    env = closing(tfue.rl.make(scripted, args=["echo"]))
    assert list(env.action_space.items()) == [
        ("move", spaces.Box(-1, 1, (2,))),
        ("jump", spaces.Discrete(5)),
        ("aim", spaces.MultiDiscrete([2, 7])),
        ("buttons", spaces.MultiBinary(3)),
    ]
    vector = closing(tfue.rl.make_vec(scripted, 3, args=["echo"]))
    for each in (env, vector):
        each.reset()
        each.action_space.seed(0)
        for _ in range(100):
            action = each.action_space.sample()
            seen, reward, *_ = each.step(action)
            assert seen in each.observation_space
            assert data_equivalence(seen, dict(action), exact=True)
            assert np.array_equal(reward, action["move"][..., 0])


def test_a_box_is_clipped_to_its_bounds(scripted, closing):
    env = closing(tfue.rl.make(scripted, args=["echo"]))
    env.reset()
    assert env.step(env.action_space.sample() | {"move": [-7, 1.5]})[0]["move"].tolist() == [-1, 1]


@pytest.mark.parametrize("open_env", [tfue.rl.make, lambda world: tfue.rl.make_vec(world, 2)], ids=["single", "vector"])
@pytest.mark.parametrize("world", ["pendulum", "collector"])
def test_a_later_step_does_not_change_earlier_results(open_env, world, closing):
    env = closing(open_env(world))
    env.reset(seed=0)
    env.action_space.seed(0)
    kept = env.step(env.action_space.sample())
    before = repr(kept)
    for _ in range(30):
        env.step(env.action_space.sample())
    assert repr(kept) == before


@pytest.mark.parametrize(("arenas", "floats"), [(15, 65536), (16, 65536), (17, 65536), (1, 16 << 20)])
def test_large_steps_pass_in_both_directions(scripted, arenas, floats):
    with tfue.rl.connect(scripted, arenas, args=["wide", str(floats)]) as game:
        game.reset()
        actions = np.arange(arenas * floats, dtype=np.float32).reshape(arenas, floats)
        assert np.array_equal(game.step({"agent": actions})["agent"].observations["all"], actions)


def test_a_step_beyond_the_limit_is_refused_by_name(scripted):
    with pytest.raises(TfueError, match="holds 8192 MiB, and the limit is 256 MiB"):
        tfue.rl.connect(scripted, args=["wide", str(1 << 30)])
