import json
import os
import re
import shlex
import subprocess
import sys

import jedi
import pytest

from tests.manual import read_page
from tests.packages.workshop import write
from tfue.packages.environments import Environment
from tfue.scaffolding.templates import TEMPLATES

ANSWERS = {
    "plain": r'"sum":3',
    "keras": r'"prediction":0\.(6[5-9]|7|8[0-4])',
    "streaming": r'(?s)"one".*"time".*"words":5',
    "scene": r'(?s)"distance":100.*Arrived.*100',
}


@pytest.mark.parametrize(
    "template", [pytest.param(each, marks=[pytest.mark.slow] * (each == "keras")) for each in TEMPLATES]
)
def test_each_template_runs_with_the_command_in_its_docstring(tmp_path, tfue, monkeypatch, template):
    monkeypatch.chdir(tmp_path)
    assert tfue("new", "enemy_brain", "--template", template)[0] == 0
    source = (tmp_path / "Content/Scripts/enemy_brain.py").read_text()
    assert "class EnemyBrain(" in source
    status, output = tfue(*shlex.split(re.search(r"^tfue (play .*)", source, re.M)[1]), "--python", sys.executable)
    assert status == 0, output
    assert re.search(ANSWERS[template], output)


@pytest.mark.parametrize("name", ["my-script", "../up", "class", "json", "numpy", "TFPluginAPI", "Mine", "mine.py", ""])
def test_a_name_that_cannot_work_is_refused_and_nothing_is_written(tmp_path, tfue, name):
    mine = write(tmp_path / "Content/Scripts/mine.py", "precious")
    assert tfue("new", name, "--project", tmp_path)[0] == 2
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [mine]
    assert mine.read_text() == "precious"


def test_the_users_settings_and_environment_stay_as_they_are(tmp_path, tfue):
    settings = '\ufeff// mine {\r\n{\r\n\t"python.defaultInterpreterPath": "http://x", /* , */\r\n'
    settings += '\t"python.analysis.extraPaths": ["mine",], // why\r\n}\r\n'
    launch = '{"configurations": [\n  {"name": "Game"} // C++\n]}'
    files = [write(tmp_path / ".vscode/settings.json", settings), write(tmp_path / ".vscode/launch.json", launch)]
    own = write(tmp_path / ".venv/pyvenv.cfg", "mine")
    assert tfue("new", "--project", tmp_path)[0] == 0
    after = [file.read_bytes().decode() for file in files]
    for old, new in zip((settings, launch), after, strict=True):
        remaining = iter(new)
        assert all(character in remaining for character in old)
    assert after[0].count("python.defaultInterpreterPath") == 1
    assert '"Content/Scripts"]' in after[0]
    configurations = json.loads(after[1].replace("// C++", ""))["configurations"]
    assert [each["name"] for each in configurations] == ["Game", "Attach to tfue scripts"]
    assert list(own.parent.iterdir()) == [own]

    assert "plain_script_2" in tfue("new", "--project", tmp_path)[1]
    assert [file.read_bytes().decode() for file in files] == after
    write(files[0], "{broken")
    assert "is left as it is" in tfue("new", "--setup-only", "--project", tmp_path)[1]
    assert files[0].read_text() == "{broken"


def test_an_ide_completes_the_api_and_follows_the_projects_packages(workshop, tfue):
    assert tfue("new", "brain", "--project", workshop.project)[0] == 0
    python = Environment(workshop.project / ".venv").python
    workshop.real_runtime()
    for version, function in [("1.0", "old_name"), ("2.0", "new_name")]:
        workshop.wheel("extra", version, code=f"def {function}(): pass")
        assert tfue("pip", "--project", workshop.project, "install", f"extra=={version}")[0] == 0
        subprocess.run([python, "-I", "-c", f"import brain, extra; extra.{function}()"], check=True)
    environment = jedi.create_environment(str(python), safe=False)
    for code, completion in [
        ("from TFPluginAPI import TFPluginAPI\nTFPluginAPI().kerasC", "kerasCallbacks"),
        ("import tfue\ntfue.model_p", "model_path"),
        ("import extra\nextra.new_", "new_name"),
    ]:
        assert completion in [each.name for each in jedi.Script(code, environment=environment).complete()]


TESTS = """
import importlib.util, six
from TFPluginAPI import TFPluginAPI

def test_sees_only_the_projects_packages():
    assert not importlib.util.find_spec("rich")

def test_fails():
    assert False
"""


@pytest.mark.slow
def test_one_command_runs_the_users_pytest_with_the_projects_packages_and_no_others(tmp_path, tfue, monkeypatch):
    monkeypatch.setenv("TFUE_HOME", str(tmp_path / "home"))
    project = write(tmp_path / "game/upymodule.json", '{"profile": "none", "pythonModules": {"six": "latest"}}').parent
    manual = read_page("guides/debugging.md")
    write(project / "Tests/test_brain.py", re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1] + TESTS)
    write(project / "Binaries/Linux/Python/test_staged.py", "raise SystemError")
    tfue("new", "brain", "--project", project)
    status, output = tfue("test", "--project", project, "-q")
    assert (status, "1 failed, 2 passed" in output) == (1, True), output
    monkeypatch.chdir(project)
    assert tfue("test", "-k", "adds", "Tests")[0] == 0
    assert "pytest" not in (project / "upymodule.lock").read_text()
    command = [Environment(project / ".venv").python, "-m", "pytest", "-k", "adds", "Tests"]  # as an IDE runs it
    done = subprocess.run(command, env={"PATH": os.defpath}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
