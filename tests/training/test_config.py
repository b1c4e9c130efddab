import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.manual import examples, read_page
from tfue import settings
from tfue.errors import TfueError
from tfue.evaluation import suite
from tfue.rl.episodes import Episode
from tfue.training import parameters
from tfue.training.config import MODELS, SCHEMA, load_config
from tfue.training.curriculum import Curriculum

# Every key that UE Reinforcement Learning reads.
UERL = """\
model: ppo
model_name: walker
load_from_checkpoint: false
total_timesteps: 96
checkpoint_freq: 100_000
paths:
  save_dir: "models\\\\walker"
  previous_model: "D:\\\\Games\\\\walker.zip"
common_parameters: {device: cpu, learning_rate: 0.002, gamma: 0.98, verbose: 1, batch_size: 16}
on_policy:
  n_steps: 16
  gae_lambda: 0.9
  ent_coef: 0.00
  ppo: {n_epochs: 2, clip_range: 0.1, vf_coef: 0.4, gamma: 0.5}
off_policy:
  buffer_size: 1_000_000
  tau: 0.01
  learning_starts: 90
  sac: {ent_coef: auto}
  td3: {policy_delay: 2, target_policy_noise: 0.1, target_noise_clip: 0.4}
  ddpg: {action_noise: null}
"""
SMALLEST = "model: tf-ppo\ntotal_timesteps: 10\n"


def loaded(text, encoding="utf-8"):
    Path("config.yaml").write_bytes(text.encode(encoding))
    return load_config(Path("config.yaml"))


def test_a_uerl_config_s_own_section_wins():
    config = loaded(UERL)
    assert (config.env, config.save_dir, config.previous_model) == (None, Path("models/walker"), None)
    assert (config.checkpoint_freq, config.normalize_observations) == (100_000, False)
    assert config.parameters == {
        "device": "cpu",
        "learning_rate": 0.002,
        "batch_size": 16,
        "n_steps": 16,
        "gae_lambda": 0.9,
        "ent_coef": 0,
        "n_epochs": 2,
        "clip_range": 0.1,
        "vf_coef": 0.4,
        "gamma": 0.5,
    }
    assert loaded(UERL.replace("model: ppo", "model: tf-ppo")).parameters == config.parameters


@pytest.mark.parametrize("model", MODELS)
def test_a_uerl_config_trains_on_a_uerl_game(tfue, model):
    from tests.rl.uerl_game import UerlGame

    game = UerlGame(arenas=2)
    loaded(UERL.replace("model: ppo", f"model: {model}\nenv: {game.address}"))
    assert tfue("train", "config.yaml").out.strip() == str(Path("models/walker/run_1/checkpoint_96_steps.zip"))
    assert Path("models/walker.zip").is_file()
    game.close()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_notepad_saves_it_reads_the_same(encoding):
    assert loaded(UERL.replace("\n", "\r\n").replace("model: ppo", "model: PPO"), encoding) == loaded(UERL)


@pytest.mark.parametrize("written", ["100_000", "1e5", "1.0e+5", "0100000", "'100000'", "100000.0"])
def test_every_spelling_of_a_count(written):
    assert loaded(f"model: ppo\ntotal_timesteps: {written}").total_timesteps == 100_000


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(["{!r}", "{:.17e}", "{:_}"]))
def test_a_number_reads_back_exactly(value, form):
    assert settings.number()(form.format(value), "key") == value


