import json
import os
from pathlib import Path

import numpy as np
import pytest

import dev
from tfue.evaluation.intervals import difference_interval, mean_interval

SCENARIOS = dev.ROOT / "samples/configs/cartpole_scenarios.yaml"


@pytest.fixture
def untrained(tfue, write_config):
    """Its likeliest action hardly changes, so the pole falls sooner than under random pushes."""
    tfue("train", write_config("a2c", 32, {"learning_rate": 0, "policy_kwargs": {"net_arch": []}}))
    return "runs"


def results(tfue, *arguments, status=0):
    return json.loads(tfue("eval", *arguments, "--json", "-", status=status).out)["results"]


def test_episodes_depend_on_the_seeds_and_not_on_the_arenas(tfue, untrained):
    def returns(*options):
        return results(tfue, untrained, "--episodes", 7, *options)[0]["returns"][0]

    assert returns("--num-envs", 1) == returns("--num-envs", 5) == returns()
    assert returns("--seeds", "1,2") == returns()[7:] != returns("--seeds", "3,4")
    assert returns("--sample") == returns("--sample") != returns()


def test_scenarios_are_set_in_turn_and_shown_as_a_table_json_and_a_plot(tfue, untrained):
    table = tfue(
        "eval", untrained, "[b]=random", "--scenarios", SCENARIOS, "--json", "out.json", "--plot", "out.png"
    ).out
    found = {(each["scenario"], each["policy"]): each for each in json.loads(Path("out.json").read_text())["results"]}
    assert found["long pole", "[b]"]["interval"]["low"] > found["standard", "[b]"]["interval"]["high"]
    Path("one.yaml").write_text("scenarios: {weak motor: {force: 2}}")
    assert results(tfue, untrained, "--scenarios", "one.yaml")[0]["returns"] == found["weak motor", "runs"]["returns"]

    random = found["standard", "[b]"]
    assert random["seed_spread"] == pytest.approx(np.reshape(random["returns"], (3, 20)).mean(axis=1).std(ddof=1))
    assert random["metrics"]["success"]["mean"] == 0 and random["length"] == random["interval"]["mean"]
    assert len(table.splitlines()) == 7 and "[b]" in table and "success" in table
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


def test_runs_with_one_name_are_pooled(tfue, untrained):
    [pooled] = results(tfue, f"both={untrained}", "both=random")
    assert [run["model"] for run in pooled["runs"]] == ["a2c", "random"]
    assert pooled["run_spread"] == pytest.approx(np.mean(pooled["returns"], axis=1).std(ddof=1))


def test_a_regression_against_a_policy_or_a_report_fails(tfue, untrained):
    scores = {each["interval"]["mean"]: each["policy"] for each in results(tfue, untrained, "random")}
    worse, better = (scores[mean] for mean in sorted(scores))
    game = ("--env", "cartpole")
    tfue("eval", better, *game, "--json", "better.json")
    for baseline in (better, "better.json"):
        printed = tfue("eval", worse, *game, "--baseline", baseline, status=1)
        assert "REGRESSION" in printed.out and f"Regression: {worse} scored below" in printed.err
        tfue("eval", worse, *game, "--baseline", baseline, "--tolerance", 500)
        tfue("eval", better, *game, "--baseline", baseline)
    assert (
        "played with episodes = 20, not 5"
        in tfue("eval", worse, *game, "--baseline", "better.json", "--episodes", 5, status=1).err
    )


def test_a_baseline_that_cannot_be_compared_is_refused_before_the_game_starts(tfue, monkeypatch):
    tfue("eval", "a=random", "b=random", "--env", "cartpole", "--episodes", 2, "--json", "old.json")
    monkeypatch.setattr("tfue.evaluation.report.connect", lambda *_, **__: pytest.fail("it started"))

    def refusal(policy="a=random", env="cartpole", episodes=2):
        return tfue("eval", policy, "--env", env, "--episodes", episodes, "--baseline", "old.json", status=1).err

    assert "played on cartpole, not pendulum" in refusal(env="pendulum")
    assert "episodes = 2, not 3" in refusal(episodes=3)
    assert "no result for c. It has: a, b" in refusal("c=random")
    report = json.loads(Path("old.json").read_text())
    for returns in ([[float("nan")] * 6], [[None] * 6], [["N/A"] * 6], [[1] * 6, [1]], [1] * 6):
        report["results"][0]["returns"] = returns
        Path("old.json").write_text(json.dumps(report))
        assert "old.json is not a report" in refusal()


