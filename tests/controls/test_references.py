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
