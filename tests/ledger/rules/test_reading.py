"""Events: their spellings, their limits, repeats of them, and what becomes of those that cannot be read."""

import base64
import hashlib
import json
from decimal import Decimal

import pytest

from ledger.records import read_dead_letter
from ledger.rules.events.decode import UnreadableError, read_event
from ledger.rules.events.types import MAX_DEPTH, MAX_EVENT_BYTES
from ledger.rules.events.values import same, to_json
from projections.queries import lists
from tests.story import at, event

CLEAN = {
    "id": "7",
    "source": "unknown",
    "type": "attempt.failed",
    "subject": "12",
    "time": "2026-03-02T09:00:40Z",
    "data": {"attempt": "1", "error": "timeout"},
}


def written(**changes):
    return json.dumps(CLEAN | changes).encode()


@pytest.mark.parametrize(
    "changes",
    [
        {"id": 7, "subject": 12, "source": None, "tenant": "x"},
        {"type": "com.acme.attempt.failed"},
        {"time": "2026-03-02 10:00:40+01:00"},
        {"data": {"attempt": 1, "error": "TimeOut", "step": None, "unheard of": 1}},
        {"data": None, "data_base64": base64.b64encode(json.dumps(CLEAN["data"]).encode()).decode()},
    ],
)
def test_other_spellings_read_as_the_clean_event(changes):
    assert read_event(written(**changes)) == read_event(written())


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "cut short"),
        (written()[:-9], "cut short"),
        (b"[1]", "not a JSON object"),
        (b"id,type", "not JSON"),
        (written().replace(b"timeout", b"\xe9"), "not UTF-8"),
        (written(x=1).replace(b": 1}", b": 1e9999999999999999999}"), "exponent"),
        (written(id=None), "Missing `id`"),
        (written(id=True), "got `bool`"),
        (written(id="x" * 256), "at most 255"),
        (written(subject="a\n"), "control characters"),
        (written(subject="$contract"), "ledger's own"),
        (written(source="$ledger"), "ledger's own"),
        (written(time="2026-03-02T09:00:40"), "needs a zone"),
        (written(type="attempt.faild"), "did you mean 'attempt.failed'"),
        (written(data={}), "Missing `attempt`"),
        (written(data="{}"), "event.data"),
        (written(data_base64="e30="), "both"),
        (written(type="action.prepared", data={"steps": []}), "at least one step"),
        (written(type="action.prepared", data={"steps": [{"name": 1}, {"name": "1"}]}), "two steps"),
        (written(type="action.prepared", data={"steps": [{"name": "a", "after": ["b"]}, {"name": "b"}]}), "no earlier"),
        (written(type="readback.recorded", data={"result": "absent", "references": ["R"]}), "cannot list"),
        (written(type="decision.made", data={"actor": "a", "choice": "hold", "reason": " "}), "not blank"),
        (written(type="decision.made", data={"actor": "a", "choice": "assign", "reason": "r"}), "needs `to`"),
    ],
)
def test_what_is_unreadable_says_why(body, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_event(body)


def nested(levels):
    return written(x=None).replace(b"null", b"[" * (levels - 1) + b"]" * (levels - 1))


def padded(size):
    return written(x="x" * (size - len(written(x=""))))


@pytest.mark.parametrize(
    ("make", "limit", "beyond"), [(nested, MAX_DEPTH, 1), (nested, MAX_DEPTH, 9999), (padded, MAX_EVENT_BYTES, 1)]
)
def test_an_event_at_a_limit_is_read_and_one_past_it_holds_its_action(story, make, limit, beyond):
    assert read_event(make(limit)).id == "7"
    outcome = story.deliver(make(limit + beyond))
    assert (outcome.ruling, outcome.action, outcome.verdict.reason) == ("dead_letter", "12", "unreadable_event")


def test_of_an_oversized_event_the_start_length_and_digest_are_kept(story):
    body = padded(MAX_EVENT_BYTES + 1)
    story.deliver(body)
    letter, kept = read_dead_letter(story.ledger.history("12")[0].record.body)
    assert (kept, letter.size, letter.sha256) == (body[:65536], len(body), hashlib.sha256(body).hexdigest())


@pytest.mark.parametrize(
    ("body", "key", "holds"),
    [
        (written()[:-9], None, "12"),
        (b'{"data":{"subject":"Your refund"},"subject":"R-1', None, None),
        (b'{"subject":12', None, None),
        (b"\xff garbage", "R-1", "R-1"),
        (b"garbage", "$contract", None),
        (written(type="com.acme.order.shipped"), "12", None),
        (written(type="com.acme.attempt.exploded"), "other", "12"),
        (written(type="attempt_failed"), None, None),
    ],
)
def test_a_dead_letter_holds_the_action_that_it_names_and_is_kept_once(story, body, key, holds):
    assert [story.deliver(body, key=key).action for _ in range(2)] == [holds, holds]
    assert [each.action for each in lists.dead_letters(story.ledger)] == [holds]


def test_a_repeat_is_a_duplicate_only_with_the_same_content(story):
    story.deliver(written())
    respelt = written(time=None, data={"error": "TIMEOUT", "attempt": 1})
    other = written(data=CLEAN["data"] | {"unheard of": 1})
    bodies = (respelt, other, written(source="another"), written(id="8"), written(subject="13"))
    assert [story.deliver(body).ruling for body in bodies] == ["duplicate", "dead_letter", *["recorded"] * 3]


def test_an_events_time_is_its_own_else_its_carriers_and_never_after_receipt(story):
    story.now = at("9:00")
    for time, carrier in [("1:00", at("2:00")), (None, at("2:00")), (None, None), ("10:00", None)]:
        story.deliver(event(time, "action.sealed"), time=carrier)
    assert [entry.time for entry in story.ledger.case("A").entries] == [at("1:00"), at("2:00"), at("9:00"), at("9:00")]


def test_payloads_keep_every_digit_and_compare_by_meaning(story):
    story.plan(step={"payload": {"amount": Decimal("12.50"), "id": 2**70}})
    assert to_json(story.show("0:01").steps[0].payload) == b'{"amount":12.50,"id":1180591620717411303424}'
    assert same({"a": [Decimal("12.50")]}, {"a": [Decimal("12.5")]})
    assert not same({"a": [True]}, {"a": [1]})
