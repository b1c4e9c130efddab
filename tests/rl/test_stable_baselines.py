import numpy as np
import pytest

import tfue.rl
from tfue.errors import TfueError


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("world", ["cartpole", "pendulum", "collector", "hallway"])
def test_stable_baselines_accepts_the_world(world, closing):
    from stable_baselines3.common.env_checker import check_env

    env = closing(tfue.rl.make(world, render_mode="rgb_array"))
    env.action_space.seed(0)
    check_env(env, skip_render_check=False)


def test_an_ending_brings_its_final_observation_and_whether_time_ran_out(scripted, closing):
    env = closing(tfue.rl.make_sb3(scripted, 2, args=["counter", "1"]))
    env.set_attr("end_tick", 20, indices=1)
    env.reset()
    for _ in range(20):
        observations, _, dones, infos = env.step(np.zeros(2, int))
    assert dones.all()
    assert not observations["ticks"].any()
    assert [info["TimeLimit.truncated"] for info in infos] == [True, False]
    assert [info["terminal_observation"]["ticks"] for info in infos] == [20, 20]
    assert env.get_attr("end_tick") == [1e9, 20]


def test_the_vec_env_gives_what_stable_baselines_own_gives(closing):
    from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

    envs = (
        closing(tfue.rl.make_sb3("cartpole", 2)),
        closing(VecMonitor(DummyVecEnv([lambda: tfue.rl.make("cartpole")] * 2))),
    )
    for env in envs:
        env.seed(4)
    np.testing.assert_array_equal(*(env.reset() for env in envs))
    for actions in np.random.default_rng(0).integers(2, size=(100, 2)):
        ours, theirs = (env.step(actions) for env in envs)
        for info in (*ours[3], *theirs[3]):
            info.pop("is_success", None)
            info.get("episode", {}).pop("t", None)
        np.testing.assert_equal(ours, theirs)


@pytest.mark.slow
def test_ppo_trains_on_cameras_with_no_process_for_each_arena(closing):
    from stable_baselines3 import PPO

    env = closing(tfue.rl.make_sb3("collector", 4))
    model = PPO("MultiInputPolicy", env, n_steps=8, batch_size=32, n_epochs=1).learn(32)
    assert model.num_timesteps == 32
    assert len(env.game.links) == 1
    assert np.shape(env.env_method("action_masks")) == (4, 8)
    assert env.render().shape == (640, 640, 3)


def test_mixed_actions_point_to_the_learner_that_takes_them(scripted):
    with pytest.raises(TfueError, match=r"cannot mix continuous and discrete actions.*tf-ppo"):
        tfue.rl.make_sb3(scripted, args=["echo"])
