"""One step: it follows the verdict, and the destination counts the effects."""

import pickle
from concurrent.futures import Future
from datetime import timedelta
from decimal import Decimal
from uuid import UUID

import pytest

import rledger
from rledger._wire import new_event
from tests.guarding import CONTRACT, LEASE, SETTLE, Shop
from tests.story import START

HOUR = 3600


def test_a_step_is_called_once_and_a_rerun_records_nothing(world):
    shop = Shop(world)
    assert [world.step(shop, {"item": "A1"}) for _ in range(2)] == ["P-1", "P-1"]
    assert shop.calls == [({"item": "A1"}, "A:pay:v1")]
    assert world.types() == ["action.prepared", "step.added", "attempt.requested", "attempt.succeeded", "action.sealed"]
    assert world.show().state == "completed"


def test_a_one_step_action_takes_three_commits(world):
    writes = []
    world.on_turn = lambda send, body: writes.append(b'"events"' in body) or send(body)
    world.step(Shop(world))
    assert writes == [False, True, True, True]


@pytest.mark.parametrize(
    ("result", "again", "references"),
    [
        ("P-1", "P-1", ["P-1"]),
        (7, 7, ["7"]),
        (0, 0, ["0"]),
        (UUID(int=1), str(UUID(int=1)), [str(UUID(int=1))]),
        (True, True, []),
        (False, False, []),
        (None, None, []),
        ({"id": 1, "rate": 0.1, "sum": Decimal("12.50")}, {"id": 1, "rate": 0.1, "sum": Decimal("12.50")}, []),
        ("", "", []),
        ("two\nlines", "two\nlines", []),
        ("x" * 300, "x" * 300, []),
        pytest.param("x" * 2**21, None, [], id="too large"),
        pytest.param("x" * 2**23, None, [], id="far too large"),
        ("\ud800", None, []),
        (object(), None, []),
        (float("nan"), None, []),
    ],
)
def test_whatever_a_call_returns_its_success_is_recorded(world, result, again, references):
    shop = Shop(world)
    shop.call = lambda payload, key: result
    assert world.step(shop) is result
    assert repr(world.step(shop)) == repr(again)
    shown = world.show()
    assert (shown.state, shown.steps[0].references, shown.steps[0].attempts) == ("completed", references, 1)


def test_a_lost_response_is_read_back_without_any_wait(world):
    shop = Shop(world, "lost_response")
    assert (world.step(shop), len(shop.calls)) == ("P-1", 1)


def test_a_late_commit_is_waited_for(world):
    shop = Shop(world, "late_commit")
    assert (world.step(shop, wait=HOUR), len(shop.calls), shop.asked) == ("P-1", 1, 2)


def test_a_lost_request_is_retried_only_once_it_has_settled(world):
    shop = Shop(world, "lost_request")
    assert (world.step(shop, wait=HOUR), len(shop.calls)) == ("P-1", 2)
    assert shop.effects[0][1] >= LEASE + SETTLE
    assert world.show().breaches == []


def test_a_wait_that_is_too_short_halts_at_once_and_says_when_to_come_back(world):
    shop = Shop(world, "lost_request")
    halted = world.halt(shop, wait=30)
    assert (halted.verdict.reason, halted.verdict.next) == ("unconfirmed_attempt", "reconcile")
    assert abs(halted.not_before - START - timedelta(seconds=LEASE + SETTLE)) < timedelta(seconds=1)
    assert isinstance(halted.__cause__, TimeoutError)
    assert world.seconds < 1
    assert vars(pickle.loads(pickle.dumps(halted))) == vars(halted)
    world.sleep(halted.retry_in)
    assert (world.step(shop), len(shop.calls)) == ("P-1", 2)


def test_without_a_readback_an_unknown_outcome_is_never_retried(world):
    shop = Shop(world, "lost_request")
    world.halt(shop, readback=None, wait=HOUR)
    world.sleep(HOUR)
    halted = world.halt(shop, readback=None, wait=HOUR)
    assert (halted.verdict.state, halted.retry_in, len(shop.calls)) == ("outcome_unknown", None, 1)


def test_a_best_effort_absent_is_left_to_a_person(world):
    world.story.apply("")
    shop = Shop(world, "lost_request")
    halted = world.halt(shop, wait=HOUR)
    assert (halted.verdict.reason, halted.retry_in, len(shop.calls)) == ("cannot_verify", None, 1)
    world.decide("confirm_absent", step="pay")
    assert (world.step(shop), len(shop.effects)) == ("P-1", 1)


@pytest.mark.parametrize("reference", ["P-9", None])
def test_a_step_that_a_person_confirmed_returns_their_reference(world, reference):
    shop = Shop(world, "lost_response")
    world.halt(shop, readback=None)
    world.decide("confirm_done", step="pay", reference=reference)
    assert (world.step(shop), len(shop.calls)) == (reference, 1)


