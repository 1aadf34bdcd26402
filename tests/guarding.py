"""The real guard and a real store, on a clock that moves only when the guard sleeps or the test says so."""

from datetime import timedelta

import pytest

import rledger
from rledger._running.workflows import Workflows
from rledger._script import Connection
from rledger._transports import Embedded
from tests.story import START, Story

CONTRACT = """
[destinations.default]
lookup = "authoritative"
"""
LEASE, SETTLE = 300, 120


class World:
    def __init__(self, location, contract=CONTRACT):
        self.location, self.story = location, Story(location, contract)
        self.story.now = START
        self.on_turn = lambda send, body: send(body)
        self._link = Embedded(self.story.ledger)

    @property
    def seconds(self):
        return (self.story.now - START).total_seconds()

    def sleep(self, seconds):
        self.story.now += timedelta(seconds=seconds, microseconds=1)

    def turn(self, body):
        self.sleep(0.001)
        return self.on_turn(self._link.turn, body)

    def due(self, workflow, limit):
        return self._link.due(workflow, limit)

    def fetch(self, route, query):
        return self._link.fetch(route, query)

    def guard(self, kind=rledger.Ledger):
        """As a new process would have it: with no memory of another."""
        ledger = kind.__new__(kind)
        ledger._connection = Connection(self, patience=60, timer=lambda: self.seconds, sleep=self.sleep)
        ledger._workflows = Workflows(ledger._connection)
        return ledger

    def step(self, shop, payload=None, **options):
        """One run of a one-step action."""
        with self.guard().action("A") as action:
            return action.step("pay", shop.call, payload, **{"readback": shop.find} | options)

    def halt(self, shop, payload=None, **options):
        with pytest.raises(rledger.Halted) as caught:
            self.step(shop, payload, **options)
        return caught.value

    def decide(self, choice, **fields):
        self.sleep(1)
        assert self.story.decide(None, choice, **fields) == "granted"

    def show(self):
        return self.story.show(str(self.seconds))

    def entries(self):
        return self.story.ledger.case("A").entries

    def types(self):
        return [entry.data.TYPE for entry in self.entries()]


class Shop:
    """A destination that counts its own effects. Each fault befalls one call, in order."""

    def __init__(self, world, *faults):
        self.world, self.faults = world, list(faults)
        self.calls, self.effects, self.asked = [], [], 0

    def call(self, payload, key):
        self.calls.append((payload, key))
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, Exception):
            raise fault
        if fault != "lost_request":
            self.effects.append((key, self.world.seconds + (LEASE + SETTLE - 1 if fault == "late_commit" else 0)))
        if fault:
            raise TimeoutError(fault)
        return f"P-{len(self.effects)}"

    def find(self, payload, key):
        self.asked += 1
        return [f"P-{n}" for n, (its, seen) in enumerate(self.effects, 1) if its == key and seen <= self.world.seconds]
