"""Workers after a reversal, and after an order to undo one duplicate. The bank counts what stands."""

from contextlib import suppress

import pytest

import rledger
from tests.guarding import SETTLE
from tests.serving import serving


class Bank:
    """It remembers keys, and goes on listing a payment that came back or was refunded."""

    def __init__(self):
        self.payments, self.returned, self.refunded, self.shipped = {}, [], [], []

    def pay(self, payload, key):
        return (self.find(payload, key) or [self.book(key)])[0]

    def book(self, key):
        self.payments[reference := f"TX-{len(self.payments) + 1}"] = key
        return reference

    def find(self, payload, key):
        return [reference for reference, its in self.payments.items() if its == key]

    @property
    def standing(self):
        return [each for each in self.payments if each not in self.returned + self.refunded]

    def order(self, action):
        if "pay" in action.to_compensate:
            reference = action.reference_to_undo("pay")
            return action.compensate("pay", lambda payload, key: self.refunded.append(reference))
        payment = action.step("pay", self.pay, {"cents": 5}, readback=self.find)
        return action.step("ship", lambda payload, key: self.shipped.append(payment), approval=True)


@pytest.fixture
def bank():
    return Bank()


def run(world, bank, times=1):
    for _ in range(times):
        with suppress(rledger.Halted), world.guard().action("A") as action:
            bank.order(action)
    return world.show().reason


def came_back(world, bank):
    run(world, bank), world.sleep(SETTLE), bank.returned.append("TX-1")
    world.story.tell(None, "readback.recorded", step="pay", result="reversed", reference="TX-1")
    assert run(world, bank) == "effect_reversed"
    world.decide("confirm_absent", step="pay")
    assert (run(world, bank), bank.standing) == ("reversal_confirmed", [])


@pytest.mark.parametrize("decision", [{"choice": "retry", "new_key": True}, {"choice": "amend", "fields": {"to": 2}}])
def test_a_returned_payment_is_made_once_more_under_a_new_key(world, bank, decision):
    came_back(world, bank)
    world.decide(step="pay", **decision), world.decide("approve")
    assert (run(world, bank, 2), bank.standing, bank.shipped) == ("confirmed", ["TX-2"], ["TX-2"])


def test_the_old_success_that_the_old_key_replays_ships_nothing(world, bank):
    came_back(world, bank)
    world.decide("retry"), world.decide("approve")
    assert (run(world, bank, 2), bank.standing, bank.shipped) == ("effect_reversed", [], [])


def undo(deciding, *before, reference):
    deciding.decide(*before, "compensate", step="pay", reference=reference, **{"with": {"name": f"undo {reference}"}})


def paid_three_times(world, bank):
    run(world, bank), bank.book("A:pay:v1"), bank.book("A:pay:v1")
    world.story.tell(None, "readback.recorded", step="pay", result="found", references=list(bank.payments))
    world.decide("approve")
    undo(world, reference="TX-1"), undo(world, reference="TX-3")


def test_each_duplicate_is_refunded_once_and_the_next_step_gets_the_one_that_stands(world, bank):
    paid_three_times(world, bank)
    assert run(world, bank, 5) == "confirmed"
    assert (bank.refunded, bank.standing, bank.shipped) == (["TX-1", "TX-3"], ["TX-2"], ["TX-2"])


def test_a_worker_that_was_overtaken_does_not_refund_its_reference_under_the_next_order(world, bank):
    paid_three_times(world, bank)
    with world.guard().action("A") as slow:
        reference = slow.reference_to_undo("pay")
        run(world, bank)
        slow.compensate("pay", lambda payload, key: bank.refunded.append(reference))
    assert bank.refunded == ["TX-1"]


def test_a_step_cannot_take_the_name_of_such_a_compensation(world, bank):
    paid_three_times(world, bank)
    with pytest.raises(rledger.Error, match="is a compensation"), world.guard().action("A") as action:
        action.step("undo TX-3", bank.pay)


@pytest.mark.parametrize("over_http", [False, True])
def test_a_runner_refunds_the_duplicate_and_goes_on(rig, bank, over_http):
    ledger = rig.ledger(rig.enter_context(serving(rig.location)).url if over_http else None)
    ledger.workflow("orders")(bank.order)
    ledger.submit("A", workflow="orders")
    with rig.working(ledger):
        rig.reaches("A", "approval_required")
        rig.tell("A", "readback.recorded", step="pay", result="found", reference=bank.book("A:pay:v1"))
        rig.decide("A", "approve"), undo(rig, "A", reference="TX-1")
        rig.reaches("A", "confirmed")
    assert (bank.refunded, bank.standing, bank.shipped) == (["TX-1"], ["TX-2"], ["TX-2"])
    assert "run.failed" not in rig.types("A")
