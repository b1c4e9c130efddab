"""`gym:` and `pettingzoo:` targets, beside the environments themselves."""

import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import tfue.rl
from tfue.errors import TfueError
from tfue.rl.targets import is_built_in


class Mirror(gymnasium.Env):
    """Observes its last action."""

    def __init__(self, space, reply=None):
        self.observation_space = self.action_space = space
        self.reply = reply

    def reset(self, *, seed=None, options=None):
        return self.observation_space.sample(), {}

    def step(self, action):
        assert action in self.action_space
        return self.reply or (action, 0, False, False, {})


@pytest.fixture
def mirror(closing):
    def connect(space, reply=None, **options):
        gymnasium.register("Mirror-v0", lambda: Mirror(space, reply), disable_env_checker=True)
        game = closing(tfue.rl.connect("gym:Mirror-v0", **options))
        game.reset()
        return game

    yield connect
    gymnasium.registry.pop("Mirror-v0", None)


@pytest.mark.parametrize("mode", ["SameStep", "NextStep"])
@pytest.mark.parametrize("name", ["CartPole-v1", "Pendulum-v1", "FrozenLake-v1"])
def test_copies_play_as_gymnasium_s_own_vector_env(name, mode, closing):
    ours = closing(tfue.rl.make_vec(f"gym:{name}", 3, autoreset_mode=mode))
    theirs = closing(gymnasium.make_vec(name, 3, "sync", vector_kwargs={"autoreset_mode": mode}))
    assert ours.action_space == theirs.action_space and ours.observation_space == theirs.observation_space
    np.testing.assert_array_equal(ours.reset(seed=5)[0], theirs.reset(seed=5)[0])
    theirs.action_space.seed(0)
    for _ in range(250):
        actions = theirs.action_space.sample()
        (*got, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        for one, other in zip(got, expected, strict=True):
            np.testing.assert_allclose(one, other, rtol=1e-6)
        np.testing.assert_equal(list(info.get("final_obs", [])), list(their_info.get("final_obs", [])))


def test_nested_spaces_with_their_own_starts_and_types_come_back_as_they_went(mirror):
    inner = spaces.Tuple([spaces.Discrete(3, start=-1), spaces.MultiDiscrete([[2, 3]], start=[[5, 1]])])
    game = mirror(
        spaces.Dict(
            a=inner, b=spaces.MultiBinary(2), c=spaces.Box(0, 9, (), np.int32), d=spaces.Box(-1, 1, (1, 2), float)
        )
    )
    seen = game.step({"agent": [[2, 1, 2, 0, 1, 6.8, 0.5, -7]]})["agent"].observations
    assert {name: each[0].tolist() for name, each in seen.items()} == {
        "a.0": 2,
        "a.1": [1, 2],
        "b": [0, 1],
        "c": 7,
        "d": [[0.5, -1]],
    }


def test_masks_and_properties_are_the_environment_s_own(closing):
    ours, theirs = closing(tfue.rl.make("gym:Taxi-v4")), gymnasium.make("Taxi-v4")
    np.testing.assert_equal(*(env.reset(seed=1)[1]["action_mask"] for env in (ours, theirs)))
    game = closing(tfue.rl.connect("gym:CartPole-v1", 2))
    game.set("gravity", 0.5, [1])
    assert game.get("gravity").ravel().tolist() == [9.8, 0.5]


def test_players_take_turns_and_all_hear_of_the_end(closing):
    game = closing(tfue.rl.connect("pettingzoo:pettingzoo.classic.connect_four_v3"))
    batches = game.reset(0)
    assert [field.name for field in game.groups["player_0"].observations] == ["observation"]
    for turn in range(7):
        assert [each.active[0] for each in batches.values()] == [turn % 2 == 0, turn % 2 == 1]
        batches = game.step({"player_0": [[0]], "player_1": [[1]]})
    assert [(each.rewards[0], each.terminated[0]) for each in batches.values()] == [(1, True), (-1, True)]
    for _ in range(6):
        batches = game.step({"player_0": [[3]], "player_1": [[3]]})
    assert batches["player_0"].masks.tolist() == [[True, True, True, False, True, True, True]]


def test_turns_do_not_pass_for_a_parallel_environment(closing):
    with pytest.raises(TfueError, match="take turns"):
        closing(tfue.rl.make_parallel("pettingzoo:pettingzoo.classic.tictactoe_v3")).reset()


def test_the_numbers_of_an_ending_s_info_are_its_metrics(mirror):
    info = {"is_success": np.True_, "metrics": {"laps": 3, "track": "oval"}}
    game = mirror(spaces.Discrete(2), (0, 0, True, False, info))
    assert game.step({"agent": [[0]]})["agent"].metrics == [{"success": 1, "laps": 3}]


def test_like_agents_of_a_parallel_environment_are_one_group(closing):
    game = closing(tfue.rl.connect("pettingzoo:pettingzoo.classic.rps_v2", 2))
    game.reset()
    assert game.step({"player": [[0], [1], [2], [2]]})["player"].rewards.tolist() == [-1, 1, 0, 0]


def test_a_module_in_the_current_folder_is_found_but_no_checkpoint_may_name_one(tmp_path, monkeypatch, closing):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each not in ("", ".")])
    Path("own_task.py").write_text(
        "import gymnasium\ngymnasium.register('Own-v0', gymnasium.spec('CartPole-v1').entry_point)"
    )
    assert closing(tfue.rl.make("gym:own_task:Own-v0")).reset()[0].shape == (4,)
    targets = [
        "gym:Own-v0",
        "pettingzoo:pettingzoo.classic.go_v5",
        "gym:own_task:Own-v0",
        "pettingzoo:own_task",
        "host:1",
    ]
    assert list(map(is_built_in, targets)) == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("gym:CartPol-v1", {}, "Did you mean: `CartPole`"),
        ("gym:no_such_module:A-v0", {}, "No module named 'no_such_module'"),
        ("pettingzoo:json", {}, "neither `parallel_env` nor `env`"),
        ("gym:CartPole-v1", {"args": ["map"]}, "runs in Python"),
        ("gym:CartPole-v1", {"ticks_per_step": 2}, "no ticks per step"),
        ("gym:CartPole-v1", {"timeout": 60}, "`timeout` and `token` are for a game in another process"),
        ("CartPole-v1", {}, "Write gym:ID"),
    ],
)
def test_a_target_that_cannot_work_is_named(target, options, cause):
    with pytest.raises(TfueError, match=cause):
        tfue.rl.connect(target, **options)


