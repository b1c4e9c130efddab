import numpy as np
import pytest

import tfue.rl
from tfue.errors import TfueError

GOOD = {"move": [0, 0], "jump": 0, "aim": [0, 0], "buttons": [0, 0, 0]}


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (GOOD | {"move": [0, 0, 0]}, r"the action 'move' must have the shape \(2,\), not \(3,\)"),
        (GOOD | {"move": 0.5}, r"the action 'move' must have the shape \(2,\), not \(\)"),
        (GOOD | {"move": "left"}, "the action 'move' must be numbers"),
        (GOOD | {"move": [0, np.nan]}, r"action 'move'\[1\] is NaN"),
        (GOOD | {"jump": 5}, "action 'jump' is 5, but must be a whole number from 0 to 4"),
        (GOOD | {"jump": -1}, "action 'jump' is -1"),
        (GOOD | {"aim": [0, 1.5]}, r"action 'aim'\[1\] is 1.5"),
        (GOOD | {"buttons": [0, 0, 2]}, r"action 'buttons'\[2\] is 2"),
        ({"move": [0, 0]}, "the action must be a dict of"),
    ],
)
def test_a_wrong_action_names_the_agent_and_costs_nothing(scripted, closing, action, cause):
    env = closing(tfue.rl.make(scripted, args=["echo"]))
    env.reset()
    with pytest.raises(TfueError, match=f"Agent écho in arena 0: {cause}"):
        env.step(action)
    assert env.step(GOOD | {"jump": 4})[0]["jump"] == 4


@pytest.mark.parametrize(
    ("world", "action", "cause"),
    [
        ("pendulum", np.zeros(2, np.float32), r"shape \(1,\), not \(2,\)"),
        ("pendulum", np.zeros((2, 1), np.float32), r"shape \(1,\), not \(2, 1\)"),
        ("pendulum", None, "must be numbers"),
        ("cartpole", np.zeros(2), r"shape \(\), not \(2,\)"),
        ("cartpole", "left", "must be numbers"),
        ("cartpole", 0.5, "whole number from 0 to 1"),
    ],
)
def test_a_wrong_plain_action_is_refused(closing, world, action, cause):
    env = closing(tfue.rl.make(world))
    env.reset()
    with pytest.raises(TfueError, match=cause):
        env.step(action)


def test_a_vector_of_actions_is_never_broadcast(closing):
    env = closing(tfue.rl.make_vec("cartpole", 4))
    env.reset()
    for actions in (np.zeros(1, int), np.zeros((4, 2)), [0, 0], 1):
        with pytest.raises(TfueError, match=r"The 4 agents of 'agent' \(cart and others\)"):
            env.step(actions)


@pytest.mark.parametrize(
    ("fault", "value", "cause"),
    [
        ("nan_observation", 1, "observation 'ticks' is NaN"),
        ("nan_reward", 1, "its reward is NaN"),
        ("extra_values", 1, "observation 'ticks' has 2 values, but is declared with 1"),
        ("missing_field", 1, "it gave 4 observations, but declares 5"),
        ("masked", 3, "its mask forbids every choice of action 'choice'"),
        ("action_ticks", 1e9, "its action is still running after 100000 ticks"),
    ],
)
@pytest.mark.parametrize("games", [1, 3])
def test_an_agents_fault_is_named_and_a_reset_recovers(scripted, fault, value, cause, games):
    with tfue.rl.connect(scripted, 3, args=["counter", "1"], games=games) as game:
        actions = {"agent": np.zeros(3)}
        game.reset()
        game.set(fault, value, arenas=[1])
        with pytest.raises(TfueError, match=f"Agent counter_0 in arena 1: {cause}"):
            game.step(actions)
        game.set(fault, 0)
        with pytest.raises(TfueError, match="Reset before the first step, and after an agent's error"):
            game.step(actions)
        game.reset()
        assert game.step(actions)["agent"].observations["ticks"].tolist() == [[1]] * 3


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("no-actions", "of its actions, none is declared"),
        ("same-field", "two are named 'ticks'"),
        ("empty-field", "'ticks' has no values"),
        ("bounds", "'move' has the bounds 1 to -1"),
        ("no-choices", "'choice' needs from 1 to"),
        ("other-spaces", "differ from those of first"),
        ("same-name", "another agent of this arena has the same name"),
    ],
)
def test_a_wrong_description_is_refused(scripted, fault, cause):
    with pytest.raises(TfueError, match=f"Agent (first|second) in arena 0: .*{cause}"):
        tfue.rl.connect(scripted, args=["malformed", fault])


def test_a_game_without_agents_says_so(scripted):
    with pytest.raises(TfueError, match="The game has no agents"):
        tfue.rl.make(scripted, args=["counter", "0"])


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("gravty", 1, "Neither cart nor any other agent exposes a property 'gravty'. Did you mean 'gravity'"),
        ("gravity", [1, 2, 3], "takes 1 number"),
        ("state", [1, 2], "takes 4 number"),
        ("gravity", "low", "takes 1 number"),
        ("gravity", np.nan, "cannot be set to nan"),
        ("pole_length", 0, "Agent cart in arena 0: 'pole_length' must be from 0.01"),
    ],
)
def test_a_wrong_property_changes_nothing(name, value, cause):
    with tfue.rl.connect("cartpole", 2) as game:
        before = [game.get(each).tolist() for each in game.properties]
        with pytest.raises(TfueError, match=cause):
            game.set(name, value)
        assert [game.get(each).tolist() for each in game.properties] == before


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: tfue.rl.make("cartpol"), r"no sample world \(cartpole, "),
        (lambda: tfue.rl.make("tag"), "Use tfue.rl.make_parallel"),
        (lambda: tfue.rl.make(__file__), "Cannot start"),
        (lambda: tfue.rl.make("cartpole", render_mode="human"), "None or 'rgb_array'"),
        (lambda: tfue.rl.make("cartpole", args=["-TfueProt=1"]), "The flag -TfueProt=1 is unknown"),
        (lambda: tfue.rl.make("cartpole", ticks_per_step=1.5), "`ticks_per_step` must be a whole number"),
        (lambda: tfue.rl.make("cartpole").step(0), "Reset before the first step"),
        (lambda: tfue.rl.make_vec("cartpole", 0), "`arenas` must be"),
        (lambda: tfue.rl.make("cartpole", args="/Game/Map"), "`args` must be a list"),
        (lambda: tfue.rl.make_vec("cartpole", 2, games=3), "3 games are too many"),
        (lambda: tfue.rl.make_vec("cartpole", 2, autoreset_mode="never"), "`autoreset_mode` is one of"),
        (lambda: tfue.rl.make_vec("cartpole", 2).reset(seed=[1]), "one for each of the 2 arenas"),
    ],
)
def test_a_wrong_call_names_its_cause(call, cause):
    with pytest.raises(TfueError, match=cause):
        call()
