"""`tfue serve` in the place of ml-remote-server, whose folder its scripts took for granted."""

from tests.server.servers import running
from tests.server.visitor import asynchronous, visiting

READER = """
from mlpluginapi import MLPluginAPI
import os, beside, unreal_engine, upythread_server

class Reader(MLPluginAPI):
    def on_json_input(self, _):
        os.makedirs(unreal_engine.get_content_dir() + "Scripts/model", exist_ok=True)
        return [open("answer.txt").read(), beside.GREETING]

def get_api():
    return Reader.get_instance()
"""


@asynchronous
async def test_the_servers_folder_is_current_and_importable_but_only_its_scripts_can_be_started(tmp_path):
    (tmp_path / "scripts").mkdir()
    for name, text in {
        "answer.txt": "42",
        "beside.py": "GREETING = 'hi'\ndef get_api(): return object()",
        "server.py": "raise SystemExit('the old server')",
        "unreal_engine.py": "raise SystemExit('the old module')",
        "scripts/server.py": READER,
    }.items():
        (tmp_path / name).write_text(text)
    with running("serve", tmp_path) as server:
        async with visiting(server.url, "server") as client:
            assert await client.send("on_json_input", {}) == ["42", "hi"]
            (tmp_path / "beside.py").write_text("GREETING = 'hello'\ndef get_api(): return object()")
            assert await client.ask("startScript", "server") is None
            assert await client.send("on_json_input", {}) == ["42", "hello"]
            assert "no script" in (await client.ask("startScript", "beside"))["error"]


ANNOUNCER = """
from mlpluginapi import MLPluginAPI
import unreal_engine as ue

class Announcer(MLPluginAPI):
    def on_json_input(self, given):
        ue.custom_event("News", given["data"], given["useJson"])

def get_api():
    return Announcer.get_instance()
"""


@asynchronous
async def test_custom_event_gives_a_client_the_data_as_it_is_whatever_use_json_says(tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/announcer.py").write_text(ANNOUNCER)
    with running("serve", tmp_path) as server:
        async with visiting(server.url, "announcer") as client:
            for use_json in (True, False):
                for data in ("text", "7", 7, [0.5, 1], {"loss": 0.25}, True, None):
                    given = {"data": data, "useJson": use_json}
                    await client.send("on_json_input", given)
                    assert await client.next("customEvent") == {"event": "News", **given}
