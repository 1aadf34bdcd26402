"""`unique_references`: the claims follow when a person strikes a reference out."""

import pytest


@pytest.fixture
def shared(firm):
    firm.declare("unique_references = true\n")
    firm.pay("A"), firm.pay("B", call=lambda payload, key: "TX-1")
    return firm


def strike(firm, action):
    assert firm.choose(action, "strike_reference", step="pay", reference="TX-1") == "granted"


@pytest.mark.parametrize(("struck", "keeps"), ["AB", "BA"])
def test_the_reference_is_left_to_the_other_step_until_it_is_given_again(shared, struck, keeps):
    strike(shared, struck)
    assert [shared.case(each).steps[0].state for each in "AB"] == ["confirmed"] * 2
    assert shared.order_refund(struck) == "condition_unmet"
    shared.send(struck, "readback.recorded", step="pay", result="found", reference="TX-1")
    assert (shared.case(struck).reason, shared.order_refund(keeps)) == ("shared_reference", "granted")


def test_a_struck_reference_is_free_for_a_later_step(firm):
    firm.declare("unique_references = true\n")
    firm.pay("A"), strike(firm, "A")
    assert firm.pay("B", call=lambda payload, key: "TX-1") == "TX-1"


def test_an_effect_that_has_been_undone_is_not_passed_on(shared):
    shared.order_refund("A"), shared.refund("A"), strike(shared, "A")
    assert (shared.case("B").reason, shared.order_refund("B")) == ("shared_reference", "shared_reference")


def test_a_duplicate_is_not_undone_while_a_reference_is_another_step_s(shared):
    shared.send("B", "readback.recorded", step="pay", result="found", reference="TX-2")
    for reference in ("TX-1", "TX-2"):
        ruling = shared.choose("B", "compensate", step="pay", reference=reference, **{"with": {"name": "refund"}})
        assert ruling == "shared_reference"