def test_an_exponent_without_a_point_is_a_number():
    assert loaded(SMALLEST + "common_parameters: {learning_rate: 3e-4}").parameters == {"learning_rate": 0.0003}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALLEST + "num_env: 4", "`num_env` is not a known key. Did you mean `num_envs`?"),
        (SMALLEST + "Seed: 4", "Did you mean `seed`?"),
        (SMALLEST + "learning_rate: 0.1", "Did you mean `common_parameters.learning_rate`?"),
        (SMALLEST + "on_policy: {ppo: {n_epoch: 3}}", "`on_policy.ppo.n_epoch` is not a known key. Did you mean `n_ep"),
        (SMALLEST + "on_policy: {ppo: {use_sde: true}}", "`on_policy.ppo.use_sde` must be left out for tf-ppo"),
        (SMALLEST + "num_envs: many", "`num_envs` must be a whole number from 1 to 65536, but is 'many'."),
        (SMALLEST + "num_envs: true", "but is True"),
        (SMALLEST + "num_envs:", "but is empty"),
        (SMALLEST + "checkpoint_freq: 1,000", "but is '1,000'"),
        (SMALLEST + "common_parameters: {gamma: 99}", "must be a number from 0 to 1"),
        (SMALLEST + "common_parameters: {gamma: .nan}", "must be a number"),
        (SMALLEST + "common_parameters: [1]", "must be a section of `key: value` lines, but is a list"),
        (SMALLEST + "model: sac", "line 3: `model` is given twice"),
        (SMALLEST + "load_from_checkpoint: true", "`paths.previous_model` must be text, but is empty"),
        (SMALLEST + 'paths: {save_dir: "C:\\Users\\me"}', "Put a Windows path in single quotes"),
        (SMALLEST + 'paths: {save_dir: "runs\\new"}', "Put a Windows path in single quotes"),
        (SMALLEST + "curriculum: {gravity: {0: 1}}", "Choose from: linear, stages"),
        (SMALLEST + "curriculum: {gravity: {linear: {soon: 1}}}", "`curriculum.gravity.linear.soon` must be a whole"),
        (SMALLEST + "checkpoint_freq: 100.000", "Write 100_000, or 100."),
        (SMALLEST + "curriculum: {a: {linear: {1.000.000: 1}}}", "may mark thousands"),
        (SMALLEST + "curriculum: {a: {linear: {1000: 1, 1e3: 2}}}", "two points for one step"),
        (SMALLEST + "curriculum: {a: {uniform: [2, 1]}}", "must be [lowest, highest]"),
        (SMALLEST + "curriculum: {a: {lessons: [{value: 1}, {value: 2}]}}", "but the last has `until_return`"),
        (SMALLEST + "curriculum: {a: {lessons: [{value: 1, until_return: 2}]}}", "remove its `until_return`"),
        (SMALLEST + "on_policy: {ppo: {use_sde: true}, tf-ppo: {}}", "must be left out for tf-ppo"),
        (SMALLEST + "on_policy: {ppo: {policy_kwargs: {ortho_init: false}}}", "must be left out for tf-ppo"),
        (SMALLEST + "seed: 1\non_policy: {ppo: {seed: 2}}", "Keep one"),
        (SMALLEST + "memory: {sequence_length: 128}", "`batch_size` must be at least that, not 64"),
        ("model: ppo\ntotal_timesteps: 1\nmemory: {}", "`ppo` has no `memory`"),
        ("model: sac\ntotal_timesteps: 1\noff_policy: {sac: {sde_sample_freq: 4}}", "no effect without `use_sde"),
        ("model:\xa0ppo\nseed: 1", "a no-break space"),
        (SMALLEST + "\tseed: 1", "line 3: this is not YAML"),
        (SMALLEST + "seed: !!python/object/apply:os.getpid []", "this is not YAML"),
        (SMALLEST + "seed: " + "[" * 1000, "nested too deeply"),
        (SMALLEST + "#" * 300_000, "larger than 256 KB"),
        ("model: tf_ppo\ntotal_timesteps: 1", "Did you mean `tf-ppo`?"),
        ("model: ppo", "`total_timesteps` is missing"),
        ("", "`model` is missing"),
        ("just words", "the file must be a section"),
    ],
    ids=lambda value: value.removeprefix(SMALLEST)[:30],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(TfueError, match=r"^config\.yaml") as caught:
        loaded(text)
    assert message in str(caught.value)


@pytest.mark.skipif(os.name == "nt", reason="there it is a path")
def test_another_system_s_drive_does_not_become_a_folder_s_name():
    with pytest.raises(TfueError, match=r"`paths\.save_dir` is the Windows path D:\\runs, and this is not Windows"):
        loaded(SMALLEST + "paths:\n  save_dir: D:\\runs")
    assert load_config(Path("config.yaml"), save_dir=Path("here")).save_dir == Path("here")


def test_self_play_s_sizes_grow_to_hold_a_long_sequence():
    assert loaded(SMALLEST + "self_play: {}\nmemory: {sequence_length: 128}").memory.sequence_length == 128


def test_no_group_s_episode_of_an_old_lesson_passes_the_next():
    lessons = "lessons: [{value: 1, until_return: 5}, {value: 2, until_return: 5}, {value: 3}]"
    curriculum = Curriculum(loaded(f"{SMALLEST}curriculum:\n  a:\n    {lessons}\n    min_episodes: 2").curriculum)
    episodes = [Episode(group, 0, 9, 1, {}) for group in "abc"]
    assert [curriculum.record(episodes) for _ in range(3)] == [["a"], [], ["a"]]


