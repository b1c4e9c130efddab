"""Generators and coroutines: partial results, turns and cancelling."""

import json

import pytest

from tests.contract.game import wait_until

ENDLESS = {
    "generator": """
        def onJsonInput(self, _):
            try:
                while True:
                    yield "more"
                    time.sleep(0.002)
            finally:
                (HERE / "closed").touch()
    """,
    "async generator": """
        async def onJsonInput(self, _):
            import asyncio
            try:
                yield "more"
                await asyncio.sleep(1000)
            finally:
                await asyncio.sleep(0.01)
                (HERE / "closed").touch()
    """,
    "async generator that never awaits": """
        async def onJsonInput(self, _):
            try:
                while True:
                    yield "more"
                    time.sleep(0.002)
            finally:
                (HERE / "closed").touch()
    """,
}
PING = """
        def ping(self):
            return "pong"
"""
endless = pytest.mark.parametrize("body", ENDLESS.values(), ids=ENDLESS)


def outcome(game):
    while (event := game.next()).kind == "OnPartialResult":
        pass
    return event


def test_each_yield_is_a_partial_result_of_its_call(game):
    script = game.start("""
        def onJsonInput(self, count):
            for number in range(count):
                yield {"n": np.int64(number)}
            return "done"

        def words(self, text):
            yield from text.split()

        async def later(self, text):
            import asyncio
            await asyncio.sleep(0.01)
            return text

        async def both(self, text):
            yield await self.later(text)
    """)
    script.send_json("2")
    events = [game.next() for _ in range(3)]
    assert [(each.kind, each.data) for each in events] == [
        ("OnPartialResult", '{"n":0}'),
        ("OnPartialResult", '{"n":1}'),
        ("OnInputResults", '"done"'),
    ]
    assert len({each.call for each in events}) == 1
    script.call("words", "a b")
    assert [game.next().data for _ in range(3)] == ["a", "b", "None"]
    assert game.call(script, "later", "x") == game.call(script, "later", "x", game_waits=True) == "x"
    script.call("both", "y")
    assert [game.next().data for _ in range(2)] == ["y", "None"]


def test_streams_and_plain_calls_take_turns_on_one_thread(game):
    script = game.start("""
        def onSetup(self):
            self.threads, self.seen = {threading.get_ident()}, set()

        def note(self, name):
            self.threads.add(threading.get_ident())
            self.seen.add(name)
            return len(self.seen) == 3

        def generator(self):
            while not self.note("generator"):
                yield

        async def coroutine(self):
            import asyncio
            while not self.note("coroutine"):
                await asyncio.sleep(0.001)

        def plain(self):
            import asyncio
            asyncio.run(asyncio.sleep(0))
            self.note("plain")

        def count(self):
            return len(self.threads)
    """)
    for function in ("generator", "coroutine", "plain"):
        script.call(function)
    assert {outcome(game).name for _ in range(3)} == {"generator", "coroutine", "plain"}
    assert game.call(script, "count") == "1"


@endless
def test_cancelling_closes_a_stream_and_nothing_more_is_heard_of_it(game, body):
    script = game.start(body + PING)
    script.send_json("null")
    call = game.expect("OnPartialResult").call
    script.call("ping")
    assert outcome(game).data == "pong"
    script.cancel(call)
    script.cancel(call)
    cancelled = outcome(game)
    assert (cancelled.kind, cancelled.call) == ("OnCancelled", call)
    wait_until((game.scripts / "closed").exists)
    assert game.call(script, "ping") == "pong"
    game.settle(script)


@endless
def test_end_play_cancels_a_stream(new_game, body):
    game = new_game(grace=60)
    script = game.start(body)
    script.send_json("null")
    game.expect("OnPartialResult")
    script.end_play()
    wait_until((game.scripts / "closed").exists)
    game.begin()
    assert outcome(game).kind == "OnSetupComplete"
    assert not [each for each in game.logs if each.name == "error"]
    assert "has not stopped" not in game.log_text()


def test_a_waiting_call_never_runs_and_a_plain_one_sees_that_it_is_cancelled(game):
    script = game.start("""
        def onJsonInput(self, name):
            self.stored[name] = [self.isCancelled]
            self.callEvent("Started")
            helper = threading.Thread(target=wait_until, args=[lambda: self.is_cancelled])
            helper.start()
            helper.join()
            from concurrent.futures import ThreadPoolExecutor
            self.stored[name].append(ThreadPoolExecutor().submit(lambda: self.isCancelled).result())
            self.stored[name].append(self.isCancelled)

        def seen(self):
            return [self.stored, self.isCancelled]
    """)
    script.send_json('"running"')
    script.send_json('"waiting"')
    game.expect("OnEvent")
    script.cancel()
    assert len({game.expect("OnCancelled").call for _ in range(2)}) == 2
    assert json.loads(game.call(script, "seen")) == [{"running": [False, True, True]}, False]


