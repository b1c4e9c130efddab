"""What the console needs of the server: signatures, and answers that cannot be mistaken."""

import numpy as np
import pytest

from tests.server.showcase import SCRIPT
from tests.server.visitor import asynchronous, visiting


@pytest.fixture(scope="module")
def url(shared_server):
    (shared_server.scripts / "showcase.py").write_text(SCRIPT)
    return shared_server.url


@asynchronous
async def test_a_script_is_described_from_its_signatures(url):
    async with visiting(url, "showcase") as client:
        description = await client.ask("describeScript")
    assert "onAudioInput" in description["hooks"] and "onFloatArrayInput" not in description["hooks"]
    functions = {each["name"]: each for each in description["functions"]}
    assert list(functions)[:3] == ["plan", "talk", "paint"]
    assert functions["plan"]["summary"] == "Plans a walk."
    x = {"name": "x", "required": True, "type": "number"}
    y = {"name": "y", "required": False, "type": "number", "default": "2.5"}
    assert functions["plan"]["parameters"] == [
        {"name": "towards", "required": True, "type": "record", "fields": [x, y]},
        {"name": "steps", "required": True, "type": "integer"},
        {"name": "mood", "required": False, "type": "choice", "choices": ['"CALM"', '"ANGRY"'], "default": '"ANGRY"'},
        {"name": "gait", "required": False, "type": "choice", "choices": ['"walk"', "2"], "default": '"walk"'},
        {"name": "careful", "required": False, "type": "boolean", "default": "true"},
        {"name": "note", "required": False, "type": "text", "nullable": True, "default": "null"},
        {"name": "path", "required": False, "type": "json", "annotation": "list[int]", "default": "[1,2]"},
    ]
    assert functions["talk"]["takesText"] and not functions["count"]["takesText"]
    assert [each["type"] for each in functions["look"]["parameters"]] == ["picture", "bytes"]


@asynchronous
async def test_a_wrapped_result_is_not_taken_for_a_failure(url):
    async with visiting(url) as client:
        request = {"targetFunction": "same", "wrap": True}
        assert await client.ask("sendInput", request | {"inputData": {"error": "0.02"}}) == {
            "result": {"error": "0.02"}
        }
        assert await client.ask("sendInput", request | {"inputData": [1, 2]}) == {"result": [1, 2]}
        assert list(await client.ask("sendInput", request | {"targetFunction": "fail"})) == ["error"]


@asynchronous
async def test_sound_reaches_the_hooks_that_hear(url):
    tone = np.sin(2 * np.pi * 440 * np.arange(8000) / 8000)
    as_floats = {"data": tone.astype(np.float32).tobytes(), "sampleRate": 8000}
    as_integers = {"dtype": "int16", "data": (tone * 32767).astype(np.int16).tobytes(), "sampleRate": 8000.0}
    async with visiting(url, "showcase") as client:
        assert await client.send("onAudioInput", as_floats) == "440 Hz at 8000"
        assert await client.send("on_audio_input", as_integers) == "440 Hz at 8000"
        assert await client.send("onUtterance", as_floats) == "An utterance of 8000 samples at 8000"
        assert "sampleRate" in await client.refusal("onAudioInput", {"data": b"1234"})
        assert "from 1000 to 768000" in await client.refusal("onAudioInput", as_floats | {"sampleRate": 16})
