import pickle
import subprocess
import sys
import time

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import api_test, parallel_api_test
from pettingzoo.utils import parallel_to_aec

import tfue.rl
from tests.rl.conftest import seeded

TFUE = [sys.executable, "-m", "tfue"]


def trajectory(game, seed, steps=150, pause=0):
    random = np.random.default_rng(0)
    history = [game.reset(seed)]
    for _ in range(steps):
        actions = {name: random.integers(2, size=(len(g.agents), g.action_size)) for name, g in game.groups.items()}
        history.append(game.step(actions))
        time.sleep(pause)
    return [[(b.observations, b.rewards, b.ended, b.final_observations) for b in step.values()] for step in history]


ALL_AT_ONCE = [world for world in tfue.rl.SAMPLE_WORLDS if world != "tictactoe"]
SOLO_WORLDS = [world for world in tfue.rl.SAMPLE_WORLDS if world not in ("tag", "soccer", "tictactoe")]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("world", SOLO_WORLDS)
def test_gymnasium_accepts_the_world_and_makes_it_by_its_id(world, closing):
    check_env(env := closing(tfue.rl.make(world, render_mode="rgb_array")))
    assert env.spec.id == f"tfue/{world}-v0"
    seen, info = env.reset(seed=3)
    for other in (
        gymnasium.make(env.spec.id),
        gymnasium.make("tfue.rl:tfue/Game-v0", target=world),
        pickle.loads(pickle.dumps(env)),
    ):
        assert data_equivalence(closing(other).reset(seed=3)[0], seen)
    env.step(env.action_space.sample(mask=info.get("action_mask")))

    many = closing(gymnasium.make_vec(env.spec.id, 2))
    assert len(many.game.links) == 1
    assert data_equivalence(closing(pickle.loads(pickle.dumps(many))).reset(seed=3)[0], many.reset(seed=3)[0])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("world", ALL_AT_ONCE)
def test_pettingzoo_accepts_the_world(world, closing):
    parallel_api_test(env := seeded(closing(tfue.rl.make_parallel(world))), num_cycles=300)
    api_test(parallel_to_aec(seeded(closing(pickle.loads(pickle.dumps(env))))), num_cycles=50)


def test_a_spec_holds_no_token(closing):
    assert "secret" not in closing(tfue.rl.make("cartpole", token="secret")).spec.to_json()


def test_a_vector_env_s_masks_are_those_of_gymnasium_s_own(closing):
    ours = closing(tfue.rl.make_vec("collector", 2))
    theirs = closing(gymnasium.vector.SyncVectorEnv([lambda: tfue.rl.make("collector")] * 2))
    for env in (ours, theirs):
        env.reset(seed=0)
    np.testing.assert_equal(
        *(list(env.step(np.array([[1, 0, 1], [0, 0, 0]]))[4]["action_mask"]) for env in (ours, theirs))
    )
    assert ours.action_masks()[:, -1].tolist() == [False, True]


def test_the_hallway_shows_its_sign_only_at_the_start_and_pays_for_following_it(closing):
    env = closing(tfue.rl.make("hallway"))
    for seed in range(6):
        sign = env.reset(seed=seed)[0][0]
        assert [env.step(0)[0].tolist() for _ in range(10)] == [[0, 0]] * 9 + [[0, 1]]
        assert env.step(1)[1:3] == (sign, True) and abs(sign) == 1


@pytest.mark.parametrize(("world", "original"), [("cartpole", "CartPole-v1"), ("pendulum", "Pendulum-v1")])
def test_the_classic_worlds_follow_gymnasiums_own(world, original, closing):
    ours, theirs = closing(tfue.rl.make(world)), gymnasium.make(original)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    ours.action_space.seed(0)
    for seed in range(5):
        theirs.reset(seed=seed)
        ours.reset()
        ours.game.set("state", theirs.unwrapped.state)
        is_over = False
        while not is_over:
            action = ours.action_space.sample()
            got, expected = ours.step(action), theirs.step(action)
            # Gymnasium rounds the torque's term to float32, and a pendulum near the top magnifies that.
            ours.game.set("state", theirs.unwrapped.state)
            np.testing.assert_allclose([*got[0], got[1]], [*expected[0], expected[1]], rtol=1e-6, atol=1e-6)
            assert got[2:4] == expected[2:4]
            is_over = any(got[2:4])


