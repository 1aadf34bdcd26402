import pytest

from ledger.rules.planner.from_case import inputs_of
from ledger.rules.planner.inputs import Situation, read_situation
from tests.story import Story, at

CONTRACT = '[destinations.bank]\nlookup = "authoritative"\nkey_lifetime = "24h"\nmax_attempts = 4'
STEPS = [{"name": "pay", "destination": "bank", "effect": "payment"}, {"name": "mail", "effect": "notification"}]


@pytest.fixture
def story(tmp_path):
    story = Story(tmp_path / "ledger.db", CONTRACT)
    story.tell("0", "action.prepared", workflow="invoices", steps=STEPS)
    story.tell("1", "attempt.requested", step="pay", attempt=1)
    return story


def situation(story):
    return read_situation(inputs_of(story.ledger.case("A"), story.ledger.contract_version(), at("1:00")))


def test_a_timeout_is_an_unknown_outcome_that_the_ledger_does_not_retry(story):
    story.tell("2", "attempt.failed", step="pay", attempt=1, status=504)
    assert situation(story) == Situation(
        workflow="invoices",
        failed_step="pay",
        error="transient",
        outcome="unknown",
        effect="payment",
        stable_id="yes",
        idempotency="confirmed",
        checkpoint="confirmed",
        retained="yes",
        lookup="yes",
        backoff="yes",
        owner="yes",
        scope="manual",
        attempts=0,
    )


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        (429, ("rate_limit", "failed_before", "retry_step", 3)),
        (403, ("permission", "failed_before", "manual", 0)),
        (422, ("invalid_data", "failed_before", "manual", 0)),
        (409, ("conflict", "unknown", "manual", 0)),
    ],
)
def test_the_last_failure_gives_the_error_and_the_retries_left(story, status, expected):
    story.tell("2", "attempt.failed", step="pay", attempt=1, status=status)
    found = situation(story)
    assert (found.error, found.outcome, found.scope, found.attempts) == expected


def test_an_earlier_step_keeps_its_effect_at_stake(story):
    story.tell("2", "attempt.succeeded", step="pay", attempt=1)
    assert (situation(story).failed_step, situation(story).outcome) == ("pay", "complete")
    story.tell("3", "attempt.requested", step="mail", attempt=1)
    found = situation(story)
    assert (found.failed_step, found.outcome, found.effect, found.lookup) == ("mail", "unknown", "payment", "no")


def test_workers_that_retry_without_a_permit_get_no_credit_for_the_ledger(story):
    story.tell("2", "attempt.succeeded", step="pay", attempt=2)
    found = situation(story)
    assert (found.outcome, found.stable_id, found.checkpoint, found.attempts) == ("unknown", "unknown", "unknown", 1)
