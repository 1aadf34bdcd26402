"""How many workers `-n auto` starts, and which files they take first."""

import os

import pytest

# Many tests wait for a server for most of their time. Far more workers would starve the tests of timeouts.
WORKERS_PER_CORE = 2.5
# Each worker collects every test and may start a PostgreSQL, and the longest file sets a floor on the time anyway.
MOST_WORKERS = 8
SLOW_FIXTURES = {"broker", "brokers", "secure_broker", "browser", "own_postgres", "pgbouncer", "proxy", "size"}


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int:
    """None for a choice of tests, which is usually over before workers would have started."""
    if config.getoption("keyword") or config.args_source == pytest.Config.ArgsSource.ARGS:
        return 0
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(int(WORKERS_PER_CORE * cores), MOST_WORKERS)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Slow files go first, so that the run does not end with one worker on a long file and the rest idle."""
    if hasattr(config, "workerinput"):
        slow = {item.path for item in items if SLOW_FIXTURES.intersection(getattr(item, "fixturenames", ()))}
        items.sort(key=lambda item: item.path not in slow)
