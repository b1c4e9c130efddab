"""A save outlasts the grace period, and a script that merely ignores `shouldStop` does not."""

import pytest

from tests.contract.game import wait_until

GRACE = 1.5  # Within it, even a loaded machine must notice a save.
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
    "an attribute": after_stop(
        "self.file = open(HERE / 'saved', 'w')",
        "for part in ['0', '', '', '1']:",
        "    self.file.write(part); self.file.flush(); os.utime(self.file.name); time.sleep(1.3)",
    ),
    "an exit handler": after_stop(
        "import atexit", f"atexit.register(lambda: [{SLOW}, (HERE / 'saved').write_text('01')])"
    ),
}
SAVES["an old script, file by file"] = SAVES["file by file"] + "\n        def old(self, array): array.tostring()"
SAVES_ASIDE = """
    @staticmethod
    def write(name):
        import tfue
        with tfue.saving(HERE / name) as partial:
            (HERE / f"{name} began").touch()
            time.sleep(4)
            partial.touch()

    async def write_in_turns(self, name):
        import asyncio, tfue
        with tfue.saving(HERE / name) as partial:
            (HERE / f"{name} began").touch()
            await asyncio.sleep(4)
            partial.touch()

    async def stream(self, name):
        await self.write_in_turns(name)

    async def task(self, name):
        import asyncio
        self.kept = asyncio.create_task(self.write_in_turns(name))

    def daemon(self, name):
        threading.Thread(target=self.write, args=[name], daemon=True).start()

    def child(self, name):
        import multiprocessing
        multiprocessing.get_context("spawn").Process(target=self.write, args=[name], daemon=True).start()
"""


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
    for game in games.values():  # Only now, or the games that are still starting would use up its grace period.
        game.player.quit()
    for name, game in games.items():
        game.quit()
        assert (game.scripts / name).read_text() == "01", name
        assert "has not stopped" not in game.log_text()


def test_quitting_waits_for_tfue_saving_wherever_it_runs(new_game):
    games = {name: new_game(grace=GRACE) for name in ("stream", "task", "daemon", "child")}
    for name, game in games.items():
        game.start(SAVES_ASIDE, name).call(name, name)
        wait_until((game.scripts / f"{name} began").exists)
        game.player.quit()
    for name, game in games.items():
        game.logs += iter(game.player.next_event, None)
        assert (game.scripts / name).exists(), game.log_text()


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
    script.send_json(str(GRACE + 0.5))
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
            results = open(HERE / "train.csv", "w")
            for step in range(10**9):
                print(step, file=results, flush=True)
                print(step, file=self.history, flush=True)
                with open(HERE / "log", "a") as log, open(HERE / "log", "rb"):
                    print(step, file=log)
                with open(HERE / "late", "a") as late:
                    if step == 3:  # The play ends in the middle of this write.
                        self.callEvent("Started")
                        wait_until(lambda: self.shouldStop)
                    time.sleep(0.02)
                    print(step, file=late)
        """,
    )
    game.quit()
    assert "has not stopped" in game.log_text()


def test_the_log_is_shown_while_quitting_waits_for_a_save(new_game):
    game = new_game()
    saving = """
        def onStopTraining(self):
            print("saving")
            wait_until((HERE / "seen").exists)
    """
    game.start(saving)
    game.player.quit()
    game.log_with("saving")
    (game.scripts / "seen").touch()
    game.quit()
    assert not [event.data for event in game.logs if event.name == "error"]
