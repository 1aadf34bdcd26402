"""`erase --closed-before`."""

import json
import signal
import time

import pytest

from ledger.audit import erasing
from tests.checking import assert_verifies
from tests.ledger.payer import NEVER, impatient_ledger, in_background, send
from tests.office import Office
from tests.story import at

CUT_OFF = ("erase", "--closed-before", "2026-03-03", "--reason", "kept long enough")


@pytest.fixture
def office(location):
    office = Office(location)
    office.now = at("100:00:00")
    office.open("old", workflow="pay").succeed("0:01").deliver(b'{"subject": "old", "type": "order.shipped"}')
    office.open("old and noted", workflow="mail").succeed("0:01").tell("90:00:00", "note.added", actor="o", text="n")
    office.open("cancelled", workflow="pay").choose("0:02", "cancel")
    office.open("at midnight", workflow="pay").succeed("15:00:00")
    office.open("closed later", workflow="pay").succeed("30:00:00")
    return office.open("still open", workflow="pay").fail("0:01", "timeout")


def erased(office):
    return sorted({record.header.action for record in office.ledger.scan() if record.body is None})


def run(rledger, location, *more):
    result = rledger(location, *CUT_OFF, "--json", *more)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_it_erases_what_a_dry_run_names_and_is_safe_to_run_again(office, location, rledger):
    dry = run(rledger, location, "--dry-run")
    assert (dry["ids"], dry["records"], erased(office)) == (["cancelled", "old", "old and noted"], None, [])
    assert run(rledger, location) == dry | {"dry_run": False, "records": 10}
    assert erased(office)[1:] == dry["ids"] and erased(office)[0].startswith("$dead-letters/")
    count = len(list(office.ledger.scan()))
    assert (run(rledger, location)["actions"], len(list(office.ledger.scan()))) == (0, count)
    office.action = "old"
    assert office.tell(None, "attempt.requested", attempt=2).ruling == "erased"
    assert_verifies(office.ledger)


def test_an_action_that_has_closed_anew_since_it_was_listed_is_left_alone(office):
    done = erasing.erase_closed_before(office.ledger, ["closed later"], at("15:00:00"), actor="o", why="w")
    assert (list(done), erased(office)) == ([], [])


def test_an_interrupt_says_that_what_was_erased_stays_erased(office, location, rledger, monkeypatch):
    monkeypatch.setattr(erasing, "scrub", lambda _: signal.default_int_handler(signal.SIGINT, None))
    result = rledger(location, *CUT_OFF, "--scrub")
    assert (result.exit_code, "stays done" in result.stderr, "old" in erased(office)) == (1, True, True)


def test_a_scrub_that_waits_for_a_reader_lets_writers_in(office, location):
    ledger, writer = impatient_ledger(location, lock_timeout=NEVER), impatient_ledger(location, lock_timeout=10)
    with office.ledger.store.reading() as dashboard:
        dashboard.rows("SELECT * FROM rledger_actions")
        scrubbing = in_background(erasing.scrub, ledger)
        for number in range(5):
            time.sleep(0.1)
            assert send(writer, "action.prepared", f"N-{number}").n == 1
        assert not scrubbing.done()
    scrubbing.result(NEVER)


def test_it_can_keep_to_one_workflow(office, location, rledger):
    assert (run(rledger, location, "--workflow", "mail")["ids"], erased(office)) == (["old and noted"],) * 2
    assert run(rledger, location, "--workflow", "mail")["ids"] == []


def test_it_rewrites_the_files_only_if_asked(office, location, rledger, monkeypatch):
    scrubs = []
    monkeypatch.setattr(erasing, "scrub", scrubs.append)
    said = " ".join(rledger(location, *CUT_OFF).stdout.split())
    assert "Erased 10 records of 3 actions closed before 2026-03-03T00:00:00Z." in said and "--scrub" in said
    run(rledger, location, "--scrub", "--dry-run")
    assert scrubs == []
    run(rledger, location, "--scrub")
    assert len(scrubs) == 1


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--closed-before", "2926-03-03"], "is in the future"),
        (["--closed-before", "03/03/2026"], "is not a date such as 2026-03-02"),
        (["--closed-before", "2026-02-30"], "no such day as 2026-02-30"),
        (["--closed-before", "2026-03-03", "--workflow", "Mail"], "No action has the workflow 'Mail'"),
        (["--closed-before", "2026-03-03", "--workflow", "mail", "--workflow", "pay"], "--workflow"),
        (["--closed-before", ""], "--closed-before"),
        (["old", "--closed-before", "2026-03-03"], "either an ACTION or --closed-before"),
        (["old", "--dry-run"], "go with --closed-before"),
        (["--workflow", "pay"], "either an ACTION or --closed-before"),
    ],
)
def test_a_slip_erases_nothing(office, location, rledger, words, message):
    result = rledger(location, "erase", *words, "--reason", "r")
    assert (result.exit_code, message in result.stderr, erased(office)) == (2, True, [])


@pytest.mark.parametrize("meanwhile", ["a second effect", "another erasure", "a dead letter"])
def test_what_happens_while_it_judges_is_not_lost(office, location, monkeypatch, meanwhile):
    other, real = Office(location, action="old"), erasing._without_body
    other.now = office.now
    happen = {
        "a second effect": lambda: other.read("99:00:00", "found", reference="another"),
        "another erasure": lambda: erasing.erase(other.ledger, "old", actor="privacy", why="asked"),
        "a dead letter": lambda: other.deliver(b'{"subject": "old", "type": "order.packed"}'),
    }[meanwhile]

    def after_reading(record):
        monkeypatch.undo()
        happen()
        return real(record)

    monkeypatch.setattr(erasing, "_without_body", after_reading)
    done = erasing.erase_closed_before(office.ledger, ["cancelled", "old"], at("15:00:00"), actor="o", why="w")
    expected = {"cancelled": 2, "old": 5} if meanwhile == "a dead letter" else {"cancelled": 2}
    assert {each.action: each.records for each in done} == expected
    assert office.ledger.case("old").span.verdict.closed is (meanwhile != "a second effect")
    assert_verifies(office.ledger)
