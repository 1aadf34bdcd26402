import pytest

from tests.guarding import World


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path / "ledger.db")
    yield world
    world.story.ledger.close()
