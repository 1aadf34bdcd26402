"""Eight processes, each with an action of its own, want one resource or one reference."""

from collections import Counter

import pytest

from projections.opening import open_ledger
from tests.checking import assert_verifies
from tests.ledger.payer import send
from tests.ledger.writers import at_once, open_all, writers
from tests.story import event

pytestmark = pytest.mark.soak
RACERS, RACES = 8, 200


def actions_of(race):
    return [f"{race}-{racer}" for racer in range(RACERS)]


def verdict_of(ledger, action):
    return ledger.ask(action, lambda case, _: case.span.verdict)


def test_each_race_for_a_resource_has_one_grant(location):
    ledger, winners = open_ledger(location, create=True), set()
    with writers(RACERS) as racers:
        open_all(racers, location)
        for race in range(RACES):
            actions = actions_of(race)
            plan = {"controls": {"resource": f"wallet/{race}"}}
            at_once(racers, [event(None, "action.prepared", plan, action=each) for each in actions])
            told = at_once(racers, [event(None, "attempt.requested", {"attempt": 1}, action=each) for each in actions])
            assert Counter(told) == {"granted": 1, "resource_busy": RACERS - 1}, race
            winners.add(winner := told.index("granted"))
            holder = actions.pop(winner)
            assert {verdict_of(ledger, each).waits_for for each in actions} == {holder}, race
    assert len(winners) > 1, "they did not race"
    assert_verifies(ledger)


def test_each_race_for_a_reference_leaves_one_action_completed(location):
    ledger, winners = open_ledger(location, create=True), set()
    ledger.apply_contract("[destinations.default]\nunique_references = true", "ops", "test")
    with writers(RACERS) as racers:
        open_all(racers, location)
        for race in range(RACES):
            actions = actions_of(race)
            for action in actions:
                send(ledger, "action.prepared", action)
                assert send(ledger, "attempt.requested", action, attempt=1).permit
            paid = {"attempt": 1, "reference": f"PAY-{race}"}
            at_once(racers, [event(None, "attempt.succeeded", paid, action=each) for each in actions])
            reasons = [verdict_of(ledger, each).reason for each in actions]
            assert Counter(reasons) == {"confirmed": 1, "shared_reference": RACERS - 1}, race
            winners.add(reasons.index("confirmed"))
    assert len(winners) > 1, "they did not race"
    assert_verifies(ledger)
