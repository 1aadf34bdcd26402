import pytest

from tests.cli.running import Shell


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path / "ledger.db")


@pytest.fixture
def demo(shell):
    shell("demo")
    return shell
