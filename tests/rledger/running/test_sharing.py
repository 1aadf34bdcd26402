"""Several runners on one store, and several destinations in one runner."""

import threading
from collections import Counter
from contextlib import ExitStack, suppress

from tests.consumers.kafka.installation import eventually
from tests.rledger.running.rig import Rig


def test_three_runners_share_a_backlog_with_little_waste(location):
    with Rig(location) as rig, ExitStack() as runners:
        names, ledger, by_runner = range(300), rig.ledger(), Counter()
        for name in names:
            ledger.submit(name, workflow="refunds")
        for runner in range(3):

            def pay(payload, key, runner=runner):
                by_runner[runner] += 1
                return rig.bank.pay(payload, key)

            def refund(action, pay=pay):
                rig.runs[action.id] += 1
                action.step("pay", pay)

            (own := rig.ledger()).workflow("refunds")(refund)
            runners.enter_context(rig.working(own, concurrency=4))
        assert {ledger.wait(name, 120).state for name in names} == {"completed"}
    assert (len(rig.bank.keys), len(set(rig.bank.keys)), len(by_runner)) == (300, 300, 3)
    assert rig.runs.total() < 300 * 1.3


def test_as_many_calls_overlap_as_concurrency_says(rig):
    ledger, together = rig.ledger(), threading.Barrier(4, timeout=60)
    ledger.workflow("refunds")(lambda action: action.step("pay", lambda payload, key: f"{key} {together.wait()}"))
    for name in range(8):
        ledger.submit(name, workflow="refunds")
    ledger.work(concurrency=4, until_idle=True)
    assert {rig.show(str(name)).state for name in range(8)} == {"completed"}


def test_a_destination_that_hangs_starves_no_other_and_gets_no_more_than_its_share(rig):
    ledger, hanging, answers = rig.ledger(), [], threading.Event()

    def hang(payload, key):
        hanging.append(key)
        assert answers.wait(120)
        return rig.bank.pay(payload, key)

    @ledger.workflow("refunds")
    def refund(action):
        with suppress(BaseException):  # Even so, a run that was set aside must not go on to another destination.
            return action.step("pay", hang if action.input == "slow" else rig.bank.pay, to=action.input)
        return action.step("instead", rig.bank.pay, to="other")

    for name in range(20):
        ledger.submit(f"slow/{name}", workflow="refunds", input="slow")
    ledger.submit("fast", workflow="refunds", input="fast")
    with rig.working(ledger, concurrency=2):
        try:
            assert ledger.wait("fast", 60).state == "completed"
            assert (len(hanging), rig.bank.keys) == (2, ["fast:pay:v1"])
        finally:
            answers.set()
        eventually(lambda: len(rig.bank.sent) == 21)
    assert all(key.endswith(":pay:v1") for key in rig.bank.keys)


def test_a_workflow_that_hangs_before_any_step_starves_no_other(rig):
    ledger, answers = rig.refunds(), threading.Event()
    ledger.workflow("slow")(lambda action: (rig.runs.update(["slow"]), answers.wait(120)))
    for name in range(10):
        ledger.submit(name, workflow="slow")
    with rig.working(ledger, concurrency=2):
        try:
            eventually(lambda: rig.runs["slow"] == 2)
            ledger.submit("A", workflow="refunds")
            assert (ledger.wait("A", 60).state, rig.runs["slow"]) == ("completed", 2)
        finally:
            answers.set()
