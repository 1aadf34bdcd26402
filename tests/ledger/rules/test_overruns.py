"""A call that outlives its permit. Each permit here is granted at 0:10, and expires at 5:10."""

import pytest

from projections.case.replay import replay
from projections.queries.search import with_breach
from tests.story import at

SUCCEEDED, BEAT, STARTED = ("attempt.succeeded", {}), ("attempt.heartbeat", {}), ("attempt.started", {})
TIMEOUT, NOT_SENT = ("attempt.failed", {"error": "timeout"}), ("attempt.failed", {"error": "not_sent"})

CALLS = {
    "it ends as the permit expires": ("shop", {"5:10": SUCCEEDED}, False),
    "it succeeds afterwards": ("shop", {"5:11": SUCCEEDED}, True),
    "it times out afterwards": ("shop", {"5:11": TIMEOUT}, True),
    "it begins afterwards": ("shop", {"5:11": STARTED}, True),
    "it is still running afterwards": ("shop", {"5:11": BEAT, "5:20": NOT_SENT}, True),
    "the worker saw that it was too late": ("shop", {"5:11": NOT_SENT}, False),
    "heartbeats renew the permit": ("shop", {"4:00": BEAT, "8:00": BEAT, "13:00": SUCCEEDED}, False),
    "a renewed permit runs out too": ("shop", {"4:00": BEAT, "9:01": SUCCEEDED}, True),
    "no heartbeat renews it where resends are allowed": ("cards", {"4:00": BEAT, "5:11": SUCCEEDED}, True),
    "a heartbeat is late, and the call had ended": ("shop", {"4:00": SUCCEEDED, "6:00": BEAT}, False),
    "a call that had timed out is heard of again": ("shop", {"1:00": TIMEOUT, "20:00": SUCCEEDED}, False),
}


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(("destination", "facts", "overran"), CALLS.values(), ids=CALLS)
def test_whether_a_call_outlived_its_permit(story, destination, facts, overran, order):
    assert story.plan(destination).ask("0:10", 1) == "granted"
    for time, (kind, data) in order(facts.items()):
        story.tell(time, kind, attempt=1, **data)
    assert story.show("30:00").breaches == ["permit_overrun"] * overran
    assert with_breach(story.ledger, "permit_overrun") == ({"A"} if overran else set())


def test_a_replay_marks_the_first_record_that_shows_it(story):
    story.plan().ask("0:10", 1)
    for time, (kind, _) in {"6:00": BEAT, "7:00": BEAT, "8:00": SUCCEEDED}.items():
        story.tell(time, kind, attempt=1)
    marked = [record.breaches for record in replay(story.ledger, "A", at("9:00")).records]
    assert marked == [[], [], ["permit_overrun"], [], []]
