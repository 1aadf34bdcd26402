"""A virtual clock, and destinations that know the truth."""

import heapq
import itertools
import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta

import httpx
import tenacity

import rledger
from tests.story import START

LEASE, SETTLE, KEY_LIFETIME = 10, 60, 300
DESTINATIONS = {
    "shop": 'lookup = "authoritative"',
    "bank": 'lookup = "authoritative"\non_absent = "decide"',
    "erp": 'lookup = "authoritative"\nverify = true',
    "crm": 'lookup = "best_effort"',
    "mail": 'lookup = "none"',
    "gateway": 'lookup = "authoritative"\ninconclusive_statuses = [422]',
    # Worse than its contract says: it may carry out what it refuses with 400. It never forgets a key.
    "legacy": 'lookup = "authoritative"',
    "cards": f'resend_unknown = true\nkey_lifetime = "{KEY_LIFETIME}s"',
    # It may have a step's effect from before the ledger knew of the step, as after a restore.
    "archive": 'lookup = "authoritative"\nask_first = true',
}
FAULTS = {"none": 55, "refused": 6, "429": 4, "403": 2, "422": 2, "lost": 10, "unanswered": 10, "late": 11}
FAULTS |= {"hidden retry": 5, "refused with effect": 12}
_REFUSALS_WITH_EFFECT = {"gateway": 422, "legacy": 400}


def contract(settle=SETTLE):
    tables = "".join(f"[destinations.{name}]\n{terms}\n" for name, terms in DESTINATIONS.items())
    return f'[destinations.default]\nlease = "{LEASE}s"\nsettle = "{settle}s"\nbackoff = "2s"\n{tables}'


class Clock:
    """Whole seconds. Everything that happens is a function that was put on it."""

    def __init__(self):
        self.seconds, self._agenda, self._order = 0, [], itertools.count()

    def now(self):
        return START + timedelta(seconds=self.seconds)

    def after(self, seconds, function, *arguments):
        heapq.heappush(self._agenda, (self.seconds + math.ceil(seconds), next(self._order), function, arguments))

    def tick(self):
        """Runs all that is due at the next busy second. False once nothing is left."""
        if not self._agenda:
            return False
        self.seconds = self._agenda[0][0]
        while self._agenda and self._agenda[0][0] == self.seconds:
            _, _, function, arguments = heapq.heappop(self._agenda)
            function(*arguments)
        return True


def refused_connection(*, on_a_retry):
    """The exception as the guard gets it: from the worker's own function, or through a real retrying package."""

    def connect():
        raise httpx.ConnectError("refused")

    try:
        tenacity.Retrying(stop=tenacity.stop_after_attempt(2), reraise=True)(connect) if on_a_retry else connect()
    except httpx.ConnectError as error:
        return error


@dataclass
class Effect:
    reference: str
    key: str
    committed: int
    visible: int


class Destinations:
    """Each is as bad as its contract allows, and counts its own effects."""

    def __init__(self, clock, chance):
        self.clock, self.chance = clock, chance
        self.effects, self.faults = defaultdict(list), Counter()
        self.misreported = set()  # The steps with an effect that the ledger has no cause to suspect.

    def call(self, where, destination, key, time_left):
        """Returns how long the worker waits, and the reference or the exception that it then has."""
        fault = self.chance.choices(list(FAULTS), list(FAULTS.values()))[0]
        took = self.chance.randint(0, int(time_left))
        if fault == "refused":
            return 0, refused_connection(on_a_retry=False)
        if fault.isdigit():
            return took, rledger.Failed(status=int(fault), retry_after=3)
        if fault == "lost":
            return took, TimeoutError()
        slack = self.chance.randint(0, SETTLE - 1)
        committed = self.clock.seconds + took + (slack if fault == "late" else 0)
        reference = self._commit(where, destination, key, committed, self.clock.seconds + took + slack)
        if fault == "hidden retry":
            self.faults[fault] += 1
            return took, refused_connection(on_a_retry=True)
        if fault == "refused with effect" and destination in _REFUSALS_WITH_EFFECT:
            self.faults[f"{fault} at {destination}"] += 1
            if destination == "legacy":
                self.misreported.add(where)
                self.effects[where][-1].visible = self.clock.seconds
            return took, rledger.Failed(status=_REFUSALS_WITH_EFFECT[destination])
        return took, TimeoutError() if fault in ("unanswered", "late") else reference

    def did_earlier(self, where, key):
        self._commit(where, "archive", key, self.clock.seconds, self.clock.seconds)
        self.misreported.add(where)
        self.faults["effect from before the ledger"] += 1

    def _commit(self, where, destination, key, committed, visible):
        for effect in self.effects[where]:
            if destination == "cards" and effect.key == key and committed < effect.committed + KEY_LIFETIME:
                return effect.reference
            if destination == "legacy" and effect.key == key:
                return effect.reference
        self.effects[where].append(Effect(f"REF-{len(self.effects[where]) + 1}", key, committed, visible))
        return self.effects[where][-1].reference

    def visible(self, where, key=None):
        """A person sees them all. A readback sees those under its key."""
        under_key = (effect for effect in self.effects[where] if key in (None, effect.key))
        return [effect.reference for effect in under_key if effect.visible <= self.clock.seconds]

    def look_up(self, where, destination, key):
        if self.chance.random() < 0.1:
            return ConnectionError()
        if destination in ("crm", "cards") and self.chance.random() < 0.3:
            return []  # Their contract does not call them authoritative.
        return self.visible(where, key)