@pytest.mark.parametrize(
    ("reply", "action", "cause"),
    [
        (None, 2, r"its action \[2.\] is not in Discrete\(2\)"),
        (None, np.nan, "is not in Discrete"),
        ((0, np.inf, False, False, {}), 0, "its reward has a NaN or an infinity"),
        ((np.nan, 0, True, False, {}), 0, "its observation has a NaN"),
        (([0, 1], 0, False, False, {}), 0, "'observation' does not fit its space"),
    ],
)
def test_a_wrong_action_or_reply_is_named(mirror, reply, action, cause):
    with pytest.raises(TfueError, match=f"Agent agent in arena 0: .*{cause}"):
        mirror(spaces.Discrete(2), reply).step({"agent": [[action]]})


def test_a_space_with_no_fields_and_a_list_that_is_too_long_are_refused(mirror):
    with pytest.raises(TfueError, match="It must be made of Box"):
        mirror(spaces.Text(5))
    with (
        pytest.raises(TfueError, match="`max_entities` is 1"),
        tfue.rl.connect("gym:tests.training.tasks:Nearest-v0", 8, max_entities=1) as game,
    ):
        game.reset(0)


class Scripted(gymnasium.Env):
    """Gives the same infos in every episode, and is paid its `wind` for each of `size` things."""

    observation_space = spaces.Discrete(1)

    def __init__(self, action_space, first, later):
        self.action_space, self.first, self.later = action_space, first, later
        self.size, self.wind = 1, 0

    def reset(self, *, seed=None, options=None):
        self.fuel = 1.0
        return 0, self.first

    def step(self, action):
        return 0, self.wind * len(range(self.size)), False, False, self.later


