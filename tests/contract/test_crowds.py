"""Many components of one script: their threads, and `@tfue.batched`."""

import json
from collections import Counter

import numpy as np
import pytest

from tests.contract.game import wait_until
from tfue.runtime.assignment import MOST_OWN_THREADS

CROWD = 40


def crowd(game, body, count=CROWD, header=""):
    game.write_class(body)
    if header:
        game.write("script.py", f"{header}\n{(game.scripts / 'script.py').read_text()}")
    scripts = [game.begin(train=True) for _ in range(count)]
    assert Counter(game.next().kind for _ in range(2 * count)) == {
        "OnSetupComplete": count,
        "OnTrainingComplete": count,
    }
    return scripts


def in_one_frame(game, scripts, send):
    """Each component's next event."""
    with game.player.one_frame():
        for index, script in enumerate(scripts):
            send(script, index)
    heard = {event.component: event for event in (game.next() for _ in scripts)}
    return [heard[script.id] for script in scripts]


def test_an_idle_crowd_needs_few_threads_and_each_component_keeps_its_own_object(game):
    scripts = crowd(
        game,
        """
        def onJsonInput(self, number):
            self.stored[number] = True
            self.callEvent(str(number))
            return list(self.stored)

        def threads(self):
            return threading.active_count()
        """,
        200,
    )
    for first in (0, 200):
        for index, script in enumerate(scripts):
            script.send_json(str(first + index))
        heard = {(event.component, event.kind): event for event in (game.next() for _ in range(400))}
    for index, script in enumerate(scripts):
        assert heard[script.id, "OnEvent"].name == str(200 + index)
        assert json.loads(heard[script.id, "OnInputResults"].data) == [index, 200 + index]
    wait_until(lambda: int(game.call(scripts[0], "threads")) < MOST_OWN_THREADS + 10)


def test_a_slow_call_delays_no_other_component_of_its_script(game):
    scripts = crowd(
        game,
        f"""
        everyone = threading.Barrier({CROWD})

        def onJsonInput(self, _):
            self.everyone.wait()
            return self.tf_component.uobject.TensorFlowModule
        """,
    )
    assert {each.data for each in in_one_frame(game, scripts, lambda script, _: script.send_json("0"))} == {'"script"'}


def test_components_that_begin_in_one_frame_all_start(game):
    game.write_class("pass")
    for _ in range(25):  # The signal that they share a connection races their first frames.
        with game.player.one_frame():
            scripts = [game.begin() for _ in range(3)]
        assert {game.expect("OnSetupComplete").component for _ in scripts} == {each.id for each in scripts}
        [each.end_play() for each in scripts]


def test_a_second_component_starts_while_the_first_is_stuck(game):
    first = game.start("""
        def onJsonInput(self, wait):
            self.callEvent("Started")
            wait_until(lambda: not wait or (HERE / "go").exists())
    """)
    first.send_json("true")
    game.expect("OnEvent")
    second = game.begin()
    assert game.expect("OnSetupComplete").component == second.id
    game.write("go", "")
    game.result()


@pytest.mark.parametrize(
    "setup", ["import sqlite3; self.db = sqlite3.connect(':memory:')", "self.needs_own_thread = True"]
)
def test_components_that_need_their_thread_keep_it(game, setup):
    scripts = crowd(
        game,
        f"""
        def onSetup(self):
            {setup}
            self.thread = threading.get_ident()

        def onJsonInput(self, _):
            time.sleep(0.02)
            return self.thread == threading.get_ident()
        """,
    )
    assert {each.data for each in in_one_frame(game, scripts, lambda script, _: script.send_json("0"))} == {"true"}


def test_a_crowds_generators_each_stay_on_one_thread_and_then_give_it_back(game):
    scripts = crowd(
        game,
        """
        def onJsonInput(self, _):
            threads = set()
            for _ in range(3):
                threads.add(threading.current_thread())
                yield
                time.sleep(0.02)
            return len(threads)

        def threads(self):
            return threading.active_count()
        """,
    )
    for _ in range(2):
        [script.send_json("0") for script in scripts]
        assert Counter(game.next().data for _ in range(4 * CROWD)) == {"null": 3 * CROWD, "1": CROWD}
    wait_until(lambda: int(game.call(scripts[-1], "threads")) < MOST_OWN_THREADS + 10)


