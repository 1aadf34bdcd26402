"""Each metric on a history that is small enough to work out on paper."""

from datetime import timedelta

import pytest

from projections.metrics.capacity import pause_expansion
from projections.metrics.figures import Ratio, Spread, duration, number, percent
from projections.metrics.gate import gate
from projections.metrics.history import Window, read_history
from projections.metrics.measures import measure
from tests.office import AUTHORITATIVE, Office, ratio
from tests.story import at

ROLES = """
[owners.default]
owner = "desk"
backup = "shift"
escalate_to = "head"
[roles.desk]
members = ["ops"]
may = ["resolve", "assign", "escalate"]
[roles.shift]
members = ["night"]
may = ["assign", "hold"]
[roles.head]
members = ["chief"]
may = ["resolve", "retry"]
"""


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path / "ledger.db", AUTHORITATIVE)


def test_an_empty_store_has_null_ratios_and_no_load(location):
    measured = Office(location).measure("0:00")
    assert (measured["actions"], measured["backlog"], measured["oldest_open_seconds"]) == (0, 0, None)
    assert measured["review_rate"] == {"value": None, "of": 0, "total": 0}
    assert measured["time_to_decision"] == {"p50": None, "p90": None, "max": None, "count": 0}
    assert (measured["staff_hours_per_day"], measured["pause_expansion"]) == (0.0, False)


def test_the_cohort_includes_from_and_excludes_to(office):
    office.open("before", "0:59").succeed("1:30")
    office.open("first", "1:00").succeed("3:00")
    office.open("held", "1:30").flag("1:31")
    office.open("after", "2:00")
    measured = office.measure("4:00", "1:00", "2:00")
    assert (measured["actions"], measured["by_state"]) == (2, {"completed": 1, "needs_decision": 1})


def test_a_timeout_that_a_worker_clears_is_an_exception_and_no_review(office):
    office.open("clean").succeed("0:01")
    office.open("timeout").fail("0:01", "timeout").read("0:30", "found")
    office.open("twice").flag("0:01").choose("0:02", "resolve").flag("0:03").choose("0:04", "resolve").succeed("0:05")
    office.open("by-hand").fail("0:01", "timeout").choose("9:00", "confirm_done")
    measured = office.measure("48:00:00", "0:00", "48:00:00")
    assert (measured["exceptions_per_day"], measured["reviews_per_day"]) == (4 / 2, 3 / 2)
    assert measured["review_rate"] == ratio(2, 4)


def test_one_episode_lasts_through_a_change_of_reason_and_keeps_its_first_cause(office):
    office.open("A").fail("0:00", "timeout").read("10:00", "inconclusive").choose("20:00", "confirm_done")
    [pattern] = office.measure("1:00:00")["patterns"]
    assert (pattern["cause"], pattern["episodes"], pattern["seconds"]) == ("unconfirmed_attempt@default", 1, 1200)


def test_an_open_window_counts_whole_days_of_history(office):
    office.open("A").flag("0:00")
    assert office.measure("0:10")["reviews_per_day"] == 1
    office.open("B", "30:00:00").flag("30:00:00")
    assert office.measure("900:00:00")["days"] == 2
    assert office.measure("96:00:00", start="24:00:00")["reviews_per_day"] == 1 / 3
    assert office.measure("96:00:00", end="24:00:00")["reviews_per_day"] == 1


@pytest.mark.parametrize(("start", "end"), [(None, None), (-4, None), (-4, 3), (0, 30), (None, 30), (-30, 30)])
def test_no_rate_is_divided_by_days_before_the_first_record_or_still_to_come(tmp_path, start, end):
    office = Office(tmp_path / "ledger.db", "[operations]\nstaff_hours_per_day = 1")
    for hour in 0, 24, 48:
        office.open(f"A{hour}", f"{hour}:00:00").flag(f"{hour}:00:00").choose(f"{hour}:30:00", "cancel", minutes=120)
    start, end = (None if day is None else at("0:00") + timedelta(days=day) for day in (start, end))
    now = at("72:00:00")
    measured = measure(office.ledger, now, start=start, end=end)
    assert (measured.days, measured.exceptions_per_day, measured.staff_hours_per_day) == (3, 1, 2)
    assert not gate(read_history(office.ledger, now), Window.between(start, end)).passed
    assert pause_expansion(office.ledger, now).reasons == measured.pause_reasons


