"""A contract may say that a status proves nothing at a destination."""

import pytest

from ledger.rules.contract.parse import ContractError, read_contract

LISTED = '[destinations.gateway]\nlookup = "authoritative"\ninconclusive_statuses = [400, 422]\n'


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        ({"status": 422}, "unconfirmed_attempt"),
        ({"status": 422, "error": "invalid"}, "unconfirmed_attempt"),
        ({"status": 422, "effect": "none"}, "rejected_input"),
        ({"status": 404}, "rejected_input"),
    ],
)
def test_a_listed_status_leaves_the_outcome_unknown_unless_the_worker_knows_better(story, contract, failure, reason):
    story.apply(contract + LISTED)
    assert story.plan("gateway").failed(**failure).reason("1:00") == reason


def test_the_cause_comes_back_once_the_effect_is_ruled_out(story, contract):
    story.apply(contract + LISTED)
    story.plan("gateway").failed(status=422)
    assert story.decide("1:00", "amend", fields={"amount": 41}) == "outcome_unknown"
    assert story.read("7:10", "absent").reason("8:00") == "rejected_input"


def test_listing_a_status_puts_the_open_cases_that_met_it_in_doubt(story, contract):
    assert story.plan("gateway").failed(status=422).reason("1:00") == "rejected_input"
    story.apply(contract + LISTED)
    assert story.reason("1:00") == "unconfirmed_attempt"


def test_a_listed_status_does_not_deny_a_success(story, contract):
    story.apply(contract + LISTED)
    story.plan("gateway").succeeded().tell("0:30", "attempt.failed", attempt=1, status=422)
    assert story.reason("1:00") == "confirmed"


@pytest.mark.parametrize("value", ["422", '["422"]', "[42]"])
def test_only_a_list_of_statuses_is_taken(value):
    with pytest.raises(ContractError, match=r"destinations\.bank\.inconclusive_statuses"):
        read_contract(f"[destinations.bank]\ninconclusive_statuses = {value}")