def test_it_asks_before_a_retry_even_after_a_failure_that_claims_no_effect(world):
    shop = Shop(world)
    write = shop.call

    def misjudged(payload, key):
        write(payload, key)
        raise rledger.Failed("not_sent")

    shop.call = misjudged
    world.halt(shop)
    world.sleep(60)
    assert (world.step(shop, wait=HOUR), len(shop.effects)) == ("P-1", 1)


def test_retry_after_is_honoured_and_the_budget_ends_the_retries(world):
    shop = Shop(world, *[rledger.Failed(status=429, retry_after=100)] * 5)
    assert world.halt(shop, wait=HOUR).verdict.reason == "budget_exhausted"
    assert (len(shop.calls), shop.asked, int(world.seconds)) == (3, 2, 200)


def test_with_no_wait_a_run_calls_once_even_if_there_is_no_backoff(world):
    world.story.apply(CONTRACT + 'backoff = "0s"')
    shop = Shop(world, rledger.Failed("not_sent"))
    assert (world.halt(shop).retry_in, len(shop.calls)) == (0, 1)


def test_a_failure_that_cannot_be_read_is_recorded_as_unknown(world):
    shop = Shop(world, rledger.Failed("not_sent", status="soon"))
    assert world.halt(shop).verdict.state == "outcome_unknown"
    assert world.show().dead_letters == []


def test_a_readback_is_dated_before_it_asks(world):
    """Dated by its answer, this slow `absent` would rule out a write that landed while it was on its way."""
    shop = Shop(world, "late_commit")

    def slow(payload, key):
        seen = shop.find(payload, key)
        world.sleep(LEASE + SETTLE + 5)
        return seen

    assert (world.step(shop, readback=slow, wait=HOUR), len(shop.effects)) == ("P-1", 1)


def test_a_readback_that_fails_is_inconclusive(world):
    def lazy(payload, key):
        yield from ()
        raise ConnectionError

    shop = Shop(world, "lost_request")
    assert world.halt(shop, readback=lazy, wait=HOUR).verdict.reason == "cannot_verify"
    assert [asked.result for asked in world.show().steps[0].readbacks] == ["inconclusive"] * 2


@pytest.mark.parametrize(
    "answer", [None, False, True, "", "P-1", {}, {"id": 1}, [None], [{"id": 1}], [""], rledger.Found([])]
)
def test_a_readback_that_answers_something_else_rules_nothing_out(world, answer):
    shop = Shop(world, "lost_response")
    with pytest.raises(rledger.Error, match=r"a readback returns|may not be empty"):
        world.step(shop, readback=lambda payload, key: answer, wait=HOUR)
    assert (world.show().steps[0].readbacks, len(shop.calls)) == ([], 1)


def test_pending_work_is_waited_for(world):
    answers = iter([rledger.Pending(), rledger.Pending(), rledger.Found(["P-1"], observed={"sum": 12.5})])
    shop = Shop(world, "lost_response")
    assert world.step(shop, {"sum": Decimal("12.50")}, readback=lambda *_: next(answers), wait=HOUR) == "P-1"
    assert len(shop.calls) == 1


@pytest.mark.parametrize(
    ("answer", "reason"),
    [(rledger.Found(["P-1"], observed={"sum": 13}), "wrong_effect"), (["P-1", "P-2"], "duplicate_effect")],
)
def test_an_effect_that_is_not_the_planned_one_halts(world, answer, reason):
    assert world.halt(Shop(world, "lost_response"), {"sum": 12}, readback=lambda *_: answer).verdict.reason == reason


def test_at_a_verify_destination_a_success_counts_once_it_is_found(world):
    world.story.apply(CONTRACT + "verify = true")
    shop = Shop(world)
    assert world.halt(shop, readback=None).verdict.reason == "unverified"
    assert (world.step(shop), len(shop.calls), shop.asked) == ("P-1", 1, 1)


def test_a_resend_uses_the_same_key(world):
    world.story.apply('[destinations.default]\nlookup = "none"\nresend_unknown = true\nkey_lifetime = "1d"')
    shop = Shop(world, "lost_request")
    world.step(shop, readback=None, wait=60)
    assert [key for _, key in shop.calls] == ["A:pay:v1"] * 2


def test_the_recorded_payload_is_sent_whatever_a_rerun_gives(world):
    shop = Shop(world, rledger.Failed("not_sent"))
    world.halt(shop, {"text": "first"})
    world.step(shop, {"text": "second"}, wait=60)
    assert [payload for payload, _ in shop.calls] == [{"text": "first"}] * 2
    assert world.types().count("step.added") == 1


