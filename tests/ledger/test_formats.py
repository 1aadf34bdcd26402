"""A record is read for ever in the format that it was recorded in."""

import json

import msgspec
import pytest

from ledger import aggregate
from ledger.audit.lines import encode_line, line_of, read_record
from ledger.errors import DamageError
from ledger.rules.contract import parse
from ledger.rules.events import admission, decode, formats
from ledger.rules.events.formats import FORMAT, fields_in
from ledger.rules.events.types import TYPES, Readback, StepSpec
from projections.opening import open_ledger
from tests.story import Story, event


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path / "store.db", '[destinations.default]\nlookup = "authoritative"')


def in_format_1(monkeypatch, story, *lines):
    """Records events as the first release did. Each line is a time, a type and its data."""
    with monkeypatch.context() as patch:
        patch.setattr(aggregate, "FORMAT", 1)
        for time, kind, data in lines:
            story.tell(time, kind, **data)
    return story


def test_the_current_format_lists_every_field_of_every_type():
    listed = {name: fields_in(FORMAT, kind) for name, kind in TYPES.items()}
    assert listed == {name: set(kind.__struct_encode_fields__) for name, kind in TYPES.items()}


def test_a_field_that_a_later_format_added_stays_unread_in_an_older_record(monkeypatch):
    first = formats.ADDED_FIELDS[1] | {"readback.recorded": "result", "step.added": "name"}
    monkeypatch.setitem(formats.ADDED_FIELDS, 1, first)
    monkeypatch.setattr(formats, "fields_in", fields_in.__wrapped__)
    readback = event("0:00", "readback.recorded", {"result": "found", "observed": "the publisher's own"})
    plan = event("0:00", "action.prepared", {"steps": [{"name": "pay", "approval": "by post"}]})
    assert decode.read_stored_event(readback, 1).data == Readback(result="found")
    assert decode.read_stored_event(plan, 1).data.steps == (StepSpec(name="pay"),)
    with pytest.raises(decode.UnreadableError):
        decode.read_stored_event(readback, FORMAT)


def test_a_tighter_check_or_limit_leaves_what_is_stored_alone(story, monkeypatch):
    body = event("0:00", "action.prepared", {"input": [[[["deep"]]]]}, id="1")
    story.deliver(body)
    monkeypatch.setattr(admission, "problems", lambda _: iter(["no longer allowed"]))
    monkeypatch.setattr(decode, "MAX_DEPTH", 2)
    monkeypatch.setattr(decode, "MAX_EVENT_BYTES", 20)
    monkeypatch.setattr(parse, "MAX_CONTRACT_BYTES", 20)
    story.ledger = open_ledger(story.ledger.store.name)
    assert (story.ledger.rebuild(), story.show("1:00").input) == (2, [[[["deep"]]]])
    assert story.deliver(event("0:00", "action.prepared", action="B")).ruling == "dead_letter"


def test_a_line_of_an_export_has_its_records_format(story, monkeypatch):
    in_format_1(monkeypatch, story, ("0:00", "action.prepared", {})).tell("0:01", "action.sealed")
    old, new = (encode_line(line_of(record)) for record in story.ledger.scan(after=1))
    assert [read_record(line, "").header.format for line in (old, new)] == [1, 2]
    assert "format" not in json.loads(json.loads(old)["header"])
    with pytest.raises(DamageError, match="its `format` differs from its header's"):
        read_record(msgspec.json.encode(json.loads(old) | {"format": 2}), "")


def test_no_new_breach_arises_from_an_old_record(story, monkeypatch):
    in_format_1(
        monkeypatch,
        story,
        ("0:00", "action.prepared", {"steps": [{"name": "main", "effect": "payment", "payload": {"n": 1}}]}),
        ("0:01", "step.added", {"name": "main", "payload": {"n": 2}}),
        ("0:10", "attempt.requested", {"attempt": 1}),
        ("9:00", "attempt.heartbeat", {"attempt": 1}),
    )
    assert story.show("20:00").breaches == []
    story.tell("10:00", "attempt.succeeded", attempt=1)
    assert story.show("20:00").breaches == ["permit_overrun"]


def test_an_old_exception_keeps_its_blocker_and_breach_and_no_longer_refuses_in_our_words(story, monkeypatch):
    in_format_1(
        monkeypatch,
        story,
        ("0:00", "action.prepared", {}),
        ("0:01", "exception.raised", {"code": "already_done", "category": "business"}),
        ("0:02", "attempt.failed", {"attempt": 1, "error": "not_sent"}),
    )
    assert story.tell("0:03", "attempt.requested", attempt=2).ruling == "exception_already_done"
    assert (story.show("1:00").blocker, story.show("1:00").breaches) == ("already_done@default", ["already_done"])


def test_only_a_new_unanswered_readback_holds_back_a_new_key(story, monkeypatch):
    in_format_1(
        monkeypatch,
        story,
        ("0:00", "action.prepared", {}),
        ("0:10", "attempt.requested", {"attempt": 1}),
        ("0:20", "attempt.failed", {"attempt": 1, "status": 400}),
        ("0:30", "decision.made", {"actor": "ops", "reason": "a typo", "choice": "amend", "fields": {"n": 1}}),
        ("0:40", "readback.recorded", {"result": "inconclusive"}),
    )
    assert story.verdict("1:00") == ("ready", "safe_retry", "attempt")
    story.tell("0:50", "readback.recorded", result="inconclusive")
    assert story.verdict("1:00") == ("outcome_unknown", "unconfirmed_attempt", "reconcile")
