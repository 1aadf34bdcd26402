"""Many actions through the real guard, and a bank that counts its own effects."""

import rledger
from projections.case.packet import packet
from tests.guarding import CONTRACT, World
from tests.story import event


class Bank:
    def __init__(self):
        self.paid, self.asked = [], 0

    def pay(self, payload, key):
        self.paid.append((key, payload))
        return f"TX-{len(self.paid)}"

    def pay_and_time_out(self, payload, key):
        self.pay(payload, key)
        raise TimeoutError

    def find(self, payload, key):
        self.asked += 1
        return [f"TX-{n}" for n, (its_key, _) in enumerate(self.paid, 1) if its_key == key]

    @property
    def cents(self):
        return [payload["cents"] for _, payload in self.paid]


class Firm(World):
    def __init__(self, location, bank=None):
        super().__init__(location)
        self.ledger, self.bank = self.story.ledger, bank or Bank()

    def declare(self, settings):
        """They go under `[destinations.default]`, unless they begin a table of their own."""
        self.story.apply(CONTRACT + settings)

    def pay(self, action, payload=1000, *, call=None, resource=None, not_before=None, workflow=None, **options):
        """One run of a one-step action. Returns its result, or the verdict with which it halted."""
        payload = {"cents": payload} if isinstance(payload, int) else payload
        try:
            with self.guard().action(action, workflow=workflow, resource=resource, not_before=not_before) as run:
                return run.step("pay", call or self.bank.pay, payload, effect="payment", **options)
        except rledger.Halted as halted:
            return halted.verdict

    def refund(self, action, call=None):
        """One run of the compensation of `pay`. Returns as `pay` does."""
        try:
            with self.guard().action(action) as run:
                return run.compensate("pay", call or self.bank.pay)
        except rledger.Halted as halted:
            return halted.verdict

    def order_refund(self, action):
        return self.choose(action, "compensate", step="pay", **{"with": {"name": "refund", "payload": {"cents": -5}}})

    def send(self, action, kind, via="file", **data):
        self.sleep(0.001)
        return self.story.deliver(event(None, kind, data, action=action), via)

    def choose(self, action, choice, actor="ops", **fields):
        self.sleep(1)
        return self.send(action, "decision.made", actor=actor, choice=choice, reason="a test", **fields).ruling

    def case(self, action):
        return packet(self.ledger.case(action), self.ledger.contract_version(), self.story.now)

    def due_now(self):
        return [each.action for each in self.guard().due()]
