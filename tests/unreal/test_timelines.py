"""Agents that come and go, take turns and are recorded: from the Unreal classes on the stand-in engine to Python."""

import contextlib
import shlex
import subprocess
import sys

import minari
import numpy as np
import pytest

import tfue.rl
from tests.unreal.test_training import STARTER
from tfue.cli.main import main
from tfue.errors import TfueError
from tfue.rl.episodes import EpisodeTracker

TICK, SPEED, LEVEL, RESETS, APPLIED = range(5)  # an agent's observation
PAIR = "0 spawn blue_0, 0 spawn blue_1"


@pytest.fixture
def timeline(native, monkeypatch):
    """timeline(events) gives the arguments that make Python start the game of cases/TimelineCases.cpp."""

    def arguments(events, **options):
        monkeypatch.setenv("TIMELINE", " ".join(" ".join([*each.split(), "0", "0"][:4]) for each in events.split(",")))
        for name, value in options.items():
            monkeypatch.setenv(name.upper(), str(int(value)))
        return ["-c", STARTER, str(native("unreal-cases")), "TimelineGame"]

    return arguments


@pytest.fixture
def start(timeline):
    with contextlib.ExitStack() as stack:

        def connect(events, interface=tfue.rl.connect, relaunches=0, **options):
            made = interface(sys.executable, args=timeline(events, **options), relaunches=relaunches)
            return stack.enter_context(contextlib.closing(made))

        yield connect


def step(game, autoreset="same_step"):
    return game.step({"agent": np.zeros((len(game.groups["agent"].agents), 1))}, autoreset)["agent"]


def play(game, steps):
    """The batches, and a word for each row with a letter for each step: active, waiting, Terminated or Cut short."""
    game.reset()
    batches = [step(game) for _ in range(steps)]
    letters = [np.select([each.terminated, each.truncated, each.active], ["T", "C", "a"], ".") for each in batches]
    return batches, ["".join(row) for row in np.transpose(letters)]


def rewards_of(batches):
    return np.array([each.rewards for each in batches]).T.tolist()


@pytest.mark.parametrize("fall", ["out", "destroy"])
def test_one_that_falls_shares_its_team_s_later_reward(start, fall):
    events = f"{PAIR}, 0 spawn red_0, 2 reward blue_0 -1, 2 {fall} blue_0, 4 team blue_1 5, 5 finish red_0"
    batches, rows = play(game := start(events), 5)
    assert game.groups["agent"].teams == ("blue", "blue", "red")
    assert rows == ["a...T", "aaaaT", "aaaaT"]
    assert rewards_of(batches) == [[0, -1, 0, 5, 0], [0, 0, 0, 5, 0], [0] * 5]


@pytest.mark.parametrize("events", ["2 out blue_0, 4 in blue_0", "2 destroy blue_0, 4 spawn blue_7"])
def test_a_respawn_takes_up_the_episode_with_the_trainer_s_properties(start, events):
    game = start(f"{PAIR}, {events}", max_steps=6)
    game.set("Speed", 7)
    batches, rows = play(game, 6)
    assert rows == ["a..aaC", "aaaaaC"]
    assert batches[3].observations["Seen"][0, [TICK, SPEED, RESETS]].tolist() == [4, 7, 2]


def test_the_last_reward_of_one_that_respawns_at_once_counts(start):
    death = "-2 reward blue_0 -1, -2 destroy blue_0, -2 spawn blue_0"
    batches, _ = play(start(f"0 spawn blue_0, 0 spawn referee, {death}"), 4)
    assert rewards_of(batches)[0] == [0, 0, -1, 0]


def test_one_that_is_down_at_the_time_limit_is_terminated_and_back_in_play_after_the_reset(start):
    assert play(start(f"{PAIR}, 2 out blue_0", max_steps=3), 4)[1] == ["a.Ta", "aaCa"]


def test_an_agent_in_reserve_earns_nothing_until_it_enters(start):
    batches, rows = play(start("0 spawn blue_0, 0 bench blue_1, 1 team blue_0 1, 2 in blue_1, 3 team blue_0 2"), 3)
    assert (rows, rewards_of(batches)) == (["aaa", ".aa"], [[1, 0, 2], [0, 0, 2]])