def test_a_scenario_that_the_game_refuses_is_found_before_any_is_played(tfue, monkeypatch):
    monkeypatch.setattr("tfue.evaluation.report.score_groups", lambda *_: pytest.fail("it played"))
    Path("two.yaml").write_text("env: cartpole\nscenarios: {good: {}, bad: {pole_length: -1}}")
    assert "'pole_length' must be from" in tfue("eval", "random", "--scenarios", "two.yaml", status=1).err


@pytest.mark.skipif(os.name == "nt", reason="needs a pipe and a link")
def test_an_output_replaces_only_a_plain_file(tfue):
    command = ("eval", "random", "--env", "cartpole", "--episodes", 2, "--json")
    os.mkfifo("pipe")
    assert "is not a plain file" in tfue(*command, "pipe", status=1).err
    assert Path("pipe").is_fifo()
    Path("link.json").symlink_to("real.json")
    tfue(*command, "link.json")
    assert Path("link.json").is_symlink() and json.loads(Path("real.json").read_text())["env"] == "cartpole"


def test_an_episode_that_does_not_end_counts_as_it_stands(tfue):
    [result] = results(tfue, "random", "--env", "pendulum", "--max-steps", 10, "--episodes", 2)
    assert (result["length"], result["unfinished"]) == (10, 6) and result["interval"]["high"] < 0


def test_each_group_is_scored(tfue):
    assert [each["group"] for each in results(tfue, "random", "--env", "tag")] == ["chaser", "runner"]


def test_every_policy_meets_the_same_opponents(tfue):
    trained = Path(__file__).parent / "format_1/tag/policy.onnx"

    def returns(*options):
        return {each["group"]: each["returns"] for each in results(tfue, trained, "--episodes", 4, *options)}

    assert returns() == returns("--group", "chaser") | returns("--group", "runner") != returns("--opponent", "self")
    assert returns("--opponent", trained) == returns("--opponent", "self")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["random"], 2, "Name the game with --env"),
        (["nothing"], 1, "There is no checkpoint or folder at nothing"),
        (["runs", "--env", "pendulum"], 1, "does not fit this game"),
        (["runs", "--group", "agnt"], 2, "Did you mean `agent`?"),
        (["runs", "--seeds", "1,x"], 2, "must be a whole number"),
        (["runs", "--seeds", "1", "--episodes", "1"], 2, "two episodes or more"),
        (["runs", "--baseline", "a.json", "--json", "a.json"], 2, "one of the inputs"),
        (["a=runs.zip", "--json", "runs.zip"], 2, "one of the inputs"),
        (["runs", "--group", "agent", "--opponent", "runs.zip", "--json", "runs.zip"], 2, "one of the inputs"),
        (["runs", "--baseline", "config.yaml"], 1, "is damaged, or is not a checkpoint"),
        (["runs", "--plot", "plot.doc"], 2, "must end in"),
    ],
)
def test_a_mistake_is_named(tfue, untrained, arguments, status, message):
    assert message in tfue("eval", *arguments, status=status).err


@pytest.mark.parametrize(("runs", "episodes"), [(1, 5), (1, 60), (3, 60)])
def test_intervals_cover_the_truth_nineteen_times_in_twenty(runs, episodes):
    random = np.random.default_rng(0)

    def returns(luck):
        return luck + random.normal(size=(runs, episodes)) + (runs > 1) * random.normal(size=(runs, 1))

    luck = random.normal(size=(2000, episodes))
    for intervals in (
        [mean_interval(returns(each)) for each in luck],
        [difference_interval(returns(each), returns(each)) for each in luck],
    ):
        assert 0.935 < np.mean([each.low < 0 < each.high for each in intervals]) < (0.965 if runs == 1 else 0.998)
