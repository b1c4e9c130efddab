import pytest

from tests.server.sample import write_sample
from tests.server.servers import running


@pytest.fixture
def scripts(tmp_path):
    return write_sample(tmp_path)


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    """`tfue serve` on the sample, for tests that neither edit it nor harm its runtime."""
    folder = tmp_path_factory.mktemp("served")
    scripts = write_sample(folder)
    with running("serve", folder, "--grace", 60) as server:
        server.scripts = scripts
        yield server
