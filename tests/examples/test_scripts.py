"""The example scripts, in one player, so that TensorFlow is imported once."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

import dev
from tests.contract.game import Game


@pytest.fixture(scope="module")
def shared_game(tmp_path_factory):
    project = tmp_path_factory.mktemp("examples")
    ignored = shutil.ignore_patterns("models", "__pycache__")
    shutil.copytree(dev.ROOT / "Content" / "Scripts", project / "Content" / "Scripts", ignore=ignored)
    game = Game(project, "embedded")
    with game.player:
        yield game
        game.quit()


@pytest.fixture
def game(shared_game):
    first = shared_game.player.components + 1
    yield shared_game
    for component in range(first, shared_game.player.components + 1):
        shared_game.player.command("end", component)


def play(game, module, **options):
    """The component, and the data of what it heard until it was idle, by kind."""
    script = game.begin(module, **options)
    script.ask_when_idle()
    heard = {}
    while (event := game.next()).kind != "Idle":
        assert event.kind != "OnError", event.data
        heard.setdefault(event.kind, []).append(json.loads(event.data or "null"))
    return script, heard


def predictions(game, script, change=lambda image: image):
    for digit in range(10):
        script.send_texture(np.asarray(change(Image.open(dev.ROOT / f"samples/digits/{digit}.png")).convert("RGBA")))
    return [game.result()["prediction"] for _ in range(10)]


def test_add_and_subtract(game):
    script, _ = play(game, "add_example")
    assert game.ask(script, {"a": 5, "b": 2}) == {"c": 7}
    game.call(script, "changeOperation", "-")
    assert game.ask(script, {"a": [5, 6], "b": 2}) == {"c": [3, 4]}


@pytest.mark.parametrize("module", ["mnist_softmax", "mnist_cnn"])
def test_an_untrained_model_says_so(game, module):
    script, _ = play(game, module, retrain=True)
    script.send_texture(np.zeros((28, 28, 4), np.uint8))
    assert game.result() == {"prediction": None, "reason": "The model has not been trained yet."}


def test_softmax_learns(game):
    script, heard = play(game, "mnist_softmax", train=True)
    assert heard["OnTrainingComplete"][0]["accuracy"] > 0.87
    assert sum(np.equal(predictions(game, script), range(10))) >= 7


def test_the_cnn_learns_saves_itself_and_loads_on_the_next_play(game):
    script, heard = play(game, "mnist_cnn", train=True)
    assert heard["OnTrainingComplete"][0]["test_accuracy"] >= 0.95
    assert heard["OnTrainingProgress"][-1]["progress"] == 1
    assert len(heard["OnEvent"][0]["pixels"]) == 28 * 28
    assert predictions(game, script) == list(range(10))
    script.end_play()

    script, heard = play(game, "mnist_cnn", train=True)
    assert list(heard) == ["OnSetupComplete"]
    as_on_paper = predictions(
        game, script, lambda image: ImageOps.expand(ImageOps.invert(image).resize((200, 200)), 50, 255)
    )
    assert as_on_paper == list(range(10))

    saved = (game.scripts / "models" / "mnist_cnn.keras").read_bytes()
    script.begin_training()
    game.expect("OnTrainingProgress")
    script.stop_training()
    assert "stopped" in next(event for event in iter(game.next, None) if event.kind == "OnTrainingComplete").data
    assert (game.scripts / "models" / "mnist_cnn.keras").read_bytes() == saved


def test_a_saved_model_answers_in_a_later_play(game):
    script, _ = play(game, "save_load", train=True)
    script.save_model("line")
    game.expect("OnModelSaved")
    script.end_play()

    script, _ = play(game, "save_load")
    script.load_model("line")
    game.expect("OnModelLoaded")
    assert game.ask(script, 10) == 21


def test_samples_stream_as_events(game):
    script, heard = play(game, "mnist_samples", train=True)
    assert [sample["size"] for sample in heard["OnEvent"]] == [{"x": 28, "y": 28}] * 10
    script.call("sendOne", "3")
    assert json.loads(game.expect("OnEvent").data)["label"] == 3
    game.expect("CustomFunctionResult")
