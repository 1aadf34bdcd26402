"""A runner resumes old actions with new code, unasked. A step under a new name must not be a second effect."""

import pytest

import rledger

REFUSED = "may repeat the recorded step 'refund'"


def old_code(rig, **options):
    with rig.ledger().action("A", workflow="refunds", seal=False) as action:
        action.step("refund", rig.bank.pay, **options)


def new_code(rig, first=lambda action: None):
    return rig.ledger().workflow("refunds")(lambda action: [first(action), action.step("pay", rig.bank.pay)])


@pytest.mark.parametrize("first", [lambda action: None, lambda action: dict(action.steps)], ids=["blind", "looking"])
def test_a_step_that_was_renamed_since_is_not_paid_again(rig, first):
    old_code(rig)
    with pytest.raises(rledger.Error, match=REFUSED):
        new_code(rig, first)("A")
    assert rig.bank.keys == ["A:refund:v1"]


def test_nor_if_the_old_code_pays_while_the_new_is_on_its_way_to_the_step(rig):
    with pytest.raises(rledger.Error, match=REFUSED):
        new_code(rig, lambda action: old_code(rig))("A")
    assert rig.bank.keys == ["A:refund:v1"]


def test_nor_is_one_that_a_person_has_skipped(rig):
    with pytest.raises(rledger.Halted):
        old_code(rig, approval=True)
    rig.decide("A", "skip", "paid by hand", step="refund")
    with pytest.raises(rledger.Error, match=REFUSED):
        new_code(rig)("A")
    assert rig.bank.keys == []


def test_code_that_comes_to_the_old_step_may_add_a_new_one(rig):
    old_code(rig)
    new_code(rig, lambda action: "refund" in action.steps and action.step("refund", rig.bank.pay))("A")
    assert rig.bank.keys == ["A:refund:v1", "A:pay:v1"]


def test_an_optional_argument_that_a_tool_has_gained_is_no_other_payment(rig):
    def refund(order):
        return rig.bank.pay({}, order)

    first = rig.ledger().tool(identity=["order"], effect="payment")(refund)(7)

    def refund(order, speed="normal"):
        return rig.bank.pay({}, order)

    guarded = rig.ledger().tool(identity=["order"], effect="payment")(refund)
    assert (guarded(7), rig.show("refund/7").state) == (first, "completed")
    assert guarded(7, "fast").startswith("This call was not sent")
    assert rig.bank.keys == [7]


def refund_tool(rig, **options):
    def refund(order, token=None):
        return rig.bank.pay({}, token)

    return (ledger := rig.ledger()), ledger.tool(identity=["order"], wait=0, **options)(refund)


def test_a_search_for_a_key_that_an_earlier_call_never_sent_rules_nothing_out(rig):
    rig.bank.faults = ["lost reply"]
    assert refund_tool(rig)[1](7).startswith("Outcome unknown")
    with rig.working(refund_tool(rig, key="token", readback=rig.bank.find)[0]):
        rig.reaches("refund/7", "cannot_verify")
    assert rig.bank.keys == [None]


def test_a_tool_that_has_lost_its_key_does_not_go_on_with_a_call_that_had_one(rig):
    refund_tool(rig, key="token", approval=True)[1](7)
    rig.decide("refund/7", "approve")
    with pytest.raises(rledger.Error, match="begun by a tool with `key`"):
        refund_tool(rig)[1](7)
    assert rig.bank.keys == []


def test_a_model_that_corrects_its_arguments_is_told_that_they_were_not_sent(rig):
    rig.bank.faults, refund = [rledger.Failed("invalid")], refund_tool(rig)[1]
    assert "Yours were not sent" not in refund(7, "mian") + refund(7, "mian")
    assert "Yours were not sent" in refund(7, "main")
