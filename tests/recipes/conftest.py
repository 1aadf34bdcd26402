import runpy

import pytest

from tests.guarding import World
from tests.recipes.fake_stripe import FakeStripe
from tests.recipes.running import RECIPES, Recipe


@pytest.fixture
def stripe(monkeypatch, tmp_path):
    with FakeStripe() as fake:
        monkeypatch.setenv("STRIPE_API_BASE", fake.url)
        monkeypatch.setenv("STRIPE_API_KEY", "sk_test_fake")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))  # The SDK writes a file there.
        yield fake


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads a recipe under its own contract, on the test's clock. A `mistake` is a text and what replaces it."""

    def load(module, contract, workflow, input, mistake=None):
        texts = [(RECIPES / name).read_text() for name in (module, contract)]
        if mistake:
            assert sum(text.count(mistake[0]) for text in texts) == 1
            texts = [text.replace(*mistake) for text in texts]
        world = World(tmp_path / "ledger.db", texts[1])
        monkeypatch.setenv("RLEDGER_STORE", str(world.location))
        (tmp_path / module).write_text(texts[0])
        names = runpy.run_path(str(tmp_path / module))
        (ledger := names["ledger"]).close()
        ledger._connection = ledger._workflows.connection = world.guard()._connection  # The same store, on that clock.
        return Recipe(world, names[workflow], input)

    return load
