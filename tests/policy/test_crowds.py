"""Agents with no arena share a step loop, which none of them may notice."""

import numpy as np
import pytest

from tests.policy.game import write_policy
from tests.policy.test_driving import WALKER, of

CROWD = 70  # more than one loop holds


@pytest.fixture
def walker(game, tmp_path):
    game.settings["ticks"] = 3
    return write_policy(tmp_path / "walker.onnx", WALKER, ticks=3)


def assert_same_life(events, expected, who):
    assert of(events, who) == of(expected, who) != []
    for kinds in (("act", "hold"), ("reset", "episode")):
        found, wanted = ([e.value for e in each if e.who == who and e.kind in kinds] for each in (events, expected))
        np.testing.assert_allclose(found, wanted, rtol=0, atol=1e-5)


@pytest.mark.parametrize("off_thread", [False, True])
def test_each_agent_keeps_its_own_time_seeds_and_episodes(game, walker, off_thread):
    arrivals = {"early": {"max_steps": 2}, "slow": {"max_steps": 3, "action_ticks": 5}, "late": {"max_steps": 1}}

    def play(names):
        for seed, (name, options) in enumerate(arrivals.items()):
            if name in names:
                game.add([name], walker, WALKER, sampled=True, seed=seed, off_thread=off_thread, **options)
            game.frames(1)
        return game.frames(20).play()

    together = play(arrivals)
    for name in arrivals:
        assert_same_life(together, play([name]), name)
    assert [frame for kind, frame in of(together, "slow") if kind == "act"][:2] == [1 + off_thread, 6 + off_thread]


def test_a_newcomer_inherits_nothing_from_the_agent_whose_place_it_takes(game, walker):
    options = {"sampled": True, "seed": 7, "max_steps": 2}
    alone = game.frames(7).add(["new"], walker, WALKER, **options).frames(13).play()
    game.add(CROWD, walker, WALKER, max_steps=3).frames(4).remove("agent5").remove("agent66").frames(3)
    events = game.add(["new"], walker, WALKER, **options).frames(13).play()
    assert_same_life(events, alone, "new")
    assert of(events, "agent5")[-1] == ("release", 4)
    assert of(events, "agent4") == of(events, "agent6") == of(events, "agent69")


@pytest.mark.parametrize(
    ("hook", "cause"),
    [("observe", "it is blind."), ("computeReward", "its reward is inf."), ("metrics", "its metric 'height' is inf.")],
)
def test_an_agent_s_failure_stops_no_other(game, walker, hook, cause):
    alone = game.add(["before"], walker, WALKER, max_steps=1).frames(10).play()
    game.add(["before"], walker, WALKER, max_steps=1).add(["faulty"], walker, WALKER, max_steps=1, fails_in=hook)
    events = game.add(["after"], walker, WALKER, max_steps=1).frames(10).play()
    assert [event.value for event in events if event.kind == "error"] == [f"Agent faulty in arena 0: {cause}"]
    assert [kind for kind, _ in of(events, "faulty")][-2:] == ["release", "error"]
    assert_same_life(events, alone, "before")
    assert of(events, "after") == of(alone, "before")
