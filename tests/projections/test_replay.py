import pytest

from ledger.errors import LedgerError
from projections.case.replay import replay
from tests.story import Story, at


@pytest.fixture
def story(location):
    story = Story(location, '[destinations.default]\nlookup = "authoritative"')
    live(story, "0:00", "action.prepared")
    live(story, "0:10", "attempt.requested", attempt=1)
    yield story
    story.ledger.close()


def live(story, time, kind, received=None, **data):
    story.now = at(received or time)
    story.tell(time, kind, **data)


def told(story, until=None, now="59:00"):
    return replay(story.ledger, "A", at(now), until)


def test_the_clock_alone_ends_a_lease_but_not_before_its_time(story):
    assert told(story, now="5:09").records[-1].then == []
    (shift,) = told(story, now="5:10").records[-1].then
    assert (shift.time, shift.by, shift.state) == (at("5:10"), "clock", "outcome_unknown")


def test_a_refusal_follows_the_change_that_explains_it(story):
    live(story, "6:00", "attempt.requested", attempt=2)
    live(story, "7:00", "readback.recorded", result="found")
    _, permit, refused, found = told(story).records
    assert [shift.time for shift in permit.then] == [at("5:10")]
    assert (refused.ruling, refused.state, refused.then) == ("unconfirmed_attempt", "outcome_unknown", [])
    assert "09:07:10" in refused.why
    assert (found.state, found.changed) == ("completed", True)


def test_an_earlier_record_is_shown_under_the_contract_of_its_day(story):
    live(story, "0:40", "attempt.failed", attempt=1, error="timeout")
    story.now = at("2:00")
    story.apply('[destinations.default]\nlookup = "none"')
    (shift,) = told(story).records[-1].then
    assert (shift.by, shift.contract, shift.reason) == ("contract", 2, "cannot_verify")
    packets = [told(story, until).packet for until in (3, at("1:59"), at("2:00"))]
    expected = [(1, "unconfirmed_attempt"), (1, "unconfirmed_attempt"), (2, "cannot_verify")]
    assert [(each.contract, each.reason) for each in packets] == expected


def test_a_late_fact_is_marked_and_was_not_known_before_it_came(story):
    live(story, "6:00", "note.added", actor="ops", text="waiting")
    live(story, "0:20", "attempt.succeeded", received="9:00", attempt=1)
    assert [each.late for each in told(story).records] == [False, False, False, True]
    assert told(story, at("8:59")).packet.state == "outcome_unknown"
    assert told(story, at("9:00")).packet.state == "completed"


def test_a_history_that_was_loaded_afterwards_goes_by_its_own_dates(tmp_path):
    story = Story(tmp_path / "ledger.db")
    story.tell("0:00", "action.prepared")
    story.tell("2:00", "attempt.succeeded", attempt=1)
    assert told(story, at("1:00")).packet.state == "ready"


def test_a_breach_is_marked_at_the_attempts_first_record(story):
    live(story, "0:20", "attempt.started", attempt=2)
    live(story, "0:20", "attempt.succeeded", attempt=2)
    assert [each.breaches for each in told(story).records] == [[], [], ["blind_retry"], []]


def test_a_dead_letter_is_told(story):
    story.deliver(b'{"subject":"A","type":"attempt.succeeded","data":')
    assert "cut short" in told(story).records[-1].summary


@pytest.mark.parametrize("until", [0, 3, at("-1")])
def test_a_point_outside_the_case_is_an_error(story, until):
    with pytest.raises(LedgerError, match="no record"):
        told(story, until)
