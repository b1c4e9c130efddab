"""A save outlasts the grace period, and a script that merely ignores `shouldStop` does not."""

import pytest

from tests.contract.game import wait_until

GRACE = 0.5
SLOW = "time.sleep(4)"  # Longer than the grace period and the time for exit handlers together.


def after_stop(*lines):
    body = "\n            ".join(lines)
    return f"""
        def onBeginTraining(self):
            self.callEvent("Started")
            wait_until(lambda: self.shouldStop)
            {body}

        def dump_weights(self):
            {SLOW}
    """


SAVES = {
    "onStopTraining": after_stop() + f"\n        def onStopTraining(self): {SLOW}; (HERE / 'saved').write_text('01')",
    "an open file": after_stop(
        "with (HERE / 'saved').open('w') as file:", f"    file.write('0'); {SLOW}; file.write('1')"
    ),
    "tfue.saving": after_stop(
        "import tfue", "with tfue.saving(HERE / 'saved') as partial:", f"    {SLOW}; partial.write_text('01')"
    ),
    "a function that saves": after_stop("self.dump_weights()", "(HERE / 'saved').write_text('01')"),
    "file by file": after_stop(
        "for part in ['0', '', '1']:",
        "    with open(HERE / 'saved', 'a') as file: file.write(part)",
        "    time.sleep(2 * (part != '1'))",
    ),
}


def quit_in_training(game, body):
    script = game.start(body, train=True)
    game.expect("OnEvent")
    return script


def saved(game):
    return (file := game.scripts / "saved").exists() and file.read_text()


def test_quitting_waits_for_a_save_of_any_kind(new_game):
    games = {name: new_game(grace=GRACE) for name in SAVES}
    for name, game in games.items():
        game.write_class(SAVES[name].replace("'saved'", repr(name)), name.replace(".", " "))
        game.begin(name.replace(".", " "), train=True)
    for game in games.values():
        game.expect("OnSetupComplete")
        game.expect("OnEvent")
        game.player.quit()
    for name, game in games.items():
        game.quit()
        assert (game.scripts / name).read_text() == "01"
        assert "has not stopped" not in game.log_text()


def test_the_next_play_waits_for_a_save_that_was_behind_another_call(new_game):
    game = new_game(grace=GRACE)
    script = game.start("""
        def onSetup(self):
            self.found = (HERE / "saved").exists()

        def onJsonInput(self, seconds):
            time.sleep(seconds)
            return self.found

        def onSaveModel(self, name):
            time.sleep(1.5)
            (HERE / name).touch()
    """)
    script.send_json(str(2 * GRACE))
    script.save_model("saved")
    script.end_play()
    script = game.begin()
    game.expect("OnSetupComplete")
    assert game.ask(script, 0) is True


@pytest.mark.parametrize("placement", ["process", "remote"])
@pytest.mark.parametrize("ending", ["quit", "kill"])
def test_another_process_finishes_a_save_after_the_game_has_gone(new_game, ending):
    game = new_game(grace=GRACE, leaves_saves=True)
    waits = "wait_until((HERE / 'go').exists); " + SLOW
    quit_in_training(game, SAVES["an open file"].replace(SLOW, waits))
    game.quit() if ending == "quit" else game.player.process.kill()
    game.write("go", "")
    wait_until(lambda: saved(game) == "01")


def test_a_script_that_ignores_the_stop_and_keeps_a_log_still_ends(new_game):
    game = new_game(grace=GRACE)
    quit_in_training(
        game,
        """
        def onBeginTraining(self):
            self.history = open(HERE / "history", "w")
            for step in range(10**9):
                print(step, file=self.history, flush=True)
                with open(HERE / "log", "a") as log, open(HERE / "log", "rb"):
                    print(step, file=log)
                if step == 3:
                    self.callEvent("Started")
                time.sleep(0.02)
        """,
    )
    game.quit()
    assert "has not stopped" in game.log_text()
