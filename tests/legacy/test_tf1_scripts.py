"""Scripts in the shapes that users wrote them, in both local placements."""

import json

import pytest

pytestmark = pytest.mark.parametrize("placement", ["embedded", "process"])


def test_a_named_variable_is_new_on_each_play_and_for_each_component(game):
    for _ in range(2):
        first, second = game.play("tf1_session"), game.play("tf1_session")
        assert game.ask(first, {"x": [1, 2]}) == [3, 6]
        assert game.call(first, "negate") == "None"
        assert game.ask(first, {"x": 2}) == -6
        assert game.ask(second, {"x": 2}) == 6
        assert game.log_text().count("tf1_session runs in TensorFlow 1 graph mode") == 1
        game.end_play()


def test_layers_train_despite_an_unused_import_of_contrib(game):
    component = game.play("tf1_layers")
    game.train(component)
    assert game.ask(component, 3) == 7.0


def test_keras_trains_on_one_thread_and_predicts_on_another(game):
    component = game.play("tf1_keras", train=True)
    assert json.loads(game.expect("OnTrainingComplete").data)["learned"] is True
    assert [game.ask(component, x) for x in (0.8, -0.8)] == [1, 0]
    assert game.train(component)["learned"] is True
    assert game.ask(component, 0.8) == 1
