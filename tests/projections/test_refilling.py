"""A rebuild, an upgrade and a new contract make rows again while others write, and may be killed at any point."""

import random
import signal
import subprocess
import sys
import time
from itertools import count
from threading import Event

import pytest

from ledger.audit.erasing import erase
from ledger.errors import StoreUnavailableError
from projections.opening import open_ledger
from projections.queries import lists, worker
from projections.tables import marks, refilling, write
from tests.checking import assert_verifies, tables
from tests.cli.running import Shell
from tests.ledger.payer import NEVER, client_of, in_background, pay, send, wait_until
from tests.office import Office
from tests.projections.test_tables import CONTRACTS, any_event
from tests.projections.test_views import select
from tests.story import at, event

PAUSE = "[destinations.default]\npaused = true"
NEW_OWNER = '[owners.default]\nescalate_to = "new desk"'


@pytest.fixture
def office(location, monkeypatch):
    """Twelve cases in the queue and a closed one, which are refilled four at a time."""
    monkeypatch.setattr(refilling, "_MOST_A_TURN", 4)
    office = Office(location).open("done").succeed("0:00")
    for number in range(12):
        office.open(f"S-{number:02}").fail("0:00", "timeout")
    return office


def as_if_older(location):
    select(location, "UPDATE marks SET value = '1' WHERE name = 'projections'")


def in_views(location):
    return {row["action"]: row["owner"] for row in select(location, "SELECT action, owner FROM rledger_actions")}


def between_judging_and_writing(monkeypatch, happen):
    """`happen` runs once in each turn, after its actions have been read."""
    real = refilling.CurrentRows
    monkeypatch.setattr(refilling, "CurrentRows", lambda *given: (happen(), real(*given))[1])


@pytest.mark.parametrize("upgrade", [False, True])
def test_what_is_written_during_a_turn_is_not_overwritten(office, location, monkeypatch, upgrade):
    if upgrade:
        as_if_older(location)
    monkeypatch.setattr(write, "_QUICKLY_FILLED", 0)
    writers = Office(location)
    writers.deliver(b'{"subject": "S-01", "type": "attempt.failed"}')
    steps = [
        lambda: writers.deliver(b'{"subject": "S-01", "type": "attempt.started"}'),
        lambda: writers.deliver(event("0:30", "readback.recorded", {"result": "found"}, action="S-05")),
        lambda: writers.open("A new one").open("S-09 and a half").open("the last"),
    ]
    between_judging_and_writing(monkeypatch, lambda: steps and steps.pop(0)())
    office.ledger.rebuild()
    assert not steps and len(in_views(location)) == 16 and len(lists.dead_letters(office.ledger)) == 2
    assert_verifies(office.ledger)


def test_an_erasure_during_a_turn_stays_erased(office, location, monkeypatch):
    office.open("A").succeed("0:00").deliver(b'{"subject": "A", "type": "order.shipped"}')
    other, steps = Office(location).ledger, [1]
    between_judging_and_writing(monkeypatch, lambda: steps and steps.pop() and erase(other, "A", actor="p", why="w"))
    office.ledger.rebuild()
    assert "ref-A" not in repr(tables(office.ledger)) and lists.dead_letters(office.ledger) == []
    assert_verifies(office.ledger)


def test_a_rebuild_removes_rows_that_no_record_gives(office, location):
    rows = tables(office.ledger)
    for name in ("!", "S-05x", "zzz"):
        select(location, f"INSERT INTO remarks VALUES ('{name}', 1, 0, 0, 'label', NULL, 'planted')")
    office.ledger.rebuild()
    assert tables(office.ledger) == rows


def test_after_an_upgrade_permits_go_on_and_the_views_keep_their_rows_until_the_swap(office, location, monkeypatch):
    before, bank, seen = in_views(location), [], []
    as_if_older(location)
    monkeypatch.setattr(write, "_QUICKLY_FILLED", 0)
    ledger = open_ledger(location)
    send(ledger, "action.prepared")
    assert (pay(ledger, bank), bank, in_views(location)) == ("granted", ["A"], before)

    between_judging_and_writing(monkeypatch, lambda: seen.append(in_views(location)))
    assert len(lists.list_actions(ledger, ledger.clock())) == 14
    assert len(seen) > 3 and all(each == before for each in seen)
    assert in_views(location).keys() == {"A", *before}
    with ledger.store.reading() as tx:
        assert [name for name in ledger.store.relations(tx) if name.startswith("old_")] == []
    assert_verifies(ledger)


