"""The aggregate, used as the library means it to be: get, command, save."""

import pytest

from ledger import restore_hold
from ledger.aggregate import Action
from ledger.errors import ConflictError, StoreUnavailableError
from ledger.intake import Delivery, read
from projections.queries import lists
from tests.checking import assert_verifies
from tests.ledger.payer import impatient_ledger
from tests.story import Story, event


@pytest.fixture
def story(location):
    story = Story(location)
    story.tell(None, "action.prepared")
    return story


def given(ledger, kind, action="A", **data):
    """A command's arguments."""
    delivery = Delivery(event(None, kind, data, action=action), "test", "file")
    return read(delivery), delivery, ledger.basis()


def with_permit(ledger, attempt):
    action = ledger.repository.get("A")
    assert action.request_permit(*given(ledger, "attempt.requested", attempt=attempt)).ruling == "granted"
    return action


def test_commands_are_judged_on_the_aggregate_and_stored_by_save(story):
    ledger = story.ledger
    action, new = with_permit(ledger, 1), Action.blank("B", story.now)
    new.report(*given(ledger, "action.prepared", "B"))
    action.report(*given(ledger, "attempt.failed", attempt=1, error="timeout"))
    assert action.request_permit(*given(ledger, "attempt.requested", attempt=2)).refused
    assert len(ledger.history("A")) == 1

    ledger.save(action, new)
    assert [record.header.action for record in ledger.scan()] == ["A", "A", "B", "A", "A"]
    assert [each.action for each in lists.queue(ledger, story.now)] == ["A"]

    decision = given(ledger, "decision.made", choice="confirm_done", actor="ops", reason="seen", reference="P-1")
    assert action.decide(*decision).ruling == "granted"
    assert action.decide(*decision).ruling == "duplicate"
    ledger.save(action)
    assert ledger.case("A").span.verdict.state == "completed"
    assert_verifies(ledger)


def test_of_two_copies_that_each_granted_a_permit_one_is_saved(story):
    first, second = with_permit(story.ledger, 1), with_permit(story.ledger, 2)
    story.ledger.save(first)
    with pytest.raises(ConflictError):
        story.ledger.save(second)
    assert len(story.ledger.history("A")) == 2


@pytest.mark.parametrize("change", ["contract", "hold"])
def test_a_permit_is_not_saved_once_what_it_rested_on_has_changed(story, change):
    action = with_permit(story.ledger, 1)
    if change == "contract":
        story.apply("[destinations.default]\npaused = true")
    else:
        story.ledger.write_locked(lambda batch: restore_hold.place(batch.tx, batch.now))
    with pytest.raises(ConflictError):
        story.ledger.save(action)
    assert len(story.ledger.history("A")) == 1


@pytest.mark.parametrize("another_command", [False, True])
def test_a_save_that_failed_cannot_be_repeated_as_if_it_had_worked(story, location, another_command):
    ledger = impatient_ledger(location)
    action = with_permit(ledger, 1)
    with story.ledger.store.writing(), pytest.raises(StoreUnavailableError):
        ledger.save(action)
    if another_command:
        action.report(*given(ledger, "usage.recorded", model_calls=1))
    with pytest.raises(ConflictError, match="load it again"):
        ledger.save(action)
    assert len(ledger.history("A")) == 1


def test_an_action_is_not_saved_onto_records_that_the_store_has_lost(story, location):
    other = Story(location)
    other.tell(None, "usage.recorded", model_calls=1)
    action = story.ledger.repository.get("A")
    with other.ledger.store.writing() as tx:
        tx.run("DELETE FROM stored_events WHERE notification_id = 2")
    action.request_permit(*given(story.ledger, "attempt.requested", attempt=1))
    with pytest.raises(ConflictError):
        story.ledger.save(action)
