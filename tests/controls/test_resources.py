"""`resource` and `resource_limit`: actions that work on the same thing."""

from datetime import timedelta

import pytest

import rledger
from ledger import intake
from ledger.aggregate import Action
from ledger.audit.erasing import erase
from ledger.errors import LedgerError
from ledger.intake import Delivery
from ledger.writing.claiming import TOLD_AT_ONCE
from projections.queries import lists
from tests.cli.running import Shell
from tests.controls.firm import Firm
from tests.story import event

WALLET = "wallet/42"
LIMIT = '[workflows.default]\nresource_limit = 1\nresource_period = "10m"\n'


def ask(firm, action, attempt=1, via="http"):
    if attempt == 1:
        firm.send(action, "action.prepared", controls={"resource": WALLET})
    return firm.send(action, "attempt.requested", via, attempt=attempt)


def succeed(firm, action, attempt=1):
    firm.send(action, "attempt.succeeded", attempt=attempt, reference=f"{action}-1")


@pytest.mark.parametrize(("resource", "charges"), [(None, 2), (WALLET, 1)])
def test_a_second_click_on_a_slow_top_up(firm, resource, charges):
    firm.declare(LIMIT)

    def slowly(payload, key):
        firm.pay("click-2", resource=resource)
        return firm.bank.pay(payload, key)

    firm.pay("click-1", call=slowly, resource=resource)
    firm.pay("click-2", resource=resource)
    assert len(firm.bank.paid) == charges


@pytest.mark.parametrize(("resource", "charges"), [(None, 5), (WALLET, 1)])
def test_a_recharge_that_fires_again_because_the_balance_cannot_be_written(firm, resource, charges):
    def write_balance(payload, key):
        raise TimeoutError

    for number in range(5):
        with pytest.raises(rledger.Halted), firm.guard().action(f"recharge-{number}", resource=resource) as action:
            action.step("charge", firm.bank.pay, {"cents": 500})
            action.step("balance", write_balance)
    assert len(firm.bank.paid) == charges


def test_one_that_waits_names_the_holder_and_goes_on_by_itself(firm):
    assert firm.pay("A", call=firm.bank.pay_and_time_out, resource=WALLET).reason == "unconfirmed_attempt"
    halted = firm.pay("B", resource=WALLET, wait=30)
    assert (halted.reason, "'A'" in halted.why, firm.due_now()) == ("resource_busy", True, ["A"])
    assert (firm.case("B").refusals, firm.case("B").resource_holder) == (["resource_busy"], "A")
    assert firm.pay("other wallet", resource="wallet/43") == "TX-2"
    assert firm.pay("A", resource=WALLET, readback=firm.bank.find) == "TX-1"
    assert (firm.due_now(), firm.pay("B", resource=WALLET)) == (["B"], "TX-3")


def test_asking_again_adds_no_record_except_where_the_record_is_the_answer(firm):
    ask(firm, "A"), ask(firm, "B")
    seen = firm.case("B").seen
    assert {ask(firm, "B", attempt).ruling for attempt in range(2, 9)} == {"resource_busy"}
    assert (firm.case("B").seen, ask(firm, "B", 9, "kafka").n) == (seen, seen + 1)


def test_one_that_stalls_is_in_the_queue_under_its_holder(firm):
    ask(firm, "A"), ask(firm, "B")
    assert lists.queue(firm.ledger, firm.story.now) == []
    later = firm.story.now + timedelta(minutes=61)
    assert {each.action: each.blocker for each in lists.queue(firm.ledger, later)}["B"] == "resource_busy@A"


def test_a_compensation_never_waits_and_a_reopened_action_takes_it_again(firm):
    for action in "AB":
        ask(firm, action), succeed(firm, action)
    assert ask(firm, "C").ruling == "granted"
    firm.choose("A", "compensate", **{"with": {"name": "refund"}})
    assert firm.send("A", "attempt.requested", step="refund", attempt=1).ruling == "granted"
    firm.send("B", "attempt.failed", attempt=1, error="not_sent")
    firm.sleep(200)
    assert (firm.choose("B", "confirm_absent"), ask(firm, "B", 2).ruling) == ("granted", "resource_busy")
    succeed(firm, "C")
    assert (ask(firm, "B", 3).ruling, ask(firm, "D").ruling) == ("granted", "resource_busy")


def test_a_long_line_is_served_in_full_though_those_in_front_cannot_go_on(firm):
    names = [f"W-{number:02}" for number in range(3 * TOLD_AT_ONCE)]
    for action in ("first", *names):
        ask(firm, action)
    stuck, served = names[: TOLD_AT_ONCE + 2], []
    for place, action in enumerate(stuck):
        firm.choose(action, "hold" if place % 2 else "cancel")
    succeed(firm, "first")
    while due := firm.due_now():
        assert ask(firm, due[0], 2).ruling == "granted" and firm.due_now() == []
        succeed(firm, due[0], 2)
        served.append(due[0])
    assert served == names[len(stuck) :]
    assert (firm.choose(stuck[1], "release"), firm.due_now()) == ("granted", [stuck[1]])
    assert max(firm.case(action).seen for action in names) < 3 * TOLD_AT_ONCE


def test_one_far_back_goes_on_though_those_before_it_never_come_back(firm):
    ask(firm, "first")
    names = [f"W-{number:02}" for number in range(TOLD_AT_ONCE + 1)]
    assert {firm.pay(action, resource=WALLET).reason for action in names} == {"resource_busy"}
    succeed(firm, "first")
    assert firm.due_now() == names[:-1]
    firm.sleep(3601)
    assert (names[-1] in firm.due_now(), firm.pay(names[-1], resource=WALLET)) == (True, "TX-1")


