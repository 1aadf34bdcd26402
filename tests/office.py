"""Short histories of many actions, for the tests of the metrics. Times are as `tests.story.at` takes them."""

import json

from ledger.rules.events.values import to_json
from projections.metrics.measures import measure
from tests.story import Story, at

AUTHORITATIVE = '[destinations.default]\nlookup = "authoritative"\n'


def ratio(of, total):
    return {"value": of / total if total else None, "of": of, "total": total}


class Office(Story):
    def open(self, action, time="0:00", **plan):
        """Prepares an action, which the next events are then about."""
        self.action = action
        self.tell(time, "action.prepared", **plan)
        return self

    def succeed(self, time, attempt="ok", **data):
        assert self.tell(time, "attempt.requested", attempt=attempt, **data).ruling == "granted"
        self.tell(time, "attempt.succeeded", attempt=attempt, reference=f"ref-{self.action}", **data)
        return self

    def fail(self, time, error, attempt="1", **data):
        assert self.tell(time, "attempt.requested", attempt=attempt, **data).ruling == "granted"
        self.tell(time, "attempt.failed", attempt=attempt, error=error, **data)
        return self

    def flag(self, time, code="limit", category="business", **data):
        self.tell(time, "exception.raised", code=code, category=category, **data)
        return self

    def read(self, time, result, **data):
        self.tell(time, "readback.recorded", result=result, **data)
        return self

    def choose(self, time, choice, **fields):
        assert self.decide(time, choice, **fields) == "granted"
        return self

    def measure(self, now, start=None, end=None, by=None):
        """As `metrics --json` gives it."""
        measured = measure(self.ledger, at(now), start=start and at(start), end=end and at(end), by=by)
        return json.loads(to_json(measured))
