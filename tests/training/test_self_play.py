"""Self-play, its snapshots, and the round robin that ranks them."""

import itertools
import json
import re
import shutil
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import dev
from tests.manual import read_page
from tests.training.games import duel
from tests.training.test_features import QUICK, mean_return
from tests.training.test_runs import latest, scalars
from tfue.checkpoints import runs
from tfue.checkpoints.checkpoint import read_checkpoint
from tfue.errors import TfueError
from tfue.evaluation.round_robin import elo_ratings
from tfue.evaluation.sides import Sides, expected_score
from tfue.policy.file import PolicyFile
from tfue.rl.layout import Group
from tfue.training.config import load_config
from tfue.training.self_play import with_defaults
from tfue.training.startup import open_source

DUEL, RELAY = (f"pettingzoo:tests.training.games.{name}" for name in ("duel", "relay"))
TIC_TAC_TOE = "pettingzoo:pettingzoo.classic.tictactoe_v3"


def test_one_that_falls_learns_from_a_reward_that_comes_rollouts_later(tfue, write_config):
    tfue("train", write_config("tf-ppo", 5000, QUICK | {"n_steps": 8}, env=RELAY, num_envs=16))
    assert "train/scout/loss" in scalars("runs/run_1")
    assert mean_return(tfue, "runs", "--env", RELAY, "--group", "scout", "--sample") > 0.6


def test_a_run_is_saved_when_no_agent_is_left_to_learn(tfue, write_config, monkeypatch):
    reset, episodes = duel.Duel.reset, itertools.count()

    def emptying_reset(env, **keywords):
        found = reset(env, **keywords)
        env.agents = env.agents if next(episodes) < 40 else []
        return found

    monkeypatch.setattr(duel.Duel, "reset", emptying_reset)
    monkeypatch.setattr("tfue.training.trainer._MOST_IDLE_STEPS", 100)
    printed = tfue("train", write_config("tf-ppo", 1000, env=DUEL), status=1).err
    assert "No agent that learns has finished a decision in 128 steps" in printed and latest().steps > 64
    assert "No agent played in the episode" in tfue("eval", "runs", "--env", DUEL, status=1).err


def test_new_opponents_lead_past_what_beats_the_first(tfue, write_config):
    def learned_move(**self_play):
        keys = {"self_play": {"play_against_latest_model_ratio": 0} | self_play, "num_envs": 16}
        tfue("train", write_config("tf-ppo", 4000, QUICK | {"n_steps": 8, "ent_coef": 0.1}, env=DUEL, **keys))
        return read_checkpoint(runs.find_checkpoint(Path("runs"))).answers["fencer"][0, 0]

    assert learned_move(save_steps=10**6) == duel.LUNGE
    assert learned_move(window=3) == duel.PARRY


def test_an_opponent_plays_one_of_a_pair_that_has_no_teams(tfue, write_config):
    tfue("train", write_config("tf-ppo", 1, env=DUEL, self_play={}, evaluation={"episodes": 100}))
    report = json.loads(tfue("eval", "runs", "--env", DUEL, "--opponent", "random", "--json", "-").out)
    assert [each["group"] for each in report["results"]] == list(duel.Duel.possible_agents)
    assert all(any(each["returns"]) for each in report["results"])  # Together they would always earn 0.
    assert read_checkpoint(runs.best_file(Path("runs/run_1"))).progress["score"] != 0
    assert "needs two sides" in tfue("eval", "random", "--env", "cartpole", "--opponent", "random", status=1).err


@pytest.mark.parametrize(("own", "gamma"), [({}, 0.85), ({"gamma": 0.5}, 0.5)])
def test_a_board_s_gamma_is_the_collector_s_too(write_config, own, gamma):
    config = load_config(write_config("tf-ppo", 1, own, env=TIC_TAC_TOE, self_play={}))
    with ExitStack() as cleanup:
        source, config = open_source(config, cleanup)
        assert source._gamma == with_defaults(config, source, {}).gamma == gamma


def test_like_sides_share_a_policy_whose_snapshots_resume_rank_and_export(tfue, write_config):
    def config(steps):
        own, self_play = QUICK, {"save_steps": 2500, "window": 3, "opponent_noise": 0}
        return write_config("tf-ppo", steps, own, env=TIC_TAC_TOE, num_envs=16, self_play=self_play)

    printed = tfue("train", config(9000)).err
    before = latest()
    assert before.policies["player"].board
    assert list(before.policies) == ["player"] and f"Elo {before.progress['pool']['ratings']['player']:.0f} " in printed
    tfue("train", config(11_000), "--resume")
    pools = [[each["steps"] for each in found.progress["pool"]["snapshots"]] for found in (before, latest())]
    assert len(pools[0]) == 3 and pools[1][:2] == pools[0][1:]
    elo = list(scalars("runs/run_1")["self_play/elo"].values())
    assert elo[-1] > elo[0] + 50 and len(latest().progress["elo_curves"]["player"]) == len(elo)

    first, *_, last = snapshots = runs.snapshots_in(Path("runs/run_1"))
    printed = tfue(
        "eval", first, last, "random", "--round-robin", "--episodes", 10, "--json", "ranks.json", "--plot", "ranks.png"
    )
    report = json.loads(Path("ranks.json").read_text())
    assert report["ranking"][0]["policy"] == str(last) and printed.out.splitlines()[1].split()[:2] == ["1", str(last)]
    assert "actions are sampled" in printed.err
    assert all(each["wins"] + each["draws"] + each["losses"] == 60 for each in report["pairings"])
    ranked = json.loads(tfue("eval", "runs", "--snapshots", "--seeds", 0, "--episodes", 2, "--json", "-").out)[
        "ranking"
    ]
    assert {each["policy"] for each in ranked} == {each.stem for each in snapshots} and len(snapshots) == 7

    tfue("export", snapshots[1], "-o", "easy.onnx")
    assert PolicyFile("easy.onnx").description.training.steps == read_checkpoint(snapshots[1]).steps < pools[1][0]
    branch = write_config("tf-ppo", 1, env=TIC_TAC_TOE, self_play={}, paths={"previous_model": str(last)})
    assert "is a snapshot" in tfue("train", branch, status=1).err


