"""Submitting an action, running one at once, and what a function can read of its steps."""

import pickle
from decimal import Decimal

import pytest

import rledger
from ledger.audit import erasing
from tests.rledger.running.rig import Rig
from tests.serving import serving


def test_submitting_again_changes_nothing_and_other_input_is_refused(location):
    with Rig(location) as rig:
        ledger = rig.refunds()
        for amount in (12.5, Decimal("12.50")):
            assert ledger.submit("A", workflow="refunds", input={"amount": amount, "to": "x"}).state == "waiting"
        with pytest.raises(rledger.Error, match="submitted with other input"):
            ledger.submit("A", workflow="refunds", input={"amount": 13, "to": "x"})
        assert rig.types("A") == ["action.prepared", "action.submitted"]
        ledger.work(until_idle=True)
        assert ledger.submit("A", workflow="refunds", input={"to": "x", "amount": 12.5}).state == "completed"
        ledger.work(until_idle=True)
        assert rig.bank.sent == [("A:pay:v1", {"amount": 12.5, "to": "x"})]


def test_an_erased_action_is_not_run_again(rig):
    ledger = rig.refunds()
    ledger.refund("A", {"amount": 1})
    erasing.erase(rig.store, "A", actor="privacy", why="asked")
    assert ledger.submit("A", workflow="refunds", input={"amount": 1}).state == "completed"
    with pytest.raises(rledger.Halted):
        ledger.refund("A", {"amount": 1})
    ledger.work(until_idle=True)
    assert (len(rig.bank.sent), rig.runs["A"]) == (1, 1)


def test_a_submission_takes_the_details_of_an_action(rig):
    ledger = rig.refunds()
    ledger.submit(1, workflow="refunds", priority="low")
    ledger.submit(2, workflow="refunds")
    ledger.submit(3, workflow="refunds", priority="high")
    ledger.submit(4, workflow="refunds")
    ledger.submit(5, workflow="refunds", not_before="2126-01-01T00:00:00Z")
    ledger.work(concurrency=1, until_idle=True)
    assert [key[0] for key in rig.bank.keys] == ["3", "2", "4", "1"]
    assert rig.show("5").reason == "scheduled"


async def an_async_function(action): ...


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        (lambda ledger: ledger.submit("A", workflow="refnds"), "no workflow 'refnds'; this ledger has 'refunds'"),
        (lambda ledger: ledger.submit("A", workflow="refunds", amount=5), "has no amount="),
        (lambda ledger: ledger.submit("A", workflow="refunds", input={1, object()}), "cannot be written as JSON"),
        (lambda ledger: ledger.submit(None, workflow="refunds"), "a string or an integer"),
        (lambda ledger: ledger.workflow("refunds")(lambda action: None), "already"),
        (lambda ledger: ledger.workflow(lambda action: None), "give the workflow a name"),
        (lambda ledger: ledger.workflow("other")(lambda: None), "takes one argument"),
        (lambda ledger: ledger.workflow("other")(an_async_function), "use rledger.AsyncLedger"),
        (lambda ledger: ledger.work(concurrency=0), "concurrency="),
        (lambda ledger: ledger.wait("A", -1), "timeout="),
    ],
)
def test_a_slip_is_one_clear_error_and_records_nothing(rig, slip, said):
    with pytest.raises(rledger.Error, match=said):
        slip(rig.refunds())
    assert not ledger_has_actions(rig)


def ledger_has_actions(rig):
    return any(not record.header.action.startswith("$") for record in rig.store.scan())


def test_a_ledger_with_no_workflow_can_submit_and_cannot_work(rig):
    web = rig.ledger()
    web.submit("A", workflow="refunds")
    with pytest.raises(rledger.Error, match="nothing to run"):
        web.work()
    with pytest.raises(rledger.Error, match="recorded under the workflow 'refunds'"):
        web.submit("A", workflow="returns")
    rig.refunds().work(until_idle=True)
    assert rig.bank.keys == ["A:pay:v1"]


