import pytest

from tests.contract import game as game_module


def test_a_silent_player_fails_the_test_with_pythons_stacks(game, monkeypatch):
    body = """
        def onJsonInput(self, _):
            self.callEvent("Stuck")
            wait_until((HERE / "go").exists)
    """
    with monkeypatch.context() as impatient:
        impatient.setattr(game_module, "PATIENCE", 0.5)
        game.write_class(body)
    script = game.begin()
    game.expect("OnSetupComplete")
    script.send_json("0")
    game.expect("OnEvent")
    game_module.wait_until(lambda: any("onJsonInput" in each.read_text() for each in game.project.glob("stacks-of-*")))
    monkeypatch.setattr(game_module, "PATIENCE", 0.1)
    try:
        with pytest.raises(TimeoutError, match="in onJsonInput"):
            game.next()
    finally:
        game.write("go", "")