def test_handling_minutes_are_reported_work_and_never_elapsed_time(office):
    office.open("A").flag("0:00").choose("1:00", "assign", to="desk", minutes=2).choose(
        "5:00:00", "resolve", minutes=10
    )
    office.succeed("5:00:01").open("B").flag("0:00")
    assert office.decide("1:00", "release", minutes=99) == "nothing_to_decide"
    office.choose("2:00", "cancel", minutes=4)
    office.open("silent").flag("0:00").choose("9:00:00", "cancel")
    measured = office.measure("24:00:00")
    assert (measured["handling_minutes"], measured["staff_hours_per_day"]) == ((12 + 4) / 2, 3 * 8 / 60)


def test_staff_hours_are_unknown_while_no_decision_reports_minutes(office):
    assert office.open("A").flag("0:00").measure("1:00")["staff_hours_per_day"] is None


def test_backlog_and_age_by_priority_survive_an_assignment(office):
    office.open("old", priority="low").flag("0:00").choose("50:00", "assign", to="desk")
    office.open("new", priority="high").flag("40:00")
    office.open("gone").flag("0:00").choose("1:00", "cancel")
    measured = office.measure("1:00:00")
    assert (measured["backlog"], measured["oldest_open_seconds"]) == (2, 3600)
    assert {name: tuple(each.values()) for name, each in measured["by_priority"].items()} == {
        "critical": (0, None),
        "high": (1, 1200),
        "normal": (0, None),
        "low": (1, 3600),
    }


def test_the_clock_alone_begins_an_episode_and_a_late_result_takes_it_back(location):
    office = Office(location).open("A")
    office.tell("1:00", "attempt.requested", attempt="1")
    assert office.measure("5:59")["backlog"] == 0
    lapsed = office.measure("7:00")
    assert (lapsed["backlog"], lapsed["oldest_open_seconds"], lapsed["unknown_outcomes"]["open"]) == (1, 60, 1)
    office.tell("2:00", "attempt.succeeded", attempt="1")
    assert office.measure("7:00")["exceptions_per_day"] == 0


def test_the_clock_alone_turns_a_stall_into_a_review(office):
    office.open("A", deadline=at("3:00:00"))
    stalled, late = office.measure("2:00:00"), office.measure("4:00:00")
    assert (stalled["exceptions_per_day"], stalled["reviews_per_day"]) == (1, 0)
    assert (late["exceptions_per_day"], late["reviews_per_day"], late["oldest_open_seconds"]) == (1, 1, 3 * 3600)


def test_an_earlier_clock_hides_no_record(office):
    measured = office.open("A", "10:00").flag("20:00").measure("0:00")
    assert (measured["actions"], measured["backlog"], measured["oldest_open_seconds"]) == (1, 1, 0)


def test_a_new_contract_ends_an_episode_when_it_is_applied(tmp_path):
    office = Office(tmp_path / "ledger.db", "[destinations.default]\nverify = true").open("A").succeed("0:00")
    office.now = at("10:00")
    office.apply("")
    measured = office.measure("20:00")
    assert (measured["backlog"], measured["by_state"], measured["patterns"][0]["seconds"]) == (0, {"completed": 1}, 600)


@pytest.mark.parametrize(
    ("limits", "reasons"),
    [
        ('max_open = 2\nmax_age = "1h"\nstaff_hours_per_day = 1.5', []),
        ("max_open = 1", ["the backlog is 2, and the limit is 1 (max_open)"]),
        ('max_age = "59m"', ["the oldest case has waited 1 h, and the limit is 59 min (max_age)"]),
        ("staff_hours_per_day = 1", ["reviews take 1.5 staff hours a day, and the limit is 1 (staff_hours_per_day)"]),
    ],
)
def test_expansion_pauses_once_a_limit_is_passed(location, limits, reasons):
    office = Office(location, f"[operations]\n{limits}")
    office.open("A").flag("0:00").open("B").flag("1:00").open("C").flag("0:00").choose("1:00", "cancel", minutes=30)
    measured, pause = office.measure("1:00:00"), pause_expansion(office.ledger, at("1:00:00"))
    assert (measured["pause_expansion"], measured["pause_reasons"]) == (bool(reasons), reasons)
    assert (pause.value, pause.reasons) == (bool(reasons), reasons)


def test_alerts_judge_staff_hours_by_the_last_week(tmp_path):
    office = Office(tmp_path / "ledger.db", "[operations]\nstaff_hours_per_day = 1.9")
    office.open("old").flag("0:00").choose("1:00", "cancel", minutes=1)
    office.open("new", "2400:00:00").flag("2400:00:00").choose("2400:01:00", "cancel", minutes=14 * 60)
    assert not office.measure("2401:00:00")["pause_expansion"]
    assert "take 2 staff hours" in pause_expansion(office.ledger, at("2401:00:00")).reasons[0]
    assert not pause_expansion(office.ledger, at("2600:00:00")).value


