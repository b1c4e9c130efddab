"""What a run leaves on the disk, and how it goes on from there."""

import dataclasses
import errno
import glob
import json
import os
import signal
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import pytest
import yaml

from tests.rl.uerl_game import UerlGame
from tests.training.conftest import learner_of
from tests.training.processes import Trainer
from tests.training.quiz import CENTIMETRES, CHOICE, CROWD, DIALS, THROTTLE, UNIT, field
from tfue.checkpoints import archive, runs
from tfue.checkpoints.checkpoint import read_checkpoint
from tfue.policy.probe import probe
from tfue.training.config import MODELS, load_config
from tfue.training.saved_model import SavedModel

NORMALIZE = {"observations": True, "rewards": True}


def latest():
    return read_checkpoint(runs.find_checkpoint(Path("runs")))


def tree_of(file):
    with archive.opened(file) as opened:
        return archive.read_tree(opened)


def scalars(run):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    events = EventAccumulator(str(run)).Reload()
    return {tag: {each.step: each.value for each in events.Scalars(tag)} for tag in events.Tags()["scalars"]}


@pytest.mark.parametrize("model", ["tf-ppo", "a2c", "sac"])
def test_a_restored_learner_holds_all_that_was_saved(tfue, write_config, use_quiz, model):
    use_quiz([CENTIMETRES], [THROTTLE])
    config = load_config(write_config(model, 256, normalize=NORMALIZE))
    saved = Path(tfue("train", "config.yaml").out.strip())
    with ExitStack() as cleanup:
        learner = learner_of(config, cleanup, seed=5)
        SavedModel.read(saved, config).restore(learner)
        with Path("again.zip").open("w+b") as stream:
            archive.write_tree(stream, learner.save(stream))

    np.testing.assert_equal(tree_of(Path("again.zip")), latest().learner)
    assert abs(learner.policies()["pupil"].mean[0] - 5100) < 50
    if model != "tf-ppo":
        import torch
        from stable_baselines3.common.save_util import load_from_zip_file

        before, after = (load_from_zip_file(file, load_data=False)[1:] for file in (saved, "again.zip"))
        assert any(each.get("state") for each in before[0].values())  # an optimiser that has stepped
        for name, values in before[0].items():
            torch.testing.assert_close(*(each.get("state", each) for each in (values, after[0][name])), rtol=0, atol=0)
        torch.testing.assert_close(before[1], after[1])
    if model == "sac":
        assert learner.model.replay_buffer.size() * 8 == 256
        np.testing.assert_equal(learner.replay(), tree_of(runs.replay_file(saved)))


def test_memory_attention_and_curiosity_are_restored_too(tfue, write_config, use_quiz):
    use_quiz([CROWD, field("eye", "box", (24, 26, 1), low=0, high=1), UNIT], [CHOICE])
    keys = {"memory": {"size": 4}, "frame_stack": 2, "curiosity": {}}
    config = load_config(write_config("tf-ppo", 300, {"n_epochs": 1}, **keys))
    saved = Path(tfue("train", "config.yaml").out.strip())
    with ExitStack() as cleanup, Path("again.zip").open("w+b") as stream:
        SavedModel.read(saved, config).restore(learner := learner_of(config, cleanup, seed=5))
        archive.write_tree(stream, learner.save(stream))
    np.testing.assert_equal(tree_of(Path("again.zip")), latest().learner)
    for change in ({"frame_stack": 3}, {"memory": {"size": 5}}):
        assert (
            "`memory` and `frame_stack`"
            in tfue("train", write_config("tf-ppo", 999, **keys | change), "--resume", status=1).err
        )


def test_a_full_replay_buffer_keeps_its_newest_when_it_shrinks(tfue, write_config, use_quiz):
    use_quiz([UNIT], [THROTTLE])
    tfue("train", write_config("td3", 104, {"buffer_size": 80, "learning_starts": 999}, checkpoint_freq=2))
    before = tree_of(Path("runs/run_1/checkpoint_104_steps.replay"))["arrays"]["actions"]
    tfue("train", write_config("td3", 112, {"buffer_size": 32, "learning_starts": 999}), "--resume")
    after = tree_of(Path("runs/run_1/checkpoint_112_steps.replay"))["arrays"]["actions"]
    np.testing.assert_equal(after[1:], before[:3])
    assert len(list(Path("runs/run_1").glob("*.replay"))) == 2


