import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.contract.game import PATIENCE, Game, class_source, wait_until
from tests.packages.workshop import BOOTSTRAP, write
from tests.server.servers import GAME_SETTINGS, running
from tests.server.visitor import visiting
from tfue.packages.interpreter import installed_versions
from tfue.packages.models import store

FILES = {"config.json": "{}", "weights.bin": "first weights", "other/big.bin": "unwanted"}
READS = """
    def onJsonInput(self, name):
        import tfue
        return (tfue.model_path(name) / "weights.bin").read_text()
"""


def weights(workshop, name="ears"):
    return (store.store_folder() / store.keys_used_by(workshop.project)[name] / "weights.bin").read_text()


def commits(workshop):
    return json.loads((workshop.project / "upymodule.lock").read_bytes()).get("models")


def test_a_play_fetches_with_progress_pins_and_then_needs_no_hub(workshop, hub):
    commit = hub.publish("acme/ears", FILES)
    write(workshop.project / "Models/own/weights.bin", "my own")
    workshop.manifest({}, models={"ears": {"source": "hf:acme/ears", "files": ["w*", "*.json"]}, "own": "Models/own"})
    workshop.real_runtime()
    game = Game(workshop.project, "embedded", python=None)
    with game.player:
        component = game.start(READS)
        assert game.log_with('Downloading the model "ears"').kind == "InstallProgress"
        assert [game.ask(component, name) for name in ("EARS", "own")] == ["first weights", "my own"]
        component.send_json('"eyes"')
        assert "They declare: ears, own" in game.expect("OnError").data
    assert sorted(hub.downloads) == ["config.json", "weights.bin"]
    assert commits(workshop) == {"hf:acme/ears": commit}
    assert "huggingface-hub" not in installed_versions(workshop.home.glob("envs/*/**/site-packages"))

    hub.requests = 0
    command = [sys.executable, "-I", "-S", "-X", "importtime", BOOTSTRAP, "--project", workshop.project]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "tfue.packages.record" in imported
    assert "tfue.packages.manifests" not in imported  # which is what keeps an unchanged start quick
    assert hub.requests == 0


def test_the_lock_holds_until_an_upgrade_and_each_file_is_stored_once(workshop, hub, tfue):
    first = hub.publish("acme/ears", FILES)
    workshop.manifest({}, models={"ears": "hf:acme/ears"})
    workshop.bootstrap()
    second = hub.publish("acme/ears", FILES | {"weights.bin": "newer weights"})
    teammate = Path(shutil.copytree(workshop.project, workshop.folder / "teammate"))
    hub.requests = 0
    assert tfue("models", "ears", "--project", teammate) == tfue("models", "ears", "--project", workshop.project)
    assert hub.requests == 0

    hub.downloads.clear()
    (store.store_folder() / store.keys_used_by(teammate)["ears"] / "weights.bin").write_text("cut")
    workshop.bootstrap()
    assert (weights(workshop), commits(workshop)) == ("first weights", {"hf:acme/ears": first})
    status, output = tfue("models", "--upgrade", "--project", workshop.project)
    assert (status, weights(workshop), commits(workshop)) == (0, "newer weights", {"hf:acme/ears": second})
    assert f"hf:acme/ears@{second}, 23 bytes, licence: mit" in output
    assert hub.downloads == ["weights.bin"] * 2
    assert Path.samefile(*workshop.home.glob("models/*/other/big.bin"))

    shutil.rmtree(teammate)
    assert store.remove_unused() == 0
    assert tfue("models", "--prune")[1].endswith(": 1\n")
    assert weights(workshop) == "newer weights"


def test_after_each_failure_the_cause_is_named_and_the_last_working_model_stays(workshop, hub, tfue):
    commit = hub.publish("acme/ears", FILES)
    hub.publish("acme/huge", {"huge.bin": "x"})
    hub.publish("acme/damaged", {"damaged.bin": "right"})
    hub.publish("acme/escaping", {"C:/outside.txt": "x"})
    hub.listed_sizes["huge.bin"], hub.served["damaged.bin"] = 10**18, b"wrong"
    workshop.manifest({}, models={"ears": "hf:acme/ears"})
    workshop.bootstrap()
    for source, cause in [
        ("hf:acme/eras", "no such model"),
        ("acme", "is no folder"),
        ("hf:acme/ears@v9", "no revision v9"),
        ("hf:acme/huge", "The disk is full"),
        ("hf:acme/damaged", "arrived damaged"),
        ("hf:acme/escaping", "cannot be stored"),
        ("hf:acme/other", "cannot be reached"),
    ]:
        if source == "hf:acme/other":
            hub.go_away()
        workshop.manifest({}, models={"ears": source})
        answer = workshop.bootstrap()
        assert answer.status == 0
        assert all(part in answer["setback"] for part in (source, cause, "is hf:acme/ears, as before"))
        assert (weights(workshop), commits(workshop)) == ("first weights", {"hf:acme/ears": commit})
    assert tfue("pip", "sync", workshop.project)[0] == 1  # It has not been taken for done.
    workshop.manifest({}, models={"ears": "hf:acme/ears"})
    assert not workshop.bootstrap().all("setback")