def test_a_run_at_once_returns_the_result_and_the_runner_is_its_net(rig):
    ledger = rig.refunds()
    assert [ledger.refund("A", {"amount": 1}) for _ in range(2)] == ["TX-A:pay:v1"] * 2
    rig.bank.faults = [TimeoutError()]
    with pytest.raises(rledger.Halted):
        ledger.refund("B", input={"amount": 2})
    with rig.working(rig.refunds()):
        assert ledger.wait("B", 60).state == "completed"
    assert rig.bank.keys == ["A:pay:v1", "B:pay:v1"]


def test_it_all_works_through_a_server_with_a_workers_token(rig):
    with serving(rig.location) as server:
        ledger = rig.refunds(rig.ledger(server.url, token=server.token("worker", "publish")))
        ledger.workflow("a, b & c")(lambda action: action.step("pay", rig.bank.pay))
        ledger.submit("A", workflow="refunds")
        ledger.submit("B", workflow="a, b & c")
        ledger.work(until_idle=True)
        assert sorted(change.action for change in ledger.changes() if change.closed) == ["A", "B"]
        with pytest.raises(rledger.Error, match="403"):
            rig.refunds(rig.ledger(server.url, token=server.token("reader", "read"))).work()
    assert sorted(rig.bank.keys) == ["A:pay:v1", "B:pay:v1"]


def test_a_step_tells_its_state_reference_key_and_what_was_really_sent(rig):
    def run(amount):
        with rig.ledger().action("A") as action:
            try:
                action.step("pay", rig.bank.pay, {"amount": amount})
                action.step("mail", rig.bank.pay, approval=True)
            except rledger.Halted:
                pass
            return dict(action.steps)

    rig.bank.faults = [rledger.Failed("invalid")]
    refused = {"reference": None, "key": "A:pay:v1", "payload": {"amount": 5}, "attempts": 1}
    assert run(5) == {"pay": rledger.Step(state="needs_decision", reason="rejected_input", **refused)}
    rig.decide("A", "amend", step="pay", fields={"amount": 4})
    with rig.ledger().action("A") as action:
        assert action.steps["pay"] == rledger.Step(state="ready", reason="safe_retry", **refused)
    paid = run(6)["pay"]
    assert (paid.state, paid.reference, [(paid.key, paid.payload)]) == ("confirmed", "TX-A:pay:v2", rig.bank.sent)
    rig.decide("A", "skip", step="mail")
    assert (run(6)["mail"].state, run(6)["mail"].attempts) == ("skipped", 0)


@pytest.mark.parametrize(
    ("choice", "fields"), [("reject", {}), ("cancel", {}), ("hold", {}), ("request_information", {"needs": ["po"]})]
)
def test_a_halt_carries_the_reason_of_the_person_who_caused_it(rig, choice, fields):
    ledger = rig.refunds(approval=True)
    with pytest.raises(rledger.Halted) as waiting:
        ledger.refund("A")
    rig.decide("A", choice, "bought elsewhere", **fields)
    rig.decide("A", "classify", "for the report", cause="fraud")
    with pytest.raises(rledger.Halted, match=f"{choice} by ann: bought elsewhere") as halted:
        ledger.refund("A")
    assert waiting.value.decision is None
    decision = pickle.loads(pickle.dumps(halted.value)).decision
    assert decision == rledger.Decision(choice=choice, actor="ann", reason="bought elsewhere")


def test_an_earlier_approval_is_not_given_as_the_reason_of_a_timeout(rig):
    ledger = rig.refunds(approval=True, readback=None)
    with pytest.raises(rledger.Halted):
        ledger.refund("A")
    rig.decide("A", "approve")
    rig.bank.faults = ["lost reply"]
    with pytest.raises(rledger.Halted) as halted:
        ledger.refund("A")
    assert (halted.value.verdict.state, halted.value.decision) == ("outcome_unknown", None)