@pytest.mark.slow
@pytest.mark.parametrize("model", ["tf-ppo", "sac"])
def test_a_run_goes_on_after_a_kill_in_mid_save_and_ctrl_c_saves(tfue, write_config, model):
    keys = {"env": "pendulum", "num_envs": 2, "normalize": NORMALIZE}
    own = {"learning_starts": 4} if model == "sac" else {}
    with Trainer(write_config(model, 10**9, own, checkpoint_freq=1, **keys)) as trainer:
        trainer.wait_until(lambda: len(trainer.saved_steps()) > 3)
        assert "still being trained" in tfue("train", "config.yaml", "--resume", status=1).err
        process = psutil.Process(trainer.process.pid)

        def is_in_mid_save():
            # Path.glob raises if a folder goes while it looks.
            return bool(glob.glob("runs/run_1/.saving-*/new/checkpoint*.zip"))  # noqa: PTH207

        def is_stopped_in_mid_save():
            process.resume()
            trainer.wait_until(is_in_mid_save)
            process.suspend()
            trainer.wait_until(lambda: process.status() == psutil.STATUS_STOPPED)
            return is_in_mid_save()

        trainer.wait_until(is_stopped_in_mid_save)
    killed = latest()

    with Trainer(write_config(model, 10**9, own, **keys), "--resume") as trainer:
        trainer.wait_until(lambda: "steps/s" in trainer.log())
        assert trainer.interrupt() == 130
        assert f"at {killed.steps:,} steps" in trainer.log() and "Traceback" not in trainer.log()
    stopped = latest()
    assert (stopped.run, stopped.first_step) == (killed.run, 0) and stopped.steps > killed.steps
    assert not list(Path("runs").rglob(".saving-*"))
    if model == "sac":
        replay = tree_of(runs.replay_file(runs.find_checkpoint(Path("runs"))))
        assert replay["arrays"]["rewards"].size == min(stopped.steps, 10_000)
    else:
        state = stopped.learner["agent"]
        assert state["inputs"]["rows"] == stopped.steps
        assert state["optimiser"]["count"] == stopped.steps / 64 * 10


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("step", "reply", "cause", "saved"),
    [
        (70, None, "is gone", [64]),
        (70, "OBS=1,2,nan;REW=1;DONE=0\n", "has a NaN", [64]),
        (5, None, "is gone", []),  # an untrained policy would hide the run before it from `tfue export`
        (90, "OBS=1,2,3;REW=1e38;DONE=0\n", "Training diverged", []),
    ],
)
def test_a_fault_saves_what_was_learned_before_it(tfue, write_config, step, reply, cause, saved):
    game = UerlGame(reply=lambda arena, steps, actions: "OBS=1,2,3;REW=1;DONE=0\n" if steps < step else reply)
    printed = tfue("train", write_config("a2c", 96, env=game.address), status=1).err
    assert cause in printed and ("Go on with --resume" in printed) == bool(saved)
    assert [read_checkpoint(each).steps for each in runs.checkpoints_in(Path("runs/run_1"))] == saved
    game.close()


@pytest.mark.parametrize(
    ("model", "before", "after"),
    [
        ("a2c", {}, {"use_rms_prop": False}),
        ("sac", {}, {"ent_coef": 0.1}),
        ("sac", {"ent_coef": 0.1}, {}),
    ],
)
def test_a_run_goes_on_with_another_optimiser(tfue, write_config, use_quiz, model, before, after):
    use_quiz([UNIT], [THROTTLE])
    tfue("train", write_config(model, 128, before))
    first = latest()
    tfue("train", write_config(model, first.steps + 1, after | {"learning_rate": 0}), "--resume")
    assert latest().steps > first.steps
    np.testing.assert_equal(latest().answers, first.answers)


