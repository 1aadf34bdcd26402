"""A recorded step that is given again with another payload."""

import pytest

from projections.case.replay import replay
from projections.queries.search import with_breach
from tests.story import at

PAYMENT = {"effect": "payment"}


def rerun(story, time, amount):
    return story.tell(time, "step.rerun", payload={"amount": amount}).ruling


def others(story):
    return [payload["amount"] for payload in story.show("9:00").steps[0].other_payloads]


@pytest.mark.parametrize(("effect", "breaches"), [("payment", ["payload_changed"]), ("record", [])])
def test_it_is_recorded_once_and_changes_no_verdict(story, effect, breaches):
    story.plan(step={"effect": effect}).succeeded()
    assert [rerun(story, "1:00", amount) for amount in (73, 73.0, 40)] == ["recorded", "duplicate", "duplicate"]
    assert (story.reason("9:00"), others(story), story.show("9:00").breaches) == ("confirmed", [73], breaches)
    assert with_breach(story.ledger) == ({"A"} if breaches else set())
    assert replay(story.ledger, "A", at("9:00")).records[-1].breaches == breaches


def test_a_step_added_again_counts_too_unless_it_gives_no_payload(story):
    story.tell("0:00", "action.prepared", open=True)
    for second, payload in enumerate([{"amount": 40}, {"amount": 40}, None, {"amount": 73}, {"amount": 73}]):
        story.tell(f"0:1{second}", "step.added", name="main", payload=payload, **PAYMENT)
    assert (others(story), story.show("9:00").breaches) == ([73], ["payload_changed"])
    assert with_breach(story.ledger) == {"A"}


def test_no_payload_that_the_step_has_had_is_another(story):
    story.plan(step=PAYMENT)
    for time, amount in (("1:00", 41), ("2:00", 42)):
        assert story.decide(time, "amend", fields={"amount": amount}) == "granted"
    assert [rerun(story, "3:00", amount) for amount in (40, 41, 42)] == ["duplicate"] * 3
    story.tell("3:00", "step.added", name="main", payload={"amount": 40})
    assert (others(story), story.show("9:00").breaches) == ([], [])


def test_amending_to_the_other_payload_takes_it_off_the_page_and_keeps_the_breach(story):
    rerun(story.plan(step=PAYMENT), "1:00", 73)
    story.decide("2:00", "amend", fields={"amount": 73})
    assert (others(story), story.show("9:00").breaches) == ([], ["payload_changed"])


def test_the_first_one_makes_an_approval_stale_and_later_ones_do_not(story):
    rerun(story.plan("vault"), "1:00", 73)
    assert story.decide("2:00", "approve", seen=1) == "stale"
    rerun(story, "3:00", 74)
    assert story.decide("4:00", "approve", seen=3) == "granted"
    assert story.tell("5:00", "attempt.requested", attempt=1).permit.payload == {"amount": 40}