def test_cancelling_all_spares_setup_training_and_saves(game):
    game.write_class("""
        def onSetup(self):
            wait_until((HERE / "go").exists)

        def onSaveModel(self, name):
            return name
    """)
    script = game.begin(train=True)
    script.send_json("1")
    script.save_model("best")
    script.cancel()
    game.expect("OnCancelled")
    game.write("go", "")
    assert {game.next().kind for _ in range(3)} == {"OnSetupComplete", "OnTrainingComplete", "OnModelSaved"}


def test_a_cancellation_that_crosses_the_result_ends_the_call_once(game):
    script = game.start("""
        def onJsonInput(self, number):
            time.sleep(number % 5 / 1000)
            yield
    """)
    ended = []
    for number in range(150):
        script.send_json(str(number))
        script.ask_for_last_call()
        while (event := game.next()).kind != "Idle":
            ended += [event.call] * (event.kind != "OnPartialResult")
        script.cancel(event.call)
    script.ask_when_idle()
    while (event := game.next()).kind != "Idle":
        ended += [event.call] * (event.kind != "OnPartialResult")
    assert len(ended) == len(set(ended)) == 150


@pytest.mark.parametrize("prefix", ["", "async "])
@pytest.mark.parametrize(("fault", "cause"), [("1 / 0", "ZeroDivisionError"), ("yield object()", "cannot be encoded")])
def test_a_fault_after_some_partial_results_is_the_calls_one_error(game, prefix, fault, cause):
    script = game.start(f"""
        {prefix}def onJsonInput(self, _):
            try:
                yield 1
                {fault}
            finally:
                (HERE / "closed").touch()
    """)
    script.send_json("null")
    call = game.expect("OnPartialResult").call
    error = game.expect("OnError")
    assert error.call == call
    assert cause in error.data
    assert "asyncio" not in error.data
    assert (game.scripts / "closed").exists()
    game.settle(script)


def test_setup_training_and_a_save_may_be_streams(new_game):
    game = new_game(grace=60)
    game.write_class("""
        async def onSetup(self):
            import asyncio
            self.queue = asyncio.Queue()
            self.feeder = asyncio.create_task(self.feed())
            await asyncio.sleep(0.05)

        async def feed(self):
            import asyncio
            while not (HERE / "go").exists():
                await asyncio.sleep(0.002)
            self.callEvent("Fed")
            self.queue.put_nowait("food")

        async def onJsonInput(self, _):
            return await self.queue.get()

        def onBeginTraining(self):
            yield {"loss": 2}
            return {"loss": 1}

        def onSaveModel(self, name):
            yield "half"
            while not self.shouldStop:
                yield "waiting"
                time.sleep(0.01)
            (HERE / name).touch()
    """)
    script = game.begin()
    game.expect("OnSetupComplete")
    game.write("go", "")
    game.expect("OnEvent")
    assert game.ask(script) == "food"
    script.begin_training()
    assert game.expect("OnPartialResult").data == '{"loss":2}'
    assert json.loads(game.expect("OnTrainingComplete").data)["loss"] == 1
    script.save_model("saved")
    game.expect("OnPartialResult")
    script.end_play()
    wait_until((game.scripts / "saved").exists)


def test_a_hook_can_ask_for_its_event_loop(game):
    script = game.start("""
        def onJsonInput(self, value):
            import asyncio
            asyncio.run(asyncio.sleep(0))
            return asyncio.get_event_loop().run_until_complete(asyncio.sleep(0, value))

        def onBeginTraining(self):
            return {"value": self.onJsonInput(3)}
    """)
    assert [game.ask(script, 1), game.ask(script, 2)] == [1, 2]
    script.begin_training()
    assert json.loads(game.expect("OnTrainingComplete").data)["value"] == 3


def test_with_multithreading_off_partial_results_come_before_the_result(game):
    script = game.start("def onJsonInput(self, _): yield 1; yield 2", blocking=True)
    script.send_json("null")
    assert [game.next().data for _ in range(3)] == ["1", "2", "null"]


def test_a_stream_that_yields_or_awaits_is_not_reported_as_stalled(new_game):
    game = new_game(stall_report=1)
    script = game.start("""
        def slow(self):
            for _ in range(30):
                yield time.sleep(0.05)

        async def asleep(self):
            import asyncio
            await asyncio.sleep(1.5)

        async def stuck(self):
            wait_until((HERE / "go").exists)
    """)
    game.logs.clear()  # On a slow machine, the setup is reported.
    for function in ("slow", "asleep"):
        script.call(function)
        assert outcome(game).kind == "CustomFunctionResult"
    script.call("stuck")
    assert "in stuck" in game.log_with("has not answered").data
    game.write("go", "")
