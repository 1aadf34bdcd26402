"""Whether a store is put on restore hold when its ledger topic has a record that it lacks."""

from contextlib import closing

import pytest

from ledger import restore_hold
from ledger.intake import KAFKA, Delivery
from tests.story import START, Story, event

OLD_KAFKA_REQUEST = Delivery(b"", "test", KAFKA, time=START)
FILE_REQUEST = Delivery(b"", "test", "file")


def refused(location, action, *, relayed_before):
    """Whether it then refuses a request from a file, and an old one from Kafka."""
    story = Story(location, contract='[destinations.default]\nlease = "1m"')
    with closing(story.ledger):
        story.deliver(b"junk that names no action")
        if action:
            story.deliver(event("1", "note.added", {"actor": "ops", "text": "hello"}, action=action))
        with story.ledger.store.writing() as tx:
            tx.run("DELETE FROM actions")  # The answer comes from the records alone.
            restore_hold.place_for_missing_record(tx, story.now, relayed_before=relayed_before)
            return tuple(restore_hold.read(tx.marks()).refuses(each) for each in (FILE_REQUEST, OLD_KAFKA_REQUEST))


def test_a_store_that_has_relayed_to_the_topic_has_lost_records_and_grants_nothing(location):
    assert refused(location, "A", relayed_before=True) == (True, True)


def test_a_store_with_only_the_ledgers_own_records_grants_only_old_requests_from_kafka(location):
    assert refused(location, None, relayed_before=False) == (True, False)


@pytest.mark.parametrize("action", ["A", "#sorts-before-the-dollar"])
def test_a_store_with_an_action_of_its_own_goes_on_granting(location, action):
    assert refused(location, action, relayed_before=False) == (False, False)
