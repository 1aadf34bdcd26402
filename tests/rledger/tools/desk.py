"""A guarded `refund`, the bank behind it and the person who decides, on the virtual clock."""

import rledger
from ledger import restore_hold
from ledger.audit.erasing import erase
from ledger.intake import Delivery
from tests.guarding import CONTRACT, LEASE, SETTLE, Shop
from tests.story import event

ID, REASON = "refund/7", "as the customer asked"


def decide(ledger, choice, action=ID, **fields):
    """`ledger` is the application, not the guard."""
    body = event(None, "decision.made", {"actor": "ops", "choice": choice, "reason": REASON, **fields}, action=action)
    outcome = ledger.record([Delivery(body, "test", "file")])[0]
    assert outcome.ruling == "granted", outcome


class Desk:
    def __init__(self, world, *faults, contract="", has_readback=True, **options):
        self.world, self.bank, self.during_call = world, Shop(world, *faults), lambda: None
        self.options = {"effect": "payment", "wait": 0, "readback": self.bank.find if has_readback else None} | options
        world.story.action = ID
        if contract:
            world.story.apply(CONTRACT + contract)

    def start(self, kind=rledger.Ledger):
        """A new process."""
        ledger = self.world.guard(kind)

        @ledger.tool(identity=["order"], key="key", **self.options)
        def refund(order: int, cents: int = 1200, note: str = "", key: str = ""):
            self.during_call()
            return self.bank.call({"order": order, "cents": cents, "note": note}, key)

        return ledger, refund

    def call(self, order=7, **arguments):
        return self.start()[1](order, **arguments)

    def work(self):
        """Time passes at each of the runner's looks, or it would wait for ever on a clock that stands still."""
        fetch = self.world.fetch
        self.world.fetch = lambda *asked: self.world.sleep(30) or fetch(*asked)
        self.start()[0].work(until_idle=True)
        del self.world.fetch

    def decide(self, choice, **fields):
        self.world.sleep(1)
        decide(self.world.story.ledger, choice, **fields)

    def amend(self, **fields):
        self.decide("amend", step="call", fields=fields)

    def compensate(self):
        self.decide("compensate", step="call", **{"with": {"name": "undo"}})

    def settle(self):
        self.world.sleep(LEASE + SETTLE)

    def erase(self):
        erase(self.world.story.ledger, ID, actor="privacy", why="asked")

    def place_restore_hold(self):
        self.world.story.ledger.write_locked(lambda batch: restore_hold.place(batch.tx, batch.now))

    def forgotten_effect(self):
        """As after a restore from an older backup."""
        self.bank.effects.append((f"{ID}:call:v1", 0))

    @property
    def effects(self):
        return len(self.bank.effects)

    @property
    def cents_sent(self):
        return [payload["cents"] for payload, _ in self.bank.calls]
