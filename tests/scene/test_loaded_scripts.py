"""The scene under `load_script`, its file, and the example."""

import json
import pickle
import textwrap

import numpy as np
import pytest

import tfue
from dev import ROOT
from tfue import locations
from tfue.api.scene.errors import SceneError
from tfue.api.scene.geometry import FRotator
from tfue.api.scene.groups import ActorGroup
from tfue.errors import UsageError
from tfue.runtime import scene_file
from tfue.runtime.scene_file import read_scene

HERO = {"actors": [{"name": "Hero", "location": [1, 2, 3], "tags": ["player"], "properties": {"Health": 90}}]}


@pytest.fixture
def load(tmp_path):
    def load(methods="pass", base="TFPluginAPI", **options):
        header = f"from TFPluginAPI import TFPluginAPI\ngetApi = lambda: Api()\nclass Api({base}):\n"
        (tmp_path / "script.py").write_text(header + textwrap.indent(textwrap.dedent(methods), "    "))
        return tfue.load_script(tmp_path / "script.py", **options)

    return load


def test_the_example_learns_to_catch_its_target():
    api = tfue.load_script(ROOT / "Content/Scripts/chase.py", scene=ROOT / "samples/scenes/chase.json")
    api.tf_component.tick(60 * 30)
    assert api.expected_reward > 0.7
    assert [event.name for event in api.tf_component.events].count("Caught") >= 5


def test_an_actors_right_follows_its_rotation_and_its_bounds_follow_its_scale(load):
    hero = load(scene=HERO).uobject.get_owner()
    assert np.allclose(hero.get_actor_right(), [0, 1, 0])
    hero.set_actor_rotation(0, 0, 90)
    assert np.allclose(hero.get_actor_right(), [-1, 0, 0])
    assert hero.get_actor_bounds() == ([1, 2, 3], [50, 50, 50])
    hero.set_actor_scale(2, 3, 4)
    assert hero.get_actor_scale() == [2, 3, 4]
    hero.set_actor_scale([3, 3, 3])
    assert hero.get_actor_bounds() == ([1, 2, 3], [150, 150, 150])
    assert np.allclose(hero.get_actor_rotation(), [0, 0, 90])


def test_a_class_written_for_unreal_engine_python_runs(load):
    api = load(
        """
        def begin_play(self):
            self.speed = 60

        def tick(self, delta_time):
            location = self.uobject.get_actor_location()
            location.z += self.speed * delta_time
            self.uobject.set_actor_location(location)
    """,
        base="",
        scene=HERO,
    )
    api.tf_component.tick(10)
    assert np.allclose(api.uobject.get_actor_location(), [1, 2, 13])


def test_its_events_are_bound_by_name_and_it_may_have_our_base_class(load):
    api = load(
        """
        def tick(self, _):
            self.uobject.set_actor_rotation(0, 120, 0)
            self.seconds = self.uobject.get_world_delta_seconds()

        def on_actor_begin_overlap(self, me, other):
            self.callEvent(other.get_display_name())
        """,
        scene={"actors": [{}, {"name": "Coin"}]},
    )
    api.tf_component.tick(1, 0.25)
    assert (api.tf_component.events, api.seconds) == ([("Coin", "")], 0.25)
    assert api.uobject.get_actor_root_component().get_world_rotation() == (180, 60, 180)


def test_an_event_brings_its_actors_tags_and_is_bound_once(load):
    api = load(
        """
        def hear(self, coin):
            self.callEvent("Gone", coin.actor_has_tag("coin"))
        """,
        scene={"_about": "A note", "actors": [{}, {"tags": ["coin"]}]},
    )
    coin = api.uobject.all_actors()[1]
    coin.bind_event("OnDestroyed", api.hear)
    coin.bind_event("OnDestroyed", api.hear)
    coin.call_function("DestroyActor")
    api.tf_component.tick()
    assert api.tf_component.events == [("Gone", "True")]


def test_a_misspelt_tick_is_pointed_out(load, capsys):
    load("def OnTick(self, _): pass", scene={}).tf_component.tick()
    assert "it has OnTick. Rename that to onTick" in capsys.readouterr().err


def test_a_struct_refuses_a_field_that_it_lacks_and_a_map_takes_any(load):
    api = load(scene={"actors": [{"properties": {"Home": {"x": 1, "y": 2, "z": 3}, "Bag": {}}}] * 3})
    hero, group = api.uobject.get_owner(), ActorGroup(api.uobject.all_actors())
    with pytest.raises(SceneError, match="no field named roll"):
        hero.Home = FRotator()
    hero.Bag = {"gold": 1}
    hero.Bag = {"keys": 2}
    group.set_property("Home", hero.Home + 1)
    assert (hero.Bag, group.get_property("Home").tolist()) == ({"keys": 2}, [[2, 3, 4]] * 3)


def test_a_custom_function_named_tick_is_not_ticked(load):
    api = load("def tick(self, text): return 1 / len(text)", base="", scene={})
    api.tf_component.tick()
    assert api.tf_component.call("tick", "ab") == "0.5"