@pytest.mark.parametrize("world", tfue.rl.SAMPLE_WORLDS)
def test_one_seed_gives_one_trajectory_at_any_speed_and_in_any_number_of_processes(world):
    with tfue.rl.connect(world, 3) as game, tfue.rl.connect(world, 3, games=2) as split:
        first = trajectory(game, 7)
        assert data_equivalence(first, trajectory(game, 7, pause=0.001), exact=True)
        assert data_equivalence(first, trajectory(split, 7), exact=True)
        assert not data_equivalence(first, trajectory(game, 8))


def test_collector_can_be_won_from_its_camera_and_its_rays_agree(closing):
    env = closing(tfue.rl.make("collector"))
    seen, _ = env.reset(seed=1, options={"properties": {"hazards": 0}})
    total, is_over, sightings = 0, False, 0
    while not is_over:
        rows, columns = (seen["camera"] == [255, 205, 50]).all(axis=2).nonzero()
        gold = ((columns - 23.5) + 1j * (17.5 - rows)) / 4  # metres from the agent
        distance, is_coin, _ = seen["rays"].reshape(16, 3).T
        for ray in np.flatnonzero((is_coin > 0) & (distance < 0.5)):
            assert min(abs(gold - 8 * distance[ray] * np.exp(1j * ray * np.pi / 8))) < 0.4
            sightings += 1
        way = min(gold, key=abs, default=1)
        way /= abs(way)
        seen, reward, _, is_over, info = env.step([round(way.imag) % 3, round(way.real) % 3, 0])
        total += reward
    assert sightings > 100
    assert info["metrics"] == {"coins": total, "success": 1}


def test_collector_masks_walls_and_a_spent_dash(closing):
    env = closing(tfue.rl.make("collector"))
    assert np.concatenate(env.reset(seed=0)[1]["action_mask"]).all()
    assert [each.tolist() for each in env.step([1, 0, 1])[4]["action_mask"]] == [[1, 1, 1], [1, 1, 1], [1, 0]]
    for _ in range(40):
        env.step([1, 2, 0])
    assert env.action_masks().tolist() == [1, 0, 1, 1, 1, 0, 1, 1]


def test_chasers_share_the_reward_for_each_runner(closing):
    env = closing(tfue.rl.make_parallel("tag"))
    seen, _ = env.reset(seed=3)
    tagged = []
    while env.agents:
        x, y = seen["chaser_0"][2:4]
        chase = (3 if x > 0 else 4) if abs(x) > abs(y) else (1 if y > 0 else 2)
        seen, rewards, terminated, _, infos = env.step(dict.fromkeys(env.agents, 0) | {"chaser_0": chase})
        now = [name for name in terminated if terminated[name] and name.startswith("runner")]
        assert rewards["chaser_0"] == rewards["chaser_1"] == pytest.approx(len(now), abs=0.02)
        tagged += now
    assert sorted(tagged) == ["runner_0", "runner_1", "runner_2"]
    assert infos["chaser_1"]["metrics"] == {"tags": 3, "success": 1}


@pytest.mark.parametrize("world", ALL_AT_ONCE)  # An empty board looks like any other.
def test_each_arena_renders_its_own_picture(world):
    with tfue.rl.connect(world, 2, games=2) as game:
        game.reset(0)
        first, second = game.render(0), game.render(1)
    assert (first.dtype, first.shape[2]) == (np.uint8, 3)
    assert (first != second).any()


def test_the_world_command_waits_for_a_trainer(running, closing):
    world = running(*TFUE, "world", "cartpole", "--arenas", "5", "--port", "0")
    assert closing(tfue.rl.make_vec(world.address)).reset()[0].shape == (5, 4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cartpol"], "There are: cartpole pendulum collector tag hallway"),
        (["tag", "--port", "70000"], "from 0 to 65535"),
        (["tag", "--arenas", "-1"], "whole number"),
    ],
)
def test_the_world_command_names_a_mistake(arguments, cause):
    result = subprocess.run([*TFUE, "world", *arguments], capture_output=True, text=True)
    assert result.returncode == 2
    assert cause in result.stderr
