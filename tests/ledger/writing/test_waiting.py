"""Who waits for whom: threads share commits, a write has one deadline, and readers wait for no writer."""

import signal
import time
from threading import Event

import pytest

from ledger.audit.erasing import erase
from ledger.errors import LedgerError, StoreUnavailableError
from ledger.intake import Delivery
from tests.checking import assert_verifies
from tests.ledger.payer import NEVER, client_of, impatient_ledger, in_background, pay, send, wait_until
from tests.story import event


@pytest.fixture
def ledger(location):
    ledger = impatient_ledger(location, lock_timeout=NEVER)
    for action in "ABCDEFGH":
        send(ledger, "action.prepared", action)
    return ledger


def count_calls(monkeypatch, store):
    """Lists the seconds for which each write transaction was willing to wait."""
    calls, writing = [], store.writing
    monkeypatch.setattr(store, "writing", lambda **options: calls.append(options.get("seconds")) or writing(**options))
    return calls


def queued_behind_one(ledger, calls):
    """Starts the calls while another thread's write is under way, and lets that end once all of them wait."""
    judging, go_on = Event(), Event()
    first = in_background(ledger.write, lambda _: judging.set() or go_on.wait(NEVER))
    judging.wait(NEVER)
    running = [in_background(call) for call in calls]
    wait_until(lambda: len(ledger._commits._queue) == len(calls) + 1)
    go_on.set()
    first.result(NEVER)
    return running


def test_threads_that_wait_together_share_a_commit_and_each_gets_its_own_answer(ledger, monkeypatch):
    bank, commits = [], count_calls(monkeypatch, ledger.store)
    asks = [lambda n=n, action=action: pay(ledger, bank, n, action) for n, action in enumerate("AABCDEFG")]
    rulings = [each.result(NEVER) for each in queued_behind_one(ledger, asks)]
    assert (sorted(rulings[:2]), set(rulings[2:])) == (["attempt_running", "granted"], {"granted"})
    assert (sorted(bank), len(commits)) == (list("ABCDEFG"), 2)
    assert_verifies(ledger)


@pytest.mark.parametrize("fault", [LedgerError, ValueError])
def test_work_that_fails_takes_no_other_with_it_and_leaves_nothing(ledger, fault):
    def grant_then_fail(batch):
        batch.receive([Delivery(event(None, "attempt.requested", {"attempt": 1}, action="B"), "test", "file")])
        raise fault("damaged")

    bank = []
    calls = [lambda: pay(ledger, bank), lambda: ledger.write(grant_then_fail), lambda: pay(ledger, bank, action="C")]
    first, failed, last = queued_behind_one(ledger, calls)
    assert (first.result(NEVER), str(failed.exception(NEVER)), last.result(NEVER)) == ("granted", "damaged", "granted")
    assert (sorted(bank), len(ledger.history("B"))) == (["A", "C"], 1)


def test_a_signal_handler_can_write_while_its_thread_is_writing(ledger):
    bank, signals = [], [signal.SIGUSR1]
    before = signal.signal(signal.SIGUSR1, lambda *_: pay(ledger, bank))
    try:
        ledger.write(lambda _: signals and signal.raise_signal(signals.pop()))
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert (bank, pay(ledger, bank, 2)) == (["A"], "attempt_running")


def test_an_erasure_leaves_no_body_of_a_record_that_another_thread_is_writing(ledger):
    send(ledger, "attempt.succeeded", attempt=1)
    judging, go_on = Event(), Event()
    in_background(ledger.write, lambda _: judging.set() or go_on.wait(NEVER))
    judging.wait(NEVER)
    noting = in_background(lambda: send(ledger, "note.added", actor="ops", text="Jane Doe"))
    wait_until(lambda: len(ledger._commits._queue) == 2)
    erasing = in_background(lambda: erase(ledger, "A", actor="privacy", why="asked"))
    wait_until(lambda: erasing.done() or len(ledger._commits._queue) == 3)
    go_on.set()
    noting.result(NEVER), erasing.result(NEVER)
    assert not [record for record in ledger.scan() if b"Jane Doe" in (record.body or b"")]


def test_requests_on_a_locked_store_do_not_wait_their_time_one_after_another(ledger, location, monkeypatch):
    impatient = impatient_ledger(location, lock_timeout=1)
    waits = count_calls(monkeypatch, impatient.store)
    with client_of(impatient) as client, ledger.store.writing():
        first = in_background(lambda: client.post("/v1/permits", json={"action": "A", "attempt": "1"}))
        wait_until(lambda: waits)
        second = client.post("/v1/permits", json={"action": "B", "attempt": "1"})
        assert (first.result(NEVER).status_code, second.status_code) == (503, 503)
        assert sum(waits) < 1.9


def test_threads_on_a_locked_store_do_not_wait_their_time_one_after_another(ledger, location, monkeypatch):
    impatient, bank = impatient_ledger(location, lock_timeout=1), []
    waits = count_calls(monkeypatch, impatient.store)
    with ledger.store.writing():
        asks = [in_background(pay, impatient, bank, 1, action) for action in "ABCD"]
        assert all(isinstance(each.exception(NEVER), StoreUnavailableError) for each in asks)
    assert sum(waits) < 2
    assert (bank, pay(impatient, bank, 2)) == (["A"], "granted")


def test_a_thread_that_came_later_still_has_its_own_time(ledger, location):
    impatient, bank = impatient_ledger(location, lock_timeout=3), []
    with ledger.store.writing():
        early = [in_background(pay, impatient, bank, 1, action) for action in "AB"]
        time.sleep(2.5)
        late = in_background(pay, impatient, bank, 1, "C")
        assert all(isinstance(each.exception(NEVER), StoreUnavailableError) for each in early)
    assert (late.result(NEVER), bank) == ("granted", ["C"])


def test_readers_answer_while_the_store_is_locked_and_a_write_of_their_process_waits(ledger, location):
    rival, bank = impatient_ledger(location), []
    send(ledger, "attempt.failed", "B", attempt=1, error="timeout", key="key-of-b")
    with client_of(ledger) as client, rival.store.writing():
        waiting = in_background(pay, ledger, bank)
        wait_until(ledger._commits._writing.locked)
        assert client.get("/v1/case", params={"action": "A"}).json()["next"] == "attempt"
        assert client.post("/v1/work", json={"action": "A"}).json()["orders"]["seen"] == 1
        assert 'rledger_backlog{priority="normal"} 1.0' in client.get("/metrics").text
        assert ">B<" in client.get("/").text
        assert not waiting.done()
    assert waiting.result(NEVER) == "granted"


@pytest.mark.parametrize("location", ["postgresql"], indirect=True)
def test_a_permit_goes_before_bulk_work_that_has_waited_longer(ledger):
    store, order = ledger.store, []

    def take_turn(name, bulk):
        with store.writing(bulk=bulk):
            order.append(name)

    def waiters():
        with store.reading() as tx:
            return len(tx.rows("SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"))

    turns = []
    with store.writing(bulk=True):
        for name in ("bulk", "bulk", "permit"):
            turns.append(in_background(take_turn, name, name == "bulk"))
            wait_until(lambda: waiters() == len(turns))
    assert [each.result(NEVER) for each in turns] == [None] * 3
    assert order == ["permit", "bulk", "bulk"]
