"""Installing and removing a package changes that package's entry, and nothing else in a manifest."""

import json
import signal
import stat
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.contract.game import wait_until
from tests.packages.workshop import build_wheel, write
from tfue.errors import TfueError
from tfue.packages import json_text
from tfue.packages.editing import Editor
from tfue.packages.requirement import from_line

JSON, LINES = "upymodule.json", "Content/Scripts/requirements.txt"
COMPACT = '{"x": [1.0e3, "\\u00e9}"], "PythonModules": {%s}}'
SPACED = '{\r\n    "version" : 1.10,\r\n    "pythonModules" : {\r\n        %s\r\n    }\r\n}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(
    ("name", "before", "change", "after"),
    [
        (JSON, COMPACT % '"a": 1.10', "b", COMPACT % '"a": 1.10, "b": "latest"'),
        (JSON, COMPACT % "", "b[x]>1", COMPACT % '"b[x]": ">1"'),
        (JSON, COMPACT % '"A_b[x]": 1, "c": 2.0', "a-b==2", COMPACT % '"A_b[x]": "==2", "c": 2.0'),
        (JSON, COMPACT % '"a": 1.10, "b": 2', "a", COMPACT % '"a": 1.10, "b": 2'),
        (JSON, COMPACT % '"a": 1, "b": 1.10', "-a", COMPACT % '"b": 1.10'),
        (JSON, SPACED % '"a" : 1.10', "b", SPACED % '"a" : 1.10,\r\n        "b" : "latest"'),
        (JSON, SPACED % '"a" : 1.10,\r\n        "b" : 2', "-b", SPACED % '"a" : 1.10'),
        (JSON, '{"profile": "none"}', "a", '{"profile": "none", "pythonModules": {"a": "latest"}}'),
        (LINES, "# é\r\n  Six == 1  # why\r\nb\nc", "six==2", "# é\r\n  Six==2  # why\r\nb\nc"),
        (LINES, "a==1 \\\n  --hash=sha256:00 # old\nb\n", "a[x]==2", "a[x]==2 # old\nb\n"),
        (LINES, "a ; os_name == 'nt'\na==1\n", "a==2", "a ; os_name == 'nt'\na==2\n"),
        (LINES, "a\r\nb # keep", "c ; os_name == 'nt'", "a\r\nb # keep\r\nc ; os_name == 'nt'\r\n"),
        (LINES, "# top\na\n\nb # keep\na>1\n", "-a", "# top\n\nb # keep\n"),
    ],
)
def test_only_what_was_asked_changes(tmp_path, name, before, change, after, encoding):
    file = write(tmp_path / name, before.encode(encoding))
    file.chmod(0o660)
    mode, editor = stat.S_IMODE(file.stat().st_mode), Editor(tmp_path)
    if change.startswith("-"):
        editor.remove([each for each in editor.requirements() if each.name == change[1:]])
    else:
        editor.add(from_line(change, tmp_path))
    editor.save()
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (after.encode(encoding), mode)
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [file]


def test_an_install_keeps_every_bound_and_names_the_project_s_wheels_by_relative_paths(workshop, tfue):
    workshop.wheel("six", "1.16")
    wheel = build_wheel(workshop.project / "Wheels", "own", "1.0")
    listed = write(workshop.folder / "wanted.txt", "six<1.17 ; os_name == 'nt'\nsix>=1.10\nsix<2")
    status, output = tfue("pip", "--project", workshop.project, "install", "-r", listed, wheel, "-f", wheel.parent)
    assert status == 0, output
    assert json.loads((workshop.project / JSON).read_bytes())["pythonModules"] == {"six": ">=1.10,<2"}
    assert (workshop.project / LINES).read_text().splitlines() == [
        "--find-links ../../Wheels",
        f"../../Wheels/{wheel.name}",
        "six<1.17 ; os_name == 'nt'",
    ]


def test_an_edit_that_the_user_makes_during_an_install_is_kept(tmp_path):
    file, editor = write(tmp_path / JSON, COMPACT % ""), Editor(tmp_path)
    editor.add(from_line("a", tmp_path))
    write(file, theirs := COMPACT % '"b": 1')
    with pytest.raises(TfueError, match="edited meanwhile"):
        editor.save()
    assert file.read_text() == theirs


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_killed_install_leaves_no_edit(workshop, name):
    gate, manifest = workshop.stall(), workshop.manifest({})
    before = manifest.read_bytes()
    command = [sys.executable, "-m", "tfue", "pip", "install", "--project", workshop.project, "tensorflow>=3"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert any("Loading the packages" in line for line in iter(process.stdout.readline, ""))
        wait_until(workshop.stalled.exists)
        process.send_signal(signal.Signals[name])
    gate.touch()
    assert manifest.read_bytes() == before
    assert name == "SIGKILL" or not workshop.environments()


_VALUES = st.recursive(st.integers() | st.text(max_size=4), lambda inner: st.dictionaries(st.text(max_size=3), inner))


@given(st.dictionaries(st.text(max_size=3), _VALUES, max_size=4), st.sampled_from([None, 0, 2, "\t"]))
def test_edited_json_means_what_the_edited_dict_does(content, indent):
    text = json.dumps(content, indent=indent, ensure_ascii=False)
    assert json.loads(json_text.with_added(text, 0, "long key", "x")) == content | {"long key": "x"}
    for member in json_text.members_of(text, 0):
        assert json.loads(json_text.with_replaced(text, member, member.key, "x")) == content | {member.key: "x"}
        assert json.loads(json_text.without(text, 0, member)) == {k: v for k, v in content.items() if k != member.key}


def test_versions_for_every_platform_replace_those_for_each(tmp_path):
    text = "six==1.15; sys_platform == 'win32'\nidna\nsix==1.16; sys_platform != 'win32'\n"
    file = write(tmp_path / "Content/Scripts/requirements.txt", text)
    editor = Editor(tmp_path)
    editor.add(from_line("six==1.17.0", file))
    assert editor.drafts == {file: "six==1.17.0\nidna\n"}
