"""`ask_first`: a store that has forgotten what was done."""

import pytest

from ledger import restore_hold
from projections.metrics.history import read_history
from projections.queries import lists
from tests.checking import assert_verifies
from tests.cli.running import Shell
from tests.controls.firm import Firm
from tests.story import event

ASK = "ask_first = true\n"


def broken(payload, key):
    raise ConnectionError


def restore(firm, backup, folder, contract=ASK):
    """The hold is released a minute after the old store's last moment."""
    shell = Shell(folder / "restored.db")
    shell("restore", "-", input=backup)
    restored = Firm(shell.store, firm.bank)
    restored.story.now = firm.story.now
    restored.sleep(60), restored.declare(contract)
    restored.ledger.write_locked(lambda batch: restore_hold.release(batch.tx, "the copy", batch.now, "ops"))
    return restored


@pytest.mark.parametrize(("contract", "charges"), [("", 3), (ASK, 2)])
def test_an_action_that_began_after_the_backup(firm, tmp_path, contract, charges):
    firm.pay("before", readback=firm.bank.find)
    backup = Shell(firm.location)("export").stdout_bytes
    assert firm.pay("since", readback=firm.bank.find, key_format="uuid") == "TX-2"
    restored = restore(firm, backup, tmp_path, contract)
    result = restored.pay("since", readback=firm.bank.find, key_format="uuid")
    assert (result, len(firm.bank.paid), restored.case("since").reason) == (f"TX-{charges}", charges, "confirmed")


def test_an_absence_lets_it_go_and_is_no_case_for_a_person(firm):
    firm.story.apply("[destinations.default]\n" + ASK)
    assert (firm.pay("A", readback=firm.bank.find), firm.bank.asked) == ("TX-1", 1)
    assert read_history(firm.ledger, firm.story.now).episodes == []


@pytest.mark.parametrize("readback", [None, broken])
def test_with_no_answer_a_person_must_look(firm, readback):
    firm.declare(ASK)
    assert (firm.pay("A", readback=readback, wait=30).reason, firm.bank.paid) == ("absence_unproven", [])
    assert [each.blocker for each in lists.queue(firm.ledger, firm.story.now)] == ["absence_unproven@default"]
    assert firm.choose("A", "confirm_absent", step="pay") == "granted"
    firm.sleep(86_400)
    assert firm.pay("A", readback=readback) == "TX-1"


def test_any_worker_must_ask_with_a_time_and_not_too_long_before(firm):
    firm.declare(ASK)

    def ask_after_absent(time, seconds=0):
        firm.story.deliver(event(time, "readback.recorded", {"result": "absent"}))
        firm.sleep(seconds)
        return firm.send("A", "attempt.requested", attempt=1).ruling

    firm.send("A", "action.prepared")
    assert (firm.send("A", "attempt.requested", attempt=1).ruling, firm.due_now()) == ("ask_first", ["A"])
    assert ask_after_absent(None, 60) == "absence_unproven"
    assert ask_after_absent("1:00", 421) == "ask_first"
    assert ask_after_absent("8:00") == "granted"
    firm.send("A", "attempt.failed", attempt=1, error="not_sent")
    firm.sleep(60)
    assert firm.case("A").reason == "ask_first"


def test_what_was_asked_before_the_contract_does_not_count(firm):
    firm.pay("A", call=lambda *_: 1 / 0)
    firm.sleep(500)
    assert (firm.choose("A", "confirm_absent", step="pay"), firm.case("A").reason) == ("granted", "safe_retry")
    firm.declare(ASK)
    assert firm.case("A").reason == "ask_first"


@pytest.mark.parametrize("choice", ["amend", "take_payload"])
def test_a_forgotten_payment_is_found_under_the_key_that_a_decision_has_replaced(firm, choice):
    firm.bank.pay({"cents": 1}, "A:pay:v1")
    firm.declare(ASK)
    for cents in (1, 2):
        firm.pay("A", cents, same=True, approval=True)
    assert firm.choose("A", choice, step="pay", fields={"cents": 2}) == firm.choose("A", "approve") == "granted"
    assert firm.case("A").steps[0].earlier_keys == {"A:pay:v1": {"cents": 1}}
    assert (firm.pay("A", 2, readback=firm.bank.find).reason, firm.bank.cents) == ("wrong_effect", [1])


def test_a_step_with_no_answer_is_not_changed_or_closed_as_if_it_had_no_effect(firm):
    firm.declare(ASK)
    firm.pay("A", readback=broken)
    assert {firm.choose("A", choice, step="pay", fields={"cents": 2}) for choice in ("amend", "skip")} == {
        "outcome_unknown"
    }
    assert (firm.choose("A", "cancel"), firm.case("A").reason) == ("granted", "absence_unproven")
    assert (firm.choose("A", "confirm_absent", step="pay"), firm.case("A").reason) == ("granted", "cancelled")


@pytest.mark.parametrize("answered_by", ["a person", "a worker"])
@pytest.mark.parametrize("readback", [None, broken])
def test_an_absence_in_the_backup_does_not_count_after_a_restore(firm, tmp_path, answered_by, readback):
    firm.declare(ASK)
    for action in "AB":
        firm.pay(action)
        if answered_by == "a person":
            firm.choose(action, "confirm_absent", step="pay")
        else:
            firm.sleep(10)
            absent = {"step": "pay", "result": "absent"}
            firm.story.deliver(event({"A": "0:05", "B": "0:15"}[action], "readback.recorded", absent, action=action))
    backup = Shell(firm.location)("export").stdout_bytes
    assert firm.pay("A") == "TX-1"
    restored = restore(firm, backup, tmp_path)
    assert [restored.pay(action, readback=readback).reason for action in "AB"] == ["absence_unproven"] * 2
    assert (restored.choose("B", "confirm_absent", step="pay"), restored.pay("B")) == ("granted", "TX-2")
    assert [key for key, _ in firm.bank.paid] == ["A:pay:v1", "B:pay:v1"]
    assert_verifies(restored.ledger)


def test_a_lost_absence_that_is_delivered_again_after_the_restore_does_not_count(firm, tmp_path):
    firm.declare(ASK)
    firm.pay("A"), firm.sleep(10)
    backup = Shell(firm.location)("export").stdout_bytes
    absent = event("0:10", "decision.made", {"actor": "o", "reason": "r", "choice": "confirm_absent", "step": "pay"})
    assert (firm.story.deliver(absent).ruling, firm.pay("A")) == ("granted", "TX-1")
    restored = restore(firm, backup, tmp_path)
    assert restored.story.deliver(absent).ruling == "granted"
    assert (restored.pay("A").reason, firm.bank.cents) == ("absence_unproven", [1000])


def test_a_forgotten_refund_is_found_by_the_one_that_replaces_it(firm, tmp_path):
    firm.pay("A", 5), firm.order_refund("A")
    backup = Shell(firm.location)("export").stdout_bytes
    firm.refund("A")
    restored = restore(firm, backup, tmp_path)
    again = {"with": {"name": "refund again", "payload": {"cents": -5}}}
    assert restored.choose("A", "cancel") == restored.choose("A", "compensate", step="pay", **again) == "granted"
    with restored.guard().action("A") as action:
        assert action.compensate("pay", firm.bank.pay, readback=firm.bank.find) == "TX-2"
    assert (restored.case("A").reason, firm.bank.cents) == ("compensated", [5, -5])
