"""What a runner takes up, and what it leaves alone."""

import asyncio
import sys
import threading

import pytest

import rledger
from ledger import restore_hold
from ledger.application import system_clock
from tests.consumers.kafka.installation import eventually
from tests.rledger.running.rig import CONTRACT, Rig


def test_it_goes_on_after_a_backoff_a_settling_an_approval_and_an_order_to_undo(location):
    with Rig(location) as rig, rig.working(ledger := rig.refunds(approval=True)):
        rig.bank.faults = [rledger.Failed("rate_limited"), TimeoutError(), "lost reply"]
        ledger.submit("A", workflow="refunds", input={"amount": 5})
        rig.reaches("A", "approval_required")
        assert rig.bank.sent == []
        rig.decide("A", "approve")
        assert ledger.wait("A", 60).state == "completed"
        rig.decide("A", "compensate", step="pay", **{"with": {"name": "back", "payload": {"amount": -5}}})
        assert ledger.wait("A", 60).state == "compensated"
    assert rig.bank.sent == [("A:pay:v1", {"amount": 5}), ("A:back:v1", {"amount": -5})]


def test_it_takes_only_what_was_handed_to_it(rig):
    ledger = rig.refunds()
    with pytest.raises(rledger.Halted), ledger.action("old", workflow="refunds") as action:
        action.step("pay", rig.bank.pay, approval=True)
    rig.decide("old", "approve")
    rig.ledger().submit("another's", workflow="returns")
    rig.tell("published", "action.prepared", workflow="refunds", open=True)
    rig.tell("published", "action.submitted")
    ledger.work(until_idle=True)
    assert rig.bank.keys == ["published:pay:v1"]
    assert "old" in [each.action for each in ledger.due()]


def test_a_run_that_changes_nothing_is_parked_until_the_case_changes(rig):
    ledger = rig.refunds()

    @ledger.workflow("idle")
    def idle(action):
        rig.runs[action.id] += 1
        if "go" in action.provided:
            action.step("pay", rig.bank.pay)

    with rig.working(ledger):
        ledger.submit("A", workflow="idle")
        for later in "BCD":  # Each takes the runner through its list again.
            ledger.submit(later, workflow="refunds")
            ledger.wait(later, 60)
        assert rig.runs["A"] == 1
        rig.tell("A", "information.provided", fields={"go": True})
        assert ledger.wait("A", 60).state == "completed"
    assert rig.runs["A"] == 2


def test_reports_that_each_run_makes_do_not_keep_a_stuck_case_running(rig):
    ledger = rig.ledger()

    @ledger.workflow("chatty")
    def chatty(action):
        rig.runs[action.id] += 1
        action.model_calls(1)
        action.step("pay", rig.bank.pay, {"run": rig.runs[action.id]})  # It has no readback.

    rig.bank.faults = ["lost reply"]
    ledger.submit("A", workflow="chatty")
    ledger.work(until_idle=True)
    ledger.work(until_idle=True)
    assert (rig.runs["A"], len(rig.bank.sent), rig.show("A").reason) == (2, 1, "unconfirmed_attempt")


def test_a_function_that_keeps_raising_goes_to_its_owner_and_holds_up_no_other(rig):
    ledger, mended = rig.refunds(), threading.Event()

    @ledger.workflow("broken")
    def broken(action):
        rig.runs[action.id] += 1
        action.step("pay", rig.bank.pay)
        if not mended.is_set():
            raise KeyError("customer")

    ledger.submit("A", workflow="broken")
    ledger.submit("B", workflow="refunds")
    ledger.submit("C", workflow="refunds")
    ledger.work(concurrency=1, until_idle=True)
    ledger.work(until_idle=True)
    shown = rig.show("A")
    assert (shown.reason, shown.owner, rig.runs["A"]) == ("runner_gave_up", "operations", 5)
    assert "KeyError: 'customer'" in shown.why
    mended.set()
    rig.decide("A", "retry")
    ledger.work(until_idle=True)
    assert (rig.show("A").state, rig.bank.keys) == ("completed", ["A:pay:v1", "B:pay:v1", "C:pay:v1"])


@pytest.mark.parametrize("is_async", [False, True])
def test_a_function_that_exits_has_failed_like_any_other(rig, is_async):
    async def leave(action):
        sys.exit(3)

    async def work():
        async with rledger.AsyncLedger(rig.location) as ledger:
            ledger.workflow("refunds")(leave)
            working = asyncio.create_task(ledger.work(stop=(stop := asyncio.Event())))
            await asyncio.to_thread(eventually, lambda: "run.failed" in rig.types("A"))
            stop.set()
            await working

    (ledger := rig.ledger()).workflow("refunds")(lambda action: sys.exit(3))
    ledger.submit("A", workflow="refunds")
    if is_async:
        asyncio.run(work())
    else:
        with rig.working(ledger):
            eventually(lambda: "run.failed" in rig.types("A"))
    assert "3" in rig.store.case("A").entries[-1].data.message


