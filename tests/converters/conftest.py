import subprocess

import pytest


@pytest.fixture(scope="session")
def convert(native, tmp_path_factory):
    """convert(verb, data, *numbers) runs tests/native/converters.cpp. A refusal raises ValueError."""
    file = tmp_path_factory.mktemp("converters") / "data"

    def run(verb, data, *numbers):
        file.write_bytes(data)
        command = [native("converters"), file, verb, *(str(int(each)) for each in numbers)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8")
        assert result.returncode in (0, 1), "it crashed"
        if result.returncode:
            raise ValueError(result.stderr)
        return file.read_bytes()

    return run
