import pytest

from tests.cli.gateway.rig import Rig


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path)
