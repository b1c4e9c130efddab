"""The calls for which the game thread waits."""

import json


def test_a_waiting_call_straight_after_begin_play_waits_for_setup(game):
    game.write_class("""
        def onSetup(self):
            time.sleep(1.5)
            self.word = "ready"

        def get(self, _):
            return self.word
    """)
    with game.player.one_frame():
        game.begin(timeout=1).call("get", game_waits=True)
    assert game.expect("CustomFunctionResult").data == "ready"
    game.expect("OnSetupComplete")


def test_the_waiting_game_serves_properties_and_holds_events_back(game):
    script = game.start("""
        def read(self, _):
            self.callEvent("During")
            return self.tf_component.uobject.TensorFlowModule
    """)
    assert game.call(script, "read", game_waits=True) == "script"
    assert game.expect("OnEvent").name == "During"


def test_a_timeout_is_one_error_with_the_stack_and_cancels_what_has_not_started(game):
    script = game.start(
        """
        def stuck(self, _):
            wait_until((HERE / "go").exists)
            return self.uobject.TensorFlowModule  # The reply travels behind the cancellations.

        def touch(self, _):
            self.stored["touched"] = True

        def onJsonInput(self, _):
            return self.stored
        """,
        timeout=1,
    )
    script.call("stuck", game_waits=True)
    assert "script.stuck did not answer within 1 s" in game.expect("OnError").data
    script.call("touch", game_waits=True)
    assert "script.touch did not answer" in game.expect("OnError").data
    assert "in stuck" in game.log_with("script.touch did not answer").data
    game.write("go", "")
    assert game.ask(script) == {}


def test_a_setup_that_never_ends_times_out(new_game):
    game = new_game(grace=0.1)
    game.write_class("""
        def onSetup(self):
            time.sleep(1000)
    """)
    game.begin(setup_timeout=0.2).call("anything", game_waits=True)
    assert "did not answer within 0.2 s" in game.expect("OnError").data


def test_a_waiting_call_that_raises_is_one_error(game):
    script = game.start("""
        def broken(self, _):
            raise ValueError("no good")
    """)
    script.call("broken", game_waits=True)
    assert "ValueError: no good" in game.expect("OnError").data
    game.settle(script)


def test_with_multithreading_off_nothing_overlaps_training_and_results_fire_inside_the_call(game):
    game.write_class("""
        def onBeginTraining(self):
            time.sleep(0.2)
            self.trainer = threading.get_ident()

        def onJsonInput(self, _):
            return self.trainer == threading.get_ident()
    """)
    with game.player.one_frame():
        game.begin(blocking=True, train=True).send_json("null")
    assert game.result() is True
    game.expect("OnSetupComplete")
    assert json.loads(game.expect("OnTrainingComplete").data)["elapsed"] >= 0.19


def test_a_script_that_does_not_answer_is_reported_with_its_stack(new_game):
    game = new_game(stall_report=1)
    game.write_class("""
        def onJsonInput(self, _):
            self.callEvent("Started")
            wait_until((HERE / "go").exists)
    """)
    script = game.begin()
    game.expect("OnSetupComplete")
    script.send_json("1")
    game.expect("OnEvent")
    assert "has not answered for 1 s" in game.log_with("in onJsonInput").data
    game.write("go", "")
    game.result()
