"""Behind PgBouncer's transaction pooling, where each transaction may have another server connection."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ledger.audit.erasing import erase, scrub
from ledger.errors import StoreError, StoreUnavailableError
from projections.opening import open_ledger
from tests.ledger.payer import impatient_ledger, pay, send

psycopg = pytest.importorskip("psycopg", reason="PostgreSQL needs psycopg (pip install '.[postgres]')")

SESSION_STATE = """SELECT name, setting FROM pg_settings WHERE source = 'session' AND name <> 'application_name'
    UNION ALL SELECT 'prepared', statement FROM pg_prepared_statements
    UNION ALL SELECT 'cursor', statement FROM pg_cursors WHERE name <> ''
    UNION ALL SELECT 'lock', mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
    UNION ALL SELECT 'table', relname FROM pg_class WHERE relpersistence = 't'
    UNION ALL SELECT 'channel', channel FROM pg_listening_channels() AS channel"""


@pytest.fixture
def url(postgres_url, pgbouncer):
    return pgbouncer.url_for(postgres_url)


def as_another_client(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def test_nothing_that_the_ledger_does_leaves_state_for_the_next_client(url):
    before = as_another_client(url, SESSION_STATE)
    with closing(open_ledger(url, create=True)) as ledger:
        send(ledger, "action.prepared")
        for _ in range(10):  # psycopg would prepare a statement at its fifth use.
            ledger.history("A")
        with ledger.store.reading() as tx:
            next(tx.stream("SELECT * FROM marks"))
        ledger.rebuild()
        send(ledger, "decision.made", actor="ops", choice="cancel", reason="a test")
        erase(ledger, "A", actor="ops", why="asked")
        scrub(ledger)
        assert as_another_client(url, SESSION_STATE) == before


@pytest.mark.parametrize("setting", ["synchronous_commit = off", "search_path = elsewhere", "lock_timeout = 0"])
def test_what_another_client_left_behind_does_not_reach_a_write(url, setting):
    settings = "SELECT current_setting('synchronous_commit'), current_schema(), current_setting('lock_timeout')"
    store = open_ledger(url, create=True).store
    as_another_client(url, f"SET {setting}")
    with store.writing() as tx:
        assert tx.rows(settings) == [("on", "public", "30s")]


@pytest.mark.parametrize("pgbouncer", [3], indirect=True)
def test_of_many_clients_on_few_connections_one_gets_each_permit(url):
    ledgers, bank, actions = [open_ledger(url, create=True) for _ in range(6)], [], list("ABCDEFGHIJ")
    with ThreadPoolExecutor(6) as threads:
        for action in actions:
            send(ledgers[0], "action.prepared", action)
            list(threads.map(pay, ledgers, [bank] * 6, range(1, 7), [action] * 6))
    assert bank == actions


@pytest.mark.parametrize("pgbouncer", [2], indirect=True)
def test_a_long_statement_is_seen_to_be_running(url):
    with impatient_ledger(url).store.writing() as tx:
        assert tx.rows("SELECT 1 FROM pg_sleep(4)") == [(1,)]


def test_a_long_statement_goes_on_for_a_while_with_no_connection_to_spare(url):
    with impatient_ledger(url, lock_timeout=30).store.writing() as tx:
        assert tx.rows("SELECT 1 FROM pg_sleep(3)") == [(1,)]


def test_a_scrub_still_gives_up_on_a_table_that_stays_locked(url, postgres_url):
    store = impatient_ledger(url).store
    with psycopg.connect(postgres_url) as reader:
        reader.execute("LOCK TABLE stored_events IN ACCESS SHARE MODE")
        with pytest.raises(StoreUnavailableError, match="held by a reader"):
            store.scrub()


def test_a_frozen_server_behind_it_is_given_up_on(url, postgres):
    ledger, bank = impatient_ledger(url), []
    send(ledger, "action.prepared")
    with postgres.frozen(), pytest.raises(StoreUnavailableError, match="reply"):
        pay(ledger, bank)
    assert bank == []


def test_an_option_that_it_cannot_pass_on_is_a_refusal_and_no_outage(url):
    with pytest.raises(StoreError, match="refused the connection: unsupported startup parameter"):
        open_ledger(f"{url}?options=-cgeqo%3Doff", create=True)
