"""`tfue record`, and the files that it reads."""

import itertools
import subprocess

import minari
import numpy as np
import pytest

import tfue.rl
from tests.policy.game import untrained, write_policy
from tfue.cli.main import main
from tfue.errors import TfueError
from tfue.policy.layout import PolicyLayout
from tfue.rl.recordings import Recording, find_recordings


def record(*arguments):
    return main(["record", *map(str, arguments)])


@pytest.fixture
def played(native, tmp_path):
    """played(*arguments) has the player record a world, and gives the folder of all such recordings."""

    def play(world="vault", episodes=2):
        subprocess.check_call([native("tfue-player"), "record", world, tmp_path / "saved", str(episodes), "0"])
        return tmp_path / "saved"

    return play


@pytest.mark.parametrize("world", ["vault", "collector"])
def test_a_dataset_replays_exactly_in_the_game(world, tmp_path, closing):
    env, options = closing(tfue.rl.make(world)), []
    if world == "collector":  # pictures, several fields, and masks
        group = env.game.groups["agent"]
        policy = untrained(PolicyLayout(group.observations, group.actions, group.mask_size))
        options = ["--policy", write_policy(tmp_path / "policy.onnx", policy, ticks=4, delta=1 / 60)]
    assert record(world, "--episodes", 3, "--seed", 5, "--output", tmp_path / "out", *options) == 0
    dataset = minari.MinariDataset(tmp_path / "out/data")
    assert (len(dataset), dataset.observation_space, dataset.action_space) == (
        3,
        env.observation_space,
        env.action_space,
    )
    for episode, measures in zip(dataset, dataset.storage.get_episode_metadata(range(3)), strict=True):
        seen = [env.reset(seed=None if episode.id else 5)[0]]
        for index, action in enumerate(episode.actions):
            if world == "collector":
                assert np.array_equal(episode.infos["action_mask"][index], env.action_masks())
            observation, *result, info = env.step(action)
            assert result == [episode.rewards[index], episode.terminations[index], episode.truncations[index]]
            seen.append(observation)
        stacked = {name: np.array([each[name] for each in seen]) for name in seen[0]} if options else np.array(seen)
        np.testing.assert_equal(episode.observations, stacked)
        assert measures["metrics"] == info["metrics"]
        assert world != "vault" or info["metrics"]["success"] == 1


@pytest.mark.parametrize("has_policy", [False, True])
def test_turns_that_were_played_with_no_trainer_replay_under_one(has_policy, tmp_path, closing):
    env, options = closing(tfue.rl.make_aec("tictactoe")), []
    if has_policy:
        group = env.game.groups["player"]
        policy = untrained(PolicyLayout(group.observations, group.actions, group.mask_size))
        options = ["--policy", write_policy(tmp_path / "policy.onnx", policy, ticks=1, delta=0.5)]
    assert record("tictactoe", "--episodes", 10, "-o", tmp_path / "out", *options) == 0
    episodes = list(minari.MinariDataset(tmp_path / "out/data"))
    for number, pair in enumerate(zip(episodes[::2], episodes[1::2], strict=True)):
        env.reset(seed=None if number else 0)
        sides, turns = dict(zip("xo", pair, strict=True)), dict.fromkeys("xo", 0)
        for agent in env.agent_iter():
            (observation, reward, terminated, _, _), side, turn = env.last(), sides[agent], turns[agent]
            assert np.array_equal(observation, side.observations[turn]) and terminated == (turn == len(side))
            assert reward == (side.rewards[turn - 1] if turn else 0)
            env.step(None if terminated else side.actions[turn])
            turns[agent] += 1


def test_a_recording_that_is_cut_anywhere_keeps_its_whole_episodes(played, tmp_path):
    [whole] = find_recordings(played(episodes=3))
    content, lengths = whole.path.read_bytes(), [len(each.rewards) for each in whole.episodes()]
    counts = []
    for size in [*range(0, len(content), 97), len(content)]:
        (cut := tmp_path / "cut.tfuerec").write_bytes(content[:size])
        try:
            kept = [len(each.rewards) for each in Recording(cut).episodes()]
        except TfueError as error:
            assert "cut short before its first episode" in str(error) and not counts
            continue
        assert kept == lengths[: len(kept)]
        counts.append(len(kept))
    assert [count for count, _ in itertools.groupby(counts)] == [0, 1, 2, 3]


def test_plays_add_up_and_what_is_left_out_is_said(played, tmp_path, capsys):
    played()
    last = find_recordings(folder := played())[-1].path
    last.write_bytes(last.read_bytes()[:-100])
    assert record(folder, "-o", tmp_path / "out") == 0
    said = capsys.readouterr()
    assert "Wrote 3 episode(s)" in said.out and "Left out 1 episode(s)" in said.err


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content.replace(b'"choices":[5]', b'"choices":[6]'), "is of another game"),
        (
            lambda content: content.replace(b'"name":"agent"', b'"name":"other"'),
            "agent, other. Choose one with --group",
        ),
        (lambda content: content[:2000] + b"?" * 200 + content[2200:], "is damaged at byte"),
        (lambda _: b"something else", "is not a recording"),
    ],
)
def test_a_recording_that_does_not_belong_is_named_and_no_dataset_is_made(played, tmp_path, capsys, spoil, message):
    [good] = find_recordings(folder := played())
    (folder / "z.tfuerec").write_bytes(spoil(good.path.read_bytes()))
    assert record(folder, "-o", tmp_path / "out") == 1
    assert message in capsys.readouterr().err
    assert not list((tmp_path / "out").glob("*"))


def test_a_dataset_is_never_overwritten(tmp_path, capsys):
    assert [record("vault", "--episodes", count, "-o", tmp_path / "out") for count in (1, 2)] == [0, 1]
    assert "already holds a dataset" in capsys.readouterr().err
    assert len(minari.MinariDataset(tmp_path / "out/data")) == 1


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("tag", "no logic of its own"),
        ("localhost:6025", "records by itself"),
        (".", "no .tfuerec"),
        ("vaul", "is no file"),
    ],
)
def test_a_target_with_nothing_to_record_says_what_to_do(tmp_path, monkeypatch, capsys, target, message):
    monkeypatch.chdir(tmp_path)
    assert record(target, "-o", "out") != 0
    assert message in capsys.readouterr().err
