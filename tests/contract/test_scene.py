"""What a script can do in the scene, and how each misuse ends."""

import itertools
import json

import pytest

from tfue.runtime.scene_file import read_scene

SCENE = {
    "classes": {
        "Orc": {
            "properties": {"Health": 50, "Target": None},
            "events": ["OnHurt"],
            "functions": {
                "Hurt": {"parameters": {"Amount": 0, "Attacker": None}, "fires": "OnHurt"},
                "Census": {"returns": 3, "out": [{"x": 1, "y": 2, "z": 3}]},
            },
        }
    },
    "actors": [
        {"name": "Hero", "location": [1, 2, 3], "rotation": [0, 0, 90], "tags": ["player"], "mass": 2,
         "properties": {"Health": 90, "Enemy": {"$actor": "Grub"}},
         "components": [{"name": "Bag", "properties": {"Coins": 7}}]},
        {"name": "Grub", "class": "Orc", "location": [500, 2, 3]},
        {"name": "Arrow", "location": [0, 0, 1000], "velocity": [100, 0, 0]},
    ],
}  # fmt: skip

EVALUATES = """
    def onSetup(self):
        from unreal_engine.classes import GameplayStatics, KismetSystemLibrary, Orc, Pawn
        self.names = {**locals(), "ue": ue, "np": np, "own": self.uobject, "hero": self.uobject.get_owner()}

    def onJsonInput(self, code):
        *statements, last = code.split("; ")
        exec("\\n".join(statements), self.names)
        return eval(last, self.names)
"""


@pytest.fixture
def game(new_game):
    return new_game(scene=read_scene(SCENE))


def start(game, methods="", **options):
    return game.start(EVALUATES + methods, **{"allow_remote_scene": True, **options})


def error_of(game, script, code):
    script.send_json(json.dumps(code))
    return game.expect("OnError").data


def vector(x, y, z):
    return pytest.approx({"x": x, "y": y, "z": z}, abs=1e-6)


def test_a_script_reads_and_changes_the_scene(game):
    script = start(game)
    for code, expected in {
        "own is self.tf_component.uobject is hero.get_component_by_type('TensorFlowComponent')": True,
        "hero.get_name(), hero.get_class() == Pawn, hero.is_a('Actor'), hero.is_a(Orc)": ["Hero", True, True, False],
        "own.get_world(), own.actor_has_tag('Player'), hero.Tags, hero.is_valid()": ["World", True, ["player"], True],
        "own.get_actor_location()": vector(1, 2, 3),
        "hero.get_actor_forward()": vector(0, 1, 0),
        "hero.set_actor_rotation(10, 20, 390); hero.get_actor_rotation()": {"roll": 10, "pitch": 20, "yaw": 30},
        "hero.Health -= np.float32(5); hero.health, hero.Enemy.Health": [85, 50],
        "grub = hero.Enemy; grub.Target = hero; grub.Target is hero, grub.Census()": [True, [3, vector(1, 2, 3)]],
        "hero.get_actor_components(), hero.get_actor_component('bag').Coins": [["Root", "Bag", "TensorFlow"], 7],
        "own.all_actors(), own.all_actors(Orc), own.find_actor('Nobody')": [["Hero", "Grub", "Arrow"], ["Grub"], None],
        "GameplayStatics.GetAllActorsWithTag(own, 'player'), GameplayStatics.GetPlayerPawn(0)": [[["Hero"]], "Hero"],
        "hit = own.line_trace_single_by_channel([1, 2, 3], [900, 2, 3], 3); hit.actor, hit.distance, hit.normal": [
            *("Grub", 449, vector(-1, 0, 0))
        ],
        "own.line_trace_multi_by_channel([1, 2, 3], [900, 2, 3], ignore=[grub])": [],
        "hero.set_actor_location(900, 2, 3, True)[1].actor, hero.GetActorLocation()": ["Grub", vector(400, 2, 3)],
        "hero.add_impulse([0, 0, 10]); hero.get_actor_velocity()": vector(0, 0, 5),
        # Or a frame that passes between two calls would move it.
        "hero.add_impulse([0, 0, -10]); hero.get_actor_velocity()": vector(0, 0, 0),
        "new = own.actor_spawn(Orc, [7, 8, 9], [10, 20, 30], Health=1); new.Health": 1,
        "np.array(new.get_actor_transform()).round(6)": [[7, 8, 9], [10, 20, 30], [1, 1, 1]],
        "new.actor_destroy(); new.is_valid(), own.all_actors(ue.load_class('/Game/Orc.Orc_C'))": [False, ["Grub"]],
        "group = ue.ActorGroup([hero, grub]); group.get_property('Health')": [85, 50],
        "group.set_property('Health', np.arange(2)); hero.Health, grub.Health": [0, 1],
        "group.set_transforms(np.eye(2, 3), scales=[2, 2, 2]); group.get_locations(), grub.get_actor_scale()": [
            *([[1, 0, 0], [0, 1, 0]], vector(2, 2, 2))
        ],
    }.items():
        assert game.ask(script, code) == expected, code
    game.ask(script, "ue.print_string('On the screen')")
    game.log_with("On the screen")


