"""Where `auto` puts Python, and what happens when there is none."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tfue.locations import player_program, plugin_folder
from tfue.packages.interpreter import shared_library

WHERE = """
    def onJsonInput(self, _):
        return {"process": os.getpid(), "python": sys.executable, "path": sys.path}
"""

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses the dynamic linker's tools")


@pytest.fixture
def placement():
    return "auto"


def test_a_game_embeds_the_environments_python(game):
    where = game.ask(game.start(WHERE))
    assert where["process"] == game.player.process.pid
    assert Path(where["python"]) == Path(sys.executable)
    game.log_with("Python runs embedded")


def test_the_editor_uses_a_child_and_says_why(new_game):
    game = new_game(editor=True)
    assert game.ask(game.start(WHERE))["process"] != game.player.process.pid
    game.log_with("child process, because a crash in the editor")


@linux_only
def test_a_host_that_already_holds_a_python_uses_a_child(new_game):
    libpython = shared_library()
    game = new_game(environment=os.environ | {"LD_PRELOAD": str(libpython)})
    assert game.ask(game.start(WHERE))["process"] != game.player.process.pid
    game.log_with("because this program already holds a Python")


@linux_only
def test_nothing_links_against_libpython():
    libraries = subprocess.check_output(["ldd", player_program()], text=True)
    assert "libc.so" in libraries
    assert "libpython" not in libraries


@pytest.mark.parametrize("where", ["embedded", "process"])
def test_the_users_python_variables_are_ignored(new_game, tmp_path, where):
    decoys = tmp_path / "decoys"
    game = new_game(environment=os.environ | {"PYTHONPATH": str(decoys), "PYTHONHOME": str(decoys)})
    assert str(decoys) not in game.ask(game.start(WHERE, placement=where))["path"]


@pytest.mark.parametrize("python", ["no-such-python", player_program()], ids=["missing", "another program"])
def test_no_usable_python_is_one_error_and_so_is_each_later_call(new_game, python):
    game = new_game(python=python)
    script = game.begin(train=True)
    error = game.expect("OnError").data
    assert "No usable Python" in error
    assert str(python) in error
    game.settle(script)
    script.call("anything", game_waits=True)
    assert game.expect("OnError").data == error
    game.quit()


def test_the_console_runs_in_the_scripts_interpreter_and_outlives_plays(game):
    for line in ("import sys", "for word in ['from', 'console']:", "    sys.said = word", "", "6 * 7", "1 / 0"):
        game.player.command("console", text=line)
    game.log_with("ZeroDivisionError")
    assert "42" in [event.data for event in game.logs]
    script = game.start("""
        def onJsonInput(self, _):
            return sys.said
    """)
    assert game.ask(script) == "console"
    script.end_play()
    game.player.command("console", text="word * 2")
    game.log_with("'consoleconsole'")


def test_an_ended_scripts_file_is_flushed_while_the_console_lives(new_game):
    game = new_game(grace=60)
    game.player.command("console", text="import gc; gc.disable(); print('dis' + 'abled')")
    game.log_with("disabled")
    game.start("""
        def onSetup(self):
            self.itself, self.file = self, (HERE / "history.csv").open("a")
            self.file.write("1,2,3")

        def onJsonInput(self, _):
            return (HERE / "history.csv").read_text()
    """).end_play()
    script = game.begin()
    game.expect("OnSetupComplete")
    assert game.ask(script) == "1,2,3"


@linux_only
def test_our_cpython_declarations_match_its_headers():
    source = """
        #include <Python.h>
        #include <type_traits>
        #include "Core/Python/CPythonApi.h"
        using Object = PyObject;
        using ThreadState = PyThreadState;
        #define SAME(name, ...) static_assert(std::is_same_v<decltype(name), __VA_ARGS__>);
        TFUE_CPYTHON_SYMBOLS(SAME)
        static_assert(tfue::cpython::kEvalInput == Py_eval_input);
    """
    includes = [f"-I{sysconfig.get_path('include')}", f"-I{plugin_folder() / 'Source/TensorFlow'}"]
    command = ["c++", "-std=c++20", "-fsyntax-only", "-Wno-deprecated-declarations", *includes, "-xc++", "-"]
    subprocess.run(command, input=source, text=True, check=True)