def test_schedules_hold_their_ends_and_move_between():
    schedules = "curriculum: {a: 3, b: {linear: {200: 1, 1e2: 0}}, c: {stages: {10: false, 150: true}}}"
    assert [Curriculum(loaded(SMALLEST + schedules).curriculum).properties_at(step) for step in (0, 149, 150, 999)] == [
        {"a": 3, "b": b, "c": c} for b, c in ((0, False), (0.49, False), (0.5, True), (1, True))
    ]


@pytest.mark.parametrize("model", [*parameters.ON_POLICY[1:], *parameters.OFF_POLICY])
def test_every_setting_is_one_that_stable_baselines_takes(model):
    import inspect

    from tfue.training.sb3.learner import stable_baselines3

    taken = inspect.signature(getattr(stable_baselines3, model.upper())).parameters
    assert parameters.OWN[model].keys() - taken.keys() <= {"stats_window_size"}  # which never reaches it


@pytest.mark.parametrize(
    ("schema", "pages"),
    [(SCHEMA, ["training-config", "self-play-config", "imitation-config"]), (suite.SCHEMA, ["eval-command"])],
)
def test_the_manual_names_every_key(schema, pages):
    text = "".join(read_page(f"reference/{page}.md") for page in pages)
    assert [key for key in schema.keys() if f"{key.rpartition('.')[2]}`" not in text] == []  # noqa: SIM118


@pytest.mark.parametrize(
    "page",
    [
        "guides/training.md",
        "guides/curriculum.md",
        "reference/learners.md",
        "reference/training-config.md",
        "guides/clusters.md",
        "guides/self-play.md",
        "guides/imitation.md",
    ],
)
def test_the_manual_s_configs_load(page):
    configs = examples(page, "yaml")
    assert configs and all(loaded(each).model in MODELS for each in configs)


def test_a_tf_ppo_section_adds_to_the_ppo_section():
    ppo = "ppo: {n_epochs: 3, gamma: 0.5, use_sde: false, policy_kwargs: {activation_fn: relu}}"
    config = loaded(SMALLEST + f"on_policy: {{{ppo}, tf-ppo: {{gamma: 0.9, policy_kwargs: {{log_std_init: -1}}}}}}")
    assert config.parameters == {
        "n_epochs": 3,
        "gamma": 0.9,
        "policy_kwargs": {"activation_fn": "relu", "log_std_init": -1},
    }


def test_a_previous_model_is_used_unless_the_config_says_not_to():
    assert loaded(SMALLEST + "paths: {previous_model: old.zip}").previous_model == Path("old.zip")
    assert loaded(SMALLEST + "paths: {previous_model: old.zip}\nload_from_checkpoint: false").previous_model is None


@pytest.mark.parametrize("model", ["td3", "ddpg"])
def test_a_deterministic_learner_explores_unless_its_noise_is_zero(model):
    def noise(own):
        return loaded(f"model: {model}\ntotal_timesteps: 1\noff_policy: {{{model}: {own}}}").parameters["action_noise"]

    assert [noise(each) for each in ("{}", "{action_noise: null}", "{action_noise: 0}")] == [0.1, 0.1, 0]


def test_a_sample_world_is_found_in_any_letter_case():
    assert loaded(SMALLEST + "env: CartPole").env == "cartpole"


def test_a_name_that_yaml_takes_for_true_or_false_stays_a_name():
    Path("scenarios.yaml").write_text("scenarios: {on: {wind: on}, off: {wind: off}, no: {}}")
    assert suite.load_suite(Path("scenarios.yaml")).scenarios == {
        "on": {"wind": True},
        "off": {"wind": False},
        "no": {},
    }


def test_a_merged_section_may_override_what_it_merges():
    sections = "on_policy: {a2c: &a {gamma: 0.1}, ppo: &b {<<: *a, gamma: 0.2}}\ncommon_parameters: {<<: *b}"
    assert loaded(SMALLEST + sections).parameters == {"gamma": 0.2}


def test_a_setting_that_is_accepted_with_no_effect_is_named_in_the_log(tfue):
    from tests.rl.uerl_game import UerlGame

    game = UerlGame(arenas=2)
    idle = f"model: a2c\nenv: {game.address}\nray: {{workers: 2}}\ngame: {{graphics: true}}"
    loaded(UERL.replace("model: ppo", idle))
    log = tfue("train", "config.yaml").err
    game.close()
    assert re.findall(r"`(\S+)` has no effect", log) == ["ray", "batch_size", "game.graphics"]
    loaded(SMALLEST + "ray: {workers: 2}\ncommon_parameters: {batch_size: 8}")
    assert load_config(Path("config.yaml"), ray_address="auto").notes == ()
