"""Another writer comes between the judging and the commit. It can, because judging takes no lock."""

import time

import pytest

from ledger import restore_hold
from ledger.intake import Delivery
from ledger.writing import writer
from ledger.writing.turns import FEW, Pace
from tests.checking import assert_verifies
from tests.ledger.payer import impatient_ledger, in_background, pay, send
from tests.story import event


@pytest.fixture
def ledger(location):
    ledger = impatient_ledger(location, lock_timeout=5)
    send(ledger, "action.prepared")
    return ledger


@pytest.fixture
def rival(ledger, location):
    return impatient_ledger(location)


def sent(kind, action="A", **data):
    return Delivery(event(None, kind, data, action=action), "test", "file")


def request_with(ledger, meanwhile, reads=()):
    """Asks for a permit, and lets `meanwhile` happen after its first judging. Returns each judging's ruling."""
    request, rulings = sent("attempt.requested", attempt="ours"), []

    def work(batch):
        batch.load(reads)
        rulings.append(batch.receive([request])[0].ruling)
        if len(rulings) == 1:
            meanwhile()
        return rulings[-1]

    assert ledger.write(work, ["A"]) == rulings[-1]
    assert_verifies(ledger)
    return rulings


def test_a_writer_of_another_action_neither_waits_nor_causes_a_second_judging(ledger, rival):
    assert request_with(ledger, lambda: send(rival, "action.prepared", "B")) == ["granted"]
    assert [record.header.action for record in ledger.scan()] == ["A", "B", "A"]


def test_a_permit_that_another_writer_granted_meanwhile_is_the_only_one(ledger, rival):
    bank = []
    assert request_with(ledger, lambda: pay(rival, bank)) == ["granted", "attempt_running"]
    assert bank == ["A"]


def test_a_pause_that_came_meanwhile_counts(ledger, rival):
    def pause():
        rival.apply_contract("[destinations.default]\npaused = true", "ops", "test")

    assert request_with(ledger, pause) == ["granted", "paused"]


def test_a_hold_that_came_meanwhile_counts(ledger, rival):
    def hold():
        with rival.store.writing() as tx:
            restore_hold.place(tx, rival.clock())

    assert request_with(ledger, hold) == ["granted", "restored"]


def test_a_stream_that_was_only_read_must_be_unchanged_too(ledger, rival):
    assert request_with(ledger, lambda: send(rival, "action.prepared", "B"), reads=["B"]) == ["granted"] * 2


def test_a_cached_action_that_is_out_of_date_grants_nothing(ledger, rival):
    bank = []
    assert [pay(rival, bank, 1), pay(ledger, bank, 2)] == ["granted", "attempt_running"]
    assert bank == ["A"]


def test_a_permit_that_waited_long_for_the_lock_has_its_whole_lease(ledger, rival, monkeypatch):
    monkeypatch.setattr(writer, "_FRESH_SECONDS", 0.1)
    with rival.store.writing():
        asking = in_background(lambda: send(ledger, "attempt.requested", attempt=1))
        time.sleep(0.4)
        freed = ledger.clock()
    assert asking.result().ruling == "granted"
    assert ledger.history("A")[-1].record.header.time > freed


def test_bulk_work_on_an_action_that_never_rests_still_ends(ledger, rival):
    deliveries, under_lock = [sent("usage.recorded", model_calls=0) for _ in range(300)], []

    def turn(part, batch):
        outcomes = batch.receive(part)
        if batch.is_locked:
            under_lock.append(len(part))
        else:
            send(rival, "note.added", actor="ops", text="again")
        return outcomes

    outcomes = [each for done in ledger.write_in_turns(deliveries, turn, Pace()) for each in done]
    assert [each.ruling for each in outcomes] == ["recorded"] * 300
    assert (sum(under_lock), max(under_lock)) == (300, FEW)
    stored = [each.body for each in ledger.scan() if each.header.type == "usage.recorded"]
    assert stored == [each.body for each in deliveries]
    assert_verifies(ledger)


def test_turns_are_long_only_while_nobody_who_waits_for_answers_is_seen(ledger):
    send(ledger, "action.prepared", "B")
    ledger.record([Delivery(event(None, "action.prepared", action="C"), "guard", "guard")])
    *_, from_a_file, from_a_guard = (record.header for record in ledger.scan())
    sizes = []
    for newest in (from_a_file, from_a_guard):
        pace = Pace(may_be_long=True)
        for _ in range(5):
            pace.saw(newest, ledger.clock())
            pace.done(pace.size, pace.size * 20e-6)
        sizes.append(round(pace.size, -2))
    assert sizes == [10_000, 1_000]


def test_a_loss_that_two_threads_notice_places_one_hold(ledger):
    send(ledger, "action.prepared", "B")
    slow_reader = ledger.expectation()
    with ledger.store.writing() as tx:
        tx.run("DELETE FROM stored_events WHERE originator_id = 'B'")
    assert pay(ledger, []) == "restored"
    ledger.write_locked(lambda batch: restore_hold.release(batch.tx, "the store", batch.now, "ops"))
    with ledger.store.reading() as tx:
        ledger.read_state(tx, slow_reader, {})
    assert pay(ledger, [], 2) == "granted"
