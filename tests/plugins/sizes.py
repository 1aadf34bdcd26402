"""Divides the tests between `make test`, which passes `--quick`, and `make soak`, which passes `-m soak`.

A test that is marked `soak` is left out by `--quick`. A test that uses the `size` fixture is run by both: small with
`--quick`, and at full size otherwise. With neither option, pytest runs every test at full size.
"""

from collections.abc import Callable
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--quick", action="store_true", help="leave out the soak tests, and run the sized tests small")


@pytest.fixture
def size(pytestconfig: pytest.Config) -> Callable[..., Any]:
    """Chooses by the kind of run, as in `size(quick=20, full=200)`."""
    return lambda *, quick, full: quick if pytestconfig.getoption("quick") else full


@pytest.hookimpl(tryfirst=True)  # Before `-m` reads the marks.
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("soak")])
        items[:] = [item for item in items if not item.get_closest_marker("soak")]
    else:
        for item in items:
            if "size" in getattr(item, "fixturenames", ()):
                item.add_marker("soak")
