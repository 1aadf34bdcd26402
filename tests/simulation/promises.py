"""What callers and people declare with `controls`, and whether each call and each receipt kept to it."""

from collections import defaultdict
from datetime import timedelta

AMOUNT, OTHER_AMOUNT = 40, 7_350
SHARING, CONTESTED, SCHEDULED = 0.3, 0.15, 0.15
ACTIONS_A_RESOURCE = 4


def is_compensation(step):
    return step.startswith("undo")


class Promises:
    """It sees what workers and people were answered, and what reached a destination. It reads no claim or payload."""

    def __init__(self, clock, chance, is_closed, counts, faults):
        self.clock, self.chance, self.is_closed, self.counts, self.faults = clock, chance, is_closed, counts, faults
        self.resources, self.starts = {}, {}
        self.contested = set()  # The actions whose steps declare `same`, and whose workers disagree on the amount.
        self._holders = defaultdict(set)  # By resource: the actions that have had a permit, and not closed since.
        self._gave_up = set()  # The actions that had a resource, and closed.
        self._waited = set()
        self.sent = {}  # By step: the amount of its last call.
        self._put_off = {}  # By step: the `not_before` of its last retry.
        self._amounts = {}  # By step: those of a worker that it has had.

    def declare(self, actions):
        sharing = [action for action in actions if self.chance.random() < SHARING]
        for place, action in enumerate(sharing):
            self.resources[action] = f"wallet of {sharing[place - place % ACTIONS_A_RESOURCE]}"
        for action in actions:
            if self.chance.random() < CONTESTED:
                self.contested.add(action)
            if self.chance.random() < SCHEDULED:
                self.starts[action] = self.soon()

    def soon(self):
        return self.clock.now() + timedelta(seconds=self.chance.randint(1, 150))

    def of_action(self, action):
        declared = {"resource": self.resources.get(action), "not_before": self.starts.get(action)}
        controls = {name: value for name, value in declared.items() if value}
        return {"controls": controls} if controls else {}

    def of_step(self, action):
        return {"controls": {"same": ["amount"]}} if action in self.contested else {}

    def amount(self, action):
        return self.chance.choice([AMOUNT, OTHER_AMOUNT]) if action in self.contested else AMOUNT

    def answered(self, turn, reply):
        action = turn.action
        for said, answer in zip(turn.events, reply.answers, strict=False):  # A stale turn has no answers.
            if said.type == "step.added":
                self._amounts.setdefault((action, said.data["name"]), {said.data["payload"]["amount"]})
            if answer.ruling == "granted" and action in self.resources and not is_compensation(said.data["step"]):
                self._holders[self.resources[action]].add(action)
                self.counts["permits after waiting for a resource"] += action in self._waited
                self.counts["resources taken again"] += action in self._gave_up
                self._waited.discard(action)
                self._gave_up.discard(action)
        if verdict := reply.orders.verdict:
            if verdict.reason == "resource_busy":
                self._waited.add(action)
            if verdict.next == "none":
                self._closed(action)

    def decided(self, action, decision, outcome):
        where = action, decision.step
        if decision.choice == "retry":
            self._put_off[where] = decision.controls and decision.controls.not_before
        elif decision.choice == "take_payload":
            self._amounts[where] = {AMOUNT, OTHER_AMOUNT}
            self.counts["payloads taken"] += 1
        elif decision.code == "payload_changed":
            self.counts["payloads kept"] += 1
        if outcome.verdict.closed:
            self._closed(action)

    def called(self, where, payload):
        action, step = where
        self.sent[where] = payload.get("amount")
        for kind, start in (("actions", self.starts.get(action)), ("retries", self._put_off.get(where))):
            if start and not (kind == "actions" and is_compensation(step)):
                self.counts[f"calls of scheduled {kind}"] += 1
                if self.clock.now() < start:
                    self.faults.append(("called too early", action))
        if is_compensation(step):
            return
        if payload["amount"] in {AMOUNT, OTHER_AMOUNT} - self._amounts[where]:
            self.faults.append(("sent a payload that nobody took", action))
        others = self._holders.get(self.resources.get(action), set()) - {action}
        if not all(map(self.is_closed, others)):  # Time alone may have closed one.
            self.faults.append(("two on one resource", action))

    def gave_receipt(self, where, amount):
        if amount not in self._amounts[where]:
            self.faults.append(("receipt for another payload", where[0]))

    def _closed(self, action):
        if action in (holders := self._holders.get(self.resources.get(action), ())):
            holders.remove(action)
            self._gave_up.add(action)
