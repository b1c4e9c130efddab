"""Events, logs, threads and the component's properties."""

import json


def test_event_data_is_encoded_when_the_event_is_called(game):
    script = game.start("""
        def send(self):
            state = {}
            for state["step"] in range(3):
                self.callEvent("Step", state, True)
            self.callEvent("Text", 'as "it" is')
            self.callEvent("Quoted", "text", useJson=True)
            self.call_event("Nothing")
    """)
    script.call("send")
    events = [game.expect("OnEvent") for _ in range(6)]
    assert [(event.name, event.data) for event in events] == [
        *(("Step", f'{{"step":{step}}}') for step in range(3)),
        ("Text", 'as "it" is'),
        ("Quoted", '"text"'),
        ("Nothing", ""),
    ]


def test_an_event_can_be_called_from_init(game):
    game.write_class("""
        def __init__(self):
            self.callEvent("Born")
    """)
    game.begin()
    assert game.expect("OnEvent").name == "Born"


def test_events_and_logs_from_eight_threads_all_arrive(game):
    script = game.start("""
        def work(self, thread):
            for number in range(200):
                self.callEvent(str(thread), number)
                ue.log(f"log {thread} {number}")
                print("print", thread, number)

        def run(self):
            threads = [threading.Thread(target=self.work, args=[each]) for each in range(8)]
            [thread.start() for thread in threads]
            [thread.join() for thread in threads]
    """)
    script.call("run")
    events = [game.expect("OnEvent") for _ in range(8 * 200)]
    game.expect("CustomFunctionResult")
    for thread in range(8):
        assert [int(event.data) for event in events if event.name == str(thread)] == list(range(200))
    expected = {f"{how} {thread} {number}" for how in ("log", "print") for thread in range(8) for number in range(200)}
    assert expected <= {event.data for event in game.logs}


def test_logs_keep_their_level_and_take_any_object(game):
    script = game.start("""
        def run(self):
            ue.log({"a": 1})
            ue.log_warning("careful")
            ue.log_error(ValueError("größe"))
            print("10%\\r100%")
            print("to stderr", file=sys.stderr)
    """)
    game.call(script, "run")
    expected = {"{'a': 1}": "info", "careful": "warning", "größe": "error", "100%": "info", "to stderr": "warning"}
    assert expected.items() <= {event.data: event.name for event in game.logs}.items()


def test_the_content_folder_ends_in_a_slash(game):
    script = game.start("""
        def onJsonInput(self, _):
            return Path(ue.get_content_dir() + "Scripts").samefile(HERE)
    """)
    assert game.ask(script) is True


def test_a_background_action_calls_back_on_the_worker(game):
    script = game.start("""
        def run(self):
            import upythread
            worker = threading.get_ident()
            done = lambda *result: self.callEvent("Done", [result, threading.get_ident() == worker], True)
            upythread.run_on_bt(lambda x: [x, threading.get_ident() != worker], "in", done)
            self.done = done

        def nothing(self):
            import upythread
            upythread.run_on_bt(lambda: 0, None, self.done)
    """)
    for function, expected in (("run", [[["in", True]], True]), ("nothing", [[], True])):
        script.call(function)
        heard = {event.kind: event.data for event in (game.next(), game.next())}
        assert json.loads(heard["OnEvent"]) == expected


def test_run_on_gt_is_queued_behind_the_current_hook(game):
    script = game.start("""
        def run(self):
            ue.run_on_gt(self.callEvent, "Later")
            ue.run_on_gt(lambda: 1 / 0)
    """)
    game.call(script, "run")
    assert game.expect("OnEvent").name == "Later"
    assert "ZeroDivisionError" in game.expect("OnError").data


def test_the_components_properties_can_be_read_and_written_from_any_thread(game):
    script = game.start("""
        def onBeginTraining(self):
            component = self.tf_component.uobject
            component.Position = {"x": component.Position["x"] + np.float32(1)}
            component.set_property("ShouldRetrain", True)
            return {"x": component.get_property("Position")["x"], "retrain": component.ShouldRetrain,
                    "other": hasattr(component, "Missing")}

        def onJsonInput(self, _):
            self.tf_component.uobject.Missing = 1
    """)
    script.set_property("Position", {"x": 2})
    script.begin_training()
    assert {"x": 3, "retrain": True, "other": False}.items() <= json.loads(
        game.expect("OnTrainingComplete").data
    ).items()
    script.send_json("0")
    assert "no property named Missing" in game.expect("OnError").data


def test_the_log_has_the_names_and_sizes_of_calls_and_never_their_arguments(game):
    script = game.start("def log_in(self, key: int): pass", verbose=True)
    script.call("log_in", '"hunter2"')
    script.send_json("{hunter2")
    assert "hunter2" not in game.expect("OnError").data + game.expect("OnError").data + game.log_text()
    assert {"script: log_in with 9 bytes", "script: input of 8 bytes"} <= {event.data for event in game.logs}


def test_the_content_folder_is_known_on_a_native_librarys_thread(game):
    script = game.start("""
        def onJsonInput(self, _):
            import _thread, queue
            found = queue.Queue()
            _thread.start_new_thread(lambda: found.put(ue.get_content_dir()), ())
            return [found.get(), ue.get_content_dir()]
    """)
    native, own = game.ask(script)
    assert native == own