def test_time_to_decision_is_by_nearest_rank_and_ignores_handing_on(office):
    for minutes in range(1, 11):
        office.open(f"A{minutes}").flag("0:00").choose("0:10", "assign", to="desk").choose(f"{minutes}:00", "cancel")
    office.open("waiting").flag("0:00").choose("0:10", "classify", cause="x")
    measured = office.measure("1:00:00")
    assert measured["time_to_decision"] == {"p50": 300, "p90": 540, "max": 600, "count": 10}
    assert measured["undecided"] == 1


def test_a_decision_that_begins_a_review_does_not_resolve_it(office):
    office.open("A", steps=[{"name": "a"}, {"name": "b"}]).succeed("0:00", step="a")
    office.choose("1:00", "cancel", minutes=1).choose("4:00", "accept", minutes=2)
    measured = office.measure("5:00")
    assert (measured["time_to_decision"]["max"], measured["handling_minutes"]) == (180, 3)


def test_the_target_is_the_first_respond_within(office):
    office.open("in-time").flag("0:00").choose("4:00:00", "cancel")
    office.open("informed").flag("0:00", category="invalid", needs=["iban"])
    office.tell("1:00:00", "information.provided", fields={"iban": "X"})
    office.succeed("1:00:01")
    office.open("passed-on").flag("0:00").choose("3:00:00", "assign", to="desk").choose("4:00:01", "cancel")
    office.open("overdue").flag("0:00")
    office.open("has-time", "3:00:00").flag("3:00:00")
    assert office.measure("5:00:00")["target_met"] == ratio(2, 4)


def test_a_successful_return_is_completed_and_unharmed(office):
    office.open("clean").succeed("0:01")
    office.open("returned").fail("0:01", "timeout").read("0:02", "found")
    office.open("cancelled").flag("0:00").choose("1:00", "cancel")
    office.open("wrong").fail("0:01", "timeout").read("0:02", "mismatch").choose("1:00", "accept")
    office.open("open").flag("0:00")
    assert office.measure("2:00")["successful_return_rate"] == ratio(1, 3)


def test_one_outage_is_no_recurrence_but_its_return_within_30_days_is(office):
    def outage(name, hour, cases):
        for case in range(cases):
            office.open(f"{name}{case}", f"{hour}:00:00").fail(f"{hour}:0{case}:00", "permission")
            office.choose(f"{hour + 1}:00:00", "cancel")

    outage("first", 0, 5)
    assert office.measure("2:00:00")["recurrence_rate"] == ratio(0, 5)
    outage("again", 1 + 30 * 24, 1)
    outage("much-later", 3 + 60 * 24, 2)
    assert office.measure("2000:00:00")["recurrence_rate"] == ratio(1, 8)
    assert office.measure("2000:00:00", start="2:00:00")["recurrence_rate"] == ratio(1, 3)


def test_a_blocker_counts_as_closed_even_where_it_was_not_the_first_cause(office):
    office.open("A").flag("0:00", "first").flag("0:01", "second").choose("1:00", "resolve").choose("2:00", "cancel")
    office.open("B", "3:00").flag("3:00", "second")
    assert office.measure("4:00")["recurrence_rate"] == ratio(1, 2)


def test_escalation_comes_by_decision_or_by_the_clock(office):
    office.open("decided").flag("0:00").choose("1:00", "escalate").choose("2:00", "cancel")
    office.open("late").flag("0:00").choose("8:00:01", "cancel")
    office.open("just-in-time").flag("0:00").choose("7:59:59", "cancel")
    office.open("restarted").flag("0:00").choose("7:00:00", "assign", to="desk")
    assert office.measure("14:59:59")["escalation_rate"] == ratio(2, 4)
    assert office.measure("15:00:00")["escalation_rate"] == ratio(3, 4)


def test_an_absent_backup_brings_escalation_forward(tmp_path):
    office = Office(tmp_path / "ledger.db", ROLES + '[operations]\naway = ["shift"]').open("A").flag("0:00")
    assert [office.measure(now)["escalation_rate"]["of"] for now in ("3:59:59", "4:00:00")] == [0, 1]


