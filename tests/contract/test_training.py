import json

import pytest

LOOP = """
    def onBeginTraining(self):
        self.callEvent("Started")
        wait_until(lambda: self.shouldStop)
        return {"stopped": True}

    def onJsonInput(self, _):
        return "answered"
"""


def summary(game):
    entries = json.loads(game.expect("OnTrainingComplete").data)
    assert entries.pop("elapsed") >= 0
    return entries


def test_training_follows_setup_and_reports_progress_and_a_summary(game):
    game.write_class("""
        def onBeginTraining(self):
            self.reportProgress(0.5, loss=np.float32(0.25))
            self.reportProgress({"epoch": 2})
            self.stored.update(model=object(), summary={"steps": 3, "retrain": self.shouldRetrain})
            return self.stored
    """)
    game.begin(train=True, retrain=True)
    game.expect("OnSetupComplete")
    assert json.loads(game.expect("OnTrainingProgress").data) == {"progress": 0.5, "loss": 0.25}
    assert json.loads(game.expect("OnTrainingProgress").data) == {"epoch": 2}
    assert summary(game) == {"steps": 3, "retrain": True}


def test_without_a_summary_entry_the_encodable_entries_are_the_summary(game):
    script = game.start("""
        def onBeginTraining(self):
            return {"model": object(), "loss": np.float32(0.5)}
    """)
    script.begin_training()
    assert summary(game) == {"loss": 0.5}


def test_inputs_are_answered_while_training_runs_and_a_second_training_is_refused(game):
    script = game.start(LOOP)
    script.begin_training()
    game.expect("OnEvent")
    assert game.ask(script) == "answered"
    script.begin_training()
    assert "already running" in game.expect("OnError").data
    script.stop_training()
    assert summary(game) == {"stopped": True}


def test_a_stop_does_not_queue_behind_inputs(game):
    script = game.start("""
        def onJsonInput(self, _):
            self.callEvent("Busy")
            wait_until(lambda: self.stored.get("told"))
            return self.stored["told"]

        def onStopTraining(self):
            self.stored["told"] = [self.shouldStop]
    """)
    script.send_json("1")
    game.expect("OnEvent")
    script.stop_training()
    assert game.result() == [True]


def test_stops_and_starts_in_quick_succession_keep_their_order(game):
    script = game.start(LOOP)
    for _ in range(20):
        script.begin_training()
        script.stop_training()
    script.ask_when_idle()
    kinds = list(iter(lambda: game.next().kind, "Idle"))
    assert kinds.count("OnTrainingComplete") == 20
    assert "OnError" not in kinds

    script.stop_training()
    script.begin_training()
    game.expect("OnEvent")
    assert game.ask(script) == "answered"  # And not the summary: the earlier stop leaves this one alone.


def test_a_script_can_decline_training_on_begin_play(game):
    script = game.start("    should_train_on_start = False\n" + LOOP, train=True)
    game.settle(script)


def test_training_that_ignores_a_stop_is_reported_with_its_stack(new_game):
    game = new_game(grace=0.2)
    script = game.start(LOOP.replace("self.shouldStop", '(HERE / "go").exists()'))
    script.begin_training()
    game.expect("OnEvent")
    script.stop_training()
    assert "in onBeginTraining" in game.log_with("has not stopped within 0.2 s").data
    game.write("go", "")
    summary(game)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            "from mlpluginapi import MLPluginAPI as Base",
            "on_setup on_begin_training on_stop_training on_json_input should_stop get_api",
        ),
        ("from TFPluginAPI import TFPluginAPI as Base", "setup train stop runJsonInput shouldstop getApi"),
        ("Base = object", "onSetup onBeginTraining onStopTraining onJsonInput shouldStop getApi"),
    ],
    ids=["snake_case", "2017", "no base class"],
)
def test_every_spelling_works_without_the_base_init(game, header, names):
    setup, train, stop, answer, flag, factory = names.split()
    game.write(
        "script.py",
        f"""
        import time
        {header}

        class Script(Base):
            def __init__(self):
                self.seen = []
                self.setup = False

            def {setup}(self):
                self.seen.append("setup")

            def {train}(self):
                self.seen.append("train")
                while "stop" not in self.seen:
                    time.sleep(0.002)

            def {stop}(self):
                self.seen.append("stop")

            def {answer}(self, _):
                while "train" not in self.seen:
                    time.sleep(0.002)
                return [self.seen, self.{flag}]

        def {factory}():
            return Script()
        """,
    )
    script = game.begin(train=True)
    game.expect("OnSetupComplete")
    assert game.ask(script) == [["setup", "train"], False]
    script.stop_training()
    summary(game)
    assert game.ask(script) == [["setup", "train", "stop"], True]


def test_a_modern_scripts_own_train_and_stop_are_not_hooks(game):
    script = game.start(
        """
        def onJsonInput(self, _):
            return self.stored

        def train(self):
            self.stored["called"] = True

        stop = setup = train
        """,
        train=True,
    )
    summary(game)
    script.stop_training()
    assert game.ask(script) == {}
