"""Owners and their clocks, the queue, blockers, and what a new contract does to them."""

import pytest

from projections.queries import lists
from tests.story import at


def holder(story, time):
    """The rules' answer, which the projection must give too."""
    shown, [row] = story.show(time), lists.list_actions(story.ledger, at(time), action=story.action)
    assert (row.owner, row.due, row.reason, row.blocker) == (shown.owner, shown.due, shown.reason, shown.blocker)
    return shown.owner, shown.due


def queued(story, time):
    return [row.action for row in lists.queue(story.ledger, at(time))]


def test_a_case_goes_from_owner_to_backup_to_escalation_and_is_then_reviewed(story):
    story.plan().timed_out().read("20:00", "pending")
    assert [holder(story, time) for time in ("30:39", "30:40", "1:00:40", "1:30:40")] == [
        ("payments", at("30:40")),
        ("duty", at("1:00:40")),
        ("board", at("1:30:40")),
        ("board", at("2:00:40")),
    ]


def test_the_clock_starts_when_the_lease_ends_with_no_job_running(story):
    story.plan().ask("0:00", 1)
    assert (queued(story, "4:59"), queued(story, "5:00")) == ([], ["A"])
    assert [holder(story, "4:59"), holder(story, "5:00")] == [("payments", at("5:00")), ("payments", at("35:00"))]


def test_a_late_fact_starts_the_clock_when_it_was_learnt(story):
    story.plan().tell("50:00", "note.added", actor="ops", text="still here")
    story.tell("0:10", "exception.raised", code="odd", category="business")
    assert holder(story, "51:00") == ("operations", at("4:50:00"))


@pytest.mark.parametrize(("away", "owner"), [(["payments"], "duty"), (["payments", "duty", "board"], "board")])
def test_an_owner_who_is_away_is_passed_over(story, contract, away, owner):
    story.plan().timed_out().apply(f"{contract}[operations]\naway = {away}")
    assert holder(story, "1:00") == (owner, at("30:40"))


def test_assign_restarts_the_clock_but_not_the_age_and_ends_with_the_reason(story):
    story.plan().timed_out().decide("20:00", "assign", to="night shift")
    assert (holder(story, "49:00"), story.show("49:00").since) == (("night shift", at("50:00")), at("0:40"))
    assert holder(story, "50:00")[0] == "duty"
    assert holder(story.read("51:00", "inconclusive"), "52:00") == ("payments", at("1:21:00"))


def test_escalate_hands_over_now(story):
    story.plan().timed_out().decide("1:00", "escalate")
    assert holder(story, "1:01") == ("board", at("31:00"))


def test_a_closed_action_has_no_owner(story):
    assert holder(story.plan().succeeded(), "1:00") == (None, None)


def test_an_action_that_nobody_moves_is_stalled(story):
    story.plan().tell("10:00", "note.added", actor="ops", text="soon")
    assert (queued(story, "1:09:59"), queued(story, "1:10:00")) == ([], ["A"])
    assert story.show("1:10:00").blocker == "first_attempt@default"


def test_heartbeats_do_not_keep_an_endless_attempt_out_of_the_queue(story):
    story.plan().ask("0:00", 1)
    for minute in range(4, 60, 4):
        story.tell(f"{minute}:00", "attempt.heartbeat", attempt=1)
    assert (queued(story, "59:59"), queued(story, "1:00:00"), story.reason("1:00:00")) == ([], ["A"], "attempt_running")


def test_the_queue_puts_harm_first_then_priority_raised_by_waiting_then_age(story):
    for story.action, priority, time in [
        ("old low", "low", "0:01"),
        ("high", "high", "4:00:00"),
        ("new", "normal", "3:00:00"),
    ]:
        story.plan(priority=priority).tell(time, "exception.raised", code="odd", category="business")
    story.action = "harm"
    story.plan(priority="low").read("4:00:00", "mismatch")
    assert queued(story, "4:00:00") == ["harm", "high", "new", "old low"]
    assert queued(story, "4:00:01") == ["harm", "high", "old low", "new"]


def test_blockers_group_by_destination_or_workflow_and_take_the_oldest_cases_clock(story):
    for story.action, time in [("one", "2:00"), ("two", "1:00")]:
        story.plan(workflow=story.action).tell(time, "attempt.failed", attempt=1, status=401)
    story.action = "three"
    story.plan("vault", workflow="payouts")
    blockers = lists.blockers(story.ledger, at("4:01:30"))
    assert [(each.id, each.count, each.oldest, each.owner) for each in blockers] == [
        ("approval_required@payouts", 1, at("0:00"), "duty"),
        ("permission_denied@shop", 2, at("1:00"), "duty"),
    ]


def test_a_new_contract_changes_open_actions_from_then_and_leaves_closed_ones(story):
    story.action = "closed"
    story.plan("frozen").tell("0:10", "attempt.succeeded", attempt=1)
    story.action = "open"
    story.plan("frozen").now = at("72:00:00")
    story.apply("[destinations.frozen]\nverify = true")
    assert (story.reason("72:00:01"), story.show("72:00:01").since) == ("first_attempt", at("72:00:00"))
    assert (holder(story, "72:00:01")[1], queued(story, "72:00:01")) == (at("73:00:00"), [])
    story.action = "closed"
    assert (story.ask("72:00:00", 2), story.reason("73:00:00")) == ("already_done", "confirmed")
    story.tell("72:00:00", "note.added", actor="ops", text="a new record")
    assert story.reason("73:00:00") == "unverified"


def test_the_timeline_keeps_what_the_clock_brought_and_late_facts_only_add_to_it(story):
    story.plan().ask("0:10", 1)
    story.tell("9:00", "note.added", actor="ops", text="silent")
    story.tell("0:20", "attempt.succeeded", attempt=1)
    assert [(span.start, span.by, span.verdict.reason) for span in story.ledger.case("A").spans] == [
        (at("0:00"), "record", "first_attempt"),
        (at("0:10"), "record", "attempt_running"),
        (at("5:10"), "clock", "unconfirmed_attempt"),
        (at("9:00"), "record", "confirmed"),
    ]


def test_a_plan_that_comes_late_moves_the_case_to_its_destinations_blocker_on_the_timeline(story):
    story.tell("0:10", "attempt.failed", attempt=1, error="timeout")
    assert [span.destination for span in story.plan().ledger.case("A").spans] == ["default", "shop"]


def test_a_refused_request_does_not_move_the_clock_that_a_new_contract_started(story, contract):
    story.plan("crm").now = at("10:00:00")
    story.apply(f"{contract}[destinations.crm]\napproval = true")
    story.now = at("10:01:00")
    assert story.ask("10:01:00", 1) == "approval_required"
    assert holder(story, "10:02:00") == ("operations", at("14:00:00"))
