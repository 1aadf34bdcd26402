import pytest

from tests.serving import Clock, serving


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def server(tmp_path, clock):
    with serving(tmp_path / "ledger.db", clock) as served:
        yield served


@pytest.fixture
def api(server):
    """A client of a store that has no tokens."""
    return server.client()
