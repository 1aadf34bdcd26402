"""Fixtures for the real servers. Each starts when a test first asks for it, and is shared by the rest of the run.

In a parallel run all workers share the brokers. Each has a PostgreSQL of its own, which its tests may stop and freeze.
"""

import os
import shutil
import uuid
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

import pytest
from hypothesis import HealthCheck, settings

from tests.plugins.sharing import borrow, can_borrow
from tests.servers import KafkaBroker, NotInstalled, PgBouncer, PostgresCopy, PostgresServer, SecureKafkaBroker, Server

AnyServer = TypeVar("AnyServer", bound=Server)
Report = TypeVar("Report", pytest.TestReport, pytest.CollectReport)

# On a busy machine, how long an example takes says nothing about the code.
settings.register_profile("untimed", settings.default, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("untimed")


@pytest.fixture(scope="session")
def broker(pytestconfig: pytest.Config) -> Iterator[KafkaBroker]:
    # A parallel run will need the secure broker anyway, and that has an open listener too.
    secure_will_do = can_borrow(pytestconfig) and shutil.which("openssl")
    yield from _share_or_skip(pytestconfig, SecureKafkaBroker if secure_will_do else KafkaBroker)


@pytest.fixture
def own_broker() -> Iterator[KafkaBroker]:
    """For a test that stops the broker."""
    yield from _run_or_skip(KafkaBroker())


@pytest.fixture(scope="session")
def secure_broker(pytestconfig: pytest.Config) -> Iterator[SecureKafkaBroker]:
    yield from _share_or_skip(pytestconfig, SecureKafkaBroker)


@pytest.fixture(scope="session")
def postgres() -> Iterator[PostgresServer]:
    yield from _run_or_skip(PostgresServer())


@pytest.fixture(scope="session")
def unused_postgres() -> Iterator[PostgresServer]:
    """Stopped, so that its files can be copied."""
    for server in _run_or_skip(PostgresServer()):
        server.stop()
        yield server


@pytest.fixture
def own_postgres(unused_postgres: PostgresServer) -> Iterator[PostgresServer]:
    """For a test that changes the whole server."""
    yield from _run_or_skip(PostgresCopy(unused_postgres))


@pytest.fixture
def pgbouncer(request: pytest.FixtureRequest, postgres: PostgresServer) -> Iterator[PgBouncer]:
    """It has one server connection to each database, unless the test gives another number as its parameter."""
    yield from _run_or_skip(PgBouncer(postgres, pool_size=getattr(request, "param", 1)))


@pytest.fixture
def topic() -> str:
    """A name that no topic or consumer group has yet."""
    return f"test-{uuid.uuid4().hex[:12]}"


@pytest.fixture
def postgres_url(postgres: PostgresServer) -> Iterator[str]:
    """The URL of a new, empty database."""
    url = postgres.create_database()
    yield url
    # The test may have left the server down.
    postgres.start()
    postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request: pytest.FixtureRequest, tmp_path: Path) -> str:
    """Where a store could be made, once for each kind of store."""
    if request.param == "sqlite":
        return str(tmp_path / "ledger.db")
    return str(request.getfixturevalue("postgres_url"))


def _run_or_skip(server: AnyServer) -> Iterator[AnyServer]:
    with ExitStack() as running:
        try:
            running.enter_context(server)
        except NotInstalled as missing:
            pytest.skip(str(missing))
        yield server


def _share_or_skip(config: pytest.Config, kind: type[AnyServer]) -> Iterator[AnyServer]:
    if not can_borrow(config):
        yield from _run_or_skip(kind())
        return
    try:
        yield borrow(config, kind)
    except NotInstalled as missing:
        pytest.skip(str(missing))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report() -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    return _fail_skip_in_ci((yield))


def _fail_skip_in_ci(report: Report) -> Report:
    """CI installs everything, so a skip there means that a test has silently stopped running."""
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longrepr
        report.outcome = "failed"
        report.longrepr = f"With CI=true a skip is a failure. {reason}"
    return report
