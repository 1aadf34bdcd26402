"""`not_before`, on an action and on a retry."""

from datetime import timedelta

import pytest

import rledger
from ledger.rules.events.times import parse_time
from projections.queries import lists
from tests.cli.running import Shell
from tests.story import event

WEEK = timedelta(days=7)
WHO = ("--actor", "ops", "--reason", "it is back")


def refused(payload, key):
    raise rledger.Failed("permission")


@pytest.mark.parametrize("declared", [False, True])
def test_next_weeks_charge_that_is_recorded_ahead(firm, declared):
    controls = {"not_before": firm.story.now + WEEK} if declared else None
    firm.send("C", "action.prepared", steps=[{"name": "pay", "payload": {"cents": 9}}], controls=controls)
    charged = []
    for _ in range(8):
        for action in firm.due_now():
            firm.pay(action, None)
        charged.append(len(firm.bank.paid))
        assert lists.queue(firm.ledger, firm.story.now) == []
        firm.sleep(86_400)
    assert charged == ([0] * 7 + [1] if declared else [1] * 8)


def test_the_guard_halts_until_then_and_a_missed_run_shows(firm):
    start = firm.story.now + WEEK
    halted = firm.pay("C", not_before=start, wait=60)
    assert (halted.reason, halted.not_before, firm.bank.paid) == ("scheduled", start, [])
    assert firm.choose("C", "retry") == "nothing_to_decide"
    queued = [len(lists.queue(firm.ledger, start + timedelta(minutes=minutes))) for minutes in (-1, 59, 61)]
    assert queued == [0, 0, 1]


def test_an_open_plan_with_no_step_is_neither_due_nor_stalled(firm):
    firm.send("C", "action.prepared", open=True, controls={"not_before": firm.story.now + WEEK})
    firm.sleep(86_400)
    assert (firm.case("C").reason, firm.case("C").stalled, firm.due_now()) == ("scheduled", False, [])
    firm.sleep(7 * 86_400)
    assert firm.due_now() == ["C"]


def test_a_backdated_plan_does_not_remove_it_unseen(firm):
    firm.sleep(60)
    firm.send("A", "action.prepared", controls={"not_before": firm.story.now + WEEK})
    assert firm.story.deliver(event("0:00", "action.prepared")).verdict.reason == "plan_changed"


def test_it_can_be_approved_ahead_and_undone_ahead(firm):
    assert firm.pay("C", not_before=firm.story.now + WEEK, approval=True).reason == "approval_required"
    assert (firm.choose("C", "approve"), firm.pay("C").reason) == ("granted", "scheduled")
    firm.send("C", "attempt.succeeded", step="pay", attempt="early")
    firm.choose("C", "compensate", step="pay", **{"with": {"name": "refund"}})
    assert (firm.case("C").breaches, firm.case("C").next) == (["scheduled"], "attempt")


def test_a_retry_can_be_put_off_and_brought_forward(firm):
    firm.pay("A", call=refused)
    assert firm.choose("A", "retry", controls={"not_before": firm.story.now + WEEK}) == "granted"
    assert (firm.pay("A").reason, firm.due_now()) == ("scheduled", [])
    assert (firm.choose("A", "retry"), firm.pay("A")) == ("granted", "TX-1")


def test_a_bulk_retry_is_spread_evenly(firm):
    for number in range(4):
        firm.pay(f"N-{number}", call=refused)
    shell, blocker = Shell(firm.location), ("--blocker", "permission_denied@default")
    seen = shell.json("blockers", "show", blocker[1])["seen"]
    start = "2126-01-01T00:00:00Z"
    shell("decide", "retry", *blocker, "--seen", seen, "--spread", "20m", "--not-before", start, *WHO)
    waits = [parse_time(each["not_before"]) - parse_time(start) for each in shell.json("list")]
    assert waits == [timedelta(minutes=minutes) for minutes in (0, 5, 10, 15)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("A retry --spread 10m", "--spread goes with --blocker"),
        ("retry --blocker x --spread 10", "is no duration"),
        ("cancel --blocker x --spread 10m", "--spread goes with retry"),
        ("A retry --not-before tomorrow", "RFC 3339"),
    ],
)
def test_a_slip_decides_nothing(tmp_path, words, message):
    assert message in Shell(tmp_path / "none.db")("decide", *words.split(), *WHO, status=2).stderr
