"""Eight processes ask for one permit, while the contract or the restore hold changes under them."""

from contextlib import contextmanager
from itertools import count
from threading import Event

import pytest

from ledger import restore_hold
from projections.opening import open_ledger
from tests.checking import assert_verifies
from tests.ledger.payer import NEVER, in_background, send
from tests.ledger.writers import at_once, open_all, writers
from tests.story import event


def change_contract(ledger, turn):
    paused = "true" if turn % 2 else "false"
    ledger.apply_contract(f'[destinations.default]\nlease = "{600 + turn}s"\npaused = {paused}', "ops", "test")


def change_hold(ledger, turn):
    def change(batch):
        if turn % 2:
            restore_hold.place(batch.tx, batch.now)
        else:
            restore_hold.release(batch.tx, "the store", batch.now, "ops")
        batch.record_hold_changes()

    ledger.write_locked(change)


@contextmanager
def changing(ledger, change):
    """Stops and allows permits by turns. At the end they are allowed."""
    ended = Event()

    def run():
        for turn in count(1):
            change(ledger, turn)
            if ended.wait(0.004) and not turn % 2:
                return

    running = in_background(run)
    try:
        yield
    finally:
        ended.set()
        running.result(NEVER)


@pytest.mark.soak
@pytest.mark.parametrize(("change", "refusal"), [(change_contract, "paused"), (change_hold, "restored")])
def test_each_race_has_one_grant_and_none_while_permits_are_stopped(location, change, refusal):
    ledger, rulings = open_ledger(location, create=True), set()
    with writers(8) as racers:
        open_all(racers, location)
        with changing(ledger, change):
            for action in map(str, range(200)):
                send(ledger, "action.prepared", action)
                told = []
                while "granted" not in told:
                    asked = [{"attempt": len(told) + each} for each in range(8)]
                    told += at_once(racers, [event(None, "attempt.requested", each, action=action) for each in asked])
                assert told.count("granted") == 1, action
                rulings.update(told)
                send(ledger, "attempt.succeeded", action, attempt=told.index("granted"))
    assert rulings == {"granted", "attempt_running", refusal}

    contract, stopped = 0, False
    for record in ledger.scan():
        header = record.header
        if header.action == "$contract":
            contract, stopped = header.n, b"paused = true" in record.body
        elif header.action == "$hold":
            stopped = header.type == restore_hold.PLACED
        else:
            assert header.contract == contract, header
            assert header.ruling != ("granted" if stopped else refusal), header
    assert_verifies(ledger)
