"""The example of docs/guides/keras-model.md."""

import json
import shlex

import pytest

from tests.manual import examples
from tests.play.command import events_of, play, results_of

PAGE = "guides/keras-model.md"


@pytest.mark.slow
def test_the_script_trains_once_and_then_answers_from_its_saved_model(tmp_path, tfue, monkeypatch):
    monkeypatch.chdir(tmp_path)
    create, run = map(shlex.split, examples(PAGE, "sh"))
    assert tfue(*create[1:])[0] == 0
    (tmp_path / run[2]).write_text(examples(PAGE, "python")[0])
    first, second = (play(*run[2:], "--json") for _ in range(2))
    assert results_of(first) == results_of(second) == [{"product": pytest.approx(0.4, abs=0.05)}]
    assert json.loads(events_of(first, "OnTrainingComplete")[0])["loss"] < 0.01
    assert events_of(first, "OnTrainingProgress") != []
    assert events_of(second, "OnTrainingProgress", "OnTrainingComplete") == []
    assert (tmp_path / "Content/Scripts/models/brain.keras").is_file()
