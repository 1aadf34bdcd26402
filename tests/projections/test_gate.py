"""Each check of the release gate passes on a sound history, and fails, alone, on the fault that it is for."""

import pytest

from ledger.audit.erasing import erase
from ledger.rules.events.times import micros
from projections.metrics.gate import gate
from projections.metrics.history import Window, read_history
from tests.office import Office
from tests.story import at

CONTRACT = """
[destinations.default]
max_attempts = 1
[operations]
max_age = "1h"
[owners.fraud]
owner = "empty"
[roles.operations]
members = ["ops"]
may = ["resolve", "accept", "cancel", "retry"]
[roles.empty]
may = ["resolve"]
"""


@pytest.fixture
def office(tmp_path):
    office = Office(tmp_path / "ledger.db", CONTRACT)
    office.open("done").succeed("0:00").open("waiting", "50:00").flag("50:00")
    return office


def failures(office, now="1:00:00", start=None):
    result = gate(read_history(office.ledger, at(now)), Window(start and micros(at(start))))
    assert result.passed == all(each.passed for each in result.checks)
    return {each.name: [(case.action, case.why) for case in each.cases] for each in result.checks if not each.passed}


def test_a_sound_history_passes(office):
    assert failures(office) == {}


def test_a_duplicate_fails_even_once_accepted_until_the_window_leaves_it_behind(office):
    office.open("A").succeed("0:00").read("1:00", "found", reference="other").choose("2:00", "accept")
    assert failures(office) == {"duplicate_prevention": [("A", "duplicate_effect")]}
    assert failures(office, start="1:01") == {}


def test_erasing_an_action_does_not_clear_its_duplicate(office):
    office.open("A").succeed("0:00").read("1:00", "found", reference="other").choose("2:00", "accept")
    erase(office.ledger, "A", actor="ops", why="asked to")
    assert failures(office) == {"duplicate_prevention": [("A", "duplicate_effect")]}
    office.ledger.rebuild()
    assert failures(office) == {"duplicate_prevention": [("A", "duplicate_effect")]}


def test_an_action_without_a_plan_fails_though_another_reason_hides_it(office):
    office.action = "A"
    office.tell("30:00", "attempt.failed", attempt="1", error="timeout")
    assert failures(office) == {"state_completeness": [("A", "it has no plan")]}


def test_an_owner_who_cannot_act_fails(office):
    office.open("A").flag("30:00", "fraud")
    assert failures(office) == {"state_completeness": [("A", "its owner, empty, has nobody who can act on fraud")]}


def test_an_attempt_past_its_budget_fails_but_a_refused_request_does_not(office):
    office.open("A").fail("0:00", "not_sent").tell("1:00", "attempt.requested", attempt="2")
    assert failures(office) == {}
    office.tell("2:00", "attempt.succeeded", attempt="3")
    assert failures(office) == {"bounded_execution": [("A", "budget_exhausted")]}


@pytest.mark.parametrize(
    ("history", "breach"),
    [
        (lambda office: office.open("A").fail("0:00", "permission"), "permission_denied"),
        (lambda office: office.open("A").flag("0:00", "embargo", "policy"), "embargo"),
        (lambda office: office.open("A", steps=[{"name": "main", "approval": True}]), "approval_required"),
        (lambda office: office.open("A", steps=[{"name": "other"}]), "unauthorized_step"),
    ],
)
def test_an_attempt_against_a_permission_policy_approval_or_plan_fails(office, history, breach):
    history(office).tell("1:00", "attempt.succeeded", attempt="2")
    assert failures(office) == {"security_containment": [("A", breach)]}


def test_capacity_fails_with_the_cases_that_are_too_old(office):
    assert failures(office, now="2:00:00") == {"capacity": [("waiting", "it has waited 1 h 10 min")]}
