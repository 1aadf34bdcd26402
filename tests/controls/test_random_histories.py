"""Random events about three actions on one resource, with late facts, decisions, erasures and new contracts."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta

from consumers.kafka.relay.answers import OutcomeReplay
from ledger.audit.erasing import erase
from ledger.errors import LedgerError
from ledger.rules.case import Case
from tests.checking import assert_verifies
from tests.controls.firm import Firm
from tests.story import event

SETTINGS = {
    "unique_references = true": 0.75,
    "verify = true": 0.2,
    "same = true": 0.2,
    "ask_first = true": 0.2,
    "approval_over = { cents = 1 }": 0.2,
    '[workflows.default]\nresource_limit = 1\nresource_period = "10m"': 0.3,
}
CHOICES = "accept accept approve cancel retry take_payload confirm_absent confirm_done compensate hold release amend"
NEW_REASONS = {"payload_changed", "resource_busy", "resource_limit", "shared_reference", "scheduled", "ask_first"}


class History:
    def __init__(self, seed, location):
        self.draw, self.firm, self.attempts = random.Random(seed), Firm(location), Counter()
        self.delays, self.begun = [0, 0, 50, 3000] if seed % 2 else [0], set()
        self.new_contract()

    def new_contract(self):
        self.firm.declare("\n".join(text for text, chance in SETTINGS.items() if self.draw.random() < chance))

    def step(self, name):
        pick = self.draw.choice
        controls = pick([{}, {"same": ["cents"]}, {"same": True, "key_format": "hex"}])
        return {"name": name, "payload": {"cents": pick([1, 1, 1, 2]), "memo": pick([0, 0, 1])}, "controls": controls}

    def next_event(self, action):
        pick, soon = self.draw.choice, {"not_before": self.firm.story.now + timedelta(seconds=200)}
        step, reference = pick(["main"] * 5 + ["other", "undo"]), pick(["R1", "R2", action])
        about = {"step": step, "attempt": self.attempts[action, step] or 1}
        decision = {"actor": "o", "reason": "r", "choice": pick(CHOICES.split()), "with": {"name": "undo"}}
        decision |= {"fields": {"cents": 2}, "reference": reference}
        controls = pick([{"resource": "w"}] * 6 + [{}, {"resource": "w"} | soon])
        weighted = [
            (
                3 if action in self.begun else 500,
                "action.prepared",
                {"steps": [self.step("main")], "controls": controls},
            ),
            (25, "attempt.requested", about | {"attempt": about["attempt"] + 1} | pick([{}] * 4 + [self.step(step)])),
            (12, "attempt.succeeded", about | {"reference": reference}),
            (7, "attempt.failed", about | {"error": pick(["not_sent", "timeout", "invalid"])}),
            (8, "readback.recorded", {"result": pick(["found", "absent", "inconclusive"]), "reference": reference}),
            (4, "step.rerun", self.step(step) | {"step": step, "controls": pick([{}, {"same": True}])}),
            (3, "step.added", self.step(step)),
            (1, "attempt.failed", {"unreadable": True}),
            (28, "decision.made", decision | {"controls": pick([{}, soon]) if decision["choice"] == "retry" else {}}),
        ]
        _, kind, data = self.draw.choices(weighted, [each[0] for each in weighted])[0]
        self.attempts[action, step] += kind == "attempt.requested"
        return kind, data

    def advance(self):
        firm, action, chance = self.firm, self.draw.choice("ABC"), self.draw.random()
        firm.sleep(self.draw.choice([0.01, 1, 20, 200, 500]))
        if chance < 0.04:
            self.new_contract()
        elif chance < 0.07:
            with suppress(LedgerError):
                erase(firm.ledger, action, actor="privacy", why="asked")
        else:
            time = max(firm.seconds - self.draw.choice(self.delays), 0)
            body = event(f"{time:.6f}", *self.next_event(action), action=action)
            firm.story.deliver(body, self.draw.choice(["kafka", "http"]))
            self.begun.add(action)

    def checked_reasons(self):
        ledger, now = self.firm.ledger, self.firm.story.now
        version, cases = ledger.contract_version(), {name: ledger.case(name) for name in self.begun}
        verdicts = {name: case.standing(version, now).span.verdict for name, case in cases.items()}
        holders = [name for name, case in cases.items() if case.known.resource_holder == name]
        assert len(holders) < 2
        for name, case in cases.items():
            if holder := verdicts[name].waits_for:
                assert holders == [holder] and not verdicts[holder].closed
            one_by_one = Case(name)
            for entry in case.entries:
                one_by_one.add(entry)
            assert (one_by_one.span, one_by_one.breaches()) == (case.span, case.breaches())
        return {verdict.reason for verdict in verdicts.values()}


def test_there_is_one_holder_nobody_waits_for_a_closed_one_and_the_tables_follow_the_records(tmp_path, size):
    reasons = set()
    for seed in range(size(quick=8, full=100)):
        print("seed", seed)
        history = History(seed, tmp_path / f"{seed}.db")
        for _ in range(70):
            history.advance()
            reasons |= history.checked_reasons()
        ledger = history.firm.ledger
        assert_verifies(ledger)
        replay = OutcomeReplay(ledger)
        assert all(replay.outcome(record).n == record.header.n for record in ledger.scan())
        ledger.close()
    assert reasons >= NEW_REASONS
