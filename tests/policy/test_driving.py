"""How the core drives a game's agents with a policy."""

import numpy as np
import pytest

from tests.policy.game import actor_of, untrained, write_model, write_policy
from tests.training.quiz import CAMERA, CHOICE, DIALS, NUMBER, SWITCHES, UNIT, field
from tfue.policy.layout import PolicyLayout
from tfue.policy.network import Layer, Policy
from tfue.policy.probe import probe

MOVE = field("move", "box", (2,), low=-1, high=1)
JUMP = field("jump", "discrete", choices=(5,))
FREE = field("free", "box", (1,))
SENSES = field("senses", "box", (8,), low=-3, high=3)
WALKER = PolicyLayout((SENSES, NUMBER), (MOVE, JUMP), 0)


@pytest.fixture
def walker(tmp_path):
    return write_policy(tmp_path / "walker.onnx", WALKER)


def in_python(policy, seen, masks=None):
    return actor_of(policy, len(next(iter(seen.values())))).act(seen, masks)


def of(events, who):
    return [(event.kind, event.frame) for event in events if event.who == who]


@pytest.mark.parametrize("off_thread", [False, True])
def test_actions_arrive_in_declared_order_with_every_choice_and_float(game, walker, off_thread):
    seen = probe(WALKER, 1000)
    found = game.add(50, walker, WALKER, seen, off_thread=off_thread).frames(20 + off_thread).actions()
    np.testing.assert_allclose(found, in_python(untrained(WALKER), seen), atol=1e-5)
    assert set(found[:, 2]) == {0, 1, 2, 3, 4}
    assert len(set(found[:, 0])) > 500 and len(set(found[:, 1])) > 500 and abs(found[:, :2]).max() == 1


@pytest.mark.parametrize("sampled", [False, True])
def test_no_masked_choice_is_made(game, tmp_path, sampled):
    layout = PolicyLayout((SENSES,), (SWITCHES, DIALS), mask_size=8)
    random, rows, seen = np.random.default_rng(0), np.arange(1000), probe(layout, 1000)
    masks = random.random((1000, 8)) < 0.3
    masks[rows, random.integers(5, size=1000)] = masks[rows, 5 + random.integers(3, size=1000)] = True
    file = write_policy(tmp_path / "policy.onnx", layout)
    found = game.add(100, file, layout, seen, masks, sampled=sampled).frames(10).actions().astype(int)
    assert masks[rows, found[:, 2]].all() and masks[rows, 5 + found[:, 3]].all()
    assert np.array_equal(found, in_python(untrained(layout), seen, masks)) != sampled


def test_agents_in_one_state_act_alike_unless_sampled_and_a_seed_repeats_the_samples(game, walker):
    def actions(**options):
        return game.add(16, walker, WALKER, probe(WALKER, 1), **options).frames(3).actions()

    assert len(np.unique(actions(), axis=0)) == 1
    sampled = actions(sampled=True, seed=5)
    assert len(np.unique(sampled, axis=0)) > 30
    assert np.array_equal(sampled, actions(sampled=True, seed=5))
    assert not np.array_equal(sampled, actions(sampled=True, seed=500))


def test_an_agent_s_samples_do_not_depend_on_who_shares_its_batch(game, walker):
    alone = game.add(["own"], walker, WALKER, sampled=True).frames(5).play()
    game.add(["calm"], walker, WALKER).add(["own"], walker, WALKER, sampled=True).add(["last"], walker, WALKER)
    together = game.frames(5).play()
    own, calm, last = ([e.value for e in together if (e.kind, e.who) == ("act", n)] for n in ("own", "calm", "last"))
    np.testing.assert_allclose(own, [event.value for event in alone if event.kind == "act"], atol=1e-5)
    np.testing.assert_allclose([calm, last], [in_python(untrained(WALKER), probe(WALKER))[:5]] * 2, atol=1e-5)


