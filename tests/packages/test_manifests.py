import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement as Reference
from packaging.version import Version

from tests.packages.workshop import write
from tfue.errors import TfueError
from tfue.packages.plan import Plan
from tfue.packages.requirement import from_entry


def own_lines(project):
    return [str(each) for each in Plan(project).requirements if project in each.source.parents]


def manifest(modules):
    return json.dumps({"name": "a", "pythonModules": modules})


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (manifest({"tensorflow-gpu": "1.12.0", "h5py": "2.7.0"}), ["tensorflow>=1.12.0", "h5py>=2.7.0"]),
        (manifest({"tensorflow-cpu": "2.0.0-beta1"}), ["tensorflow>=2.0.0b1"]),
        (
            '\ufeff{\r\n"name": "größe",\r\n"pythonModules": {"Pillow": "latest", "six": "==1.16.0"}}',
            ["pillow", "six==1.16.0"],
        ),
        (manifest({}), []),
        (
            manifest({"a": "==2.21.*", "b": "2.*", "c[X, y]": ">= 1, <2", "d": "LATEST"}),
            ["a==2.21.*", "b==2.*", "c[x,y]>=1,<2", "d"],
        ),
        ('{"PythonModules": {"six": 1.10}}', ["six>=1.10"]),
    ],
)
def test_a_manifest_means_these_requirements(tmp_path, content, lines):
    write(tmp_path / "Content/Scripts/upymodule.json", content)
    assert own_lines(tmp_path) == lines


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (manifest({"PIL": "Pillow"}), """'Pillow' is no version of PIL. Write "Pillow": "latest\""""),
        ('{\n\t"name": "a",\n\t"pythonModules": {\n\t\t"six": "1.16.0"\n}\n', "line 5: this is not valid JSON"),
        (manifest({"--no-deps": "latest"}), "no package name"),
        (manifest({"six\n--index-url http://localhost": "latest"}), "no package name"),
        (manifest({"six @ http://localhost/six.whl": "latest"}), "no package name"),
        (manifest({"six": "1.0 --no-deps"}), "no version"),
        (manifest({"six": "1.0\n-e ."}), "no version"),
        (manifest({"six": "1.0; os_name == 'nt' --hash=sha256:0"}), "no environment marker"),
        (manifest({"six": None}), "must be text"),
        ('{"pythonModules": {"six": "1", "six": "2"}}', "given twice"),
        ('{"pythonModule": {"six": "1"}}', '"pythonModules"'),
        ('{"profile": "gpu"}', "cpu, cuda, torch, none"),
        ("[]", "JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(" " * 2_000_000, "larger than 1 MB", id="large"),
        pytest.param('{"name": "größe"}'.encode("cp1252"), "UTF-8", id="cp1252"),
    ],
)
def test_a_bad_manifest_is_refused_with_its_name_and_the_cause(tmp_path, tfue, content, cause):
    file = write(tmp_path / "Content/Scripts/upymodule.json", content)
    status, output = tfue("pip", "plan", tmp_path)
    assert status == 1
    assert str(file) in output
    assert cause in output


def test_all_manifests_count_whatever_their_letter_case(tmp_path, tfue):
    write(tmp_path / "UPyModule.JSON", manifest({"root": "1"}))
    write(tmp_path / "Content/Scripts/upymodule.json", manifest({"scripts": "1"}))
    write(tmp_path / "Content/Scripts/Requirements.txt", "text")
    write(tmp_path / "Plugins/Group/Other/Content/Scripts/upymodule.json", manifest({"plugin": "1"}))
    lines = tfue("pip", "plan", tmp_path)[1].splitlines()
    assert lines[0].startswith("tensorflow>=")
    assert lines[-4:] == ["plugin>=1", "root>=1", "scripts>=1", "text"]


def test_the_projects_copy_of_the_plugin_counts_and_cannot_drop_the_runtime(tmp_path):
    write(tmp_path / "Plugins/TensorFlow/Content/Scripts/tfue/__init__.py")
    write(tmp_path / "Plugins/TensorFlow/Content/Scripts/upymodule.json", manifest({"edited": "latest"}))
    assert Plan(tmp_path).lines() == ["edited", "numpy", "orjson"]


