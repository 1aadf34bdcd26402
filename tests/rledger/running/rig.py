"""A real store on the real clock, a bank that counts its own payments, and runners in threads."""

import threading
from collections import Counter
from contextlib import ExitStack, contextmanager

import rledger
from consumers.submitting import compose, submit
from ledger.application import system_clock
from projections.case.packet import packet
from projections.opening import open_ledger
from tests.consumers.kafka.installation import eventually

CONTRACT = """
[destinations.default]
lookup = "authoritative"
lease = "3s"
settle = "200ms"
backoff = "20ms"
max_backoff = "50ms"
"""


class Bank:
    def __init__(self):
        self.sent, self.faults = [], []

    def pay(self, payload, key):
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, Exception):
            raise fault
        self.sent.append((key, payload))
        if fault == "lost reply":
            raise TimeoutError
        return f"TX-{key}"

    def find(self, payload, key):
        return [f"TX-{key}" for its, _ in self.sent if its == key]

    @property
    def keys(self):
        return [key for key, _ in self.sent]


class Rig(ExitStack):
    def __init__(self, location, contract=CONTRACT):
        super().__init__()
        self.location, self.bank, self.runs = str(location), Bank(), Counter()
        self.store = open_ledger(self.location, create=True)
        self.callback(self.store.close)
        self.store.apply_contract(contract, "ops", "test")

    def ledger(self, location=None, **options):
        return self.enter_context(rledger.Ledger(location or self.location, **options))

    def refunds(self, ledger=None, **options):
        """A ledger with the workflow `refunds`, which it also has as `ledger.refund`."""
        ledger = ledger or self.ledger()

        @ledger.workflow("refunds")
        def refund(action):
            self.runs[action.id] += 1
            if action.to_compensate:
                return action.compensate("pay", self.bank.pay)
            return action.step("pay", self.bank.pay, action.input, **{"readback": self.bank.find} | options)

        ledger.refund = refund
        return ledger

    @contextmanager
    def working(self, ledger, **options):
        stop = threading.Event()
        thread = threading.Thread(target=ledger.work, kwargs={"stop": stop, **options})
        thread.start()
        try:
            yield stop
        finally:
            stop.set()
            thread.join()

    def tell(self, action, kind, time=None, **data):
        return submit(self.store, compose(action, kind, data, via="cli", principal="", time=time)).ruling

    def decide(self, action, choice, reason="checked", **fields):
        assert self.tell(action, "decision.made", actor="ann", choice=choice, reason=reason, **fields) == "granted"

    def show(self, action):
        return packet(self.store.case(action), self.store.contract_version(), system_clock(), None)

    def reaches(self, action, reason):
        eventually(lambda: self.show(action).reason == reason)

    def types(self, action):
        return [entry.data.TYPE for entry in self.store.case(action).entries]
