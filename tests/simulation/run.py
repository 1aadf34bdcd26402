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
from projections.case.packet import packet
from projections.opening import open_ledger
from rledger._block import Block
from rledger._client import ActionClient
from rledger._script import Connection
from tests.checking import assert_verifies
from tests.simulation.network import Network
from tests.simulation.world import DESTINATIONS, SETTLE, Clock, Destinations, contract

WAVE = 1_000
MOST_VISITS = 300
CHOICES = {
    "held": ["release"],
    "wrong_effect": ["accept"],
    "duplicate_effect": ["accept"],
    "permission_denied": ["retry"],
    "rejected_input": ["amend", "skip", "cancel"],
    "not_found": ["retry", "retry", "cancel"],
    "budget_exhausted": ["retry", "retry", "skip"],
    "effects_standing": ["compensate", "compensate", "accept"],
}
# People also act unasked, and on hunches. The rules must refuse whatever is unsafe.
WHIMS = ("hold", "cancel", "retry", "retry", "amend", "skip", "look")


class Simulation:
    def __init__(self, store, seed, settle):
        self.chance, self.clock = random.Random(seed), Clock()
        self.ledger = open_ledger(store, create=True, clock=self.clock.now)
        self.ledger.apply_contract(contract(settle), "ops", "simulation")
        self.truth = Destinations(self.clock, self.chance)
        self.network = Network(self.ledger, self.clock, self.chance, self.truth)
        self.plans, self.visits, self.decisions = {}, Counter(), []
        self.counts, self.faults = Counter(), []

    def wave(self, actions):
        self.plans = {
            action: self.chance.choices(list(DESTINATIONS), k=self.chance.randint(1, 2)) for action in actions
        }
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

    def _needs_a_visit(self, action):
        verdict, _ = self._ask(action)
        return self.visits[action] < MOST_VISITS and not (verdict and verdict.closed)

    def _visit(self, action):
        verdict, seen = self._ask(action)
        self.visits[action] += 1
        if self.visits[action] > MOST_VISITS or (verdict and verdict.closed):
            return
        if verdict and (verdict.next == "decide" or self.chance.random() < 0.1):
            self._decide(action, verdict, seen)
        if not verdict or verdict.next != "decide":
            for _ in range(self.chance.choice([1, 1, 1, 2])):
                self.clock.after(self.chance.randint(0, 2), self.network.resume, self._worker(action))
        self.clock.after(self.chance.randint(10, 70), self._visit, action)

    def _worker(self, action):
        connection = Connection(None, 5, timer=lambda: self.clock.seconds)
        block = Block(ActionClient(connection, action, "simulated", {}), True)
        wait = self.chance.choice([0, 0, 8])
        yield from block.enter()
        try:
            for place, destination in enumerate(self.plans[action]):
                name = f"step{place}"
                spec = {"destination": destination, "payload": {"amount": 40}}
                yield from block.counted(block.step(name, *self._functions(action, name, destination), wait, spec))
        except rledger.Halted:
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
        data |= {"fields": {"amount": seen}, "with": {"name": f"undo {step} {seen}", "destination": "shop"}}
        delivery = compose(action, "decision.made", data, via="cli", principal="", time=self.clock.now())
        self.clock.after(self.chance.randint(0, 30), self.decisions.append, delivery)

    def _record_decisions(self):
        self.decisions[:] = [each for each in self.decisions if not self.network.is_away(read_event(each.body).subject)]
        if self.decisions:
            for outcome in self.ledger.record(self.decisions):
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
    """Returns the faults found, and counts of what happened."""
    simulation = Simulation(store, seed, settle)
    for start in range(0, actions, WAVE):
        simulation.wave([f"seed-{seed}-{number}" for number in range(start, min(start + WAVE, actions))])
    with closing(simulation.ledger) as ledger:
        assert_verifies(ledger)
    return simulation.faults, simulation.counts + simulation.network.mishaps + simulation.truth.faults


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # The guard warns of every outage.
    with tempfile.TemporaryDirectory() as folder:
        faults, counts = simulate(f"{folder}/store.db", int(sys.argv[1]), int([*sys.argv, 0][2]))
    print(dict(counts), f"{len(faults)} faults", *faults[:20], sep="\n")
    sys.exit(bool(faults))
