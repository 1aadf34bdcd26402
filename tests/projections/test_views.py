"""The SQL views, read as a dashboard would: on a connection of its own, by the database's clock."""

import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from ledger.errors import StoreError
from ledger.intake import Delivery
from ledger.rules.events.values import to_json
from projections.opening import open_ledger
from projections.queries import lists
from projections.tables import write as tables

PAGE = (Path(__file__).parents[2] / "docs" / "stores.md").read_text()
CONTRACT = '[owners.default]\nowner = "desk"\nbackup = "lead"\nescalate_to = "head"\nrespond_within = "1h"'
TIMES = {"not_before", "due", "since", "oldest", "opened", "latest", "tried"}


def connect(location):
    if not location.startswith("postgresql:"):
        return closing(sqlite3.connect(location, isolation_level=None))
    import psycopg

    return psycopg.connect(location, autocommit=True, options="-c lock_timeout=2s -c TimeZone=Asia/Kolkata")


def select(location, statement):
    with connect(location) as connection:
        cursor = connection.execute(statement)
        names = [column[0] for column in cursor.description or ()]
        return [{name: read(name, value) for name, value in zip(names, row, strict=True)} for row in names and cursor]


def read(name, value):
    return datetime.fromisoformat(value) if name in TIMES and isinstance(value, str) else value


@pytest.fixture
def ledger(location):
    """Every record is hours old, so what the views show came by the clock alone."""
    now = datetime.now(UTC).replace(microsecond=250_000)
    ledger = open_ledger(location, create=True, clock=lambda: now - timedelta(days=1))
    ledger.apply_contract(CONTRACT, "ops", "contract.toml")
    for action, minutes_ago, priority, results in [
        ("silent", 150, "normal", []),
        ("silent too", 90, "low", []),
        ("denied", 30, "critical", [("attempt.failed", {"status": 403})]),
        ("done", 20, "normal", [("attempt.succeeded", {})]),
        ("running", 0, "high", []),
    ]:
        ledger.clock = lambda minutes=minutes_ago: now - timedelta(minutes=minutes, seconds=1)
        for kind, data in [("action.prepared", {"priority": priority}), ("attempt.requested", {}), *results]:
            body = to_json({"id": kind, "type": kind, "subject": action, "data": {"attempt": 1, **data}})
            ledger.record([Delivery(body, "test", "file")])
    with closing(ledger):
        yield ledger


@pytest.mark.parametrize(
    ("view", "query", "count"),
    [
        ("rledger_actions ORDER BY action", lists.list_actions, 5),
        ("rledger_queue ORDER BY place", lists.queue, 3),
        ("rledger_blockers ORDER BY place", lists.blockers, 2),
    ],
)
def test_a_view_gives_what_its_command_gives(location, ledger, view, query, count):
    rows, listed = select(location, f"SELECT * FROM {view}"), query(ledger, datetime.now(UTC))
    assert len(rows) == count
    for row, expected in zip(rows, listed, strict=True):
        shared = row.keys() - {"place", "opened", "latest", "category"}
        assert {name: row[name] for name in shared} == {name: getattr(expected, name) for name in shared}


def test_leases_end_and_owners_change_with_no_job_running(location, ledger):
    ledger.close()
    rows = select(location, "SELECT action, state, owner FROM rledger_actions ORDER BY action")
    assert [tuple(row.values()) for row in rows] == [
        ("denied", "blocked", "desk"),
        ("done", "completed", None),
        ("running", "in_flight", "desk"),
        ("silent", "outcome_unknown", "head"),
        ("silent too", "outcome_unknown", "lead"),
    ]


def test_the_page_lists_every_column_and_its_query_runs(location, ledger):
    documented = re.findall(r"^\| `(rledger_\w+)` \|[^|]*\|(.*)\|$", PAGE, re.MULTILINE)
    assert len(documented) == 4
    for view, columns in documented:
        assert re.findall(r"`(\w+)`", columns) == list(select(location, f"SELECT * FROM {view}")[0])
    [example] = re.findall(r"```sql\n(SELECT.*?)```", PAGE, re.DOTALL)
    assert [(row["owner"], row["cases"]) for row in select(location, example)] == [
        ("head", 1),
        ("lead", 1),
        ("desk", 1),
    ]


def test_during_a_rebuild_a_reader_neither_waits_nor_sees_less(location, ledger):
    seen = []
    ledger.rebuild(lambda _: seen.append(len(select(location, "SELECT * FROM rledger_actions"))))
    assert seen == [5]


def upgrade(location, monkeypatch):
    """Opens the store as a later version would, whose tables have changed."""
    monkeypatch.setitem(tables.TABLES, "standings", tables.TABLES["standings"] + ", CHECK (period > 0)")
    monkeypatch.setattr(tables.Tables, "version", "999")
    open_ledger(location).close()


def test_a_users_own_view_outlives_a_rebuild_and_an_upgrade(location, ledger, monkeypatch):
    select(location, "CREATE VIEW mine AS SELECT action FROM rledger_queue WHERE owner = 'head'")
    ledger.rebuild()
    assert select(location, "SELECT * FROM mine") == [{"action": "silent"}]
    upgrade(location, monkeypatch)
    assert select(location, "SELECT * FROM mine") == [{"action": "silent"}]


@pytest.mark.parametrize("location", ["postgresql"], indirect=True)
def test_grants_outlive_a_rebuild_and_an_upgrade_by_an_administrator(postgres, location, ledger, monkeypatch):
    role = f"dashboard_{location.rpartition('_')[2]}"
    select(postgres.admin_url, f"CREATE ROLE {role} LOGIN PASSWORD '{postgres.password}'")
    select(location, re.findall(r"```sql\n(GRANT.*?)```", PAGE, re.DOTALL)[0].replace("dashboard", role))
    select(location, f"GRANT SELECT ON standings TO {role}")
    ledger.rebuild()
    upgrade(location.replace("//ledger:", "//postgres:"), monkeypatch)

    reader = location.replace("//ledger:", f"//{role}:")
    assert len(select(reader, "SELECT * FROM rledger_blockers")) == 2
    assert select(reader, "SELECT action FROM standings")
    with pytest.raises(Exception, match="permission denied"):
        select(reader, "SELECT * FROM stored_events")
    assert open_ledger(location).rebuild() == 13


@pytest.mark.parametrize("location", ["postgresql"], indirect=True)
def test_a_view_on_an_inner_table_stops_an_upgrade_and_is_not_dropped(location, ledger, monkeypatch):
    select(location, "CREATE VIEW mine AS SELECT DISTINCT action FROM standings")
    ledger.rebuild()
    with pytest.raises(StoreError, match=r"cannot be upgraded: view mine depends on table standings; drop"):
        upgrade(location, monkeypatch)
    assert len(select(location, "SELECT * FROM mine")) == 4
    assert len(select(location, "SELECT * FROM rledger_queue")) == 3


def test_a_rebuild_brings_back_what_was_dropped(location, ledger):
    select(location, "DROP VIEW rledger_queue")
    select(location, "DROP TABLE dead_letters")
    ledger.rebuild()
    assert len(select(location, "SELECT * FROM rledger_queue")) == 3
    assert lists.dead_letters(ledger) == []