@pytest.fixture
def scripted(closing):
    def connect(space=None, first=None, later=None):
        infos = [{} if each is None else {"action_mask": each} for each in (first, later)]
        space = spaces.Discrete(2) if space is None else space
        gymnasium.register("Scripted-v0", lambda: Scripted(space, *infos), disable_env_checker=True)
        return closing(tfue.rl.connect("gym:Scripted-v0", 2))

    yield connect
    gymnasium.registry.pop("Scripted-v0", None)


TWO_AND_THREE = spaces.Dict([("z", spaces.Discrete(2)), ("b", spaces.Box(0, 1)), ("a", spaces.Discrete(3))])


@pytest.mark.parametrize(
    ("space", "mask"),
    [
        (TWO_AND_THREE, {"a": np.int8([0, 1, 1]), "b": None, "z": [1, 1]}),
        (TWO_AND_THREE, {"a": (0, 1, 1)}),
        (TWO_AND_THREE, [True, True, False, True, True]),
        (spaces.Tuple([spaces.Discrete(2), spaces.Discrete(3)]), (None, np.int8([0, 1, 1]))),
        (spaces.MultiDiscrete([2, 3]), [[1, 1], [0, 1, 1]]),
    ],
)
def test_a_mask_is_matched_with_the_parts_of_its_action_space(scripted, space, mask):
    assert scripted(space, mask).reset()["agent"].masks[0].tolist() == [True, True, False, True, True]


@pytest.mark.parametrize(
    ("space", "first", "later", "cause"),
    [
        (spaces.Discrete(2), None, [0, 1], "the first reset gave none"),
        (spaces.Discrete(2), [-np.inf, 0], None, "1 for an allowed choice"),
        (spaces.Discrete(2), [1, 1, 1], None, "3 entries for 2 choices"),
        (spaces.MultiBinary(1), [1], None, "only Discrete and MultiDiscrete"),
        (spaces.MultiDiscrete([2, 3]), ([1, 1, 1], [1, 1]), None, r"its parts have \[3, 2\] entries"),
        (TWO_AND_THREE, {"y": [1, 1]}, None, "no action 'y'"),
    ],
)
def test_a_mask_that_cannot_be_obeyed_is_refused(scripted, space, first, later, cause):
    game = scripted(space, first, later)
    with pytest.raises(TfueError, match=cause):
        game.reset()
        game.step({"agent": [[0], [0]]})


def test_a_property_that_a_reset_overwrites_is_refused(scripted):
    game = scripted()
    game.set("fuel", 3)
    with pytest.raises(TfueError, match=r"'fuel' was set to 3\.0, but .* after a reset it is 1\.0"):
        game.reset()


def test_an_int_takes_a_fraction_and_is_named_if_the_environment_cannot(scripted):
    game = scripted()
    game.set("wind", 0.5)
    game.set("size", 2.5)
    game.set("size", 3)
    game.reset()
    assert game.step({"agent": [[0], [0]]})["agent"].rewards.tolist() == [1.5, 1.5]
    game.set("size", 2.5)
    with pytest.raises(TfueError, match=r"whole numbers? .*'size' .*2\.5.*`stages`"):
        game.step({"agent": [[0], [0]]})


def test_a_class_attribute_is_a_property_of_each_copy(closing):
    ours, theirs = closing(tfue.rl.connect("gym:Acrobot-v1", 2)), gymnasium.make("Acrobot-v1")
    ours.set("LINK_MASS_1", 3, [0])
    theirs.unwrapped.LINK_MASS_1 = 3
    ours.reset([0, 0])
    theirs.reset(seed=0)
    heavy, usual = ours.step({"agent": [[0], [0]]})["agent"].observations["observation"]
    assert heavy.tolist() == theirs.step(0)[0].tolist() != usual.tolist()


def test_parts_that_would_share_a_name_are_refused(mirror):
    with pytest.raises(TfueError, match=r"2 parts of the observation space would be named 'a\.b'"):
        mirror(spaces.Dict({"a.b": spaces.Discrete(2), "a": spaces.Dict(b=spaces.Discrete(2))}))
