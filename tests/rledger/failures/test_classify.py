"""`classify=` has the first word on a call's exception or result."""

import asyncio

import pytest

import rledger
from tests.guarding import LEASE, Shop
from tests.rledger.loopback import recorded_failure, run, run_async

both_guards = pytest.mark.parametrize("runner", [run, run_async])


def ending_with(outcome):
    def call(payload, key):
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return call


@both_guards
@pytest.mark.parametrize("outcome", [KeyError("declined"), {"status": "declined"}], ids=["raised", "returned"])
@pytest.mark.parametrize(
    ("answer", "recorded"),
    [
        (rledger.Failed("invalid"), ("invalid", None, None, None)),
        (rledger.Failed(status=424), (None, 424, "unknown", None)),
        (rledger.Pending(), ("pending", None, "unknown", None)),
    ],
)
def test_its_answer_is_recorded(world, runner, outcome, answer, recorded):
    seen = []
    runner(world, ending_with(outcome), classify=lambda given: seen.append(given) or answer)
    assert (recorded_failure(world), seen) == (recorded, [outcome])


@both_guards
@pytest.mark.parametrize(
    ("outcome", "state"),
    [("P-1", "completed"), (TimeoutError(), "outcome_unknown"), ({"isError": True}, "outcome_unknown")],
)
def test_none_leaves_the_reading_to_the_guard(world, runner, outcome, state):
    runner(world, ending_with(outcome), classify=lambda _: None)
    assert world.show().state == state


def raises_failed(outcome):
    raise rledger.Failed("not_sent")


@both_guards
@pytest.mark.parametrize("outcome", ["P-1", rledger.Failed("not_sent")])
@pytest.mark.parametrize(
    ("classify", "fault"),
    [(lambda _: 1 / 0, "raised ZeroDivisionError"), (raises_failed, "raised Failed"), (lambda _: False, "a bool")],
)
def test_a_fault_in_it_leaves_the_outcome_unknown(world, runner, outcome, classify, fault):
    with pytest.raises(rledger.Error, match=f"must return a Failed, Pending.. or None, and it .*{fault}"):
        runner(world, ending_with(outcome), classify=classify)
    assert (recorded_failure(world), world.show().state) == (("unknown", None, "unknown", None), "outcome_unknown")


async def declined(outcome):
    return rledger.Failed("invalid")


def test_the_async_guard_awaits_it(world):
    assert run_async(world, ending_with("P-1"), classify=declined).error == "invalid"


@pytest.mark.parametrize(("classify", "message"), [(declined, "use rledger.AsyncLedger"), ("no", "must be a function")])
def test_one_that_cannot_run_is_refused_before_the_call(world, classify, message):
    shop = Shop(world)
    with pytest.raises(rledger.Error, match=message):
        world.step(shop, classify=classify)
    assert shop.calls == []


def test_it_is_not_asked_about_a_call_that_the_guard_prevented(world):
    def slow_grant(send, body):
        reply = send(body)
        world.sleep(LEASE if b"attempt.requested" in body else 0)
        return reply

    world.on_turn = slow_grant
    assert run(world, ending_with("P-1"), classify=lambda _: rledger.Failed("invalid")).error == "not_sent"


@pytest.mark.parametrize("awaited", [False, True])
def test_a_compensation_takes_one_too(world, awaited):
    with world.guard().action("A", seal=False) as action:
        action.step("pay", Shop(world).call)
    world.decide("compensate", step="pay", **{"with": {"name": "refund", "payload": {}}})
    options = {"call": ending_with({"status": "queued"}), "classify": lambda _: rledger.Pending()}

    async def main():
        async with world.guard(rledger.AsyncLedger).action("A") as action:
            await action.compensate("pay", **options)

    with pytest.raises(rledger.Halted), world.guard().action("A") as action:
        asyncio.run(main()) if awaited else action.compensate("pay", **options)
    assert recorded_failure(world) == ("pending", None, "unknown", None)