def test_forces_and_movement_input_last_a_frame(load):
    api = load(scene={"actors": [{"speed": 100}, {"name": "Crate", "mass": 4}]})
    pawn, crate = api.uobject.all_actors()
    pawn.add_movement_input([3, 0, 0])
    crate.add_force([0, 8, 0])
    api.tf_component.tick(2, 0.5)
    assert (pawn.get_actor_location(), crate.get_actor_velocity()) == ((50, 0, 0), (0, 1, 0))


def test_a_tick_that_was_on_its_way_sees_what_an_event_has_set(load):
    api = load(
        """
        def onSetup(self):
            self.hero = self.uobject.get_owner()
            self.hero.watch("Health")
            self.hero.bind_event("OnActorBeginOverlap", self.respawn)

        def respawn(self, hero, _):
            hero.Health = 100
            hero.set_actor_location(500, 0, 0)

        def onTick(self, _):
            self.hero.Health -= 1
            self.hero.set_actor_location(self.hero.get_actor_location() + [1, 0, 0])
        """,
        scene={"actors": [*HERO["actors"], {}]},
    )
    api.tf_component.tick(2)
    assert (api.hero.Health, api.hero.get_actor_location().x) == (98, 502)


def test_what_goes_unread_is_no_longer_watched(load):
    api = load(
        """
        def onTick(self, _):
            arrow = self.uobject.actor_spawn("Actor")
            arrow.bind_event("OnDestroyed", id)
            arrow.watch("Tags")
            arrow.get_actor_location()
            arrow.actor_destroy()
    """,
        scene={},
    )
    api.tf_component.tick(1100)
    scene = api.tf_component.scene
    assert sum(map(len, scene.ticks._watched.values())) < 1100
    assert max(len(scene.bindings._bound), len(scene.play.handles)) < 50


def test_an_async_tick_and_a_failed_write_behave_as_in_a_test(load):
    api = load("async def onTick(self, seconds): self.uobject.get_owner().Health -= 1", scene=HERO)
    api.tf_component.tick(3)
    hero = api.uobject.get_owner()
    assert hero.Health == 87
    with pytest.raises(AttributeError, match="Did you mean Health"):
        hero.Helth = 1
    with pytest.raises(SceneError, match="was pickled"):
        pickle.loads(pickle.dumps(hero)).get_actor_location()


def test_the_copy_of_the_package_in_a_wheels_plugin_finds_the_wheels_player(tmp_path, monkeypatch):
    player = tmp_path / "tfue" / "_bin" / locations.player_program().name
    player.parent.mkdir(parents=True)
    player.touch()
    monkeypatch.delenv("TFUE_PLAYER", raising=False)
    monkeypatch.setattr(locations, "_PACKAGE", tmp_path / "tfue/_plugin/TensorFlow/Content/Scripts/tfue")
    assert locations.player_variables() == {"TFUE_PLAYER": str(player)}


def test_without_a_scene_the_error_says_how_to_get_one(load):
    with pytest.raises(SceneError, match="give load_script a scene"):
        load().uobject.get_owner()


def test_the_player_has_each_class_that_a_file_may_name(load):
    api = load(scene={})
    for name in (*scene_file.ACTOR_CLASSES, *scene_file.COMPONENT_CLASSES, *scene_file.OTHER_CLASSES):
        assert api.tf_component.scene.ask("find", {"$class": name})["name"] == name


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_another_editor_reads_the_same(tmp_path, encoding):
    text = json.dumps(HERO, indent=1).replace("\n", "\r\n").replace("location", "Location")
    (tmp_path / "scene.json").write_bytes(text.encode(encoding))
    assert read_scene(tmp_path / "scene.json") == read_scene(HERO)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "line 1 column 1"),
        ("[]", "the scene must be an object"),
        ('{"actor": []}', "Did you mean actors"),
        ('{"actors": [{"location": [1, 2]}]}', r"actors\[0\].location must be three numbers"),
        ('{"actors": [{"location": [1, 2, NaN]}]}', "must be a number, not NaN"),
        ('{"actors": [{"mass": 0}]}', "mass must be a number of at least"),
        ('{"actors": [{"tags": "a"}]}', "tags must be a list"),
        ('{"actors": [{"name": "A"}, {"name": "a"}]}', 'an actor named "a" twice'),
        ('{"actors": [{"name": "A", "name": "B"}]}', 'the key "name" twice'),
        ('{"actors": [{"class": "Pwn"}]}', "Did you mean Pawn"),
        ('{"actors": [{"properties": {"Foe": {"$actor": "Nobody"}}}]}', 'cannot be "Nobody"'),
        ('{"actors": [{"properties": {"Foe": {"$object": 1}}}]}', "Only a property can be"),
        ('{"classes": {"Pawn": {}}}', 'a class named "Pawn" twice'),
        ('{"classes": {"A": {"parent": "A"}}}', "its own ancestor"),
        ('{"classes": {"A": {"parent": "B", "properties": {"N": ""}}, "B": {"properties": {"n": 1}}}}', "type that B"),
        ('{"classes": {"A": {"functions": {"F": {"fires": "OnF"}}}}}', 'fires cannot be "OnF"'),
        pytest.param("[" * 100_000, "recursion", id="deep"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, text, cause):
    (tmp_path / "scene.json").write_text(text)
    with pytest.raises(UsageError, match=f"Cannot read .*scene.json: .*{cause}"):
        read_scene(tmp_path / "scene.json")