def test_a_killed_download_leaves_no_process_and_no_half_model_and_its_finished_files_count(workshop, hub):
    hub.publish("acme/ears", FILES)
    hub.stalls_at = "weights.bin"
    workshop.manifest({}, models={"ears": "hf:acme/ears"})
    with workshop.start() as bootstrap:
        assert hub.has_stalled.wait(PATIENCE)
        wait_until(lambda: all(any(workshop.home.glob(f"models/*/{name}")) for name in ("config.json", "other/*.bin")))
        (downloader,) = (
            each for each in psutil.Process(bootstrap.pid).children() if "acme/ears" in str(each.cmdline())
        )
        bootstrap.kill()
    wait_until(lambda: not downloader.is_running() or downloader.status() == psutil.STATUS_ZOMBIE)
    assert not store.keys_used_by(workshop.project)
    hub.stalls_at, hub.downloads = None, []
    assert not workshop.bootstrap().all("setback")
    assert (weights(workshop), hub.downloads) == ("first weights", ["weights.bin"])
    assert {each.name for each in workshop.home.glob("models/*/**/*") if each.parent.name != "projects"} == {
        *("config.json", "weights.bin", "other", "big.bin")
    }


def test_a_model_that_never_arrived_fails_only_the_calls_that_ask_for_it(workshop, hub, tfue):
    hub.publish("acme/ears", FILES)
    workshop.manifest({}, models={"own": "Missing", "eyes": "hf:acme/wrong", "ears": "hf:acme/ears"})
    game = Game(workshop.project, "process")
    with game.player:
        component = game.start(READS)
        assert game.ask(component, "ears") == "first weights"
        for name, cause in [("eyes", "no such model"), ("own", "is no folder")]:
            component.send_json(json.dumps(name))
            assert cause in game.expect("OnError").data.partition("\n")[0]
    report = tfue("doctor", workshop.project)[1]
    assert '"ears" (hf:acme/ears) is ready' in report
    assert '"eyes" (hf:acme/wrong) is missing' in report


def test_load_script_fetches_at_the_first_call_and_follows_the_manifest(workshop, hub):
    hub.publish("acme/ears", FILES)
    hub.publish("acme/better", {"weights.bin": "better weights"})
    script = write(workshop.project / "Content/Scripts/reader.py", class_source(READS))
    code = "import sys, tfue; print(tfue.load_script(sys.argv[1]).onJsonInput('ears'))"
    for source, expected in [("hf:acme/ears", "first weights"), ("hf:acme/better", "better weights")]:
        workshop.manifest({}, models={"ears": source})
        assert subprocess.check_output([sys.executable, "-c", code, script], text=True).splitlines()[-1] == expected


def test_a_kept_loader_gets_the_new_model_at_the_next_play(workshop):
    workshop.real_runtime()
    game = Game(workshop.project, "process", python=None)
    with game.player:
        for folder in ("first", "second"):
            write(workshop.project / folder / "weights.bin", folder)
            workshop.manifest({}, models={"ears": folder})
            component = game.start(f"\n    import tfue\n    @tfue.kept{READS}")
            assert game.ask(component, "ears") == folder
            component.end_play()


@pytest.mark.slow
def test_a_remote_host_and_tfue_serve_fetch_the_models_of_what_they_serve(workshop, hub):
    hub.publish("acme/ears", FILES)
    workshop.manifest({}, models={"ears": "hf:acme/ears"})
    with running("host", workshop.project) as host:
        write(workshop.project / "Content/Scripts/reader.py", class_source(READS))
        game = Game(workshop.folder / "game with no models", host.address, **GAME_SETTINGS)
        with game.player:
            component = game.begin("reader")
            game.expect("OnSetupComplete")
            assert game.ask(component, "ears") == "first weights"

    async def visit(url):
        async with visiting(url, "reader") as client:
            return await client.send("onJsonInput", '"ears"')

    with running("serve", workshop.project) as server:
        assert 'Fetched the model "ears"' in server.output()
        assert asyncio.run(visit(server.url)) == "first weights"


@pytest.mark.slow
def test_a_real_model_comes_from_the_real_hub_with_a_client_that_is_installed_for_it(tmp_path):
    write(
        tmp_path / "upymodule.json", '{"models": {"m": {"source": "hf:openai/whisper-tiny", "files": "config.json"}}}'
    )
    # Without site-packages, as the engine's Python has no huggingface_hub.
    command = [sys.executable, "-I", "-S", BOOTSTRAP.parents[1] / "__main__.py", "models", "--project", tmp_path]
    variables = os.environ | {"TFUE_HOME": str(tmp_path / "home")}
    listing, folder = subprocess.check_output(command, env=variables, text=True).splitlines()
    assert listing.endswith("licence: apache-2.0")
    assert json.loads(Path(folder.strip(), "config.json").read_bytes())["model_type"] == "whisper"
    assert any((tmp_path / "home/tools").glob("huggingface-hub-*"))


def test_a_script_gets_the_last_working_files_where_hf_was_left_out(workshop, hub):
    hub.publish("acme/ears", FILES)
    script = write(workshop.project / "Content/Scripts/reader.py", class_source(READS))
    code = "import sys, tfue; print(tfue.load_script(sys.argv[1]).onJsonInput('ears'))"
    for source in ("hf:acme/ears", "acme/ears"):
        workshop.manifest({}, models={"ears": source})
        ran = subprocess.run([sys.executable, "-c", code, script], capture_output=True, text=True, check=True)
        assert "first weights" in ran.stdout
    assert "is no folder" in ran.stdout + ran.stderr
