import importlib
from types import SimpleNamespace

import numpy as np
import pytest

X = np.ones((40, 1), np.float32)


class Run:
    """A model, and callbacks that ask it to stop in the `count`th call of the hook `when`."""

    def __init__(self, keras, when, count=1):
        from tfue.api.keras_callbacks import StopCallback

        api = SimpleNamespace(shouldStop=False)
        self.seen = []

        def hook(name):
            def record(*_, **__):
                self.seen.append(name)
                api.shouldStop |= self.seen.count(when) == count

            return record

        names = ("on_train_batch_end", "on_test_batch_end", "on_predict_batch_end", "on_epoch_end")
        self.callbacks = [type("Recorder", (keras.callbacks.Callback,), {name: hook(name) for name in names})()]
        self.callbacks.append(StopCallback(api))
        self.model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
        self.model.compile("sgd", "mse", metrics=["mae"])

    def fit(self, *callbacks, **options):
        callbacks = [*callbacks, *self.callbacks]
        return self.model.fit(X, X, batch_size=10, epochs=3, verbose=0, callbacks=callbacks, **options).history


@pytest.fixture(params=["keras", "tf_keras"])
def keras(request, monkeypatch):
    base = importlib.import_module("keras").callbacks.Callback
    for phase in ("train", "test", "predict"):  # As tfue.legacy does for a Keras 2 script.
        monkeypatch.setattr(base, f"_implements_{phase}_batch_hooks", lambda _: True, raising=False)
    return importlib.import_module(request.param)


def test_a_stop_in_training_cuts_the_validation_that_follows(keras):
    run = Run(keras, "on_train_batch_end", 2)
    run.fit(validation_data=(X, X))
    assert run.seen == ["on_train_batch_end"] * 2 + ["on_test_batch_end", "on_epoch_end"]


def test_a_cut_validation_gives_no_score_and_keeps_the_best_checkpoint(keras, tmp_path):
    run, saves = Run(keras, "on_test_batch_end", 6), []
    run.model.save_weights = lambda path, **_: saves.append(path)
    best = keras.callbacks.ModelCheckpoint(str(tmp_path / "a.weights.h5"), save_best_only=True, save_weights_only=True)
    history = run.fit(best, validation_data=(X, X))
    assert run.seen.count("on_test_batch_end") == 6
    assert np.isnan([history["val_loss"], history["val_mae"]]).tolist() == [[False, True]] * 2
    assert np.isfinite(history["loss"]).all()
    assert len(saves) == 1
    assert np.isfinite(run.model.evaluate(X, X, verbose=0)).all()


def test_a_stop_between_epochs_starts_no_other(keras):
    run = Run(keras, "on_epoch_end")
    run.fit()
    assert run.seen == ["on_train_batch_end"] * 4 + ["on_epoch_end"]


def test_evaluate_and_predict_stop(keras):
    run = Run(keras, "on_test_batch_end", 2)
    assert np.isnan(run.model.evaluate(X, X, batch_size=10, verbose=0, callbacks=run.callbacks)).all()
    assert len(run.seen) == 2
    run = Run(keras, "on_predict_batch_end", 2)
    assert len(run.model.predict(X, batch_size=10, verbose=0, callbacks=run.callbacks)) == 20
