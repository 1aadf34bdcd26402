from datetime import timedelta

import pytest

from ledger.intake import Delivery
from ledger.rules.events.values import to_json
from tests.serving import Clock, envelope, serving


class Office:
    """A running server, and the workers whose troubles reach it."""

    def __init__(self, server, clock):
        self.server, self.ledger, self.url, self._clock = server, server.ledger, server.url, clock

    def apply(self, contract):
        self.ledger.apply_contract(contract, "ops", "test")

    def send(self, *events):
        return self.ledger.record([Delivery(to_json(event), "test", "file") for event in events])

    def tell(self, action, kind, /, **data):
        return self.send(envelope(kind, action, **data))[0]

    def fail(self, actions, error, destination="erp"):
        steps = [{"name": "main", "destination": destination, "payload": {"amount": 100, "to": "001"}}]
        self.send(*(envelope("action.prepared", action, steps=steps) for action in actions))
        self.send(*(envelope("attempt.requested", action, attempt=1) for action in actions))
        self.send(*(envelope("attempt.failed", action, attempt=1, error=error) for action in actions))

    def wait(self, **duration):
        self._clock.now += timedelta(**duration)

    def state(self, action):
        return self.ledger.case(action).span.verdict.state

    def count(self):
        return len(list(self.ledger.scan()))


@pytest.fixture
def office(tmp_path):
    with serving(tmp_path / "ledger.db", clock := Clock()) as server:
        yield Office(server, clock)


@pytest.fixture
def office_on_each_store(location):
    with serving(location, clock := Clock()) as server:
        yield Office(server, clock)
