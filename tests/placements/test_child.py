"""What only a child process can promise."""

import psutil
import pytest

from tests.abuse.resources import have_ended
from tests.contract.game import wait_until

PROCESS_ID = """
    def onJsonInput(self, source):
        return eval(source) if source else os.getpid()
"""


@pytest.fixture
def placement():
    return "process"


def test_a_native_crash_fails_each_pending_call_once_and_the_next_play_works(game):
    script = game.start(PROCESS_ID)
    script.send_json("\"wait_until((HERE / 'go').exists) or __import__('faulthandler')._sigsegv()\"")
    script.send_json("null")
    game.start("pass", "bystander").end_play()
    script.ask_for_last_call()
    game.expect("Idle")  # The bystander has ended, so it hears nothing of the crash.
    game.write("go", "")
    for _ in range(2):
        error = game.expect("OnError").data
        assert "The Python process" in error
        assert "in onJsonInput" in error
    game.settle(script)
    script.send_json("null")
    assert "The Python process" in game.expect("OnError").data

    script.end_play()
    assert game.ask(game.start(PROCESS_ID), "1") == 1
    game.quit()


def test_a_death_with_no_call_pending_is_one_error(game):
    script = game.start(PROCESS_ID)
    psutil.Process(game.ask(script)).kill()
    assert "The Python process" in game.expect("OnError").data
    game.settle(script)


def test_a_restart_revives_a_script_whose_process_has_died(game):
    script = game.start(PROCESS_ID)
    script.send_json('"os._exit(3)"')
    assert "exited with status 3" in game.expect("OnError").data
    game.player.command("restart")
    game.expect("OnSetupComplete")
    assert game.ask(script, "1") == 1


def test_a_crash_in_a_save_after_end_play_reaches_the_log(game):
    script = game.start("""
        def onSaveModel(self, _):
            wait_until(lambda: self.shouldStop)
            os._exit(3)
    """)
    script.save_model("last")
    script.end_play()
    assert "exited with status 3" in game.log_with("script was cut short after EndPlay").data


def test_scripts_share_one_process_unless_they_ask_for_their_own(game):
    shared = [game.ask(game.start(PROCESS_ID)) for _ in range(2)]
    alone = game.start(PROCESS_ID, placement="own-process")
    own = psutil.Process(game.ask(alone))
    assert shared[0] == shared[1]
    assert len({shared[0], own.pid, game.player.process.pid}) == 3
    alone.end_play()
    wait_until(lambda: have_ended([own]))


def test_the_process_stays_between_plays(game):
    first = game.start(PROCESS_ID)
    before = game.ask(first)
    first.end_play()
    assert game.ask(game.start(PROCESS_ID)) == before


def test_a_restart_frees_a_stuck_script_and_sets_it_up_again(game):
    script = game.start(PROCESS_ID)
    before = game.ask(script)
    script.send_json('"time.sleep(1000)"')
    game.player.command("restart")
    assert game.expect("OnError").data == "Python was restarted."
    game.expect("OnSetupComplete")
    assert game.ask(script) != before


def test_a_killed_game_leaves_its_child_time_to_save(new_game):
    game = new_game(grace=60)
    game.start(
        """
        def onBeginTraining(self):
            self.callEvent("Started")
            wait_until(lambda: self.shouldStop)
            time.sleep(0.3)
            print("a log with no one to read it")
            (HERE / "saved").write_text("weights")
        """,
        train=True,
    )
    game.expect("OnEvent")
    family = psutil.Process(game.player.process.pid).children(recursive=True)
    game.player.process.kill()
    wait_until(lambda: have_ended(family))
    assert (game.scripts / "saved").read_text() == "weights"


@pytest.mark.parametrize("ending", ["quit", "kill"])
def test_a_child_that_holds_the_gil_for_ever_still_ends_with_the_game(new_game, ending):
    game = new_game(grace=0.1)
    script = game.start("""
        def onJsonInput(self, _):
            import itertools, subprocess
            subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            self.callEvent("Started")
            sum(itertools.repeat(0))
    """)
    script.send_json("null")
    game.expect("OnEvent")
    family = psutil.Process(game.player.process.pid).children(recursive=True)
    game.quit() if ending == "quit" else game.player.process.kill()
    assert len(family) >= 3
    wait_until(lambda: have_ended(family))


def test_native_output_reaches_the_log(game):
    game.ask(game.start(PROCESS_ID), "os.write(2, b'from C\\n')")
    assert game.log_with("from C").data == "from C"
