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
