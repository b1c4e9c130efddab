"""What a script sets for the whole interpreter lasts for its play."""

import pytest

READS_SETTINGS = """
    def onJsonInput(self, _):
        import gc, logging, multiprocessing, socket, warnings
        own = logging.getLogger("game")
        return dict(
            start_method=multiprocessing.get_start_method(allow_none=True),
            folder=os.getcwd(),
            root=[len(logging.root.handlers), logging.root.level, logging.root.manager.disable],
            own=[len(own.handlers), len(own.filters), own.level, own.propagate, own.disabled],
            variables=[os.environ.get("TFUE_TEST_SETTING"), os.environ.get("PATH")],
            warnings=[str(each) for each in warnings.filters if "from the script" in str(each)],
            argv=sys.argv,
            recursion=sys.getrecursionlimit(),
            timeout=socket.getdefaulttimeout(),
            collects=gc.isenabled(),
        )

    def change(self):
        import gc, logging.config, multiprocessing, socket, warnings
        multiprocessing.set_start_method("spawn")
        os.chdir(HERE)
        own = logging.getLogger("game")
        logging.config.dictConfig({"version": 1})
        logging.basicConfig(filename="first.log", level=logging.DEBUG)
        logging.disable(logging.INFO)
        own.removeHandler(handler := logging.StreamHandler())
        own.addHandler(handler)
        own.addFilter(lambda record: False)
        own.setLevel("ERROR")
        own.propagate = False
        os.environ.update(TFUE_TEST_SETTING="1")
        del os.environ["PATH"]
        warnings.filterwarnings("error", "from the script")
        sys.argv.append("--flag")
        sys.setrecursionlimit(5000)
        socket.setdefaulttimeout(60)
        gc.disable()
"""


@pytest.fixture(params=["embedded", "process"])
def placement(request):
    return request.param


def test_the_second_play_starts_with_the_settings_of_the_first(game):
    seen = []
    for _ in range(2):
        script = game.start(READS_SETTINGS)
        seen.append(game.ask(script))
        game.call(script, "change")
        changed = game.ask(script)
        assert [name for name in changed if changed[name] == seen[0][name]] == []
        script.end_play()
    assert seen[1] == seen[0]


def test_a_component_that_joins_a_play_leaves_its_settings_alone(game):
    first = game.start(READS_SETTINGS)
    game.call(first, "change")
    changed = game.ask(first)
    game.start("pass", "other")
    assert game.ask(first) == changed


def test_what_an_installed_package_set_stays_as_it_is_not_imported_again(game, tmp_path):
    package = """
        import atexit, logging, os, warnings
        logging.getLogger("game").addHandler(logging.NullHandler())
        os.environ["TFUE_TEST_SETTING"] = "the package's"
        warnings.filterwarnings("ignore", "not from the script")
        atexit.register(print, "the package's exit")
    """
    game.write("../../site-packages/installed.py", package)
    imports = f"    sys.path.append({str(tmp_path / 'site-packages')!r})\n    import installed\n"
    script = game.start(imports + READS_SETTINGS)
    first = game.ask(script)
    script.end_play()
    assert game.ask(game.start(READS_SETTINGS)) == first
    assert first["variables"][0] == "the package's"
    assert "the package's exit" not in game.log_text()


def test_a_scripts_exit_handlers_run_once_and_before_the_next_play(game):
    body = """
        def onSetup(self):
            import atexit
            self.found = (HERE / "saved").read_text()
            atexit.register(self.save, "{}")
            atexit.register(lambda: 1 / 0)
            atexit.unregister(atexit.register(lambda: self.save("withdrawn")))

        def save(self, text):
            with (HERE / "saved").open("a") as file:
                file.write(text)

        def onJsonInput(self, _):
            return self.found
    """
    game.write("saved", "")
    game.start(body.format(1)).end_play()
    assert game.ask(game.start(body.format(2))) == "1"
    assert game.log_with("ZeroDivisionError").name == "error"
    game.quit()
    assert (game.scripts / "saved").read_text() == "12"


@pytest.mark.parametrize(
    ("encoding", "cause"), [("utf-16", "UTF-16"), ("utf-16-be", "UTF-16"), ("cp1252", "an encoding")]
)
def test_a_script_in_another_encoding_is_told_how_to_save_it(game, encoding, cause):
    (game.scripts / "helper.py").write_text("NAME = 'größe'\n", encoding)
    game.write_class("import helper")
    for module in ("helper", "script"):
        game.begin(module)
        error = game.expect("OnError").data.partition("\n")[0]
        assert all(text in error for text in ("helper.py", cause, "Save it as UTF-8"))
