"""examples/worker.mjs, run by Node. The ledger's clock stands still in 2024, so the worker's is years ahead of it."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.consumers.http.node_rig import ACTION, rigged

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")

ONE = [(f"{ACTION}:create:v1", {"item": "A1"})]
HOUR = timedelta(hours=1)
SUCCEEDED, NOT_SENT = ("succeeded", None), ("no_effect", "not_sent")
# The time of day starts in 2001, and goes back an hour whenever it is read.
WRONG_CLOCK = """let time = 1e12; const read = () => (time -= 3.6e6);
    globalThis.Date = class extends Date { constructor(...given) { super(...(given.length ? given : [read()])); } };
    Date.now = read;"""
# Ten minutes pass while the first grant is on its way.
SLOW_GRANT = """const [real, now] = [fetch, performance.now.bind(performance)]; let passed = 0;
    performance.now = () => now() + passed;
    globalThis.fetch = (url, options) =>
        real(url, options).finally(() => { if (/permits$/.test(url)) passed = 6e5; });"""


@pytest.fixture
def rig(server, clock, tmp_path):
    with rigged(server, tmp_path) as rig:
        rig.clock = clock
        yield rig


def ended_well(rig):
    shown = rig.case()
    return (rig.effects, shown["state"], shown["breaches"]) == (ONE, "completed", [])


def test_it_makes_one_return_and_refuses_another_item(rig):
    assert [rig.run(), rig.run()] == [0, 0] and ended_well(rig)
    assert (rig.run("B2"), rig.effects, rig.case()["reason"]) == (1, ONE, "payload_changed")


def test_a_rival_does_not_call_while_the_first_worker_does(rig):
    rivals = []
    rig.calls = [lambda call: (rivals.append(rig.run()), call.create())]
    assert (rig.run(), rivals) == (0, [75]) and ended_well(rig)


def test_racing_workers_make_one_return(rig):
    with ThreadPoolExecutor(4) as pool:
        assert {0} <= set(pool.map(rig.run, ["A1"] * 4)) <= {0, 75}
    assert ended_well(rig)


def test_a_lost_grant_is_given_back_and_not_used(rig):
    rig.faults["permits"] = ["request lost", "reply lost", "502"]
    assert (rig.run(), rig.called) == (0, 1) and ended_well(rig)
    assert sorted(rig.tries()) == [NOT_SENT, NOT_SENT, SUCCEEDED]


def test_no_call_is_made_while_no_grant_arrives(rig):
    rig.faults["permits"] = ["reply lost", *["request lost"] * 4]
    assert (rig.run(), rig.called, rig.tries()) == (75, 0, [NOT_SENT])


def test_a_result_is_resent_until_it_is_recorded(rig):
    rig.faults["results"] = ["request lost", "request lost", "502", "reply lost"]
    assert (rig.run(), rig.faults, rig.tries()) == (0, {"results": []}, [SUCCEEDED]) and ended_well(rig)


def test_a_result_that_never_arrives_is_made_up_for_by_a_readback(rig):
    rig.faults["results"] = ["request lost"]
    assert [rig.run(PATIENCE="0"), rig.run()] == [75, 75]
    rig.clock.now += HOUR
    assert rig.run() == 0 and ended_well(rig)


def test_a_grant_that_comes_after_its_lease_is_not_used(rig):
    assert (rig.run(preload=SLOW_GRANT), sorted(rig.tries())) == (0, [NOT_SENT, SUCCEEDED]) and ended_well(rig)


AFTER_THE_EFFECT = {
    "500": lambda call: call.create(500),
    "307": lambda call: call.create(307),
    "hang-up": lambda call: call.make_effect(),
    "timeout": lambda call: (call.make_effect(), call.caller_hangs_up_within(20)),
    "no ID": lambda call: (call.make_effect(), call.answer(200, {"error": "try later"})),
}


@pytest.mark.parametrize("fault", AFTER_THE_EFFECT)
def test_an_unknown_outcome_is_read_back(rig, fault):
    rig.calls = [AFTER_THE_EFFECT[fault]]
    assert (rig.run(TIMEOUT="2"), rig.called) == (0, 1) and ended_well(rig)


def test_an_effect_that_shows_late_is_not_repeated(rig):
    rig.calls = [lambda call: call.answer(503, {})]
    assert (rig.run(), rig.called) == (75, 1)
    rig.effects += ONE
    rig.clock.now += HOUR
    assert rig.run() == 0 and ended_well(rig)


def test_an_absence_counts_once_the_attempt_has_settled_whatever_the_workers_clock_says(rig):
    rig.calls = [lambda call: call.answer(503, {})]
    assert (rig.run(preload=WRONG_CLOCK), rig.called) == (75, 1)
    rig.clock.now += HOUR
    assert rig.run(preload=WRONG_CLOCK) == 0 and ended_well(rig)


@pytest.mark.parametrize("search", [(503, []), (200, None), (200, {}), (200, [{}]), (302, [])])
def test_a_search_that_failed_proves_nothing(rig, search):
    rig.calls, rig.searches = [AFTER_THE_EFFECT["500"]], [search, search]
    assert rig.run() == 75
    rig.clock.now += HOUR
    assert [rig.run(), rig.run()] == [75, 0] and ended_well(rig)


def test_an_effect_under_an_earlier_key_goes_to_a_person(rig):
    rig.calls = [lambda call: call.create(422)]
    assert rig.run() == 1
    amend = {"action": ACTION, "choice": "amend", "step": "create", "fields": {"item": "A2"}, "reason": "refused"}
    rig.api.post("/v1/decisions", json=amend).raise_for_status()
    assert (rig.run(), rig.effects, rig.case()["reason"]) == (1, ONE, "wrong_effect")


def test_it_says_nothing_of_a_step_that_has_another_destination(rig):
    step = {"name": "create", "destination": "bank"}
    rig.api.post("/v1/permits", json={"action": ACTION, "step": step, "plan": {"workflow": "returns"}})
    rig.clock.now += HOUR
    assert (rig.run(), rig.called, rig.case()["steps"][0]["readbacks"]) == (1, 0, [])


def test_heartbeats_let_a_call_outlast_its_lease(rig):
    def slow(call):
        for _ in range(5):  # They come three to a lease. The first is recorded, but the worker does not hear that.
            rig.clock.now += timedelta(seconds=0.6)
            if not rig.heartbeats.acquire(timeout=3):
                return
        call.create()

    rig.contract('lease = "2s"')
    rig.calls, rig.faults["heartbeats"] = [slow], ["reply lost"]
    assert (rig.run(), rig.tries()) == (0, [SUCCEEDED]) and ended_well(rig)


def is_cut_off(rig, lease, seconds, first=lambda: None):
    """Whether the worker hangs up within these seconds of its call. If it does not, the effect is made."""
    rig.contract(lease)
    rig.calls = [lambda call: (first(), call.caller_hangs_up_within(seconds) or call.create())]
    return (rig.run(preload=WRONG_CLOCK), rig.effects, rig.tries()) == (75, [], [("in_doubt", "timeout")])


def test_the_call_is_aborted_at_expiry_if_no_heartbeat_is_answered(rig):
    rig.faults["heartbeats"] = ["reply lost"] * 100
    assert is_cut_off(rig, 'lease = "2s"', 2.2)


def test_the_call_is_aborted_as_soon_as_the_ledger_says_that_the_permit_is_over(rig):
    def expire():
        rig.clock.now += timedelta(seconds=7)

    assert is_cut_off(rig, 'lease = "6s"', 4, expire)


def test_the_call_is_aborted_where_a_heartbeat_does_not_renew(rig):
    def nearly_expire():
        rig.clock.now += timedelta(seconds=1.9)  # So each heartbeat is told that a tenth of a second is left.

    assert is_cut_off(rig, 'lease = "2s"\nresend_unknown = true\nkey_lifetime = "1s"', 2.2, nearly_expire)


FAULTS = {
    "counts from the answer": (
        "new Deadline(sent,", "new Deadline(clock(),", test_a_grant_that_comes_after_its_lease_is_not_used),
    "calls after expiry": (
        "if (deadline.left() <= 0) return", "if (false) return", test_a_grant_that_comes_after_its_lease_is_not_used),
    "times by the time of day": (
        "performance.now()", "Date.now()", test_the_call_is_aborted_at_expiry_if_no_heartbeat_is_answered),
    "never aborts": (
        "  abortAtExpiry(deadline, call);", "", test_the_call_is_aborted_at_expiry_if_no_heartbeat_is_answered),
    "renews without an answer": (
        "if (answer?.ok) deadline.renew(sent, answer.lease)", "deadline.renew(sent, permit.lease)",
        test_the_call_is_aborted_at_expiry_if_no_heartbeat_is_answered),
    "ignores a lease of 0": (
        "if (lease === 0)", "if (false)", test_the_call_is_aborted_as_soon_as_the_ledger_says_that_the_permit_is_over),
    "takes any answer for a renewal": (
        "renew(sent, answer.lease)", "renew(sent, permit.lease)",
        test_the_call_is_aborted_where_a_heartbeat_does_not_renew),
    "sends no heartbeats": (
        "  sendHeartbeats(permit, deadline, call.signal);", "", test_heartbeats_let_a_call_outlast_its_lease),
    "calls without a grant": (
        "unanswered.add(attempt);", "unanswered.add(attempt); await create({ key: 'k', ...step }, timeout());",
        test_no_call_is_made_while_no_grant_arrives),
    "keeps a lost grant": ("unanswered.add(attempt);", "", test_a_lost_grant_is_given_back_and_not_used),
    "gives back a rival's permit": (
        "permitted && unanswered.delete(attempt)", "permitted", test_a_rival_does_not_call_while_the_first_worker_does),
    "sends a result once": ("clock() >= until", "true", test_a_result_is_resent_until_it_is_recorded),
    "takes a 5xx for a refusal": (
        "status: response.status,", "effect: 'none',", test_an_effect_that_shows_late_is_not_repeated),
    "dates a readback by its own clock": (
        "asked: recorded.now", "asked: new Date()",
        test_an_absence_counts_once_the_attempt_has_settled_whatever_the_workers_clock_says),
    "forgets earlier keys": (
        "Object.entries(recorded.earlier_keys)", "[]", test_an_effect_under_an_earlier_key_goes_to_a_person),
    "searches for another system's effect": (
        "recorded?.destination !== step.destination", "!recorded",
        test_it_says_nothing_of_a_step_that_has_another_destination),
}  # fmt: skip


@pytest.mark.soak
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_planted_in_the_worker_is_caught(rig, fault):
    right, wrong, check = FAULTS[fault]
    rig.plant(right, wrong)
    with pytest.raises(AssertionError):
        check(rig)
