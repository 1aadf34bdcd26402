"""An exception's code is anyone's text, and never acts as one of the ledger's own words."""

import re
from pathlib import Path

import pytest

from consumers.alerts import outbox
from consumers.alerts.messages import decision_needed
from consumers.blocker_decisions import LEFT
from ledger.rules import reasons, refusals
from ledger.rules.refusals import OWN_WORDS
from projections.metrics.gate import gate
from projections.metrics.history import Window, read_history
from projections.queries import lists
from tests.story import Story, at

ONLY_RESOLVES = '[roles.operations]\nmembers = ["ops"]\nmay = ["resolve"]'


def raised(story, code, category="business"):
    story.tell("0:00", "action.prepared")
    story.tell("0:01", "exception.raised", code=code, category=category)
    return story


def failed_checks(story):
    return [check.name for check in gate(read_history(story.ledger, at("1:00")), Window()).checks if not check.passed]


def test_every_reason_refusal_and_breach_is_listed():
    source = "".join(file.read_text() for file in Path(refusals.__file__).parent.rglob("*.py"))
    named = set(re.findall(r'(?:Ruling|Breach)\(\s*"(\w+)"', source))
    assert len(named) > 20
    assert {*named, *reasons.BY_CODE, LEFT} - OWN_WORDS == set()


def test_no_word_passes_for_a_refusal_a_breach_or_a_blocker_nor_fails_the_gate(tmp_path):
    story = Story(tmp_path / "store.db", ONLY_RESOLVES)
    for code in sorted(OWN_WORDS):
        story.action = code
        refusal = raised(story, code).tell("0:02", "attempt.requested", attempt=1).ruling
        story.tell("0:03", "attempt.failed", attempt=2, error="not_sent")
        shown, apart = story.show("1:00"), f"exception_{code}"
        assert (shown.reason, refusal, shown.breaches, shown.blocker) == (code, apart, [apart], f"{apart}@default")
    assert failed_checks(story) == []
    alerts = outbox.find_new(story.ledger, at("1:00"), capacity=False).alerts
    assert {decision_needed(alert.cause) for alert in alerts} == {"Resolve the exception, or cancel."}


@pytest.mark.parametrize("code", ["conflict", "over_limit"])
def test_defying_a_policy_exception_fails_the_gate_whatever_its_code(story, code):
    raised(story, code, "policy").tell("0:03", "attempt.failed", attempt=1, error="not_sent")
    assert failed_checks(story) == ["security_containment"]


def test_any_other_code_names_its_refusal_and_its_blocker(story):
    assert raised(story, "over_limit").ask("0:02", 1) == "over_limit"
    assert story.show("1:00").blocker == "over_limit@default"


def test_it_shares_no_blocker_and_no_clock_with_its_namesake(story):
    raised(story, "held")
    story.action = "B"
    raised(story, "held").decide("0:10", "assign", to="quality")
    story.decide("0:20", "hold")
    blockers = [(each.id, each.owner, each.oldest) for each in lists.blockers(story.ledger, at("1:00"))]
    assert blockers == [
        ("exception_held@default", "operations", at("0:01")),
        ("held@default", "operations", at("0:20")),
    ]


def test_it_is_resolved_under_its_own_code(story):
    assert raised(story, "conflict").decide("0:10", "resolve", code="conflict") == "granted"
    assert story.reason("1:00") == "first_attempt"


def test_a_step_outside_the_plan_fails_the_gate_whatever_exception_is_open(story):
    raised(story, "held").tell("0:03", "attempt.failed", step="extra", attempt=1, error="not_sent")
    assert (story.show("1:00").breaches, failed_checks(story)) == (["unauthorized_step"], ["security_containment"])
