import pytest

from tests.callbacks.provider import Payer
from tests.checking import assert_verifies


@pytest.fixture
def payer(location):
    """Whatever the test does, the tables must end up as the records give them."""
    made = Payer(location)
    yield made
    assert_verifies(made.ledger)
    made.ledger.close()