def test_a_server_grants_permits_while_it_fills_new_tables_and_shows_no_part_of_them(office, location, monkeypatch):
    as_if_older(location)
    monkeypatch.setattr(write, "_QUICKLY_FILLED", 0)
    ledger, go_on = open_ledger(location), Event()
    send(ledger, "action.prepared")
    between_judging_and_writing(monkeypatch, lambda: go_on.wait(NEVER))
    ledger.refresh_in_background()
    with client_of(ledger) as client:
        assert client.post("/v1/permits", json={"action": "A", "attempt": "1"}).json()["ruling"] == "granted"
        refusal = client.get("/v1/queue")
        assert (refusal.status_code, "permits go on" in refusal.json()["detail"]) == (503, True)
        with pytest.raises(StoreUnavailableError, match="being made again"):
            erase(ledger, "done", actor="privacy", why="asked")
        go_on.set()
        wait_until(lambda: client.get("/v1/queue").status_code == 200)
        assert len(client.get("/v1/queue").json()["items"]) == 12


def test_a_contract_is_in_force_before_any_row_is_made_again(office, location, monkeypatch):
    other, rulings = Office(location).open("A"), []
    between_judging_and_writing(
        monkeypatch, lambda: rulings.append(other.tell("0:10", "attempt.requested", attempt=len(rulings)).ruling)
    )
    office.apply(PAUSE)
    assert len(rulings) > 3 and set(rulings) == {"paused"}
    assert_verifies(office.ledger)


@pytest.mark.parametrize("undone", ["an upgrade", "a contract"])
def test_a_pause_does_not_wait_for_rows_that_were_left_undone(office, location, monkeypatch, undone):
    for number in range(12):
        office.open(f"T-{number:02}")
    if undone == "an upgrade":
        as_if_older(location)
        monkeypatch.setattr(write, "_QUICKLY_FILLED", 0)
    else:
        with monkeypatch.context() as patch, pytest.raises(IndexError):
            between_judging_and_writing(patch, [].pop)
            office.apply(NEW_OWNER)
    admin, bank, asked, reports = open_ledger(location), [], [], []
    between_judging_and_writing(monkeypatch, lambda: asked.append(pay(office.ledger, bank, len(asked), "T-00")))
    admin.apply_contract(PAUSE, "ops", "test", report=reports.append)
    assert (set(asked), bank) == ({"paused"}, [])
    assert [each.action for each in reports[0].verdicts] == [f"T-{number:02}" for number in range(12)]


def test_a_second_contract_reaches_the_actions_that_began_during_the_first(office, location, monkeypatch):
    other, turns = Office(location), count()

    def lift_the_pause_and_die_after_a_turn():
        turn = next(turns)
        if turn == 1:
            other.open("T")
            with pytest.raises(InterruptedError):
                other.apply("")
        elif turn == 3:
            raise InterruptedError

    monkeypatch.setattr(refilling, "_LEAVE_IT_TO_THE_OTHER", 0)
    between_judging_and_writing(monkeypatch, lift_the_pause_and_die_after_a_turn)
    office.apply(PAUSE)
    assert "T" in [each.action for each in worker.due(office.ledger, office.now)]


def test_a_contracts_review_sees_what_was_recorded_while_it_waited_for_the_lock(office, location, monkeypatch):
    office.apply(PAUSE)
    other, reviewed, write_locked = Office(location).open("A"), [], office.ledger.write_locked
    monkeypatch.setattr(office.ledger, "write_locked", lambda work: other.open("B") and write_locked(work))
    office.ledger.apply_contract("", "ops", "test", review=reviewed.append)
    assert [each.action for each in reviewed[-1].ready] == ["A", "B"]


