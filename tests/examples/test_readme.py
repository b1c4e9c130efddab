"""The README's commands and code, and the links of all the pages."""

import os
import re
import shlex
import subprocess
import sys

import pytest

import dev
from tests.compiler_cache import compiler_cache
from tests.manual import DOCS

README = (dev.ROOT / "README.md").read_text("utf-8")
SCRIPT, ENVIRONMENT = re.findall(r"```python\n(.*?)```", README, re.DOTALL)


def test_the_environment_example_runs():
    subprocess.run([sys.executable, "-c", ENVIRONMENT + "assert reward == 1"], check=True)


def test_every_link_leads_somewhere_and_every_page_is_listed():
    pages = [dev.ROOT / "README.md", dev.ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
    for page in pages:
        for path, anchor in re.findall(r"\]\((?!http)([^)# ]*)#?([^) ]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
                assert anchor in anchors, f"{page.name} links to {path}#{anchor}"
    assert [page.name for page in pages[2:] if page.relative_to(dev.ROOT).as_posix() not in README] == []


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_a_new_user_runs_the_demo_twice_and_then_a_script_of_their_own(tmp_path):
    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "--quiet", dev.ROOT, clone], check=True)
    environment = os.environ | {"TFUE_HOME": str(tmp_path / "home"), "UV_CACHE_DIR": str(tmp_path / "cache")}
    environment |= compiler_cache(tmp_path)

    def run(start, program, folder):
        line = re.search(rf"^{start}.*", README, re.MULTILINE)[0]
        command = [program, *shlex.split(line, comments=True)[1:]]
        return subprocess.check_output(command, cwd=folder, env=environment, encoding="utf-8")

    first, second = (run("python dev.py demo", sys.executable, clone) for _ in range(2))
    assert re.search(r"tensorflow.* MB", first)
    assert float(re.search(r"test_accuracy ([\d.]+)", first)[1]) >= 0.95
    assert "Training" not in second
    for output in (first, second):
        assert re.findall(r'"prediction":(\d)', output) == list("0123456789")
        assert "the longest frame spent" in output
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone) == b""

    (tmp_path / "adder.py").write_text(SCRIPT)
    assert '-> {"sum":7}' in run("tfue play", clone / ".venv" / dev.TOOLS.name / "tfue", tmp_path)
