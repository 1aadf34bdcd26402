"""A primary with a real synchronous standby."""

from contextlib import closing, suppress

import pytest

from ledger.errors import StoreUnavailableError
from tests.ledger.payer import NEVER, impatient_ledger, in_background, pay, send, wait_until
from tests.ledger.proxy import proxied
from tests.servers import HOST, PostgresStandby

WAITING = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"


class Pair:
    def __init__(self, primary, standby, url):
        self.primary, self.standby, self.url = primary, standby, url
        self.standby_url = url.replace(f":{primary.port}/", f":{standby.port}/")

    def url_of(self, *servers):
        return self.url.replace(f"{HOST}:{self.primary.port}", ",".join(f"{HOST}:{each.port}" for each in servers))

    def cut_wait(self, how):
        """Cancels or terminates the commit that waits for the standby, once there is one."""
        wait_until(lambda: self.primary.execute(f"SELECT pg_{how}_backend(pid) {WAITING}"))

    def fail_over(self):
        self.primary.kill()
        self.standby.start()
        self.standby.promote()


@pytest.fixture
def pair(own_postgres):
    """The store has the action A, ready to be paid."""
    primary, url = own_postgres, own_postgres.create_database()
    with closing(impatient_ledger(url)) as ledger:
        send(ledger, "action.prepared")
    with PostgresStandby(primary) as standby:
        primary.execute("ALTER SYSTEM SET synchronous_standby_names = 'standby'")
        primary.execute("SELECT pg_reload_conf()")
        wait_until(lambda: primary.execute("SELECT sync_state FROM pg_stat_replication") == [("sync",)])
        yield Pair(primary, standby, url)


@pytest.mark.parametrize(
    ("how", "options"),
    [
        pytest.param("terminate", "", id="the session is ended"),
        pytest.param("cancel", "", id="the wait is cancelled"),
        pytest.param("cancel", "?options=-cclient_min_messages%3Derror", id="and warnings are turned off"),
        pytest.param("crash", "", id="the primary restarts"),
        pytest.param(None, "", id="nobody steps in"),
        pytest.param(None, "?options=-csynchronous_commit%3Dlocal", id="the default is not to wait"),
    ],
)
@pytest.mark.soak
def test_a_permit_that_the_standby_lacks_is_not_given_so_a_failover_pays_once(pair, how, options):
    ledger, bank = impatient_ledger(pair.url + options, server_timeout=2), []
    pair.standby.stop()
    asking = in_background(pay, ledger, bank)
    if how == "crash":
        wait_until(lambda: pair.primary.execute(f"SELECT pid {WAITING}"))
        pair.primary.restart(crash=True)
    elif how:
        pair.cut_wait(how)
    error = asking.exception(NEVER)
    pair.fail_over()
    assert pay(impatient_ledger(pair.standby_url), bank, 2) == "granted"
    assert bank == ["A"]
    assert isinstance(error, StoreUnavailableError) and "synchronous standby" in str(error)


@pytest.mark.parametrize("how", ["terminate", "cancel"])
def test_the_permit_is_given_once_the_standby_is_back_and_has_it(pair, how):
    ledger, bank = impatient_ledger(pair.url, lock_timeout=NEVER), []
    with pair.standby.down():
        asking = in_background(pay, ledger, bank)
        pair.cut_wait(how)
        wait_until(lambda: asking.done() or pair.primary.execute(f"SELECT pid {WAITING} AND query LIKE 'UPDATE%'"))
        assert bank == []
    assert asking.result(NEVER) == "granted"
    pair.fail_over()
    assert (pay(impatient_ledger(pair.standby_url), bank, 2), bank) == ("attempt_running", ["A"])


@pytest.mark.parametrize(
    "answer",
    [
        pytest.param(lambda ledger: ledger.write(lambda batch: batch.action("A").version), id="a write of nothing"),
        pytest.param(lambda ledger: ledger.store.require_durable(), id="a reader that asks"),
    ],
)
def test_no_answer_rests_on_another_processs_commit_that_the_standby_lacks(pair, answer):
    ledger = impatient_ledger(pair.url)

    def write_elsewhere():
        with closing(impatient_ledger(pair.url).store) as store, store.writing() as tx:
            tx.mark("unconfirmed", "yes")

    with pair.standby.down():
        writing = in_background(write_elsewhere)
        pair.cut_wait("cancel")
        assert "did not confirm a commit" in str(writing.exception(NEVER))
        with ledger.store.reading() as tx:
            assert "unconfirmed" in tx.marks()
        with pytest.raises(StoreUnavailableError, match="synchronous standby"):
            answer(ledger)
    wait_until(lambda: not pair.primary.execute(f"SELECT pid {WAITING}"))
    answer(ledger)


def test_a_list_of_hosts_finds_the_primary_before_and_after_a_failover(pair):
    ledger, bank = impatient_ledger(pair.url_of(pair.standby, pair.primary)), []
    assert pay(ledger, bank) == "granted"
    pair.fail_over()
    assert (pay(ledger, bank, 2), bank) == ("attempt_running", ["A"])


def test_a_connection_to_a_standby_is_replaced_when_the_address_leads_to_a_primary_again(pair):
    bank = []
    with proxied(pair.standby, pair.standby_url) as address:
        ledger = impatient_ledger(address.url)
        assert len(ledger.history("A")) == 1
        with pytest.raises(StoreUnavailableError, match="is read-only"):
            pay(ledger, bank)
        assert len(ledger.history("A")) == 1
        address.port = pair.primary.port
        assert (pay(ledger, bank), bank) == ("granted", ["A"])


def test_a_reader_leaves_a_standby_too(pair):
    def reads_a_standby():
        with suppress(StoreUnavailableError), ledger.store.reading() as tx:
            return tx.rows("SELECT pg_is_in_recovery()")[0][0]

    with pair.primary.down():
        ledger = impatient_ledger(pair.url_of(pair.primary, pair.standby))
        assert reads_a_standby()
    wait_until(lambda: reads_a_standby() is False)