def test_a_crowd_grows_to_its_limit_and_no_further(start):
    growth = "0 spawn blue_0 3, 1 spawn blue_1, 2 spawn blue_2"
    game = start(f"{growth}, 3 end blue_1, 3 destroy blue_1, 4 spawn blue_3, 5 spawn blue_4")
    assert play(game, 4)[1] == ["aaaa", "aaTa", ".aaa"]
    with pytest.raises(TfueError, match=r"Agent blue_4 cannot join: there is room for 3 .* Raise Max Agents"):
        step(game)


def test_an_agent_of_a_kind_that_the_trainer_has_not_seen_is_refused(start):
    with pytest.raises(TfueError, match=r"Agent red_0 cannot join: when the trainer connected, no agent had .* 'red'"):
        play(start("0 spawn blue_0, 1 spawn red_0"), 1)


def test_all_leaving_at_once_ends_the_episode_and_the_next_starts_when_one_comes(start):
    batches, rows = play(start(f"{PAIR}, 2 destroy blue_0, 2 destroy blue_1, 4 spawn blue_1"), 5)
    assert rows == ["aT...", "aT.aa"]
    assert batches[3].observations["Seen"][1, RESETS] == 3


def test_all_out_of_play_is_not_the_end(start):
    game = start(f"{PAIR}, 1 out blue_0, 1 out blue_1, 3 in blue_0, 4 end blue_0")
    game.reset()
    assert [(step(game, "disabled").active.sum(), *game.finished_arenas()) for _ in range(4)] == [
        (0, False),
        (0, False),
        (1, False),
        (0, True),
    ]


def test_a_game_in_which_no_agent_comes_back_is_an_error(start):
    env = start("0 spawn solo, 1 destroy solo", tfue.rl.make)
    env.reset()
    assert env.step(0)[2]
    with pytest.raises(TfueError, match="An arena has had no agent to decide for 10000 steps"):
        env.reset()


def test_gymnasium_waits_for_a_destroyed_agent_s_successor(start):
    env = start("0 spawn solo, 2 reward solo -1, 2 destroy solo, 6 spawn solo2", tfue.rl.make)
    env.reset()
    assert [env.step(0)[1:3] for _ in range(2)] == [(0, False), (-1, True)]
    assert env.reset()[0][TICK] == 6


def test_a_level_that_loads_in_mid_episode_truncates_it(start):
    game = start(f"{PAIR}, 2 load")
    game.set("Speed", [7, 8])
    batches, rows = play(game, 4)
    assert rows == ["aaCa"] * 2
    assert batches[2].observations["Seen"][:, [SPEED, LEVEL, RESETS]].tolist() == [[7, 2, 2], [8, 2, 2]]


def test_a_level_that_loads_after_an_ending_makes_no_empty_episode(start):
    batches, rows = play(start("0 spawn solo, 2 end solo, 2 load"), 4)
    assert rows == ["aTaa"]
    assert batches[2].observations["Seen"][0, [LEVEL, RESETS]].tolist() == [2, 1]


def test_a_reset_may_load_the_level(start):
    batches, rows = play(start("0 spawn solo, 4 end solo", reset_loads_level=True), 8)
    assert rows == ["aaaTaaaa"]
    assert [each.observations["Seen"][0, LEVEL] for each in batches] == [2] * 4 + [3] * 4


TURNS = "0 spawn x, 0 spawn o, 1 ask x, 2 reward x 1, 3 ask o, 4 reward x 2, 6 ask x, 7 reward o -1, 7 finish x"


def test_agents_decide_when_they_ask(start):
    batches, rows = play(game := start(TURNS, on_demand=True), 7)
    assert game.groups["agent"].decides_on_demand
    assert rows == ["a....aT", "..a...T"]
    assert batches[-1].final_observations["Seen"][:, APPLIED].tolist() == [2, 1]


def test_pettingzoo_gets_the_turns_with_the_rewards_since_each_agent_s_last(start):
    env = start(TURNS, tfue.rl.make_aec, on_demand=True)
    env.reset()
    turns = []
    for agent in env.agent_iter():
        observation, reward, terminated, _, _ = env.last()
        turns.append((agent, observation[TICK], reward, terminated))
        env.step(None if terminated else 0)
    assert turns == [("x", 1, 0, False), ("o", 3, 0, False), ("x", 6, 3, False), ("x", 7, 0, True), ("o", 7, -1, True)]