@pytest.mark.parametrize("location", ["postgresql"], indirect=True)
def test_a_long_query_on_the_views_delays_only_their_swap(office, location, monkeypatch):
    as_if_older(location)
    monkeypatch.setattr(write, "_QUICKLY_FILLED", 0)
    monkeypatch.setattr(marks, "_ABANDONED_AFTER", 0)
    ledger = open_ledger(location)
    ledger.store.lock_timeout = 1
    send(ledger, "action.prepared")
    with ledger.store.reading() as dashboard:
        dashboard.rows("SELECT * FROM rledger_actions")
        with pytest.raises(StoreUnavailableError, match="A long query"):
            ledger.rebuild()
        assert (len(lists.list_actions(ledger, ledger.clock())), "A" in in_views(location)) == (14, False)
    lists.list_actions(ledger, ledger.clock())
    assert "A" in in_views(location)


def test_a_contracts_report_has_the_steps_that_workers_have_taken_since(office, location, monkeypatch):
    office.apply(PAUSE)
    other, steps, reports = Office(location).open("A"), [1], []
    between_judging_and_writing(monkeypatch, lambda: steps and steps.pop() and other.succeed(None))
    office.ledger.apply_contract("", "ops", "test", report=reports.append)
    assert [(each.action, each.was) for each in reports[0].ready] == [("A", "paused")]
    assert office.ledger.case("A").span.verdict.closed


@pytest.mark.parametrize("finisher", ["a reader", "the same command"])
def test_the_rows_that_an_interrupted_contract_left_are_finished(office, location, monkeypatch, caplog, finisher):
    office.now, turns = at("0:10"), [None]
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        between_judging_and_writing(patch, turns.pop)
        office.apply(NEW_OWNER)
    assert list(in_views(location).values()).count("new desk") == 4
    assert_verifies(office.ledger)
    assert "were not compared" in caplog.text
    if finisher == "a reader":
        monkeypatch.setattr(marks, "_ABANDONED_AFTER", 0)
        lists.queue(office.ledger, office.now)
    else:
        office.apply(NEW_OWNER)
    assert list(in_views(location).values()).count("new desk") == 12
    assert_verifies(office.ledger)


def test_ctrl_c_says_that_the_contract_is_in_force(office, location, monkeypatch):
    between_judging_and_writing(monkeypatch, lambda: signal.default_int_handler(signal.SIGINT, None))
    said = Shell(location)("contracts", "apply", "-", input=PAUSE, status=1).stderr
    assert f"it is in force as contract {office.ledger.contract_version().number}" in said


def rebuilding(location):
    code = (
        "import sys; from projections.opening import open_ledger; from projections.tables import refilling, write;"
        "refilling._MOST_A_TURN = 3; write._QUICKLY_FILLED = 0;"
        "open_ledger(sys.argv[1]).rebuild(lambda _: print(flush=True))"
    )
    return subprocess.Popen([sys.executable, "-c", code, location], stdout=subprocess.PIPE)


@pytest.mark.soak
@pytest.mark.parametrize("upgrade", [False, True])
def test_rebuilds_that_are_killed_beside_live_writers_end_as_a_calm_one(location, upgrade):
    draw, office, stop = random.Random(1), Office(location), Event()
    office.now = at("3:00:00")
    office.ledger.record([any_event(draw, second, f"A{draw.randrange(150)}") for second in range(1_500)])

    def keep_writing(seed, ledger):
        own = random.Random(seed)
        for second in range(1_500, 10**6):
            ledger.record([any_event(own, second, f"A{own.randrange(200)}") for _ in range(own.choice([1, 5]))])
            if not seed and own.random() < 0.02 and not upgrade:
                ledger.apply_contract(own.choice(CONTRACTS), "ops", "test")
            if stop.wait(0.002):
                break
        ledger.close()

    writing = [in_background(keep_writing, seed, open_ledger(location, clock=lambda: office.now)) for seed in range(2)]
    for _ in range(6):
        if upgrade and draw.random() < 0.7:
            as_if_older(location)
        with rebuilding(location) as process:
            for _ in range(draw.randrange(1, 12)):
                process.stdout.readline()
            time.sleep(draw.random() / 50)
            process.kill()
        assert len(in_views(location)) >= 150
    with rebuilding(location) as first, rebuilding(location) as second:
        assert (first.wait(NEVER), second.wait(NEVER)) == (0, 0)
    stop.set()
    assert [each.result(NEVER) for each in writing] == [None, None]
    assert_verifies(office.ledger)
    live = tables(office.ledger)
    office.ledger.rebuild()
    assert tables(office.ledger) == live