def test_samples_follow_the_policy_s_distribution(game, tmp_path):
    layout = PolicyLayout((UNIT,), (CHOICE, FREE), 0)
    head, spread = (
        Layer(np.zeros((1, 4)), np.array([7, *np.log([0.1, 0.3, 0.6])])),
        Layer(np.zeros((1, 1)), np.log([2])),
    )
    file = write_policy(tmp_path / "policy.onnx", Policy(layout, [], [], head, spread))
    choices, values = game.add(100, file, layout, sampled=True).frames(200).actions().T
    np.testing.assert_allclose(np.bincount(choices.astype(int)) / len(choices), [0.1, 0.3, 0.6], atol=0.015)
    np.testing.assert_allclose(
        [values.mean(), values.std(), np.mean(values > 11)], [7, 2, 0.023], rtol=0.03, atol=0.005
    )


@pytest.mark.parametrize("off_thread", [False, True])
def test_all_agents_of_a_policy_are_decided_in_one_run(game, tmp_path, off_thread):
    graph = """(float[N, 1] obs) => (float[N, 1] actions) {
        count = Size(obs)  rows = Cast<to = 1>(count)  zeros = Sub(obs, obs)  actions = Add(zeros, rows) }"""
    file, layout = write_model(tmp_path / "count.onnx", graph), PolicyLayout((UNIT,), (FREE,), 0)
    game.add(30, file, layout, off_thread=off_thread).add(["a", "b"], file, layout, arena="pair", off_thread=off_thread)
    assert set(game.frames(3).actions().ravel()) == {32}


def test_a_crowd_that_takes_several_runs_gets_each_agent_s_own_action(game, walker):
    seen = probe(WALKER, 2500)
    game.add(2500, walker, WALKER, seen).add(["drawn"], walker, WALKER, sampled=True)
    np.testing.assert_allclose(game.frames(1).actions()[:-1], in_python(untrained(WALKER), seen), atol=1e-5)


def test_each_agent_gets_its_own_network_from_a_file_with_several(game, tmp_path):
    runner = PolicyLayout((SENSES, CAMERA), (DIALS,), mask_size=8)
    policies = {"chaser": untrained(WALKER), "runner": untrained(runner, seed=1)}
    file = write_policy(tmp_path / "tag.onnx", policies)
    for name, policy in policies.items():
        masks = np.ones((64, 8), bool) if policy.layout.mask_size else None
        found = game.add(64, file, policy.layout, masks=masks, policy=name).frames(1).actions()
        np.testing.assert_allclose(found, in_python(policy, probe(policy.layout), masks), atol=1e-5)
    error = game.add(1, file, runner, policy="referee").frames(1).error()
    assert "it has the policies chaser, runner, and the agent's is referee" in error


@pytest.mark.parametrize("rate", [30, 60, 75, 144, "uneven"])
def test_agents_decide_as_often_as_in_training_at_any_frame_rate(game, tmp_path, rate):
    game.settings |= {"ticks": 4, "delta": 1 / 60}
    file = write_policy(tmp_path / "policy.onnx", WALKER, ticks=4, delta=1 / 60)
    deltas = np.random.default_rng(0).uniform(0.005, 0.03, 600) if rate == "uneven" else np.full(10 * rate, 1 / rate)
    events = game.add(1, file, WALKER).frames(deltas.tolist()).play()
    decisions = [event.frame for event in events if event.kind == "act"]
    assert len(decisions) == pytest.approx(deltas.sum() * 15, abs=1)
    assert [event.frame for event in events if event.kind in ("act", "hold")] == list(range(len(deltas)))
    assert rate != 60 or set(np.diff(decisions)) == {4}


def test_a_hitch_is_not_followed_by_a_burst_of_decisions(game, walker):
    events = game.add(1, walker, WALKER).frames([5] + [0.025] * 12).play()
    assert [event.frame for event in events if event.kind == "act"] == [0, 1, 5, 9]


def test_episodes_restart_and_report_their_return(game, walker):
    events = game.add(1, walker, WALKER, max_steps=3).frames(7).play()
    assert [(event.frame, event.value) for event in events if event.kind == "episode"] == [(2, 3), (5, 3)]
    assert len({event.value for event in events if event.kind == "reset"}) == 3


