"""Installs as a running game meets them, and upypip."""

import json

import pytest

from tests.contract.game import Game

VERSION = """
    def version(self, name):
        return __import__(name).__version__
"""

EVALUATE = """
    def onJsonInput(self, expression):
        import upypip as pip
        return eval(expression, {"pip": pip})
"""


@pytest.fixture(params=["embedded", "process"])
def game(workshop, request):
    workshop.real_runtime()
    game = Game(workshop.project, request.param, python=None)
    with game.player:
        yield game


def test_a_script_that_starts_during_an_install_sees_progress_waits_and_then_runs(workshop, game):
    gate = workshop.stall()
    game.write_class("def onJsonInput(self, name): return __import__(name).__version__")
    component = game.begin()
    component.send_json('"tensorflow"')
    assert game.log_with("Loading the packages").kind == "InstallProgress"
    gate.touch()
    game.expect("OnSetupComplete")
    assert game.result() == "3.0"


def test_a_changed_manifest_takes_effect_at_the_next_play_and_a_failed_one_keeps_the_last(workshop, game):
    for version in ("1.0", "2.0"):
        workshop.wheel("six", version)
    for pin, expected in [("==1.0", "1.0"), ("==2.0", "2.0"), ("==3.0", "2.0")]:
        workshop.manifest({"six": pin})
        component = game.start(VERSION)
        assert game.call(component, "version", "six") == expected
        component.end_play()
    assert game.log_with("packages that they had before").name == "warning"


def test_upypip_installs_in_the_background_and_what_it_installs_lasts(workshop, game):
    component = game.start(EVALUATE)
    workshop.wheel("Pillow", "10.1")
    gate = workshop.stall()
    assert game.ask(component, "pip.install('Pillow tensorflow>=3')") is None
    game.log_with("tensorflow>=3")
    assert game.ask(component, "pip.isInstalled('pillow')") is False
    gate.touch()
    assert "Pillow" in game.ask(component, "pip.pipModuleAction('list', verbose=False)")
    game.log_with("take effect at the next play")
    checks = "[pip.isInstalled('pillow', each) for each in (None, 'latest', '9.5', '10.1.0', '10.2')]"
    assert game.ask(component, checks) == [True, True, True, True, False]
    assert game.ask(component, "pip.listDict()")["Pillow"] == "10.1"
    component.end_play()
    assert game.call(game.start(VERSION), "version", "tensorflow") == "3.0"


def test_upypip_makes_an_addition_importable_at_once_and_uninstall_all_leaves_the_runtime(workshop, game):
    for name in ("one", "two"):
        workshop.wheel(name, "1.0")
    component = game.start(EVALUATE)
    game.ask(component, "pip.pipModuleAction('install', 'one two')")
    assert game.ask(component, "__import__('one').__version__") == "1.0"
    assert game.ask(component, "pip.pipModuleAction('install', 'absent && touch owned')").startswith("ERROR")
    game.ask(component, "[pip.uninstall('one'), pip.action('show two'), pip.uninstallAll(), pip.list()]")
    game.log_with("Name: two")
    game.log_with("Removed two")
    game.log_with("Package ")
    assert json.loads((workshop.project / "upymodule.json").read_bytes())["pythonModules"] == {}
    component.end_play()
    assert game.ask(game.start(EVALUATE), "[pip.isInstalled(each) for each in ('two', 'numpy')]") == [False, True]


def test_upypip_leaves_a_python_that_is_used_as_it_is_alone(workshop):
    game = Game(workshop.project, "process")
    with game.player:
        component = game.start(EVALUATE)
        assert "used as it is" in game.ask(component, "pip.pipModuleAction('install', 'six')")
        assert game.ask(component, "pip.isInstalled('pytest')") is True
    assert not (workshop.project / "upymodule.json").exists()


def test_a_game_that_was_packaged_without_python_says_so_and_installs_nothing(workshop):
    game = Game(workshop.project, "auto", python=None, packaged=True)
    with game.player:
        game.write_class("pass")
        game.begin()
        assert "This game has no Python" in game.expect("OnError").data
    assert not workshop.environments()
