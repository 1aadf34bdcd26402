"""Statements that lack an effect, readbacks that were misread, and references that were mistyped."""

import pytest

MARCH = {"file": "march.csv", "sha256": "5f" * 32}
REFUND = {"with": {"name": "refund", "destination": "shop"}}


@pytest.mark.parametrize("destination", ["shop", "mail"])
def test_a_statement_that_lacks_a_success_is_named_until_the_effect_is_found(story, destination):
    shown = story.plan(destination).succeeded().read("10:00", "missing", statement=MARCH).show("10:00")
    assert shown.reason == "evidence_conflict" and "the statement 'march.csv' lacks it" in shown.why
    assert story.read("11:00", "found").reason("11:00") == "confirmed"


def test_missing_is_no_answer_about_an_attempt_in_doubt(story):
    assert story.plan().timed_out().read("8:00", "missing").reason("8:00") == "unconfirmed_attempt"
    assert story.read("9:00", "inconclusive").read("10:00", "missing").reason("10:00") == "cannot_verify"


def test_missing_does_not_free_a_new_key_whose_earlier_one_is_unchecked(story):
    story.plan().failed(status=400).decide("1:00", "retry", new_key=True)
    assert story.read("2:00", "inconclusive").read("3:00", "missing").ask("4:00", 2) == "unconfirmed_attempt"


def test_a_payment_that_the_statement_lacks_is_not_refunded(story):
    story.plan().succeeded().decide("5:00", "compensate", **REFUND)
    assert story.read("10:00", "missing").ask("10:30", 1, step="refund") == "evidence_conflict"
    story.decide("11:00", "confirm_absent")
    assert (story.reason("11:00"), story.ask("12:00", 1, step="refund")) == ("cancelled", "stopped")


@pytest.mark.parametrize(
    ("amount", "said"),
    [(41, "observed as 41 and planned as 40"), ("40", 'observed as the text "40" and planned as 40')],
)
def test_a_wrong_effect_names_the_field_and_both_values(story, amount, said):
    story.plan().succeeded().read("5:00", "found", observed={"amount": amount, "fee": 1})
    assert f"(amount was {said})" in story.show("5:00").why


@pytest.mark.parametrize("wrong", [{"result": "found", "observed": {"amount": "40"}}, {"result": "mismatch"}])
def test_a_mistaken_readback_is_cleared_until_another_differs(story, wrong):
    story.plan().succeeded().read("5:00", **wrong)
    assert (story.decide("6:00", "confirm_as_planned"), story.reason("6:00")) == ("granted", "confirmed")
    assert story.decide("6:30", "confirm_as_planned") == "nothing_to_decide"
    shown = story.read("7:00", **wrong).show("7:00")
    assert (shown.reason, len(shown.steps[0].readbacks)) == ("wrong_effect", 2)


def test_an_accepted_wrong_effect_can_still_be_cleared(story):
    story.plan().succeeded().read("5:00", "mismatch").decide("6:00", "accept")
    assert (story.decide("7:00", "confirm_as_planned"), story.reason("7:00")) == ("granted", "confirmed")


def test_what_an_attempt_itself_shows_cannot_be_cleared(story):
    story.plan().tell("0:10", "attempt.started", attempt=1, payload={"amount": 41})
    story.tell("0:20", "attempt.succeeded", attempt=1)
    assert story.read("5:00", "mismatch").decide("6:00", "confirm_as_planned") == "condition_unmet"


def test_an_effect_from_before_an_amendment_cannot_be_as_planned(story):
    story.plan().failed(status=400).decide("1:00", "amend", fields={"amount": 41})
    assert story.read("5:00", "mismatch").decide("6:00", "confirm_as_planned") == "condition_unmet"


def test_a_struck_reference_ends_its_duplicate_until_it_is_given_again(story):
    story.plan().succeeded().read("5:00", "found", reference="Rl")
    assert story.decide("6:00", "strike_reference", reference="R9") == "nothing_to_decide"
    assert story.decide("6:00", "strike_reference", reference="Rl") == "granted"
    (step,) = (shown := story.show("6:00")).steps
    assert (shown.reason, step.references, step.struck_references) == ("confirmed", ["R1"], ["Rl"])
    assert story.read("7:00", "found", reference="Rl").reason("7:00") == "duplicate_effect"


def test_a_closed_step_stays_done_without_its_only_reference(story):
    story.plan().timed_out().decide("8:00", "confirm_done", reference="Rl")
    assert story.decide("9:00", "strike_reference", reference="Rl") == "granted"
    assert (story.reason("9:00"), story.ask("10:00", 2)) == ("confirmed", "already_done")


@pytest.mark.parametrize("by_person", [True, False])
def test_a_count_that_had_the_struck_reference_is_no_count(story, by_person):
    story.plan().retried_blindly()
    if by_person:
        story.decide("8:00", "confirm_done", reference="Rl")
    else:
        story.read("8:00", "found", references=["Rl", "R2"])
    story.decide("9:00", "strike_reference", reference="Rl")
    assert story.reason("9:00") == "possible_duplicate"


def test_a_count_without_the_struck_reference_stands(story):
    story.plan().retried_blindly().decide("8:00", "confirm_done")
    story.read("9:00", "found", reference="RZ").decide("10:00", "strike_reference", reference="RZ")
    assert story.reason("10:00") == "confirmed"


def test_successes_that_were_one_by_the_struck_reference_are_uncounted(story):
    story.plan().succeeded().tell("1:00", "attempt.succeeded", attempt=2, reference="R1")
    story.decide("9:00", "strike_reference", reference="R1")
    assert story.reason("9:00") == "possible_duplicate"
    assert story.read("10:00", "found", reference="R1").reason("10:00") == "confirmed"