def test_a_run_does_not_go_on_once_its_input_mappings_are_swapped(tfue, write_config, use_quiz):
    use_quiz([UNIT], [dataclasses.replace(DIALS, inputs=("Walk", "Turn"))])
    tfue("train", write_config("a2c", 32))
    use_quiz([UNIT], [dataclasses.replace(DIALS, inputs=("Turn", "Walk"))])
    for command in (["train", "config.yaml", "--resume"], ["eval", "runs"]):
        assert "drives Walk, Turn for the policy, and Turn, Walk for the game" in tfue(*command, status=1).err


def test_a_run_is_saved_when_the_disk_of_its_logs_is_full(tfue, write_config, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tfue.training.logger.RunLogger.log", fail)
    assert "tfue: [Errno 28] No space left" in tfue("train", write_config("a2c", 1000), status=1).err
    assert latest().steps == 32


def test_a_run_s_folder_that_cannot_be_written_is_named(tfue, write_config):
    Path("runs/run_1/.lock").mkdir(parents=True)
    assert "Cannot write in" in tfue("train", write_config("a2c", 32), "--resume", status=1).err


def test_a_new_run_changes_no_earlier_file_and_repeats_from_its_seed(tfue, write_config):
    config = write_config("a2c", 200, checkpoint_freq=64)
    tfue("train", config)
    earlier = {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}
    del earlier[Path("runs.zip")]
    tfue("train", config)
    tfue("train", config, "--seed", 1)
    assert {file: file.read_bytes() for file in earlier} == earlier
    assert [each.name for each in runs.checkpoints_in(Path("runs/run_2"))] == [
        f"checkpoint_{steps}_steps.zip" for steps in (64, 128, 192, 224)
    ]
    heads = [
        read_checkpoint(runs.find_checkpoint(run)).policies["agent"].head.weight for run in runs.runs_in(Path("runs"))
    ]
    assert np.array_equal(heads[0], heads[1]) and not np.array_equal(heads[0], heads[2])
    assert Path("runs.zip").read_bytes() == runs.find_checkpoint(Path("runs/run_3")).read_bytes()
    assert not list(Path("runs").glob("*.zip"))


def test_a_model_beside_the_save_folder_that_has_no_other_copy_is_kept(tfue, write_config):
    Path("runs.zip").write_text("from elsewhere")
    assert "only copy" in tfue("train", write_config("a2c", 32)).err
    assert Path("runs/earlier_1.zip").read_text() == "from elsewhere" and read_checkpoint(Path("runs.zip")).steps == 32


@pytest.mark.parametrize("model", MODELS)
def test_a_run_saves_the_settings_that_it_used_and_they_repeat_it(tfue, model):
    curriculum = (
        "{mass: {uniform: [1, 2]}, length: {lessons: [{value: 1, until_return: 0}, {value: {choice: [1, 2]}}]}}"
    )
    Path("brief.yaml").write_text(
        f"model: {model}\nenv: pendulum\ntotal_timesteps: 8\ncurriculum: {curriculum}\non_policy: {{n_steps: 64}}\n"
        "off_policy: {buffer_size: 100}\ncommon_parameters: {learning_rate: {linear: {0: 1e-3, 9: 0}}}"
    )
    first = read_checkpoint(Path(tfue("train", "brief.yaml").out.strip()))
    used = yaml.safe_load((saved := Path("runs/brief/run_1/config.yaml")).read_text())
    own = used.get("on_policy", used.get("off_policy"))[model]
    assert (used["seed"], used["num_envs"], own["gamma"]) == (first.seed, 1, 0.99) and own["policy_kwargs"]["net_arch"]
    np.testing.assert_equal(read_checkpoint(Path(tfue("train", saved).out.strip())).answers, first.answers)


def test_without_an_env_the_usual_addresses_are_tried_in_turn(tfue, monkeypatch):
    Path("config.yaml").write_text("model: a2c\ntotal_timesteps: 5")
    game = UerlGame()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nothing = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setattr("tfue.training.startup.USUAL_ADDRESSES", [nothing])
        assert f"has no `env`, and no game answers at {nothing}" in tfue("train", "config.yaml", status=1).err
        monkeypatch.setattr("tfue.training.startup.USUAL_ADDRESSES", [nothing, game.address])
        assert f"on {game.address}" in tfue("train", "config.yaml").err
    game.close()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("signals", [["SIGINT"], ["SIGHUP", "SIGHUP"]], ids=["Ctrl-C behind tee", "closed terminal"])
def test_a_run_is_saved_though_its_output_has_gone(write_config, signals):
    command = [sys.executable, "-m", "tfue", "train", write_config("a2c", 10**9, {"verbose": 2})]
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Under nohup, the trainer would rightly go on.
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as trainer:
        signal.signal(signal.SIGHUP, inherited)
        try:
            next(line for line in trainer.stdout if "steps/s" in line)
            trainer.stdout.close()
            for name in signals:
                trainer.send_signal(getattr(signal, name))
                time.sleep(0.02)
            # A second hangup that comes only after the save ends the process, as it would any other.
            assert trainer.wait(120) in ([130, -signal.SIGHUP] if len(signals) > 1 else [130])
        finally:
            trainer.kill()
    assert latest().steps == read_checkpoint(Path("runs.zip")).steps > 0


def test_the_curve_goes_on_from_the_same_episodes_after_a_resume(tfue, write_config):
    own = {"learning_rate": 0, "n_steps": 12}  # so few that only the shortest episodes end in the first rollout
    tfue("train", write_config("a2c", 3000, own, num_envs=16))
    before = latest()
    tfue("train", write_config("a2c", before.steps + 1, own, num_envs=16), "--resume")
    (_, last), (step, following) = latest().curves["agent"][-2:]
    assert step > before.steps and following == pytest.approx(last, rel=0.1) and last > 18


def test_a_model_trained_under_vec_normalize_needs_its_statistics_and_then_acts_as_it_did(tfue, write_config, use_quiz):
    from tests.training.quiz import quiz
    from tfue.rl.sb3 import GameVecEnv
    from tfue.training.sb3.learner import stable_baselines3

    env = stable_baselines3.common.vec_env.VecNormalize(GameVecEnv(quiz([CENTIMETRES], [CHOICE])))
    env.seed(0)
    network = {"net_arch": [32]}
    stable_baselines3.A2C("MlpPolicy", env, learning_rate=0.01, gamma=0.1, policy_kwargs=network, seed=0).learn(
        4000
    ).save("old")
    use_quiz([CENTIMETRES], [CHOICE])
    paths, normalize = {"save_dir": "runs", "previous_model": "old.zip"}, {"observations": True}
    assert "under VecNormalize" in tfue("train", write_config("a2c", 1, paths=paths), status=1).err

    np.savez("statistics.npz", **vars(env.obs_rms))
    paths["previous_statistics"] = "statistics.npz"
    assert "other `normalize`" in tfue("train", write_config("a2c", 1, paths=paths), status=1).err
    tfue("train", write_config("a2c", 1, {"learning_rate": 0, "n_steps": 1}, paths=paths, normalize=normalize))
    assert json.loads(tfue("eval", "runs", "--json", "-").out)["results"][0]["interval"]["mean"] == 1


def test_a_plain_off_policy_model_trains_on_but_only_with_its_own_activation(tfue, write_config):
    import gymnasium
    import torch

    from tfue.training.sb3.learner import stable_baselines3

    network = {"net_arch": [32], "activation_fn": torch.nn.Tanh}
    env = gymnasium.make("Pendulum-v1")
    stable_baselines3.SAC("MlpPolicy", env, policy_kwargs=network, buffer_size=100).learn(20).save("old.zip")
    keys = {"env": "pendulum", "paths": {"save_dir": "runs", "previous_model": "old.zip"}}
    assert "is tanh, and the config's is relu" in tfue("train", write_config("sac", 1, **keys), status=1).err
    own = {"policy_kwargs": {"net_arch": [32], "activation_fn": "tanh"}, "learning_rate": {"linear": {0: 1e-3, 10: 0}}}
    printed = tfue("train", write_config("sac", 1, own, **keys)).err
    assert "If old.zip was trained under VecNormalize" in printed and "from step 20 learns nothing" in printed
    assert latest().steps > 20


def test_a_model_saved_under_uerl_trains_on_and_still_loads_in_stable_baselines(tfue, write_config, use_quiz):
    import gymnasium

    from tfue.training.sb3.learner import stable_baselines3

    network = {"policy_kwargs": {"net_arch": [32]}, "n_steps": 64}
    original = stable_baselines3.PPO("MlpPolicy", gymnasium.make("CartPole-v1"), n_epochs=1, **network).learn(64)
    original.save("old.zip")
    assert "tfue did not write" in tfue("eval", "old.zip", status=1).err
    paths = {"save_dir": "runs", "previous_model": "old.zip"}
    tfue("train", write_config("ppo", 128, network | {"learning_rate": 0}, load_from_checkpoint=True, paths=paths))
    assert (latest().first_step, latest().steps) == (64, 192)
    again = stable_baselines3.PPO.load("runs.zip")
    np.testing.assert_equal(again.policy.parameters_to_vector(), original.policy.parameters_to_vector())


@pytest.mark.parametrize("own_range", [(10, 30), (-1, 1)])
def test_a_model_from_stable_baselines_keeps_its_actions(tfue, write_config, use_quiz, own_range):
    from tests.training.quiz import quiz
    from tfue.rl.sb3 import GameVecEnv
    from tfue.training.sb3.learner import stable_baselines3

    low, high = own_range
    env = GameVecEnv(quiz([UNIT], [field("throttle", "box", (1,), low=low, high=high)]))
    original = stable_baselines3.A2C("MlpPolicy", env, policy_kwargs={"net_arch": [32]})
    original.policy.action_net.bias.data.fill_(low + 0.7 * (high - low))
    original.save("old.zip")
    use_quiz([UNIT], [THROTTLE])
    paths = {"save_dir": "runs", "previous_model": "old.zip"}
    tfue("train", write_config("a2c", 1, {"learning_rate": 0}, load_from_checkpoint=True, paths=paths))
    actions = original.predict(probe(latest().mapping.specs[0].layout)["unit"], deterministic=True)[0]
    np.testing.assert_allclose(latest().answers["pupil"], np.interp(actions, own_range, (10, 30)), atol=1e-4)
    np.testing.assert_allclose(np.exp(latest().policies["pupil"].log_std.bias), 2 / (high - low), rtol=1e-5)


def test_a_group_s_logs_have_its_name_before_the_others_have_ended_an_episode(tfue, write_config):
    tfue("train", write_config("tf-ppo", 1, {"n_steps": 60, "n_epochs": 1}, env="tag", num_envs=32))
    assert [tag for tag in scalars("runs/run_1") if tag.endswith("ep_rew_mean")] == ["rollout/runner/ep_rew_mean"]


def test_the_curriculum_reaches_the_game_and_the_logs(tfue, write_config):
    # A pole this short falls at once.
    curriculum = {"pole_length": {"stages": {0: 5, 2000: 0.01}}}
    own = {"learning_rate": 0, "tensorboard_log": "logs", "stats_window_size": 20}
    printed = tfue("train", write_config("a2c", 4000, own, num_envs=4, curriculum=curriculum))
    logged = scalars("logs/runs/run_1")
    assert logged["rollout/ep_len_mean"][1920] > 4 * logged["rollout/ep_len_mean"][4096]
    assert logged["curriculum/pole_length"][1920] == 5
    assert {"rollout/ep_rew_mean", "rollout/success", "train/value_loss", "time/fps"} <= logged.keys()
    assert "4,096/4,000 steps  return " in printed.err
    assert Path("runs/run_1/learning_curve.png").read_bytes().startswith(b"\x89PNG")


def test_an_export_says_what_the_curriculum_did_not_reach_and_names_the_best_checkpoint(tfue, write_config):
    curriculum = {"gravity": {"lessons": [{"value": 2, "until_return": 490}, {"value": 30}]}, "force": 12}
    config = write_config("tf-ppo", 64, curriculum=curriculum, evaluation={"episodes": 1})
    assert "gravity has come only as far as 2." in tfue("train", config).err
    printed = tfue("export", "runs", "-o", "policy.onnx").err
    assert "gravity = 30, but training came only as far as 2\n" in printed and "force = 12\n" in printed
    assert "best.zip" in printed


@pytest.mark.parametrize(("sharing", "roles"), [("shared", 1), ("per-agent", 5)])
def test_policies_are_shared_or_separate(write_config, sharing, roles):
    from tfue.rl import connect
    from tfue.training.collector import Collector, rollout_models
    from tfue.training.rollouts import Rollout
    from tfue.training.tfppo.learner import TfPpo

    with connect("tag", 6) as game:
        game.set("chaser_speed", 30)
        collector = Collector(game, sharing)
        policies = TfPpo(load_config(write_config("tf-ppo", 1)), collector, np.random.default_rng(0), {}).policies()
        experience = collector.collect(rollout_models(collector.mapping, policies), 100, {}, seed=0)
    assert len({each.head.weight.tobytes() for each in policies.values()}) == roles
    rollouts = [Rollout.joined(parts) for parts in experience.rollouts.values()]
    assert [each.rewards.shape for each in rollouts] == [(100, 30 // roles)] * roles
    assert not all(each.is_valid.all() for each in rollouts)
    assert sum(each.has_ended.sum() for each in rollouts) == len(experience.episodes)
    for rollout in rollouts:
        assert rollout.has_ended[tuple(rollout.truncations.T)].all() and not rollout.rewards[~rollout.is_valid].any()


@pytest.mark.parametrize(
    ("model", "keys", "message"),
    [
        ("sac", {}, "`model: sac` does not fit cartpole: it needs continuous actions, and the game's are discrete"),
        ("ppo", {"env": "tag"}, "several agents in an arena"),
        ("ppo", {"spaces": ([UNIT], [THROTTLE, CHOICE])}, "cannot mix continuous and discrete"),
        ("td3", {"spaces": ([UNIT], [field("free", "box", (1,))])}, "needs bounded actions"),
        ("a2c", {"spaces": ([CROWD], [CHOICE])}, "cannot read a list of entities"),
        ("tf-ppo", {"curriculum": {"pole_length": {"normal": [0.5, 0.2]}}}, "'pole_length' must be from"),
        ("tf-ppo", {"env": "tag", "curriculum": {"chaser_speed": {"lessons": [{"value": 1}]}}}, "whose returns count"),
        ("ppo", {"curriculum": {"gravty": 1}}, "Did you mean 'gravity'?"),
        ("tf-ppo", {"curriculum": {"pole_length": {"linear": {0: 1, 50: -1}}}}, "pole_length"),
        ("ppo", {"common_parameters": {"device": "cuda:99"}}, "`device` is cuda:99, but PyTorch sees"),
        ("tf-ppo", {"common_parameters": {"device": "cuda:99"}}, "`device` is cuda:99, but TensorFlow sees"),
    ],
)
def test_what_does_not_fit_is_refused_before_a_run_starts(tfue, write_config, use_quiz, model, keys, message):
    if "spaces" in keys:
        use_quiz(*keys["spaces"])
    config = write_config(model, 100, **{key: value for key, value in keys.items() if key != "spaces"})
    assert message in tfue("train", config, status=1).err
    assert not Path("runs").exists()


def test_a_checkpoint_that_is_damaged_or_does_not_fit_is_named(tfue, write_config):
    file = Path(tfue("train", write_config("a2c", 32)).out.strip())

    def refusal(model="a2c", own=None, **keys):
        return tfue("train", write_config(model, 100, own, **keys), "--resume", status=1).err

    assert "does not fit this game: the observations are" in refusal(env="pendulum")
    assert "and 3 x 0.02 s for the game" in refusal(game={"ticks_per_step": 3})
    assert "was trained with a2c, but the config has `model: ppo`" in refusal("ppo")
    assert "`policy_kwargs`" in refusal(own={"policy_kwargs": {"net_arch": [8]}})
    assert "`policy_kwargs`" in refusal(own={"policy_kwargs": {"net_arch": [32], "activation_fn": "relu"}})
    assert "other `normalize` settings" in refusal(normalize=NORMALIZE)

    whole = file.read_bytes()
    flipped = bytearray(whole)
    flipped[whole.index(b"NUMPY") + 130] ^= 1
    for damaged in (b"", whole[: len(whole) // 2], flipped):
        file.write_bytes(damaged)
        assert f"{file} is damaged" in refusal()
    with zipfile.ZipFile(file, "w") as newer:
        newer.writestr(archive.INDEX, json.dumps({"format": archive.FORMAT + 1}))
    assert "Upgrade tfue" in refusal()
    assert runs.checkpoints_in(file.parent) == [file]