def test_an_amended_payload_is_sent_under_its_new_key(world):
    shop = Shop(world, rledger.Failed("invalid"))
    assert world.halt(shop, {"sum": Decimal(5), "rate": 0.5}).verdict.reason == "rejected_input"
    world.decide("amend", step="pay", fields={"sum": 6, "rate": Decimal("0.250")})
    world.step(shop, {"sum": Decimal(5), "rate": 0.5})
    assert repr(shop.calls[1]) == repr(({"sum": Decimal(6), "rate": 0.25}, "A:pay:v2"))


def test_a_payload_keeps_every_digit_and_each_number_its_type(world):
    payload = {"a": Decimal("12.50"), "b": Decimal("0.1"), "c": 0.1, "d": 2**70, "e": [1e20, Decimal(3), True, 1.0]}
    payload |= {"f": Decimal("0.12345678901234567890123456789012345"), "g": None}
    shop = Shop(world)
    world.step(shop, payload)
    assert repr(shop.calls[0][0]) == repr(payload)
    assert str(world.show().steps[0].payload["a"]) == "12.50"


def test_approval_comes_before_the_call_and_a_skipped_step_returns_none(world):
    shop = Shop(world)
    assert world.halt(shop, approval=True, wait=HOUR).verdict.reason == "approval_required"
    world.decide("skip", step="pay")
    assert (world.step(shop), shop.calls, world.show().state) == (None, [], "completed")


def test_a_second_worker_halts_while_the_first_is_calling(world):
    first, second, halts = Shop(world), Shop(world), []
    first.call = lambda payload, key: halts.append(world.halt(second, wait=5)) or "P-1"
    world.step(first)
    assert (halts[0].verdict.reason, second.calls, second.asked) == ("attempt_running", [], 0)


def test_a_worker_that_loses_the_race_for_a_new_action_adds_no_rival_plan(world):
    loser = Shop(world)
    with world.guard().action("A") as action:
        world.step(Shop(world), {"by": "winner"})
        assert action.step("pay", loser.call, {"by": "loser"}) == "P-1"
    assert (loser.calls, world.types()[5:]) == ([], ["step.rerun"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"effect": "payement"}, "payement"),
        ({"to": ""}, "may not be empty"),
        ({"wait": -1}, "number of seconds"),
        ({"wait": "30s"}, "number of seconds"),
        ({"readback": ["P-1"]}, "must be functions"),
        ({"payload": ["A1"]}, "JSON object"),
        ({"payload": {"sum": float("inf")}}, "not a number"),
        ({"payload": {"sum": Decimal("NaN")}}, "not a number"),
        ({"payload": {"file": object()}}, "cannot be written as JSON"),
        ({"payload": {"text": "x" * 2**20}}, "limit"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_called_or_recorded(world, options, message):
    shop = Shop(world)
    with pytest.raises(rledger.Error, match=message):
        world.step(shop, **options)
    assert shop.calls == []
    assert [record.header.action for record in world.story.ledger.scan()] == ["$contract"]


def test_a_rerun_may_not_name_another_destination(world):
    shop = Shop(world, rledger.Failed("not_sent"))
    world.halt(shop, to="bank")
    with pytest.raises(rledger.Error, match="recorded with to='bank'"):
        world.step(shop, to="mail", wait=60)
    assert len(shop.calls) == 1


def test_a_match_without_a_reference_confirms_the_step(world):
    assert world.step(Shop(world, "lost_response"), readback=lambda *_: rledger.Found()) is None
    assert world.show().state == "completed"


@pytest.mark.parametrize(
    ("returned", "reason"), [(rledger.Failed("invalid"), "rejected_input"), (TimeoutError(), "unconfirmed_attempt")]
)
def test_an_exception_that_is_returned_is_no_success(world, returned, reason):
    shop = Shop(world)
    shop.call = lambda *_: returned
    assert world.halt(shop).verdict.reason == reason


def test_work_handed_to_another_thread_is_never_taken_for_done(world):
    shop = Shop(world)
    shop.call = lambda *_: Future()
    with pytest.raises(rledger.Error, match="returned a Future"):
        world.step(shop)
    assert world.show().state == "outcome_unknown"


def test_an_async_function_is_never_taken_for_done(world):
    async def pay(payload, key):
        raise AssertionError

    shop = Shop(world)
    for shop.call, message in ((pay, "use rledger.AsyncLedger"), (lambda *both: pay(*both), "returned a coroutine")):
        with pytest.raises(rledger.Error, match=message):
            world.step(shop)
    assert "attempt.succeeded" not in world.types()


def test_an_events_id_is_a_random_uuid():
    ids = {new_event("note.added").id for _ in range(200)}
    assert len(ids) == 200
    assert all(str(UUID(each, version=4)) == each for each in ids)
