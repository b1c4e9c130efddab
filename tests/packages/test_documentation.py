import json

from tests.manual import examples
from tests.packages.workshop import write
from tfue.packages.lock import Lock
from tfue.packages.plan import Plan
from tfue.packages.target import Target
from tfue.shipping.choices import read_choices


def test_the_manifest_and_the_lock_in_the_manual_are_read_as_it_says(tmp_path):
    manifest, lock = examples("reference/packages.md", "json")
    write(tmp_path / "upymodule.json", manifest)
    assert Plan(tmp_path).lines()[-3:] == ["scipy>=1.13", "pillow", "six==1.17.*"]
    assert "numpy==2.3.5" in Lock(write(tmp_path / "lock", lock)).preferences(Target("win-amd64", "3.11"), [])


def test_the_packaging_choices_in_the_manual_are_read_as_it_says(tmp_path):
    (manifest,) = examples("guides/packaging.md", "json")
    write(tmp_path / "upymodule.json", manifest)
    included = [write(tmp_path / each) for each in json.loads(manifest)["packaging"]["include"]]
    assert read_choices(tmp_path, "Linux", {}) == ("bundled", tmp_path / "ThirdParty/python-linux", included)
