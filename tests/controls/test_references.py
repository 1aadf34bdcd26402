"""`unique_references`: a provider that answers with another step's transaction."""

import pytest

import rledger
from consumers.kafka.relay.answers import OutcomeReplay
from ledger.audit.erasing import erase
from projections.case.packet import Shared
from tests.cli.running import Shell

UNIQUE = "unique_references = true\n"


def replayed(payload, key):
    return "TX-1"


@pytest.mark.parametrize(("contract", "shipments"), [("", 2), (UNIQUE, 1)])
def test_two_orders_on_one_payment(firm, contract, shipments):
    firm.declare(contract)
    shipped = []
    for order, pay in (("order-1", firm.bank.pay), ("order-2", replayed), ("order-2", replayed)):
        try:
            with firm.guard().action(order) as action:
                action.step("pay", pay, {"cents": 5})
                action.step("ship", lambda payload, key: shipped.append(key))
        except rledger.Halted as halted:
            assert halted.verdict.reason == "shared_reference" and "'order-1'" in halted.verdict.why
    assert (len(firm.bank.paid), len(shipped)) == (1, shipments)


def test_each_case_names_the_other_until_a_person_accepts_it(firm):
    firm.declare(UNIQUE)
    firm.pay("A"), firm.pay("B", call=replayed)
    first, second = firm.case("A"), firm.case("B")
    assert (first.reason, first.steps[0].shared_references) == ("confirmed", [Shared("TX-1", "B", "pay")])
    assert (second.blocker, second.steps[0].shared_references) == (
        "shared_reference@default",
        [Shared("TX-1", "A", "pay")],
    )
    assert firm.send("B", "attempt.requested", step="pay", attempt=2).ruling == "shared_reference"
    assert second.prohibited[0].do_not.startswith("take 'pay' for done")
    assert (firm.choose("B", "accept"), firm.pay("B")) == ("granted", "TX-1")
    assert firm.choose("B", "compensate", step="pay", **{"with": {"name": "refund"}}) == "shared_reference"
    assert "compensate" in firm.case("A").choices
    for action in "AB":
        assert firm.send(action, "readback.recorded", step="pay", result="found", reference="TX-1").verdict.closed
    assert firm.pay("C", call=replayed).reason == "shared_reference"


def test_a_step_that_had_no_effect_is_tried_again_and_halts_again_if_it_is_replayed_again(firm):
    firm.declare(UNIQUE)
    firm.pay("A"), firm.pay("B", call=replayed)
    for call, expected in ((replayed, "shared_reference"), (firm.bank.pay, "TX-2")):
        firm.sleep(200)
        assert firm.choose("B", "confirm_absent", step="pay") == "granted"
        result = firm.pay("B", call=call, wait=60)
        assert getattr(result, "reason", result) == expected


@pytest.mark.parametrize("by", ["a success", "a readback", "a person", "a late plan", "its own other step"])
def test_every_way_of_claiming_one_is_checked(firm, by):
    firm.declare("[destinations.bank]\n" + UNIQUE)
    steps = [{"name": name, "destination": "bank"} for name in ("main", "other")]
    firm.send("A", "action.prepared", steps=steps)
    firm.send("A", "attempt.succeeded", attempt=1, reference="TX-1")
    if by != "a late plan":
        firm.send("B", "action.prepared", steps=steps)
    if by in ("a success", "a late plan"):
        told = firm.send("B", "attempt.succeeded", attempt=1, reference="TX-1")
    if by == "a readback":
        told = firm.send("B", "readback.recorded", result="found", references=["TX-1"])
    elif by == "a person":
        told = firm.send("B", "decision.made", actor="o", reason="r", choice="confirm_done", reference="TX-1")
    elif by == "a late plan":
        told = firm.send("B", "action.prepared", steps=steps)
    elif by == "its own other step":
        told = firm.send("A", "attempt.succeeded", step="other", attempt=1, reference="TX-1")
    assert told.verdict.reason == "shared_reference"


def test_the_answer_on_the_ledger_topic_already_says_so(firm):
    firm.declare(UNIQUE)
    firm.pay("A"), firm.pay("B", call=replayed)
    replay = OutcomeReplay(firm.ledger)
    told = {(each.header.action, each.header.type): replay.outcome(each).verdict for each in firm.ledger.scan()}
    assert told["B", "attempt.succeeded"].reason == "shared_reference"


def test_being_named_does_not_reopen_the_first_under_a_newer_contract(firm):
    firm.pay("A")
    firm.declare(UNIQUE + "verify = true")
    assert (firm.pay("B", call=replayed).reason, firm.case("A").reason) == ("shared_reference", "confirmed")


def test_the_guard_warns_of_a_result_that_is_no_reference(firm, caplog):
    firm.declare(UNIQUE)
    firm.pay("A", call=lambda *_: {"id": "TX-1"})
    assert "cannot check it" in caplog.text


def test_another_destination_may_give_the_same_one(firm):
    firm.declare(UNIQUE)
    assert (firm.pay("A", to="bank"), firm.pay("B", to="cards", call=replayed)) == ("TX-1", "TX-1")


