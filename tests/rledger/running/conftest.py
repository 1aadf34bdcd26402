import pytest

from tests.rledger.running.rig import Rig


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path / "ledger.db") as rig:
        yield rig
