"""Tells a case's history to a real store, one event a line, on a clock that the test controls."""

import itertools
from datetime import UTC, datetime, timedelta

from ledger.intake import Delivery
from ledger.rules.events.values import to_json
from projections.case.packet import packet
from projections.opening import open_ledger

START = datetime(2026, 3, 2, 9, tzinfo=UTC)
_IDS = itertools.count(1)


def at(clock):
    """The instant `[h:]m:ss` after START."""
    seconds = sum(float(part) * 60**power for power, part in enumerate(reversed(clock.split(":"))))
    return START + timedelta(seconds=seconds)


def event(time, kind, data=None, *, action="A", id=None, source="test"):
    """An event's bytes. `time` is as `at` takes it, or None for an event that states none."""
    envelope = {"id": id or f"e{next(_IDS)}", "source": source, "type": kind, "subject": action, "data": data or {}}
    return to_json(envelope | ({"time": at(time)} if time else {}))


class Story:
    """Events are received at `now`: a year after START, unless the test moves it."""

    def __init__(self, location, contract=None, action="A"):
        self.now, self.action = START - timedelta(days=1), action
        self.ledger = open_ledger(str(location), create=True, clock=lambda: self.now)
        if contract:
            self.apply(contract)
        self.now = START + timedelta(days=365)

    def apply(self, contract):
        return self.ledger.apply_contract(contract, "ops", "contract.toml")

    def deliver(self, body, via="file", **carrier):
        return self.ledger.record([Delivery(body, "test", via, **carrier)])[0]

    def tell(self, time, kind, /, **data):
        return self.deliver(event(time, kind, data, action=self.action))

    def decide(self, time, choice, actor="ops", **fields):
        """Returns the ruling's name."""
        return self.tell(time, "decision.made", actor=actor, choice=choice, reason="a test", **fields).ruling

    def show(self, time, actor=None):
        return packet(self.ledger.case(self.action), self.ledger.contract_version(), at(time), actor)

    def verdict(self, time):
        shown = self.show(time)
        return shown.state, shown.reason, shown.next
