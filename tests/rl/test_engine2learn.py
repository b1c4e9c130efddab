import numpy as np
import pytest

from tfue.locations import player_program
from tfue.rl import UE4Env


@pytest.fixture
def connected(running):
    envs = []

    def connect(*command):
        envs.append(UE4Env(int(running(*command, "-TfuePort=0").address.rpartition(":")[2])))
        envs[-1].connect()
        return envs[-1]

    yield connect
    for env in envs:
        env.disconnect()


def test_input_mappings_move_the_agent(connected):
    env = connected(player_program(), "world", "collector")
    assert set(env.action_space) == {"MoveForward", "MoveRight", "Dash"}

    def distance_to_east_wall(**inputs):
        env.seed(5)
        assert env.reset() in env.observation_space
        env.set([("collector:hazards", 0), ("collector:coin_radius", 0.01)])
        return env.step(delta_time=0.05, num_ticks=2, **inputs)["collector:rays"][0] * 8

    still = distance_to_east_wall()
    assert distance_to_east_wall(axes=("MoveRight", 1.0)) == pytest.approx(still - 0.45)
    assert distance_to_east_wall(axes=[("MoveRight", -1.0)]) == pytest.approx(still + 0.45)
    assert distance_to_east_wall(axes=("MoveRight", 1), actions=("Dash", True)) == pytest.approx(still - 1.125)
    with pytest.raises(KeyError, match="no input named 'Jump'"):
        env.step(actions=("Jump", True))


def test_set_matches_by_prefix_adds_when_relative_and_takes_no_time(connected):
    env = connected(player_program(), "world", "cartpole")
    env.reset()
    env.set(("ca:state", [1, 0, 0, 0]))
    np.testing.assert_allclose(env.set([("cart:state", [0.5, 0, 0.1, 0], True)])["cart:state"], [1.5, 0, 0.1, 0])
    with pytest.raises(RuntimeError, match="No exposed property matches 'pole:state'"):
        env.set(("pole:state", [0, 0, 0, 0]))


def test_each_step_chooses_its_ticks_and_reports_its_reward(connected, scripted):
    env = connected(scripted, "counter", "2")
    env.set(("counter_1:reward", 10))
    assert env.step(delta_time=0.25, num_ticks=8)["counter_1:clock"].tolist() == [8, 2]
    assert (env.reward, env.is_terminal) == (88, False)
    assert env.step()["counter_0:clock"].tolist() == [9, 2.5]
    with pytest.raises(RuntimeError, match="ticks"):
        env.step(num_ticks=0)


def test_connecting_twice_or_not_at_all_is_an_error(connected):
    env = connected(player_program(), "world", "pendulum")
    with pytest.raises(RuntimeError, match="Already connected"):
        env.connect()
    env.disconnect()
    with pytest.raises(RuntimeError, match="Call connect first"):
        env.reset()
    env = UE4Env("localhost", env.port)
    env.connect()
    assert env.step(axes=("torque", 2.0))["pendulum:state"].shape == (3,)
    env.disconnect()
