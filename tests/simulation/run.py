"""The simulation: workers, people and faults on a virtual clock, and then the ledger's account against the truth.

python -m tests.simulation.run ACTIONS [SEED]
"""

import logging
import random
import sys
import tempfile
from collections import Counter
from contextlib import closing, suppress

import rledger
from consumers.submitting import compose
from ledger.errors import UnknownActionError
from ledger.rules.events.decode import read_event
from ledger.rules.events.types import StepSpec
from ledger.rules.state.step import key_of
from projections.case.packet import packet
from projections.opening import open_ledger
from rledger._block import Block
from rledger._client import ActionClient
from rledger._script import Connection
from tests.checking import assert_verifies
from tests.simulation.network import Network
from tests.simulation.promises import Promises
from tests.simulation.world import DESTINATIONS, SETTLE, Clock, Destinations, contract

WAVE = 1_000
MOST_VISITS = 300
# On a resource, whims end after this many visits. Otherwise a chance `cancel` would end any deadlock, and hide it.
VISITS_WITH_WHIMS = 8
CHOICES = {
    "held": ["release"],
    "wrong_effect": ["accept"],
    "duplicate_effect": ["accept"],
    "permission_denied": ["retry"],
    "rejected_input": ["amend", "skip", "cancel"],
    "not_found": ["retry", "retry", "cancel"],
    "budget_exhausted": ["retry", "retry", "skip"],
    "payload_changed": ["accept", "take_payload"],
    "effects_standing": ["compensate", "compensate", "accept"],
}
# People also act unasked, and on hunches. The rules must refuse whatever is unsafe.
WHIMS = ("hold", "cancel", "retry", "retry", "amend", "skip", "look")