def test_the_step_limit_of_one_that_takes_turns_counts_its_decisions_and_ends_its_arena(start):
    assert play(start(TURNS, on_demand=True, max_steps=2), 6)[1] == ["a....a", "..a..."]
    assert play(start(TURNS.rpartition(",")[0], on_demand=True, max_steps=2), 7)[1] == ["a....aC", "..a...C"]


@pytest.mark.parametrize("mode", ["same_step", "next_step"])
def test_a_vector_environment_waits_until_every_arena_decides(start, mode):
    events = "0 spawn solo1, 0 spawn solo2, 1 ask solo1, 3 ask solo2, 4 reward solo1 1, 4 end solo2, 5 reward solo1 2"
    env = start(
        f"{events}, 6 ask solo1, 8 ask solo2, 9 ask solo1",
        lambda *a, **k: tfue.rl.make_vec(*a, autoreset_mode=mode, **k),
        on_demand=True,
    )
    assert env.reset()[0][:, TICK].tolist() == [3, 3]
    observations, rewards, terminated, _, infos = env.step(np.zeros(2, int))
    assert (rewards.tolist(), terminated.tolist()) == ([3, 0], [False, True])
    if mode == "same_step":
        assert observations[:, TICK].tolist() == [8, 8] and infos["final_obs"][1][TICK] == 4
    else:
        assert observations[:, TICK].tolist() == [6, 4]
        assert env.step(np.zeros(2, int))[0][:, TICK].tolist() == [9, 9]


def test_a_game_that_crashes_is_launched_again_until_it_keeps_crashing(start):
    game = start(f"{PAIR}, 2 out blue_1, 3 crash", relaunches=2)
    game.set("Speed", 7)
    batches, rows = play(game, 8)
    assert rows == ["aaCaaCaa", "a.Ca.Ca."]
    assert batches[2].active.all() and batches[2].metrics == [{"crashed": 1}] * 2
    assert batches[2].final_observations["Seen"][0, TICK] == 2
    assert batches[2].observations["Seen"][:, [TICK, SPEED]].tolist() == [[0, 7]] * 2
    with pytest.raises(tfue.rl.GameLostError, match=r"keeps crashing: 3 times.* exit status is 3"):
        step(game)


def test_a_crashed_episode_is_not_scored(start):
    tracker = EpisodeTracker(start("0 spawn solo, 2 end solo, 4 crash", relaunches=1))
    tracker.reset(0)
    for _ in range(6):
        tracker.step({"agent": np.zeros((1, 1))})
    assert [each.length for each in tracker.take_episodes()] == [2, 2]


@pytest.mark.parametrize("end", ["crash", "quit"])
def test_a_packaged_game_records_its_own_logic_and_a_crash_loses_only_the_episode_in_progress(
    timeline, tmp_path, capsys, end
):
    events = f"{PAIR}, 2 out blue_0, 3 team blue_1 2, 4 in blue_0, 5 reward blue_0 1, 6 finish blue_0, 9 {end}"
    arguments = shlex.join(timeline(events, records=True))
    assert main(["record", sys.executable, f"--args={arguments}", "-o", str(tmp_path / "out")]) == 0
    assert ("status 3" in capsys.readouterr().err) == (end == "crash")
    first, second, *stopped = minari.MinariDataset(tmp_path / "out/data")
    assert first.observations[:, TICK].tolist() == [0, 1, 4, 5, 6]
    assert (first.actions.tolist(), first.rewards.tolist()) == ([0, 1, 1, 2], [0, 2, 1, 0])
    assert second.rewards.tolist() == [0, 0, 2, 0, 0, 0] and second.terminations.tolist() == [False] * 5 + [True]
    assert [each.truncations.tolist() for each in stopped] == ([[False, True]] * 2 if end == "quit" else [])


def test_a_person_s_input_is_recorded_with_taps_between_decisions(native, tmp_path):
    subprocess.check_call([native("unreal-cases"), "APersonPlaysAndIsRecorded"], cwd=tmp_path)
    [folder] = tmp_path.rglob("Saved/Recordings")
    assert main(["record", str(folder), "-o", str(tmp_path / "out")]) == 0
    [episode] = minari.MinariDataset(tmp_path / "out/data")
    assert episode.actions.tolist() == [[1, 0, 0, 0], [0, 2, 0, 1], [0, 0, 2, 0]]
    assert episode.observations[:, 0].tolist() == [0, 0.5, 1, 1.5]
