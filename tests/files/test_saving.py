"""`tfue.saving`, with real writers and real kills."""

import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tfue
from tfue.atomic_files import is_saving, save_bytes

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs modes, links, pipes or fork")


def tree(folder):
    return {each.relative_to(folder).as_posix(): each.is_file() and each.read_bytes() for each in folder.rglob("*")}


def test_a_file_appears_only_at_the_end(tmp_path):
    file = tmp_path / "models" / ("é" * 100 + ".weights.h5")
    save_bytes(file, b"old")
    with tfue.saving(str(file)) as partial:
        partial.write_bytes(b"new")
        assert (partial.name, file.read_bytes(), is_saving()) == (file.name, b"old", True)
    assert (tree(file.parent), is_saving()) == ({file.name: b"new"}, False)


@pytest.mark.parametrize("name", ["old", "new/folders/file"])
def test_a_failure_changes_nothing(tmp_path, name):
    (tmp_path / "old").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), tfue.saving(tmp_path / name) as partial:
        partial.write_bytes(b"half")
        raise KeyboardInterrupt
    with pytest.raises(FileNotFoundError, match="Nothing was written"), tfue.saving(tmp_path / name):
        pass
    assert (tree(tmp_path), is_saving()) == ({"old": b"old"}, False)


def test_a_folder_is_replaced_whole_but_never_by_a_file(tmp_path):
    for name in ("first", "second"):
        with tfue.saving(tmp_path / "model") as partial:
            save_bytes(partial / name, b"x")
    with pytest.raises(IsADirectoryError):
        save_bytes(tmp_path / "model", b"")
    with pytest.raises(NotADirectoryError), tfue.saving(tmp_path / "model/second") as partial:
        partial.mkdir()
    assert tree(tmp_path) == {"model": False, "model/second": b"x"}


@posix_only
def test_links_modes_and_pipes_survive(tmp_path):
    real, link, pipe = tmp_path / "store" / "blob", tmp_path / "model.keras", tmp_path / "pipe"
    save_bytes(real, b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    with tfue.saving(link) as partial:
        partial.write_text(partial.suffix)
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, ".keras", 0o640)
    os.mkfifo(pipe)
    with pytest.raises(OSError, match="Not a plain file"):
        save_bytes(pipe, b"")


@posix_only
def test_saves_of_one_file_at_once_do_not_mix(tmp_path):
    contents = [bytes([number]) * 10_000 for number in range(64)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda content: save_bytes(tmp_path / "file", content), contents))
    assert os.listdir(tmp_path) == ["file"]  # noqa: PTH208
    assert (tmp_path / "file").read_bytes() in contents


@pytest.mark.parametrize("moment", ["os._exit(9)", "Path.rename = die_after(Path.rename)"])
def test_the_next_save_clears_up_after_a_killed_one(tmp_path, moment):
    save_bytes(tmp_path / "model/weights", b"old")
    script = f"""
import os, tfue
from pathlib import Path
die_after = lambda work: lambda *arguments: (work(*arguments), os._exit(9))
with tfue.saving("model") as partial:
    partial.mkdir()
    {moment}
"""
    assert subprocess.call([sys.executable, "-c", script], cwd=tmp_path) == 9
    with pytest.raises(ZeroDivisionError), tfue.saving(tmp_path / "model"):
        raise ZeroDivisionError
    assert tree(tmp_path) == {"model": False, "model/weights": b"old"}


def test_tensorflow_reads_back_what_its_writers_saved(tmp_path):
    import keras
    import tensorflow as tf

    model, x = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)]), np.ones((1, 2), np.float32)
    for name, write in {"m.keras": model.save, "m.weights.h5": model.save_weights, "exported": model.export}.items():
        with tfue.saving(tmp_path / name) as partial:
            write(partial)
    model.load_weights(tmp_path / "m.weights.h5")
    assert keras.saving.load_model(tmp_path / "m.keras")(x) == model(x)
    assert tf.saved_model.load(tmp_path / "exported").serve(x) == model(x)

    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        session.run(tf.compat.v1.Variable(7.0, name="seven").initializer)
        with tfue.saving(tmp_path / "model.ckpt") as partial:
            tf.compat.v1.train.Saver().save(session, str(partial))
    assert Path(latest := tf.train.latest_checkpoint(tmp_path)) == tmp_path / "model.ckpt"
    assert tf.train.load_variable(latest, "seven") == 7