def test_a_tools_text_is_no_success_of_a_step_that_passes_it_on(rig):
    ledger = rig.ledger()

    @ledger.tool(identity=["order"], approval=True)
    def refund(order):
        return rig.bank.pay({}, order)

    with pytest.raises(rledger.Halted, match="outcome_unknown"), ledger.action("A") as action:
        action.step("pay", lambda payload, key: refund(7))
    with ledger.action("B") as action:  # An agent may run inside a step.
        assert action.step("ask", lambda payload, key: {"said": refund(7)})["said"].startswith("Not done yet")


def test_an_outage_is_logged_once_and_the_work_goes_on_after_it(rig, caplog):
    ledger, is_down = rig.refunds(), threading.Event()
    real = ledger._connection.transport

    class Link:
        def __getattr__(self, name):
            if is_down.is_set():
                refused.append(name)
                raise rledger.Unavailable("down")
            return getattr(real, name)

    refused, ledger._connection.transport = [], Link()
    for name in range(200):
        ledger.submit(name, workflow="refunds")
    with rig.working(ledger, concurrency=2):
        eventually(lambda: rig.bank.sent)
        is_down.set()
        eventually(lambda: refused.count("fetch") >= 3)
        is_down.clear()
        eventually(lambda: len(rig.bank.sent) == 200)
    assert (len(set(rig.bank.keys)), len(caplog.records) <= 2, len(refused) < 60) == (200, True, True)


def test_a_compensation_that_the_function_leaves_undone_is_a_failure(rig):
    ledger = rig.ledger()
    pay = ledger.workflow("refunds")(lambda action: action.step("pay", rig.bank.pay))
    pay("A")
    rig.decide("A", "compensate", step="pay", **{"with": {"name": "back"}})
    with rig.working(ledger):
        eventually(lambda: "run.failed" in rig.types("A"))
    assert "did not call action.compensate('pay'" in rig.store.case("A").entries[-1].data.message
    assert rig.bank.keys == ["A:pay:v1"]


def test_work_goes_on_when_a_destination_is_resumed_or_a_restore_hold_released(rig):
    rig.store.apply_contract(f"{CONTRACT}paused = true", "ops", "test")
    with rig.working(ledger := rig.refunds()):
        ledger.submit("A", workflow="refunds")
        rig.reaches("A", "paused")
        rig.store.apply_contract(CONTRACT, "ops", "test")
        assert ledger.wait("A", 30).state == "completed"
        with rig.store.store.writing() as tx:
            restore_hold.place(tx, system_clock())
        ledger.submit("B", workflow="refunds")
        rig.refunds().work(until_idle=True)
        assert rig.bank.keys == ["A:pay:v1"]
        with rig.store.store.writing() as tx:
            restore_hold.release(tx, "the store", system_clock(), "ops")
        assert ledger.wait("B", 30).state == "completed"


def test_actions_on_one_resource_take_turns(rig):
    ledger = rig.refunds()
    for name in range(12):
        ledger.submit(name, workflow="refunds", resource="wallet")
    with rig.working(ledger):
        assert [ledger.wait(name, 60).state for name in range(12)] == ["completed"] * 12
    assert len(rig.bank.sent) == 12


def test_stopping_lets_a_call_finish_and_begins_no_other(rig):
    ledger, calling = rig.ledger(), threading.Event()

    def slow(payload, key):
        calling.set()
        assert stop.wait(60)
        return rig.bank.pay(payload, key)

    ledger.workflow("two")(lambda action: [action.step("one", slow), action.step("two", rig.bank.pay)])
    with rig.working(ledger) as stop:
        ledger.submit("A", workflow="two")
        assert calling.wait(60)
    assert (rig.bank.keys, rig.types("A")[-1]) == (["A:one:v1"], "attempt.succeeded")


def test_the_async_twin_runs_waits_and_lets_a_call_finish_when_it_is_cancelled(rig):
    async def main():
        calling, may_end = asyncio.Event(), asyncio.Event()

        async def pay(payload, key):
            if payload:
                calling.set()
                await may_end.wait()
            return rig.bank.pay(payload, key)

        async with rledger.AsyncLedger(rig.location) as ledger:

            @ledger.workflow("refunds")
            async def refund(action):
                return await action.step("pay", pay, action.input)

            assert await refund("A") == "TX-A:pay:v1"
            cursor = (await ledger.changes("now")).cursor
            working = asyncio.create_task(ledger.work())
            await ledger.submit("B", workflow="refunds")
            assert (await ledger.wait("B", 60)).state == "completed"
            assert {change.action for change in await ledger.changes(cursor)} == {"B"}
            await ledger.submit("C", workflow="refunds", input={"slow": True})
            await calling.wait()
            working.cancel()
            assert not (await asyncio.wait([working], timeout=0.1))[0]
            may_end.set()
            with pytest.raises(asyncio.CancelledError):
                await working

    asyncio.run(main())
    assert (len(rig.bank.sent), rig.show("C").state) == (3, "completed")
