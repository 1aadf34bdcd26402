"""The metrics follow the records outside the write transaction, and a reader never sees them behind."""

import pytest

from ledger.audit.erasing import erase
from ledger.intake import Delivery
from projections.queries import lists
from projections.tables import following, marks
from projections.tables.collect import Collector
from tests.checking import assert_verifies, tables
from tests.office import Office
from tests.story import at, event


@pytest.fixture
def office(location):
    office = Office(location).open("done").succeed("0:01")
    office.open("é'\"%?😀").fail("0:02", "invalid").choose("0:30", "amend", fields={"a": 1}, minutes=0.25)
    return office.open("stuck").fail("0:03", "timeout")


def stored(ledger):
    with ledger.store.reading() as tx:
        return dict(tx.rows("SELECT action, records FROM summaries")), marks.followed(tx.marks())


def test_a_reader_catches_up_and_saves_that_for_the_next(office, monkeypatch):
    assert stored(office.ledger) == ({}, 0)
    measured = office.measure("1:00")
    assert stored(office.ledger) == ({"done": 3, "é'\"%?😀": 4, "stuck": 3}, 10)
    monkeypatch.setattr(Collector, "_read_all", None)
    assert office.measure("1:00") == measured


def test_a_reader_that_cannot_have_the_lock_gets_the_same_rows(office, location):
    office.measure("1:00")
    office.read("1:10", "found", reference="late").open("new").fail("1:20", "timeout")
    before = stored(office.ledger)
    with Office(location).ledger.store.writing():
        unsaved = tables(office.ledger), office.measure("2:00", by="reason")
        assert [each.action for each in lists.list_actions(office.ledger, at("2:00"), reference="late")] == ["stuck"]
        assert stored(office.ledger) == before
        assert_verifies(office.ledger)
    assert (tables(office.ledger), office.measure("2:00", by="reason")) == unsaved
    assert stored(office.ledger) != before


def test_a_bug_in_the_metrics_stops_no_permit(office, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(Collector, "_attempt", lambda *_: 1 / 0)
        office.open("later").succeed("0:04")
    assert "The metrics of 'later' could not be worked out" in caplog.text
    assert ("later", 3) in [(row[0], row[5]) for row in tables(office.ledger)["summaries"]]


def test_a_bug_in_saving_the_metrics_costs_no_writer_its_answer(office, monkeypatch, caplog):
    monkeypatch.setattr(following, "_SAVE_AFTER", 1)
    monkeypatch.setattr(following, "write_metric_rows", lambda *_: 1 / 0)
    assert office.open("later").succeed("0:04").ledger.case("later").span.verdict.closed
    assert "could not be saved" in caplog.text


def test_a_ledger_that_is_never_closed_writes_nothing_as_it_is_collected(office, monkeypatch):
    office.open("later").succeed("0:04")
    writes = []
    monkeypatch.setattr(following, "_save", lambda *given, **_: writes.append(given))
    office.ledger.__del__()
    assert writes == []


def test_a_writer_hands_over_the_cases_that_it_closed(office):
    kinds = [("action.prepared", {}), ("attempt.succeeded", {"attempt": 1})]
    bodies = [event("0:05", kind, data, action=f"N-{n}") for n in range(300) for kind, data in kinds]
    list(office.ledger.record_in_turns([Delivery(body, "test", "file") for body in bodies]))
    assert len(stored(office.ledger)[0]) >= 250
    assert_verifies(office.ledger)


@pytest.mark.parametrize("since", ["erasure", "contract"])
def test_rows_that_were_made_before_an_erasure_or_a_contract_are_not_saved_after_it(office, location, since):
    other = Office(location)
    if since == "erasure":
        erase(other.ledger, "done", actor="privacy", why="asked")
    else:
        other.now = at("0:10")
        other.apply('[owners.default]\nrespond_within = "5m"')
    rows = tables(other.ledger)
    office.ledger.close()
    assert tables(other.ledger) == rows
    assert ("ref-done" in repr(rows)) is (since == "contract")


def test_a_record_that_comes_while_a_reader_catches_up_is_not_skipped(office, location, monkeypatch):
    other, real = Office(location, action="stuck"), following._save

    def save(*arguments, **options):
        monkeypatch.undo()
        other.read("0:50", "found", reference="late")
        return real(*arguments, **options)

    monkeypatch.setattr(following, "_save", save)
    assert "reference=late" in repr(tables(office.ledger))
    assert_verifies(office.ledger)