def test_one_whose_plan_is_replaced_by_one_without_a_resource_waits_no_more(firm):
    firm.sleep(60)
    ask(firm, "A"), ask(firm, "B")
    firm.story.deliver(event("0:00", "action.prepared", action="B"))
    assert (firm.choose("B", "accept"), ask(firm, "B", 2).ruling) == ("granted", "granted")


def test_freeing_it_does_not_reopen_a_holder_under_a_newer_contract(firm):
    firm.declare("verify = true")
    ask(firm, "A"), succeed(firm, "A")
    firm.declare(""), firm.declare("verify = true")
    assert (ask(firm, "B").ruling, firm.case("A").reason) == ("granted", "confirmed")


def test_a_holder_that_a_contract_closes_frees_it(firm):
    firm.declare("verify = true")
    ask(firm, "A"), succeed(firm, "A")
    assert ask(firm, "B").ruling == "resource_busy"
    firm.declare("")
    assert (firm.due_now(), ask(firm, "B", 2).ruling) == (["B"], "granted")


def test_in_one_batch_and_in_bulk_work_one_action_gets_it(firm):
    bodies = [
        event(None, kind, data, action=f"N-{number}")
        for number in range(300)
        for kind, data in [
            ("action.prepared", {"controls": {"resource": number % 3}}),
            ("attempt.requested", {"attempt": 1}),
        ]
    ]
    deliveries = [Delivery(body, "test", "file") for body in bodies]
    outcomes = firm.ledger.record(deliveries[:4])
    firm.ledger._lock_first_until = 0
    outcomes += [each for turn, _ in firm.ledger.record_in_turns(deliveries[4:]) for each in turn]
    assert [each.action for each in outcomes if each.permit] == ["N-0", "N-1", "N-2"]
    assert {each.ruling for turn, _ in firm.ledger.record_in_turns(deliveries) for each in turn} == {"duplicate"}


def test_a_second_plan_cannot_change_it(firm):
    ask(firm, "A")
    assert firm.send("A", "action.prepared", controls={"resource": "other"}).verdict.state == "in_flight"
    assert ask(firm, "B").ruling == "resource_busy"
    succeed(firm, "A")
    assert firm.case("A").reason == "plan_changed"


def test_save_refuses_what_it_cannot_check(firm):
    delivery, action = (
        Delivery(event(None, "action.prepared", {"controls": {"resource": "w"}}), "", ""),
        Action.blank("A", firm.story.now),
    )
    action.report(intake.read(delivery), delivery, firm.ledger.basis())
    with pytest.raises(LedgerError, match="use `record`"):
        firm.ledger.save(action)


def test_one_beyond_the_limit_is_held_for_a_person_and_never_dropped(firm):
    firm.declare(LIMIT.replace("1\n", "2\n"))
    runs = [firm.pay(action, resource=WALLET) for action in "ABCD"]
    assert (runs[:2], [each.reason for each in runs[2:]]) == (["TX-1", "TX-2"], ["resource_limit"] * 2)
    assert "'B', 'A'" in runs[2].why
    assert firm.pay("other workflow", resource=WALLET, workflow="spending") == "TX-3"
    assert (firm.choose("C", "approve"), firm.choose("D", "reject")) == ("granted", "granted")
    assert (firm.pay("C", resource=WALLET), firm.pay("D", resource=WALLET).reason) == ("TX-4", "stopped")
    firm.sleep(600)
    assert firm.pay("E", resource=WALLET) == "TX-5"


def test_two_that_arrive_out_of_order_do_not_both_pass_the_limit(firm):
    firm.declare(LIMIT)
    firm.sleep(3600)
    plan = {"controls": {"resource": WALLET}}
    told = [
        firm.story.deliver(event(time, "action.prepared", plan, action=time)) for time in ("20:00", "15:00", "5:00")
    ]
    assert [each.verdict.reason for each in told] == ["first_attempt", "resource_limit", "first_attempt"]


def test_a_limit_needs_its_period(firm):
    with pytest.raises(ValueError, match="needs a resource_period"):
        firm.declare("[workflows.w]\nresource_limit = 1")


def test_an_erased_action_still_counts_and_so_does_everything_in_a_restored_store(firm, tmp_path):
    firm.declare(LIMIT)
    firm.pay("erased", resource="Jane's wallet")
    erase(firm.ledger, "erased", actor="privacy", why="asked")
    ask(firm, "holder")
    export = Shell(firm.location)("export").stdout_bytes
    assert b"Jane" not in export
    restored = Shell(tmp_path / "restored.db")
    restored("restore", "-", input=export), restored("restore", "--release")
    for each in (firm, Firm(restored.store)):
        each.declare(LIMIT)
        each.sleep(5)
        assert each.pay("again", resource="Jane's wallet").reason == "resource_limit"
        ask(each, "waiter"), each.choose("waiter", "approve")
        assert ask(each, "waiter", 2).ruling == "resource_busy"


@pytest.mark.parametrize("loss", ["DELETE FROM resource_uses", "DROP TABLE resource_uses"])
def test_verify_notices_a_lost_row_and_rebuild_mends_it(firm, loss):
    ask(firm, "A")
    with firm.ledger.store.writing() as tx:
        tx.run(loss)
    shell = Shell(firm.location)
    assert "resource_uses" in shell("verify", status=1).stdout
    shell("rebuild")
    assert ask(firm, "B").ruling == "resource_busy"
