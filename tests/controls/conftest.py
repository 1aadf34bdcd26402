import pytest

from tests.checking import assert_verifies
from tests.controls.firm import Firm


@pytest.fixture
def firm(location):
    firm = Firm(location)
    yield firm
    assert_verifies(firm.ledger)
    firm.ledger.close()
