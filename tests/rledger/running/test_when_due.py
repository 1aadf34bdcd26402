"""When the ledger lists an action for the runners, on a clock that the test moves."""

from contextlib import closing

import pytest

from projections.queries.runs import runs
from tests.guarding import CONTRACT
from tests.story import Story, at, event

PAY = {"name": "pay"}


@pytest.fixture
def story(location):
    story = Story(location, CONTRACT)
    with closing(story.ledger):
        story.tell("0:00", "action.prepared", workflow="refunds", open=True)
        story.tell("0:00", "action.submitted")
        yield story


def by_guard(story, time, kind, **data):
    return story.deliver(event(time, kind, data, source="rledger/worker"))


def listed(story, time, after=None):
    later, story.now = story.now, at(time)
    answer, story.now = runs(story.ledger, ["refunds"], after), later
    return answer


def waits(story, time):
    return [run.wait for run in listed(story, time).runs]


def begin(story):
    by_guard(story, "0:01", "step.added", **PAY)
    by_guard(story, "0:01", "attempt.requested", step="pay", attempt=1)


def fail(story, *times):
    for time in times:
        by_guard(story, time, "run.failed", message="KeyError: 'customer'")


def test_a_worker_gets_five_seconds_to_come_to_its_next_step(story):
    assert waits(story, "0:00") == [0]
    begin(story)
    assert waits(story, "0:02") == []
    by_guard(story, "0:03", "attempt.succeeded", step="pay", attempt=1)
    assert [waits(story, time) for time in ("0:04", "0:08")] == [[4], [0]]


def test_a_cursor_gives_what_records_and_the_clock_have_changed_and_nothing_else(story):
    first = listed(story, "0:00")
    assert (len(first.runs), first.gone) == (1, None)
    assert (listed(story, "0:01", first.cursor).runs, listed(story, "0:01", first.cursor).gone) == ([], [])
    begin(story)
    second = listed(story, "0:02", first.cursor)
    assert (second.runs, second.gone) == ([], ["A"])
    assert listed(story, "5:00", second.cursor).runs == []
    assert [run.destination for run in listed(story, "5:01", second.cursor).runs] == ["default"]
    assert listed(story, "5:01", f"{second.cursor[:-8]}00000001").gone is None


def test_the_pause_between_readbacks_grows(story):
    begin(story)
    by_guard(story, "0:02", "attempt.failed", step="pay", attempt=1, error="timeout")
    by_guard(story, "40:02", "readback.recorded", step="pay", result="pending")
    assert [len(waits(story, time)) for time in ("50:01", "50:02")] == [0, 1]


def test_failures_back_off_and_the_fifth_goes_to_a_person(story):
    pauses = []
    for time in ("0:10", "0:20", "0:30", "0:40"):
        fail(story, time, time)  # Two runners at once count as one.
        pauses += waits(story, time)
    assert (pauses, story.show("0:41").reason) == ([1, 2, 4, 8], "plan_open")
    fail(story, "0:50")
    assert (story.verdict("0:51"), waits(story, "0:51")) == (("needs_decision", "runner_gave_up", "decide"), [])
    assert "retry" in story.show("0:51").choices
    assert story.decide("1:00", "retry", new_key=True) == "nothing_to_decide"
    assert (story.decide("1:00", "retry"), waits(story, "1:00")) == ("granted", [0])


FIVE = ("1:00", "1:10", "1:20", "1:30", "1:40")


def test_runs_that_begin_and_leave_no_trace_go_to_a_person(story):
    for time in FIVE:
        by_guard(story, time, "run.started")
    assert (story.show("1:41").reason, waits(story, "1:41")[0] > 0) == ("plan_open", True)
    by_guard(story, "1:50", "run.started")
    assert (story.show("1:51").reason, waits(story, "1:51")) == ("runner_gave_up", [])
    assert "kill their process" in story.show("1:51").why


def test_a_step_that_is_done_starts_the_count_again(story):
    fail(story, "0:00")
    begin(story)
    by_guard(story, "0:02", "attempt.succeeded", step="pay", attempt=1)
    fail(story, *FIVE[:4])
    assert story.show("2:00").reason == "plan_open"


def test_retrying_the_function_does_not_lift_what_stops_a_step(story):
    begin(story)
    by_guard(story, "0:02", "attempt.failed", step="pay", attempt=1, error="policy")
    fail(story, *FIVE)
    assert (story.decide("2:00", "retry"), story.show("2:00").reason) == ("granted", "policy_denied")


def test_a_doubt_about_a_step_goes_before_a_failing_function_and_outlasts_its_retry(story):
    begin(story)
    by_guard(story, "0:02", "attempt.failed", step="pay", attempt=1, error="timeout")
    fail(story, *FIVE)
    assert (story.show("2:00").reason, waits(story, "2:00")) == ("unconfirmed_attempt", [])
    assert "KeyError: 'customer'" in story.show("2:00").why
    story.decide("2:01", "retry")
    assert story.tell("2:02", "attempt.requested", step="pay", attempt=2).ruling == "unconfirmed_attempt"


@pytest.mark.parametrize("ending", ["by another worker", "cancelled"])
def test_a_compensation_that_is_left_undone_goes_to_a_person(story, ending):
    begin(story)
    by_guard(story, "0:02", "attempt.succeeded", step="pay", attempt=1)
    story.decide("0:03", "compensate", step="pay", **{"with": {"name": "back"}})
    fail(story, *FIVE)
    assert story.show("2:00").reason == "runner_gave_up"
    if ending == "cancelled":
        assert (story.decide("2:00", "cancel"), story.show("2:01").reason) == ("granted", "effects_standing")
    else:
        assert story.tell("2:00", "attempt.requested", step="back", attempt=1).ruling == "granted"
        story.tell("2:01", "attempt.succeeded", step="back", attempt=1)
        assert story.show("2:02").state == "compensated"


def test_failures_that_come_late_do_not_open_a_closed_action(story):
    story.decide("0:01", "cancel")
    fail(story, *FIVE)
    assert story.show("2:00").state == "cancelled"