def test_a_complete_trail_has_an_answer_and_then_a_result(office):
    office.open("closed").flag("0:00").choose("1:00", "cancel")
    office.open("result", steps=[{"name": "a"}, {"name": "b"}]).flag("0:00", category="invalid", needs=["iban"])
    office.tell("1:00", "information.provided", fields={"iban": "X"})
    office.succeed("2:00", step="a")
    office.open("no-result").flag("0:00").choose("1:00", "resolve")
    office.open("no-answer").fail("0:00", "timeout").read("8:00", "inconclusive").read("9:00", "found")
    office.open("not-ended").flag("0:00")
    assert office.measure("10:00")["complete_trail_rate"] == ratio(2, 4)


def test_rerouted_takes_two_handovers(office):
    office.open("once").flag("0:00").choose("1:00", "assign", to="x").choose("3:00", "cancel")
    office.open("twice").flag("0:00").choose("1:00", "assign", to="x").choose("2:00", "escalate").choose(
        "3:00", "cancel"
    )
    office.open("open").flag("0:00").choose("1:00", "assign", to="x").choose("2:00", "assign", to="y")
    assert office.measure("4:00")["rerouted_rate"] == ratio(1, 2)


@pytest.mark.parametrize(("now", "unowned"), [("1:00", 1), ("4:00:00", 2), ("8:00:00", 0), ("12:00:00", 2)])
def test_unowned_follows_the_owner_of_the_hour(tmp_path, now, unowned):
    """The desk may resolve and not retry, the shift may do neither, and the head both, until the third period ends."""
    office = Office(tmp_path / "ledger.db", ROLES)
    office.open("exception").flag("0:00").open("denied").fail("0:00", "permission")
    office.open("no-review").fail("0:00", "timeout")
    assert office.measure(now)["unowned"] == unowned


def test_acceptance_compares_the_first_resolving_decision_with_the_recommendation(office):
    office.open("yes").flag("0:00", recommendation="resolve").choose("0:30", "escalate").choose("1:00", "resolve")
    office.open("no").flag("0:00", recommendation="resolve").choose("1:00", "reject")
    office.open("unadvised").flag("0:00").choose("1:00", "resolve")
    office.open("undecided").flag("0:00", recommendation="resolve")
    assert office.measure("2:00")["acceptance_rate"] == ratio(1, 2)


def test_retry_amplification_counts_attempts_over_attempted_steps(office):
    office.open("A", steps=[{"name": name} for name in "abc"]).succeed("0:00", step="a")
    office.fail("0:01", "not_sent", step="b").fail("1:00", "not_sent", "2", step="b")
    office.tell("1:01", "attempt.requested", attempt="refused", step="b")
    office.succeed("2:00", step="b")
    assert office.measure("3:00")["retry_amplification"] == ratio(4, 2)


def test_unknown_outcomes_by_how_they_ended(office):
    office.open("found").fail("0:00", "timeout").read("0:10", "found")
    office.open("absent").fail("0:00", "timeout").read("0:10", "absent").read("7:00", "absent")
    office.open("person").fail("0:00", "timeout").choose("8:00", "confirm_absent")
    office.open("open").fail("0:00", "timeout")
    office.open("twice").fail("0:00", "timeout").read("7:00", "absent").fail("8:00", "timeout", "2").read(
        "8:20", "found"
    )
    office.open("clean").fail("0:00", "not_sent")
    assert office.measure("10:00")["unknown_outcomes"] == {
        "count": 5,
        "found": 2,
        "absent": 1,
        "person": 1,
        "open": 1,
        "seconds": {"p50": 440, "p90": 600, "max": 600, "count": 5},
    }


def test_two_steps_in_doubt_at_once_both_count(office):
    office.open("A", steps=[{"name": "a"}, {"name": "b", "after": []}])
    office.fail("0:00", "timeout", step="a").fail("0:10", "timeout", step="b").read("0:30", "found", step="b")
    unknown = office.measure("1:00")["unknown_outcomes"]
    assert (unknown["found"], unknown["open"], unknown["seconds"]["p50"], unknown["seconds"]["max"]) == (1, 1, 20, 60)


def test_duplicates_breaches_and_refusals_count_when_they_happened(location):
    office = Office(location).open("A").fail("0:00", "timeout")
    office.tell("1:00", "attempt.requested", attempt="2")
    office.tell("1:01", "attempt.succeeded", attempt="3", reference="x")
    office.read("1:02", "found", references=["x", "y"]).choose("1:03", "accept")
    office.tell("1:04", "attempt.requested", attempt="4")
    assert office.decide("1:05", "release") == "nothing_to_decide"
    for measured in office.measure("9:00"), office.measure("9:00", start="1:00"):
        assert (measured["duplicate_effects"], measured["breaches"]) == (1, {"blind_retry": 1})
        assert measured["permits_refused"] == {"already_done": 1, "unconfirmed_attempt": 1}
    before = office.measure("9:00", end="1:00")
    assert (before["duplicate_effects"], before["breaches"], before["permits_refused"]) == (0, {}, {})