class Simulation:
    destinations = tuple(DESTINATIONS)

    def __init__(self, store, seed, terms):
        self.seed, self.chance, self.clock = seed, random.Random(seed), Clock()
        self.ledger = open_ledger(store, create=True, clock=self.clock.now)
        self.ledger.apply_contract(terms, "ops", "simulation")
        self.truth = Destinations(self.clock, self.chance)
        self.plans, self.visits, self.decisions = {}, Counter(), []
        self.counts, self.faults = Counter(), []
        self.promises = Promises(self.clock, self.chance, self._is_closed, self.counts, self.faults)
        self.network = Network(self.ledger, self.clock, self.chance, self.truth, self.promises)

    def run(self, actions):
        """Returns the faults found, and counts of what happened."""
        for start in range(0, actions, WAVE):
            self.wave([f"seed-{self.seed}-{number}" for number in range(start, min(start + WAVE, actions))])
        with closing(self.ledger) as ledger:
            assert_verifies(ledger)
        return self.faults, self.counts + self.network.mishaps + self.truth.faults

    def wave(self, actions):
        self.plans = {action: self.chance.choices(self.destinations, k=self.chance.randint(1, 2)) for action in actions}
        self.promises.declare(actions)
        for action in actions:
            if self.plans[action][0] == "archive" and self.chance.random() < 0.4:
                self.truth.did_earlier((action, "step0"), key_of(action, StepSpec(name="step0")))
            if action in self.promises.contested:  # This worker may find the action closed, and open it again.
                self.clock.after(self.chance.randint(150, 600), self.network.resume, self._worker(action))
        while unfinished := [action for action in actions if self._needs_a_visit(action)]:  # Late facts reopen some.
            for action in unfinished:
                self.clock.after(self.chance.randint(0, 20), self._visit, action)
            while self.clock.tick():
                self.network.commit()
                self._record_decisions()
        for action in actions:
            self._audit(action)
        self.truth.effects.clear()

    def _ask(self, action):
        def standing(case, version):
            return case.standing(version, self.clock.now()).span.verdict, len(case.entries)

        with suppress(UnknownActionError):
            return self.ledger.ask(action, standing)
        return None, 0

    def _is_closed(self, action):
        verdict, _ = self._ask(action)
        return bool(verdict and verdict.closed)

    def _needs_a_visit(self, action):
        return self.visits[action] < MOST_VISITS and not self._is_closed(action)

    def _visit(self, action):
        verdict, seen = self._ask(action)
        self.visits[action] += 1
        if self.visits[action] > MOST_VISITS or (verdict and verdict.closed):
            if action in self.promises.resources and self.chance.random() < 0.25:
                self.clock.after(2 * SETTLE, self._bounce, action)
            return
        has_whims = action not in self.promises.resources or self.visits[action] <= VISITS_WITH_WHIMS
        if verdict and (verdict.next == "decide" or (has_whims and self.chance.random() < 0.1)):
            self._decide(action, verdict, seen)
        if not verdict or verdict.next != "decide":
            for _ in range(self.chance.choice([1, 1, 1, 2])):
                self.clock.after(self.chance.randint(0, 2), self.network.resume, self._worker(action))
        self.clock.after(self.chance.randint(10, 70), self._visit, action)

    def _bounce(self, action):
        """The destination takes an effect back, and a check finds it gone. So a closed action needs a permit again."""
        verdict, _ = self._ask(action)
        where = action, "step0"
        if not (verdict and verdict.reason == "confirmed") or self.network.is_away(action):
            return
        # Only an authoritative check counts. A second effect must stay, for the audit to find.
        if "authoritative" in DESTINATIONS[self.plans[action][0]] and len(self.truth.effects[where]) == 1:
            self.truth.effects[where].clear()
            gone = {"step": "step0", "result": "absent"}
            check = compose(action, "readback.recorded", gone, via="cli", principal="", time=self.clock.now())
            self.ledger.record([check])
            self._visit(action)

    def _worker(self, action):
        connection = Connection(None, 5, timer=lambda: self.clock.seconds)
        block = Block(ActionClient(connection, action, "simulated", self.promises.of_action(action)), True)
        wait, amount = self.chance.choice([0, 0, 8]), self.promises.amount(action)
        yield from block.enter()
        try:
            for place, destination in enumerate(self.plans[action]):
                name = f"step{place}"
                spec = {"destination": destination, "payload": {"amount": amount}} | self.promises.of_step(action)
                yield from block.counted(block.step(name, *self._functions(action, name, destination), wait, spec))
                self.promises.gave_receipt((action, name), amount)
        except rledger.Halted as halted:
            if halted.verdict.reason in ("resource_busy", "payload_changed", "scheduled"):
                self.counts[f"halted as {halted.verdict.reason}"] += 1
            if not block.client.orders.compensations:
                raise
        for undone, name in block.client.orders.compensations.items():
            yield from block.counted(block.compensate(undone, *self._functions(action, name, "shop"), wait))
        yield from block.leave(True)

    def _functions(self, action, step, destination):
        """The network carries out calls and readbacks, so each only says where it goes."""

        def where(payload, key):
            return (action, step), destination

        return where, None if destination == "mail" else where

    def _decide(self, action, verdict, seen):
        step = verdict.step or "step0"
        asked = verdict.next == "decide"
        choice = self.chance.choice(CHOICES.get(verdict.reason, ["look"]) if asked else WHIMS)
        data = {"actor": "ops", "reason": "simulated", "seen": seen if asked else None, "step": step, "choice": choice}
        if choice == "look":
            found = self.truth.visible((action, step))
            data |= {"choice": "confirm_done", "reference": found[0]} if found else {"choice": "confirm_absent"}
        if choice == "accept":
            data["code"] = verdict.reason
        if choice == "retry" and self.chance.random() < 0.5:
            data["controls"] = {"not_before": self.promises.soon()}
        data |= {"fields": {"amount": seen}, "with": {"name": f"undo {step} {seen}", "destination": "shop"}}
        delivery = compose(action, "decision.made", data, via="cli", principal="", time=self.clock.now())
        self.clock.after(self.chance.randint(0, 30), self.decisions.append, delivery)

    def _record_decisions(self):
        self.decisions[:] = [each for each in self.decisions if not self.network.is_away(read_event(each.body).subject)]
        if self.decisions:
            for delivery, outcome in zip(self.decisions, self.ledger.record(self.decisions), strict=True):
                if not outcome.refused:
                    self.promises.decided(outcome.action, read_event(delivery.body).data, outcome)
                self.counts["decisions " + ("refused" if outcome.refused else "granted")] += 1
            self.decisions.clear()

    def _audit(self, action):
        shown = self.ledger.ask(action, lambda case, version: packet(case, version, self.clock.now()))
        effects = {step.name: len(self.truth.effects[action, step.name]) for step in shown.steps}
        undone = Counter(step.undoes for step in shown.steps if step.undoes for _ in range(effects[step.name]))
        self.counts.update({shown.state: 1, "records": shown.seen, "effects": sum(effects.values())})
        doubled = max([*effects.values(), *undone.values(), 0]) > 1
        if shown.next != "none":
            self.faults.append(("nobody could close it", action))
        if any((action, name) in self.network.cut_off for name in effects):
            # The call outlived its permit, so the promise does not cover it.
            self.counts.update({"cut off": 1, "doubled while cut off": doubled})
            return
        if doubled:
            self.faults.append(("second effect", action))
        # After an untrue refusal, only a further attempt is preceded by a readback. A skip or a cancel is not.
        reported_truly = [step for step in shown.steps if (action, step.name) not in self.truth.misreported]
        if shown.next == "none" and (
            any(effects[step.name] != (step.state == "confirmed") for step in reported_truly)
            or (shown.state == "completed" and len(effects) != len(self.plans[action]))
        ):
            self.faults.append(("closed on an untruth", action))


def simulate(store, actions, seed, settle=SETTLE):
    return Simulation(store, seed, contract(settle)).run(actions)


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # The guard warns of every outage.
    with tempfile.TemporaryDirectory() as folder:
        faults, counts = simulate(f"{folder}/store.db", int(sys.argv[1]), int([*sys.argv, 0][2]))
    print(dict(counts), f"{len(faults)} faults", *faults[:20], sep="\n")
    sys.exit(bool(faults))
