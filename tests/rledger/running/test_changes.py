"""The feed of changes."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import rledger
from ledger.audit import erasing
from ledger.intake import Delivery
from projections.queries.changes import changes
from tests.guarding import CONTRACT
from tests.serving import envelope, problem, serving
from tests.story import Story, at, event

HISTORY = [
    ("0:00", "action.prepared", {"steps": [{"name": "main", "approval": True}]}),
    ("0:01", "note.added", {"actor": "ann", "text": "looking"}),
    ("0:02", "decision.made", {"actor": "ann", "choice": "assign", "to": "bob", "reason": "his"}),
    ("0:03", "decision.made", {"actor": "bob", "choice": "release", "reason": "refused"}),
    ("0:04", "decision.made", {"actor": "bob", "choice": "approve", "reason": "fine"}),
    ("0:05", "attempt.requested", {"attempt": 1}),
    ("1:00", "attempt.heartbeat", {"attempt": 1}),
    ("7:00", None, None),  # The lease has ended.
    ("8:00", "readback.recorded", {"result": "found", "reference": "TX-1"}),
]
EXPECTED = [
    ("approval_required", None),
    ("approval_required", "his"),
    ("first_attempt", "fine"),
    ("attempt_running", None),
    ("unconfirmed_attempt", None),
    ("confirmed", None),
]


@pytest.fixture
def story(location):
    story = Story(location, CONTRACT)
    with closing(story.ledger):
        yield story


class Reader:
    def __init__(self, story, cursor=None):
        self.story, self.cursor, self.heard = story, cursor, []

    def read(self):
        while True:
            page = changes(self.story.ledger, self.cursor)
            self.cursor, self.heard = page.cursor, self.heard + page.changes
            if not page.more:
                return [(each.reason, each.decision and each.decision.reason) for each in self.heard]


def test_a_reader_hears_each_change_once_however_often_it_asks(story):
    eager = Reader(story)
    for time, kind, data in HISTORY:
        story.now = at(time)
        if kind:
            story.tell(time, kind, **data)
        heard = eager.read()
        assert kind or heard[-1] == ("unconfirmed_attempt", None)
    late = Reader(story)
    assert late.read() == eager.read() == EXPECTED
    assert late.heard == eager.heard
    assert [each.closed for each in late.heard] == [False] * 5 + [True]
    assert Reader(story, "now").read() == []


def test_a_change_that_a_contract_brings_is_heard(story):
    story.now, reader = at("0:00"), Reader(story)
    story.tell("0:00", "action.prepared")
    reader.read()
    story.now = at("1:00")
    story.apply(f"{CONTRACT}paused = true")
    story.now = at("1:01")
    assert reader.read() == [("first_attempt", None), ("paused", None)]


def test_many_changes_come_in_pages_and_none_is_lost(story):
    story.now, reader = at("0:00"), Reader(story)
    for kind, data in (("action.prepared", {}), ("attempt.requested", {"attempt": 1})):
        bodies = [event(f"0:00.{n:04}", kind, data, action=f"A{n}") for n in range(1_200)]
        story.now = at("0:01")
        story.ledger.record([Delivery(body, "test", "file") for body in bodies])
    assert len(changes(story.ledger, None).changes) < 1_200
    story.now = at("10:00")
    reader.read()
    reasons = ["first_attempt", "attempt_running", "unconfirmed_attempt"]
    assert [each.reason for each in reader.heard] == [reason for reason in reasons for _ in range(1_200)]


def test_an_erased_action_gives_only_its_ending(story):
    story.tell("0:00", "action.prepared")
    story.decide("0:01", "reject")
    erasing.erase(story.ledger, "A", actor="privacy", why="asked")
    assert Reader(story).read() == [("rejected", None)]


def test_a_long_poll_answers_when_something_changes(rig):
    with ThreadPoolExecutor() as pool, serving(rig.location) as server:
        client = server.client("app", "read", "publish")
        cursor = client.get("/v1/changes", params={"after": "now"}).json()["cursor"]
        assert client.get("/v1/changes", params={"after": cursor, "wait": 0.1}).json()["changes"] == []
        polling = pool.submit(client.get, "/v1/changes", params={"after": cursor, "wait": 25})
        client.post("/v1/events", json=envelope("action.prepared"))
        page = polling.result().json()
        assert [(each["action"], each["state"]) for each in page["changes"]] == [("A", "ready")]
        for wrong in ({"after": "yesterday"}, {"after": "1-1-00000001"}, {"wait": 61}, {"cursor": cursor}):
            assert problem(client.get("/v1/changes", params=wrong)) == (400, "invalid_request")
        assert problem(server.client("judge", "decide").get("/v1/changes")) == (403, "missing_scope")


def test_a_cursor_from_another_store_is_refused(rig, tmp_path):
    other = rig.ledger(tmp_path / "other.db", create=True)
    other.submit("A", workflow="refunds")
    with pytest.raises(rledger.Error, match="another store"):
        rig.ledger().changes(other.changes().cursor)


def test_waiting_gives_the_ending_with_its_reason_or_the_verdict_at_the_timeout(rig):
    ledger = rig.refunds()
    with pytest.raises(rledger.Error, match="no action 'A'"):
        ledger.wait("A", 0)
    ledger.submit("A", workflow="refunds")
    assert ledger.wait("A", 0.05).state == "waiting"
    with ThreadPoolExecutor() as pool:
        cursor = ledger.changes(0).cursor
        waiting, polling = pool.submit(ledger.wait, "A", 60), pool.submit(ledger.changes, cursor, wait=60)
        rig.decide("A", "reject", "a duplicate")
        assert (waiting.result().state, waiting.result().decision.reason) == ("cancelled", "a duplicate")
        assert [each.decision.reason for each in polling.result()] == ["a duplicate"]
