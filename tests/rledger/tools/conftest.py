from dataclasses import dataclass
from typing import Any

import pytest

from projections.opening import open_ledger
from tests.serving import serving


@dataclass
class Site:
    """A store on the real clock. `ledger` is the application, through which a person decides."""

    location: str
    ledger: Any


@pytest.fixture
def embedded(tmp_path):
    ledger = open_ledger(str(tmp_path / "ledger.db"), create=True)
    yield Site(str(tmp_path / "ledger.db"), ledger)
    ledger.close()


@pytest.fixture(params=["embedded", "http"])
def site(request, tmp_path):
    if request.param == "embedded":
        yield request.getfixturevalue("embedded")
        return
    with serving(tmp_path / "served.db") as served:
        yield Site(served.url, served.ledger)