def test_a_reference_that_was_struck_out_is_free_even_if_nothing_was_checked_then(firm):
    firm.declare(UNIQUE + "verify = true")
    firm.pay("A")
    firm.declare("verify = true")
    firm.sleep(200)
    assert firm.choose("A", "confirm_absent", step="pay") == "granted"
    firm.declare(UNIQUE)
    assert firm.pay("B", call=replayed) == "TX-1"


@pytest.mark.parametrize("erased", ["never", "before", "after"])
def test_references_from_before_the_contract_and_of_erased_actions_count(firm, erased):
    firm.pay("A")
    if erased == "before":
        erase(firm.ledger, "A", actor="privacy", why="asked")
    firm.declare(UNIQUE)
    if erased == "after":
        erase(firm.ledger, "A", actor="privacy", why="asked")
    assert (b"TX-1" in Shell(firm.location)("export").stdout_bytes) == (erased == "never")
    halted = firm.pay("B", call=replayed)
    assert (halted.reason, "'A'" in halted.why) == ("shared_reference", True)


def test_a_provider_that_always_answers_alike_does_not_fill_the_first_case(firm):
    firm.declare(UNIQUE)
    runs = [firm.pay(f"N-{number:02}", call=replayed) for number in range(15)]
    assert [each.reason for each in runs[1:]] == ["shared_reference"] * 14
    assert len(firm.case("N-00").steps[0].shared_references) == 10


def no_reference(payload, key):
    return {"id": "TX-1"}


def find_the_shared_reference(firm):
    return firm.send("B", "readback.recorded", step="pay", result="found", reference="TX-1").verdict


@pytest.mark.parametrize("accepted", [False, True])
def test_a_refund_that_was_ordered_before_the_reference_was_known_is_not_made(firm, accepted):
    firm.pay("A", 5), firm.pay("B", 5, call=no_reference)
    assert firm.order_refund("B") == "granted"
    firm.declare(UNIQUE)
    assert find_the_shared_reference(firm).reason == "shared_reference"
    if accepted:
        assert (firm.choose("B", "accept"), firm.case("B").reason) == ("granted", "effects_standing")
        assert "can be undone only there" in firm.case("B").why
    refusal = firm.send("B", "attempt.requested", step="refund", attempt=1)
    assert (refusal.ruling, "belongs to 'A'" in refusal.why) == ("stopped", True)
    assert firm.refund("B").reason == "stopped"
    assert (firm.order_refund("A"), firm.refund("A"), firm.bank.cents) == ("granted", "TX-2", [5, -5])


@pytest.mark.parametrize("refund", ["pay", "pay_and_time_out"])
@pytest.mark.parametrize("ordered", ["before", "after"])
def test_the_first_is_not_refunded_if_the_second_already_was(firm, refund, ordered):
    firm.pay("A", 5), firm.pay("B", 5, call=no_reference)
    firm.order_refund("B"), firm.refund("B", getattr(firm.bank, refund)), firm.declare(UNIQUE)
    if ordered == "before":
        assert firm.order_refund("A") == "granted"
    find_the_shared_reference(firm)
    assert "whether it was undone twice" in firm.case("B").why
    assert firm.order_refund("A") == "shared_reference"
    if ordered == "before":
        assert firm.refund("A").reason == "stopped"
    assert firm.bank.cents == [5, -5]


@pytest.mark.parametrize("order", ["AB", "BA"])
def test_a_reference_that_was_shared_before_the_contract_is_refunded_once(firm, order):
    firm.pay("A", 5), firm.sleep(1), firm.pay("B", 5, call=replayed)
    firm.declare(UNIQUE)
    rulings = {action: firm.order_refund(action) for action in order}
    assert (rulings, firm.case("B").reason) == ({"A": "granted", "B": "shared_reference"}, "shared_reference")
    assert (firm.refund("A"), firm.bank.cents) == ("TX-2", [5, -5])


def test_a_step_with_no_reference_is_not_refunded(firm):
    firm.declare(UNIQUE)
    firm.pay("A", 5), firm.pay("B", 5, call=no_reference), firm.order_refund("A"), firm.refund("A")
    assert firm.order_refund("B") == "condition_unmet"
    assert firm.choose("B", "confirm_done", step="pay", reference="TX-1") == "granted"
    assert (firm.order_refund("B"), firm.bank.cents) == ("shared_reference", [5, -5])


def test_striking_the_reference_out_allows_no_refund_until_the_step_has_its_own(firm):
    firm.declare(UNIQUE)
    firm.pay("A", 5), firm.pay("B", 5, call=replayed), firm.sleep(200)
    assert firm.choose("B", "confirm_absent", step="pay") == firm.choose("B", "confirm_done", step="pay") == "granted"
    assert firm.order_refund("B") == "condition_unmet"
    assert firm.choose("B", "confirm_done", step="pay", reference="TX-9") == firm.order_refund("B") == "granted"