def test_each_mistake_raises_in_the_script_and_names_its_cause(game):
    script = start(game)
    game.ask(
        script,
        "grub = hero.Enemy; gone = own.actor_spawn(Orc); group = ue.ActorGroup([hero, gone]); gone.K2_DestroyActor()",
    )
    for code, cause in {
        "hero.Helth": "Hero has no property or function named Helth. Did you mean Health?",
        "hero.watch('Helth')": "Did you mean Health?",
        "own.Health": "Its actor has, which get_owner() gives",
        "own.bind_key": "docs/reference/migration.md",
        "grub.Hurt(1)": "Hurt(Amount, Attacker) lacks its argument Attacker",
        "grub.Hurt(1, None, 3)": "takes 2 arguments, not 3",
        "grub.Hurt(1, Amount=2)": "is given Amount twice",
        "grub.Hurt(1, Atacker=None)": "has no parameter named Atacker",
        "grub.Hurt('much', None)": '"Amount" must be a number, not the string "much"',
        "grub.Hurt(1, gone)": "Orc_0 has been destroyed",
        "grub.Hurt(1, print)": "cannot be encoded",
        "KismetSystemLibrary.Delay(own, 1)": "Delay is a latent function",
        "Orc.Hurt(1, None)": "only static functions",
        "own.actor_spawn('Ork')": "no loaded class named Ork",
        "own.actor_spawn('World')": "would not spawn a World",
        "own.actor_spawn(Orc, Helth=1)": "Did you mean Health?",
        "ue.load_class('/Game//Orc')": "nothing to load",
        "grub.bind_event('OnHert', print)": "no event named OnHert. Did you mean OnHurt?",
        "grub.add_movement_input([1, 0, 0])": "Grub has no function named AddMovementInput",
        "gone.Health": "Orc_0 has been destroyed",
        "group.get_locations()": "Orc_0 has been destroyed",
        "gone.Health = 1; 0": "Orc_0 has been destroyed",
        "group.set_locations(np.zeros((3, 3)))": "have the shape (2, 3), not (3, 3)",
        "hero.set_actor_location(np.nan, 0, 0)": "cannot be NaN",
        "hero.set_actor_location(1, 2)": "An FVector is three numbers",
        "own.get_world().get_actor_location()": "World is no actor",
    }.items():
        assert cause in error_of(game, script, code).partition("\n")[0], code
    assert game.ask(script, "group.valid()[:], own.all_actors(Orc), hero.get_actor_location().x") == [
        ["Hero"],
        ["Grub"],
        1,
    ]


def test_a_write_that_fails_later_is_an_error_with_its_line(game):
    script = start(
        game,
        """
    def write(self):
        self.uobject.get_owner().Health = "full"
        return "went on"
    """,
    )
    script.call("write")
    error = game.expect("OnError").data
    assert "Cannot set Health. The value must be a number" in error
    assert 'in write\n    self.uobject.get_owner().Health = "full"' in error
    assert game.expect("CustomFunctionResult").data == "went on"


def test_bound_events_run_on_the_worker_until_they_are_unbound(game):
    script = start(
        game,
        """
    def hear(self, *arguments):
        self.callEvent("Heard", [arguments, threading.get_ident() == self.worker], True)

    def bind(self):
        self.worker = threading.get_ident()
        for event in ("OnHurt", "OnDestroyed"):
            self.uobject.get_owner().Enemy.bind_event(event, self.hear)
    """,
    )
    game.call(script, "bind")
    game.ask(script, "grub = hero.Enemy; grub.Hurt(5, hero)")
    assert json.loads(game.expect("OnEvent").data) == [[5, "Hero"], True]
    game.ask(script, "grub.unbind_event('OnHurt'); grub.Hurt(6, hero); grub.actor_destroy()")
    assert json.loads(game.expect("OnEvent").data) == [["Grub"], True]
    game.settle(script)


def test_a_tick_brings_what_it_reads_and_a_late_one_gets_the_sum_of_the_time(game):
    script = start(
        game,
        """
    seen = []

    def onTick(self, seconds):
        if len(self.seen) == 20:
            return
        if not self.seen:
            self.arrow = self.uobject.find_actor("Arrow")
        hero, requests = self.uobject.get_owner(), repr(self.tf_component._request_ids)
        row = [seconds, self.arrow.get_actor_location().x, hero.get_actor_location().x, hero.Health]
        self.seen.append([*row, requests != repr(self.tf_component._request_ids)])
        hero.set_actor_location(row[2] + 1, 0, 0)
        hero.Health = row[3] + 1
        if len(self.seen) == 10:
            for _ in range(5):
                hero.is_valid()  # Frames pass.
        if len(self.seen) == 20:
            self.callEvent("Seen", [self.seen, hero.get_actor_location().x, hero.Health], True)
    """,
    )
    seen, last_x, last_health = json.loads(game.expect("OnEvent").data)
    seconds, arrow, x, health, has_waited = zip(*seen, strict=True)
    assert has_waited == (True, *[False] * 19)
    assert ([*x, last_x], [*health, last_health]) == (list(range(1, 22)), list(range(90, 111)))
    assert seconds[10] > 4 / 500
    assert [arrow[tick] - arrow[tick - 1] for tick in range(2, 20)] == pytest.approx(
        [100 * each for each in seconds[2:]]
    )
    game.settle(script)
    game.quit()


