"""Scripts that start processes of their own."""

import json
import multiprocessing
import os

import psutil
import pytest

from tests.contract.game import wait_until
from tests.manual import read_page

METHODS = multiprocessing.get_all_start_methods()
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows has no fork")
each_method = pytest.mark.parametrize("method", METHODS)

POOLS = {
    "pool": "Script.pool = context.Pool(1); return self.pool.map(function, values)",
    "executor": "Script.pool = futures.ProcessPoolExecutor(1, context); return list(self.pool.map(function, values))",
    "joblib": "import joblib; return joblib.Parallel(2)(map(joblib.delayed(function), values))",
}


@pytest.fixture(params=["embedded", "process"])
def placement(request):
    return request.param


def pooled(kind, method="spawn"):
    """A class body whose `spread` maps a function in workers, which it leaves running."""
    if kind == "joblib":
        pytest.importorskip("joblib")
    return f"""
        def spread(self, function, values):
            import multiprocessing
            from concurrent import futures
            context = multiprocessing.get_context("{method}")
            {POOLS[kind]}
    """.rstrip(" ")


each_pool = pytest.mark.parametrize(
    ("kind", "method"), [*(("pool", each) for each in METHODS), ("executor", METHODS[0]), ("joblib", "spawn")]
)


def has_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@each_pool
def test_workers_run_a_scripts_methods_and_are_heard_and_the_next_play_has_new_ones(game, kind, method):
    body = """
        from . import helper

        def onSetup(self):
            self.tf_component

        def work(self, value):
            print("größe", value)
            self.callEvent("Working", value)
            return [self.helper.FACTOR * value, os.getpid(), ue.get_content_dir()]

        def onJsonInput(self, values):
            return self.spread(self.work, values)
    """
    workers = []
    for factor in (2, 3):
        game.write("helper.py", f"FACTOR = {factor}")
        script = game.start(pooled(kind, method) + body)
        wait_until(lambda: all(map(has_gone, workers)))
        script.send_json(f"[{factor}]")
        heard = {event.kind: event.data for event in (game.next(), game.next())}
        [[product, worker, content]] = json.loads(heard["OnInputResults"])
        assert (product, heard["OnEvent"]) == (factor * factor, str(factor))
        assert content == f"{game.scripts.parent.as_posix()}/"
        game.log_with(f"größe {factor}")
        workers.append(worker)
        script.end_play()
    game.quit()
    wait_until(lambda: all(map(has_gone, workers)))
    assert "Traceback" not in game.log_text()
    assert "has not stopped" not in game.log_text()


def test_the_documented_example_squares_numbers(game):
    page = read_page("reference/child-processes.md")
    game.write("squares.py", page.split("```")[1].removeprefix("python"))
    script = game.begin("squares")
    game.expect("OnSetupComplete")
    assert game.ask(script, [2, 3]) == [4, 9]


@needs_fork
def test_a_forked_child_that_calls_exit_ends_with_that_status(game):
    script = game.start("""
        def onJsonInput(self, status):
            if (child := os.fork()) == 0:
                sys.exit(status)
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    """)
    assert [game.ask(script, status) for status in (0, 3)] == [0, 3]


@needs_fork
def test_forked_children_print_while_the_parent_sends_large_events(game):
    script = game.start("""
        @staticmethod
        def chatter(worker):
            for line in range(300):
                print("child", worker, line)

        def onJsonInput(self, _):
            import multiprocessing
            with multiprocessing.get_context("fork").Pool(2) as pool:
                job = pool.map_async(self.chatter, range(2))
                for _ in range(10):
                    self.callEvent("Image", [0.5] * 100_000, useJson=True)
                job.get(60)
    """)
    script.send_json("0")
    assert all(len(json.loads(game.expect("OnEvent").data)) == 100_000 for _ in range(10))
    game.result()
    for text in ("child 0 299", "child 1 299"):
        game.log_with(text)
    lines = [event.data for event in game.logs if "child " in event.data and "Python" not in event.data]
    assert sorted(lines) == sorted(f"child {worker} {line}" for worker in range(2) for line in range(300))


@pytest.mark.unsanitized  # ThreadSanitizer ends a forked child that starts a thread.
@each_method
def test_no_worker_outlives_a_killed_game_even_one_that_holds_the_gil(new_game, method):
    game = new_game(grace=0.1)
    script = game.start(f"""
        @staticmethod
        def spin(depth):
            import multiprocessing, re
            print("spinning", depth, os.getpid())
            if depth < 2:
                multiprocessing.get_context("{method}").Process(target=Script.spin, args=[depth + 1]).start()
            if depth:
                re.match("(a*)*b", "a" * 99) if depth == 2 else time.sleep(999)

        def onJsonInput(self, _):
            self.spin(0)
    """)
    game.ask(script)
    workers = [psutil.Process(int(game.log_with(f"spinning {depth}").data.split()[-1])) for depth in (1, 2)]
    try:
        game.player.process.kill()
        wait_until(lambda: all(has_gone(worker.pid) for worker in workers))
    finally:
        for worker in workers:
            if not has_gone(worker.pid):
                worker.kill()


@each_method
def test_a_process_that_is_saving_at_the_end_of_the_game_finishes(new_game, method):
    game = new_game(grace=60)
    game.start(f"""
        @staticmethod
        def save():
            time.sleep(0.5)
            (HERE / "saved").write_text("weights")

        def onStopTraining(self):
            import multiprocessing
            multiprocessing.get_context("{method}").Process(target=self.save).start()
    """)
    game.quit()
    assert (game.scripts / "saved").read_text() == "weights"


@each_method
def test_a_child_is_told_that_it_has_no_properties_and_its_traceback_is_logged(game, method):
    script = game.start(f"""
        def read(self):
            return self.tf_component.uobject.ShouldRetrain

        def onJsonInput(self, _):
            import multiprocessing
            (child := multiprocessing.get_context("{method}").Process(target=self.read)).start()
            child.join()
            return child.exitcode
    """)
    assert game.ask(script) == 1
    assert game.log_with("Pass it the values").name == "warning"


@needs_fork
def test_a_forked_child_does_not_keep_the_games_signal_handlers(game):
    if game.placement != "embedded":
        pytest.skip("only an embedded Python shares its process")
    script = game.start("""
        def onJsonInput(self, _):
            import ctypes, multiprocessing, signal
            libc = ctypes.CDLL(None)
            libc.signal(signal.SIGTERM, libc.getpid)  # Like a game's, this handler does not exit.
            (child := multiprocessing.get_context("fork").Process(target=time.sleep, args=[30])).start()
            child.terminate()
            child.join()
            return child.exitcode
    """)
    assert game.ask(script) == -15


@pytest.mark.slow
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & {*METHODS}))
def test_a_torch_data_loader_reads_a_scripts_dataset(game, method):
    pytest.importorskip("torch")
    script = game.start(f"""
        from . import __path__

        def __len__(self):
            return 4

        def __getitem__(self, index):
            return np.float32([index * index])

        def onJsonInput(self, _):
            from torch.utils.data import DataLoader
            options = dict(num_workers=1, multiprocessing_context="{method}", persistent_workers=True)
            Script.loader = DataLoader(self, 2, **options)
            return [batch.ravel().tolist() for batch in self.loader]
    """)
    assert game.ask(script) == [[0, 1], [4, 9]]
    script.end_play()
    game.start("pass")
    game.quit()
    assert "Traceback" not in game.log_text()