def test_requirements_txt_is_read_as_pip_reads_it(tmp_path):
    scripts = tmp_path / "Content/Scripts"
    text = """\ufeff# a comment
        Six == 1.16.0  # another
        a>=1,\\
          <2
        b==1 \\
            --hash=sha256:00 \\
            --hash=sha256:11
        c ; sys_platform == "win32"
        d @ git+https://example.invalid/d.git@main#egg=d
        wheels/e-1.0-py3-none-any.whl
        wheels/me@home/f-1.0-py3-none-any.whl ; os_name == 'nt'
        --extra-index-url https://example.invalid/simple
        -r more.txt
    """
    write(scripts / "requirements.txt", text.replace("\n", "\r\n"))
    write(scripts / "more.txt", "tensorflow_cpu\n-r requirements.txt")
    assert own_lines(tmp_path) == [
        "six==1.16.0",
        "a>=1,<2",
        "b==1",
        'c ; sys_platform == "win32"',
        "d @ git+https://example.invalid/d.git@main#egg=d",
        f"e @ {(scripts / 'wheels/e-1.0-py3-none-any.whl').as_uri()}",
        f"f @ {(scripts / 'wheels/me@home/f-1.0-py3-none-any.whl').as_uri()} ; os_name == 'nt'",
        "tensorflow",
    ]
    assert Plan(tmp_path).index == [("extra-index-url", "https://example.invalid/simple")]


def test_what_powershell_writes_is_read(tmp_path):
    write(tmp_path / "upymodule.json", manifest({"pillow": "latest"}).encode("utf-16"))
    write(tmp_path / "Content/Scripts/requirements.txt", "six==1.16.0\r\n".encode("utf-16"))
    assert own_lines(tmp_path) == ["pillow", "six==1.16.0"]


@pytest.mark.parametrize(
    "line", ["six 1.16", "six --no-deps", "--no-deps", "-e .", "-r absent.txt", "six=1", "six --hash=sha256:0 --pre"]
)
def test_a_bad_requirement_line_is_named(tmp_path, line):
    write(tmp_path / "Content/Scripts/requirements.txt", f"fine\n{line}")
    with pytest.raises(TfueError, match=r"requirements\.txt, line 2"):
        Plan(tmp_path)


@pytest.mark.parametrize(
    ("profile", "has", "lacks"),
    [
        ("cpu", {"tensorflow", "tf-keras"}, {"torch"}),
        ("CUDA", {"tensorflow", "tensorflow[and-cuda]"}, {"torch"}),
        ("torch", {"keras", "torch"}, {"tensorflow", "tf-keras"}),
        ("none", {"numpy", "orjson"}, {"tensorflow", "tf-keras", "onnxruntime"}),
    ],
)
def test_the_profile_chooses_the_framework(tmp_path, profile, has, lacks):
    write(tmp_path / "upymodule.json", json.dumps({"profile": profile}))
    names = {str(each._replace(versions="", marker="")) for each in Plan(tmp_path).requirements}
    assert has <= names
    assert not lacks & names


@given(
    st.from_regex(
        r"v?[0-9]{1,2}(\.[0-9]{1,2}){0,2}([-_.]?(a|beta|RC|pre)[-.]?[0-9]?)?(\.post[0-9])?(-dev[0-9]?)?", fullmatch=True
    )
)
def test_a_bare_version_is_that_minimum(version):
    (clause,) = Reference(str(from_entry("a", version, None))).specifier
    assert (clause.operator, Version(clause.version)) == (">=", Version(version))


_PIECES = st.lists(
    st.sampled_from(["a", "1", "1.0", "-", "--pre", " ", "\n", "\r", ";", "==", ",", "[", "]", "@", "#", "\\"]),
    max_size=5,
).map("".join)


@given(_PIECES, _PIECES)
def test_an_entry_never_becomes_more_than_one_requirement(name, version):
    try:
        line = str(from_entry(f"a{name}", f"1{version}", None))
    except TfueError:
        return
    assert len(line.splitlines()) == 1
    assert not any(word.startswith(("-", "@", "#")) for word in line.split())