def test_a_tick_that_keeps_failing_is_reported_once_and_its_last_event_is_heard(game):
    game.write(
        "script.py",
        """
        import unreal_engine as ue
        from TFPluginAPI import TFPluginAPI

        class Script(TFPluginAPI):
            ticks = 0

            def tick(self, _):
                self.ticks += 1
                hero = self.uobject.get_owner()
                if self.ticks == 20:
                    self.call_event("Died")
                    return hero.actor_destroy()
                hero.Helth = self.ticks
                raise ValueError(self.ticks)

            def end_play(self, reason):
                ue.log("end_play has run")

        getApi = Script
        """,
    )
    game.begin(allow_remote_scene=True)
    game.expect("OnSetupComplete")
    assert "Helth" in game.expect("OnError").data
    assert "ValueError: 1" in game.expect("OnError").data
    assert game.expect("OnEvent").name == "Died"
    game.log_with("end_play has run")


def test_a_slow_tick_steers_in_every_frame_until_one_gives_no_input(game):
    start(
        game,
        """
    rows = []

    def onTick(self, seconds):
        hero = self.uobject.get_owner()
        self.rows.append([seconds, hero.get_actor_location().x])
        if len(self.rows) < 8:
            hero.add_movement_input([1, 0, 0], 0.25)
            hero.is_valid()  # A frame ends between the two.
            hero.add_movement_input([1, 0, 0], 0.25)
        hero.is_valid(), hero.is_valid()  # Frames pass.
        if len(self.rows) == 12:
            self.callEvent("Rows", self.rows, True)
    """,
    )
    rows = json.loads(game.expect("OnEvent").data)
    speeds = [(x - before) / seconds for (_, before), (seconds, x) in itertools.pairwise(rows)]
    assert speeds[2:6] + speeds[-2:] == pytest.approx([300] * 4 + [0] * 2)


def test_a_tick_that_never_ends_is_reported_with_its_stack(new_game):
    game = new_game(stall_report=1)
    game.start("def onTick(self, _): wait_until(lambda: self.shouldStop)")
    game.log_with("in onTick")


def test_requests_are_served_while_the_game_waits_and_a_flood_loses_nothing(game):
    script = start(
        game,
        """
    def flood(self):
        hero = self.uobject.get_owner()
        for number in range(10_000):
            hero.Health = number
        return hero.Health
    """,
    )
    assert game.call(script, "flood", game_waits=True) == "9999"
    assert game.call(script, "flood") == "9999"


def test_destroying_its_own_actor_ends_the_play_and_old_handles_raise_in_the_next(game):
    script = start(game)
    game.ask(script, "import sys; sys.kept_hero = hero; 0")
    script.send_json('"hero.K2_DestroyActor()"')
    game.log_with("actor was destroyed")
    game.log_with("The play has ended")
    script.end_play()
    script = game.begin(allow_remote_scene=True)
    game.expect("OnSetupComplete")
    for code in ("sys.kept_hero.Health", "hero.Enemy.Hurt(1, sys.kept_hero)"):
        assert "Hero is from an earlier play" in error_of(game, script, f"import sys; {code}")
    assert game.ask(script, "sys.kept_hero.is_valid(), hero.is_valid()") == [False, True]


def test_a_handle_outlives_the_component_that_found_it(game):
    first = start(game)
    second = game.begin(allow_remote_scene=True)
    game.expect("OnSetupComplete")
    game.ask(first, "type(self).shared = hero.Enemy; 0")
    first.end_play()
    assert game.ask(second, "self.shared.Health") == 50


def test_a_remote_script_reaches_only_its_component_unless_that_allows_more(game, placement):
    if placement in ("embedded", "process"):
        pytest.skip("It is about remote scripts.")
    script = game.start("""
        def onTick(self, seconds):
            if not self.uobject.ShouldRetrain:
                self.uobject.ShouldRetrain = True
                self.callEvent("Ticked")

        def onJsonInput(self, code):
            return eval(code, {"ue": ue, "own": self.uobject, "ask": self.tf_component.scene.ask, "np": np})
    """)
    game.expect("OnEvent")
    assert game.ask(script, "own.ShouldRetrain") is True
    for code in (
        *("own.get_owner()", "own.get_world()", "own.all_actors()", "own.get_actor_location()", "own.GetOwner()"),
        *("own.actor_spawn('Actor')", "own.set_property('ShouldRetrain', own)", "ue.load_class('/Game/Orc.Orc_C')"),
        "ask('get', {'$object': own._id - 2}, 'Tags')",
        "ask('read', arrays=[np.arange(99, dtype=np.uint64)])",
    ):
        assert "Allow Remote Scene Access" in error_of(game, script, code), code