@pytest.mark.slow
def test_unlike_sides_with_memory_take_turns_to_learn(tfue, write_config):
    keys = {"self_play": {"team_change": 10**6}, "memory": {"sequence_length": 8}, "num_envs": 4}
    printed = tfue("train", write_config("tf-ppo", 3000, QUICK, env="tag", **keys)).err
    assert "Elo chaser " in printed
    logged = scalars("runs/run_1")
    assert "train/chaser/loss" in logged and "train/runner/loss" not in logged
    keys["self_play"] = {"team_change": 1000}
    tfue("train", write_config("tf-ppo", 8000, QUICK, env="tag", **keys), "--resume")
    assert {"train/runner/loss", "self_play/runner/elo", "self_play/chaser/elo"} <= scalars("runs/run_1").keys()


@pytest.mark.slow
def test_the_manual_s_commands_teach_soccer_and_the_vault(tfue):
    shutil.copytree(dev.ROOT / "samples/configs", "samples/configs")
    manual = "".join(read_page(page) for page in ("guides/self-play.md", "guides/imitation.md"))
    for command in re.findall(r"^tfue (.*)", manual, re.MULTILINE):
        fewer = ["--seeds", 0, "--episodes", 2] if "--snapshots" in command else []
        tfue(*command.split(), *fewer, *(["--seed", 0] if command.startswith("train") else []))
    assert mean_return(tfue, "runs/vault") > 0.9
    # It wins about four games in five against random play, which wins none.
    sides = json.loads(tfue("eval", "soccer.onnx", "--json", "-").out)["results"]
    assert [each["group"] for each in sides if each["metrics"]["success"]["mean"] > 0.5] == ["blue", "red"]


def test_one_side_is_refused_before_a_run_is_made(tfue, write_config):
    for arguments in (
        ["train", write_config("tf-ppo", 100, env="gym:CartPole-v1", self_play={})],
        ["eval", "a=random", "b=random", "--round-robin", "--env", "gym:CartPole-v1"],
    ):
        assert "needs two sides or more, but all agents of this game are on one" in tfue(*arguments, status=1).err
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["random"], "from 2 to 100 policies"),
        (["random", "random"], "a name of its own"),
        (["a=random", "b=random", "--opponent", "random"], "--opponent has no meaning"),
    ],
)
def test_a_round_robin_refuses(tfue, arguments, cause):
    assert cause in tfue("eval", *arguments, "--round-robin", "--env", DUEL, status=2).err


def game_of(*agents):
    """Each agent is "ARENA GROUP" or "ARENA GROUP TEAM"."""
    rows = [[*each.split(), ""][:3] for each in agents]
    groups = {}
    for name in dict.fromkeys(group for _, group, _ in rows):
        arenas, names, teams = zip(*(each for each in rows if each[1] == name), strict=True)
        groups[name] = Group(name, names, np.array(arenas, int), (), (), teams=teams)
    return SimpleNamespace(groups=groups, arenas=int(rows[-1][0]) + 1)


@pytest.mark.parametrize(
    ("agents", "expected"),
    [
        (["0 a red", "0 a blue", "1 a blue", "1 a red"], {"a": [0, 1, 1, 0]}),
        (["0 a t0", "0 a t1", "1 a t2", "1 a t3"], {"a": [0, 1, 0, 1]}),
        (["0 striker red", "0 keeper red", "0 monster"], {"striker": [0], "keeper": [0], "monster": [1]}),
        (["0 a", "0 a", "1 a", "1 a"], {"a": [0, 1, 0, 1]}),
        (["0 a red", "0 a red"], "all agents of this game are on one, 'red'"),
        (["0 a", "0 a", "0 a"], "all agents of this game are on one, 'a'"),
        (["0 a", "0 b", "1 b"], "all agents of arena 1 are on one, 'b'"),
    ],
)
def test_who_the_rivals_are(agents, expected):
    if isinstance(expected, str):
        with pytest.raises(TfueError, match=expected):
            Sides.rivals(game_of(*agents), "It")
    else:
        assert {name: each.tolist() for name, each in Sides.rivals(game_of(*agents), "It").of_rows.items()} == expected


def test_ratings_are_those_that_predict_the_scores():
    ratings = np.array([900, 1100, 1250, 1550])
    points = 10**5 * expected_score(np.subtract.outer(ratings, ratings)) * (1 - np.eye(4))
    assert elo_ratings(points) == pytest.approx(ratings, abs=0.1)
    assert np.isfinite(elo_ratings(np.array([[0, 60], [0, 0]]))).all()
