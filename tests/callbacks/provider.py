"""A provider that calls back, and the office whose payments it has."""

from itertools import count

from ledger.rules.events.values import to_json
from projections.queries.callbacks import waiting_callbacks
from tests.office import Office
from tests.story import at

_IDS = count(1)


def callback(result, *, id=None, time=None, destination="bank", **data):
    """An event's bytes."""
    envelope = {
        "id": id or f"evt_{next(_IDS)}",
        "source": "psp",
        "type": "callback.received",
        "time": time and at(time),
    }
    return to_json(envelope | {"data": {"destination": destination, "result": result, **data}})


def payment(key, **fields):
    return {"name": "main", "destination": "bank", "key": key, **fields}


class Payer(Office):
    def plan(self, action, key=None, **fields):
        return self.open(action, steps=[payment(key or f"key-{action}", **fields)])

    def call(self, result, **data):
        return self.deliver(callback(result, **data))

    def reason(self, action):
        self.action = action
        return self.verdict("99:00:00")[1]

    def waiting(self):
        return [(each.id, [match.action for match in each.matches]) for each in waiting_callbacks(self.ledger)]