def test_a_crowd_streams_and_awaits(game):
    scripts = crowd(
        game,
        f"""
        arrived = []
        import asyncio
        door = asyncio.Lock()

        async def onJsonInput(self, number):
            import asyncio
            async with self.door:
                await asyncio.sleep(0.001)
                self.arrived.append(number)
            while len(self.arrived) < {CROWD}:
                await asyncio.sleep(0.002)
            return [number, self.isCancelled]
        """,
    )
    events = in_one_frame(game, scripts, lambda script, index: script.send_json(str(index)))
    assert [json.loads(each.data) for each in events] == [[index, False] for index in range(CROWD)]


BATCHED = """
    sizes = []

    @tfue.batched
    def onTensorInput(self, rows):
        self.sizes.append(len(rows))
        return rows @ np.ones((rows.shape[1] if rows.shape[1] > 99 else 3, 2), rows.dtype)

    @tfue.batched
    def onJsonInput(self, values):
        self.sizes.append(len(values))
        return eval(self.form)

    @tfue.batched
    def add(self, a, b):
        self.sizes.append(len(a))
        return a + b

    def answer_with(self, form):
        Script.form = form

    def batches(self):
        return [self.sizes.copy(), self.sizes.clear()][0]
"""


@pytest.fixture
def batched(game):
    return crowd(game, BATCHED, header="import tfue")


@pytest.mark.parametrize("width", [3, 20_000], ids=["small", "in shared memory"])
def test_a_frames_tensors_arrive_stacked_and_each_caller_gets_its_row(game, batched, width):
    rows = [np.full(width, index, np.float32) for index in range(CROWD)]
    events = in_one_frame(game, batched, lambda script, index: script.send_tensor(rows[index]))
    assert [json.loads(each.data) for each in events] == [[width * index] * 2 for index in range(CROWD)]
    events = in_one_frame(game, batched, lambda script, index: script.send_tensor(rows[index], wants_tensor=True))
    for index, event in enumerate(events):
        np.testing.assert_array_equal(event.tensor, np.float32([width * index] * 2), strict=True)
    assert json.loads(game.call(batched[0], "batches")) == [CROWD, CROWD]


def test_a_batchs_result_may_take_any_form_that_has_rows(game, batched):
    for form, expected in {
        "values": lambda index: [index, 0.5],
        "values[:, 0]": lambda index: index,
        "values[:, None].repeat(2, 1)": lambda index: [[index, 0.5]] * 2,
        "[str(int(row[0])) for row in values]": str,
        "{'first': values[:, 0], 'rest': (values[:, 1],)}": lambda index: {"first": index, "rest": [0.5]},
        "None": lambda _: None,
    }.items():
        game.call(batched[0], "answer_with", form)
        events = in_one_frame(game, batched, lambda script, index: script.send_json(f"[{index}, 0.5]"))
        assert [json.loads(each.data) for each in events] == [expected(index) for index in range(CROWD)], form
    events = in_one_frame(game, batched, lambda script, index: script.call("add", f'{{"b": 1, "a": {index}}}'))
    assert [each.data for each in events] == [str(index + 1) for index in range(CROWD)]
    assert set(json.loads(game.call(batched[0], "batches"))) == {CROWD}


def test_a_bad_or_cancelled_row_ends_alone(game, batched):
    def send(script, index):
        script.send_tensor(np.ones(4 if index == 0 else 3, np.float32))
        if index == 1:
            script.cancel()

    kinds = [each.kind for each in in_one_frame(game, batched, send)]
    assert kinds == ["OnError", "OnCancelled", *["OnInputResults"] * (CROWD - 2)]
    game.call(batched[0], "answer_with", "values")
    events = in_one_frame(game, batched, lambda script, index: script.send_json("[1" if index == 5 else "[1]"))
    assert [index for index, each in enumerate(events) if each.kind == "OnError"] == [5]


@pytest.mark.parametrize(
    ("form", "cause"), [("values[1:]", "was given 40 rows, but its result has 39"), ("7", "a row")]
)
def test_a_result_with_too_few_rows_fails_each_caller_once(game, batched, form, cause):
    game.call(batched[0], "answer_with", form)
    assert all(cause in each.data for each in in_one_frame(game, batched, lambda script, _: script.send_json("1")))
    game.settle(batched[0])


def test_a_components_batched_and_plain_calls_keep_their_order(game, batched):
    with game.player.one_frame():
        for script in batched:
            script.call("answer_with", "values")
            script.send_json("1")
            script.call("answer_with", "values + 10")
            script.send_json("1")
    heard = {script.id: [] for script in batched}
    for event in (game.next() for _ in range(4 * CROWD)):
        heard[event.component].append(event.data)
    assert set(map(tuple, heard.values())) == {("None", "1", "None", "11")}