@pytest.mark.parametrize("off_thread", [False, True])
def test_agents_come_and_go_without_disturbing_the_others(game, walker, off_thread):
    options = {"arena": "room", "max_steps": 4, "off_thread": off_thread}
    undisturbed = game.add(["stays"], walker, WALKER, **options).frames(10).play()
    game.add(["stays", "leaves"], walker, WALKER, **options).frames(2).remove("leaves")
    events = game.add(["late"], walker, WALKER, **options).frames(8).play()
    assert of(events, "stays") == of(undisturbed, "stays")
    assert of(events, "leaves")[-2:] == [("act", 1), ("release", 2)]
    # It joins the episode that is under way, and resets with the arena.
    assert of(events, "late")[0] == ("act", 3)
    resets = {who: [frame for kind, frame in of(events, who) if kind == "reset"] for who in ("stays", "late")}
    assert resets["late"] == resets["stays"][1:]


@pytest.mark.parametrize("hook", ["reset", "act", "computeReward", "release"])
def test_an_agent_may_leave_from_inside_its_own_hook(game, walker, hook):
    game.add(["leaves"], walker, WALKER, arena="room", leaves_in=hook, max_steps=1)
    events = game.add(["stays"], walker, WALKER, arena="room", max_steps=1).frames(3).play()
    assert of(events, "leaves") == [("reset", 0), ("act", 0), ("release", 0)][: 1 if hook == "reset" else 3]
    assert [frame for kind, frame in of(events, "stays") if kind == "act"] == [0, 1, 2]


def test_an_agent_that_leaves_before_its_file_has_loaded_gets_no_hooks(game, walker):
    assert game.add(["brief"], walker, WALKER).remove("brief").frames(2).play() == []


@pytest.mark.parametrize("rows", ["1", "N"])
def test_a_plain_model_gets_all_observations_as_floats_and_its_actions_are_clipped(game, tmp_path, rows):
    graph = f"(float[{rows}, 3] obs) => (float[{rows}, 3] actions, float[{rows}, 3] values)"
    file = write_model(tmp_path / "uerl.onnx", graph + "{ actions = Identity(obs)  values = Neg(obs) }")
    pixels = field("pixels", "box", (2,), low=0, high=255, dtype=np.uint8)
    layout = PolicyLayout((UNIT, pixels), (field("push", "box", (3,), low=-0.5, high=200),), 0)
    expected = np.clip(np.hstack(list(probe(layout).values())), -0.5, 200)
    assert np.array_equal(game.add(8, file, layout).frames(8).actions(), expected)


def test_a_plain_model_may_give_whole_numbers(game, tmp_path):
    graph = "(float[1, 8] obs) => (int64[1] actions) { actions = ArgMax<axis = 1, keepdims = 0>(obs) }"
    layout = PolicyLayout((SENSES,), (field("pick", "discrete", choices=(8,)),), 0)
    found = game.add(64, write_model(tmp_path / "uerl.onnx", graph), layout).frames(1).actions()
    assert np.array_equal(found[:, 0], probe(layout)["senses"].argmax(axis=1))


def test_one_that_exposes_other_properties_may_take_a_free_row(game, walker):
    game.add(["first"], walker, WALKER, arena="a", properties=["Speed"]).add(["mate"], walker, WALKER, arena="a")
    events = game.frames(2).remove("first").add(["next"], walker, WALKER, arena="a").frames(3).play()
    assert "error" not in {event.kind for event in events}
    assert "act" in dict(of(events, "next"))


def test_the_memory_of_one_file_does_not_reach_another(game, tmp_path):
    layout, seen = PolicyLayout((UNIT,), (FREE,), 0), {"unit": np.float32([1, 2, 3, 4])}
    adds_two_frames = Policy(layout, [], [], Layer(np.ones((2, 1)), np.zeros(1)), frames=2)
    old, new = (write_policy(tmp_path / name, adds_two_frames) for name in ("old.onnx", "new.onnx"))
    fresh = game.add(["hero"], new, layout, seen).frames(1).actions()[0].tolist()
    game.add(["hero"], old, layout, seen, arena="a").add(["mate"], new, layout, seen, arena="a").frames(2)
    events = game.remove("hero").add(["hero"], new, layout, seen, arena="a").frames(3).play()
    assert next(e.value for e in events if (e.kind, e.who) == ("act", "hero") and e.frame >= 2) == fresh
