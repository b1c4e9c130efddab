import ipaddress
import os
import re
import shutil
import socket

import psutil
import pytest

from benchmarks.local_ray import kill_with_children, local_ray
from tests.training.processes import Trainer, wait_until
from tfue.checkpoints.checkpoint import read_checkpoint
from tfue.checkpoints.runs import find_checkpoint


@pytest.fixture
def packaged_game(tmp_path):
    """Laid out as Unreal packages a Linux game, around the player. As from Windows, nothing is executable."""
    root = tmp_path / "Packaged" / "Linux"
    for name in ("Engine/Content/data", "Pole/Saved/Logs/Pole.log", "Pole/Binaries/Linux/Pole.debug", "Notes/secret"):
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(name)
    (root / "Engine/Content/data").write_bytes(os.urandom(1 << 20) * 40)  # more than one chunk
    shutil.copyfile(os.environ["TFUE_PLAYER"], root / "Pole/Binaries/Linux/Pole")
    (root / "Pole.sh").write_text('#!/bin/sh\nexec "$(dirname "$0")/Pole/Binaries/Linux/Pole" world "$@"\n')
    return root / "Pole.sh"


def games_on(node):
    found = []
    for process in node.raylet.children(recursive=True):
        try:
            found += [process] if process.name() == "Pole" and process.status() != psutil.STATUS_ZOMBIE else []
        except psutil.NoSuchProcess:
            continue
    return found


def listening_addresses(root):
    connections = (each for each in psutil.net_connections() if each.status == psutil.CONN_LISTEN)
    ours = {process.pid for process in root.children(recursive=True)}
    addresses = (ipaddress.ip_address(each.laddr.ip) for each in connections if each.pid in ours)
    return {getattr(each, "ipv4_mapped", None) or each for each in addresses}


@pytest.mark.slow
def test_training_on_two_nodes_survives_the_loss_of_a_game_and_of_a_node(write_config, packaged_game, tmp_path, tfue):
    own = {"n_steps": 256, "batch_size": 256, "learning_rate": 0.001, "policy_kwargs": {}}
    keys = {"env": str(packaged_game), "game": {"args": ["cartpole"]}, "num_envs": 8, "checkpoint_freq": 256}
    config = write_config("tf-ppo", 10**9, own, **keys, curriculum={"force": 10}, ray={"workers": 2})
    with local_ray(2, 1) as ray, Trainer(config, "--ray", ray.address, environment=ray.environment) as trainer:
        head, other = ray.nodes

        def wait_for_a_round_of_both():
            def has_come():
                steps = trainer.saved_steps()
                return len(steps) > before + 1 and steps[-1] - steps[-2] == 2 * 8 * 256

            before = len(trainer.saved_steps())
            trainer.wait_until(has_come)

        wait_for_a_round_of_both()
        for node in ray.nodes:
            [folder] = (node.home / "games").glob("*/")
            shipped = sorted(str(each.relative_to(folder)) for each in folder.rglob("*") if each.is_file())
            assert shipped == ["Engine/Content/data", "Pole.sh", "Pole/Binaries/Linux/Pole"]
            assert [game.exe() for game in games_on(node)] == [str(folder / "Pole/Binaries/Linux/Pole")]
        assert {each.is_loopback for each in listening_addresses(ray.root)} == {True}

        games_on(head)[0].kill()
        trainer.wait_until(
            lambda: re.search(r"Lost worker \d, and launching another: The game .* is gone", trainer.log())
        )
        wait_for_a_round_of_both()

        kill_with_children(other.raylet)
        trainer.wait_until(lambda: len(games_on(head)) == 2)
        wait_for_a_round_of_both()

        trainer.wait_until(lambda: trainer.saved_steps()[-1] > 100_000)
        assert trainer.interrupt() == 130
        wait_until(lambda: not games_on(head))

        # A sample world travels too, and a mistake on a node is reported, not retried.
        mistaken = write_config("tf-ppo", 1000, curriculum={"gravty": 1})
        with Trainer(mistaken, "--ray", ray.address, environment=ray.environment) as second:
            assert second.process.wait() == 1
            assert "Did you mean 'gravity'?" in second.log() and "Traceback" not in second.log()

        # An environment in Python is made on the nodes, where its agents keep their state and are evaluated.
        keys = {"env": "gym:CartPole-v1", "memory": {}, "frame_stack": 2, "evaluation": {"every": 64, "episodes": 2}}
        with Trainer(
            write_config("tf-ppo", 128, **keys, paths={"save_dir": "gym"}),
            "--ray",
            ray.address,
            environment=ray.environment,
        ) as third:
            assert third.process.wait() == 0
        assert read_checkpoint(tmp_path / "gym/run_1/best.zip").policies["agent"].state_size == 1 + 4 + 64

        # The workers choose the opponents, and the trainer rates them.
        keys = {"env": "tictactoe", "self_play": {"save_steps": 500}, "paths": {"save_dir": "duels"}}
        config = write_config("tf-ppo", 2000, **keys)
        with Trainer(config, "--ray", ray.address, environment=ray.environment) as fourth:
            assert fourth.process.wait() == 0
        pool = read_checkpoint(find_checkpoint(tmp_path / "duels")).progress["pool"]
        assert len(pool["snapshots"]) > 1 and pool["ratings"]["player"] != 1200

    assert not (tmp_path / "runs/run_2").exists()
    assert read_checkpoint(find_checkpoint(tmp_path / "runs")).curves["agent"][-1][1] > 100


def test_what_cannot_go_to_ray_is_refused_before_any_connection(tfue, write_config, tmp_path):
    def refusal(model="tf-ppo", address="127.0.0.1:1", **keys):
        return tfue("train", write_config(model, 100, **keys), "--ray", address, status=1).err

    assert "Use `model: tf-ppo` on Ray" in refusal("sac")
    assert "a packaged Linux game" in refusal(env="127.0.0.1:7777")
    assert "a packaged Linux game" in refusal(env=os.environ["TFUE_PLAYER"])
    assert "A Ray address is HOST:PORT" in refusal(address="local")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "Cannot join a Ray cluster" in refusal(address=f"127.0.0.1:{closed.getsockname()[1]}")
    assert not (tmp_path / "runs").exists()
