"""A server that keeps its connections open and says nothing, and one that is only busy."""

import time

import pytest

import rledger
from ledger.errors import StoreUnavailableError
from tests.ledger.payer import NEVER, client_of, impatient_ledger, in_background, pay, send, wait_until
from tests.ledger.proxy import proxied
from tests.servers import suspended

QUICKLY = "?connect_timeout=2"


@pytest.fixture
def proxy(postgres, postgres_url):
    with proxied(postgres, postgres_url) as running:
        yield running


@pytest.mark.soak
def test_a_frozen_server_fails_the_guard_and_the_health_check_and_both_recover(postgres, postgres_url):
    ledger, bank = impatient_ledger(postgres_url + QUICKLY), []

    def work():
        with rledger.Ledger(str(api.base_url)).action("A") as action:
            return action.step("pay", lambda payload, key: bank.append(key) or "TX-1")

    with client_of(ledger) as api:
        with postgres.frozen():
            assert api.get("/health").status_code == 503
            assert isinstance(in_background(work).exception(NEVER), rledger.Unavailable)
        wait_until(lambda: api.get("/health").status_code == 200)
        assert (work(), len(bank)) == ("TX-1", 1)


def test_a_frozen_server_fails_every_thread_that_waits_to_write(postgres, postgres_url):
    ledger, bank = impatient_ledger(postgres_url + QUICKLY), []
    send(ledger, "action.prepared")
    with postgres.frozen():
        threads = [in_background(pay, ledger, bank, attempt) for attempt in range(1, 50)]
        assert all(isinstance(each.exception(NEVER), StoreUnavailableError) for each in threads)
    assert bank == []


def test_a_server_that_freezes_in_the_middle_of_a_read_fails_it(postgres, postgres_url):
    store = impatient_ledger(postgres_url + QUICKLY).store

    def read():
        with store.reading() as tx:
            tx.rows("SELECT pg_sleep(5)")

    reading = in_background(read)
    wait_until(lambda: postgres.execute("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
    with postgres.frozen():
        assert "no reply for" in str(reading.exception(NEVER))


def test_one_frozen_server_process_is_replaced(postgres_url):
    ledger, bank = impatient_ledger(postgres_url), []
    send(ledger, "action.prepared")
    with ledger.store.reading() as tx:
        [(backend,)] = tx.rows("SELECT pg_backend_pid()")
    with suspended(backend):
        assert in_background(pay, ledger, bank).result(NEVER) == "granted"


@pytest.mark.parametrize("delivered", [True, False])
@pytest.mark.parametrize("word", [b"advisory", b"json_each_text", b"COMMIT\0"])
def test_a_connection_that_falls_silent_in_a_write_is_replaced_and_one_permit_given(proxy, word, delivered):
    ledger, bank = impatient_ledger(proxy.url), []
    send(ledger, "action.prepared")
    proxy.silence(word, delivered=delivered)
    assert in_background(pay, ledger, bank).result(NEVER) == "granted"
    assert (pay(ledger, bank, 2), bank, proxy.silences) == ("attempt_running", ["A"], [])


def test_a_connection_that_falls_silent_at_the_end_of_a_read_is_dropped(proxy):
    ledger = impatient_ledger(proxy.url)
    send(ledger, "action.prepared")
    proxy.silence(b"ROLLBACK", delivered=False)
    assert (len(in_background(ledger.history, "A").result(NEVER)), proxy.silences) == (1, [])


@pytest.mark.parametrize("kind", ["reading", "writing"])
def test_a_statement_may_outlast_every_limit_while_the_server_runs_it(postgres_url, kind):
    store = impatient_ledger(postgres_url).store
    with getattr(store, kind)() as tx:
        assert tx.rows("SELECT 1 FROM pg_sleep(3)") == [(1,)]


def test_a_long_statement_goes_on_when_the_server_has_no_connection_to_spare(postgres, postgres_url):
    store = impatient_ledger(postgres_url).store
    postgres.execute(f"ALTER DATABASE {postgres_url.rpartition('/')[2]} CONNECTION LIMIT 1")
    with store.reading() as tx:
        assert tx.rows("SELECT 1 FROM pg_sleep(2)") == [(1,)]


def test_a_scrub_may_outlast_every_limit(postgres_url):
    store = impatient_ledger(postgres_url).store
    with store.writing() as tx:
        tx.run("""CREATE FUNCTION slowly(integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_sleep(1); RETURN 1; END'""")
        tx.run("CREATE TABLE slow AS SELECT 1 AS one; CREATE INDEX ON slow (slowly(one))")
        tx.run("INSERT INTO slow VALUES (2)")
    store.scrub()


def test_a_reader_may_pause_for_longer_than_every_limit(postgres_url):
    """As an export does, whose output is a pipe to a slow program."""
    with impatient_ledger(postgres_url).store.reading() as tx:
        rows = tx.stream("SELECT generate_series(1, 1000)")
        next(rows)
        time.sleep(2.5)
        assert len(list(rows)) == 999