def test_reopened_and_compensated_are_shares_of_what_closed(office):
    office.open("stays").succeed("0:00")
    office.open("reopened").succeed("0:00").read("9:00", "mismatch")
    office.open("undone").succeed("0:00").choose("1:00", "compensate", **{"with": {"name": "undo"}})
    office.succeed("2:00", step="undo").open("never-closed")
    measured = office.measure("10:00")
    assert (measured["reopened_rate"], measured["compensated_rate"]) == (ratio(2, 3), ratio(1, 3))


def test_a_pattern_gathers_what_is_known_of_a_cause(location):
    office = Office(location)
    for action, effect, fields in ("A", "record", {"sku": 2, "size": 1}), ("B", "payment", {"sku": 3}):
        office.open(action, steps=[{"name": "main", "destination": "erp", "effect": effect}]).fail("0:00", "invalid")
        office.choose("0:30", "classify", cause="guess").choose("1:00", "amend", fields=fields, minutes=5)
        office.succeed("2:00").choose("3:00", "classify", cause="old catalogue")
    office.tell("4:00", "review.recorded", actor="ops", follow_up="Check the SKU first")
    office.open("C", steps=[{"name": "main", "destination": "erp"}]).fail("0:00", "invalid")
    assert office.measure("10:00")["patterns"] == [
        {
            "cause": "rejected_input@erp",
            "episodes": 3,
            "reviews": 3,
            "open": 1,
            "seconds": 720,
            "minutes": 10,
            "effect": "payment",
            "labels": {"old catalogue": 2},
            "amended": {"sku": 2, "size": 1},
            "follow_ups": ["Check the SKU first"],
        }
    ]


def test_incident_reviews_share_only_the_answers_given(office):
    for action, answers in ("A", {"expected": True, "contained": True}), ("B", {"expected": False}), ("C", None):
        office.open(action).flag("0:00").choose("1:00", "resolve")
        if answers:
            office.tell("2:00", "review.recorded", actor="ops", **answers)
    office.action = "B"
    office.flag("3:00").choose("4:00", "cancel").open("open").flag("0:00")
    held = office.measure("5:00")["incident_reviews"]
    assert (held["count"], held["unreviewed"]) == (2, 2)
    answers = [held["answers"][name] for name in ("expected", "contained", "detectable")]
    assert answers == [ratio(1, 2), ratio(1, 1), ratio(0, 0)]


@pytest.mark.parametrize(
    ("by", "groups"),
    [
        ("workflow", {"invoices": (1, 1), "returns": (2, 1)}),
        ("destination", {"bank": (1, 1), "erp": (2, 1)}),
        ("reason", {"limit": (1, 1), "permission_denied": (1, 1)}),
        ("category", {"business": (1, 1), "policy": (1, 1)}),
    ],
)
def test_groups_have_their_own_actions_and_backlog(office, by, groups):
    erp, bank = [{"name": "main", "destination": "erp"}], [{"name": "main", "destination": "bank"}]
    office.open("A", workflow="returns", steps=erp).succeed("0:00")
    office.open("B", workflow="returns", steps=erp).flag("0:00")
    office.open("C", workflow="invoices", steps=bank).fail("0:00", "permission")
    measured = office.measure("1:00", by=by)
    assert {name: (each["actions"], each["backlog"]) for name, each in measured["groups"].items()} == groups
    assert measured["actions"] == 3


def test_no_measure_names_an_actor(office):
    office.open("A").flag("0:00").choose("1:00", "assign", actor="first-actor", to="second-actor")
    office.tell("2:00", "review.recorded", actor="third-actor", follow_up="Raise the limit")
    assert "-actor" not in str(office.measure("3:00", by="reason"))


def test_figures_as_people_read_them():
    assert [duration(each) for each in (0, 0.25, 59, 60, 3_661, 180_000)] == [
        *("0 s", "0.2 s", "59 s", "1 min", "1 h 1 min", "2 d 2 h")
    ]
    assert [number(each) for each in (0, 0.004, 8.0, 8.126, 20.94, 200_000)] == [
        *("0", "0.004", "8", "8.13", "20.9", "200,000")
    ]
    assert [percent(Ratio.between(of, 10_000)) for of in (0, 1, 600, 9_999, 10_000)] == [
        *("0%", "<0.1%", "6%", ">99.9%", "100%")
    ]
    assert Spread.over([3, 1, 2]) == Spread(2, 3, 3, 3)
