import json
from pathlib import Path

import pytest

from tests.consumers.kafka.installation import cases, plans, stored
from tests.histories import CONTRACTS, history
from tests.story import event


def permit(site, attempt):
    site.ingest([event(None, "attempt.requested", {"attempt": attempt}, action="NEW")])
    return stored(site.store)[-1].header.ruling


def test_a_restored_store_has_the_same_hashes_and_answers_and_grants_nothing_until_released(site, location):
    original = site.store
    site.run("contracts", "apply", site.file([CONTRACTS[0].encode()], "contract.toml"))
    bodies = [body for seed in range(60) for run in history(seed, f"A{seed}") for body in run]
    site.run("publish", site.file([*bodies, b"junk"]), status=3)
    site.consume(status=3)
    site.run("contracts", "apply", site.file([CONTRACTS[1].encode()], "contract.toml"))
    site.run("relay", "--until-idle")
    site.send([each.value for each in site.messages()[:7]], site.ledger_topic)

    site.store = location.replace("ledger.db", "restored.db")
    restored = site.json("restore")
    assert (restored["records"], restored["duplicates"]) == (len(stored(original)), 7 + 1)  # And the claim.
    assert stored(site.store) == stored(original)
    assert cases(site.store) == cases(original)

    site.send(plans("NEW"))
    assert site.consume(status=3)[0] == 1
    assert permit(site, 1) == "restored"
    assert site.json("restore", "--release") == {"held": False, "changed": True}
    assert permit(site, 2) == "granted"

    # It relays only what is new, to the same topic, which can be restored again.
    site.run("relay", "--until-idle")
    assert site.json("restore", store=site.folder / "third.db")["duplicates"] == 7 + 2
    assert stored(site.folder / "third.db") == stored(site.store)


@pytest.fixture
def lines(site):
    """Three relayed records, and a site that has a new store and an empty ledger topic."""
    site.ingest(plans("A", "B", "C"))
    site.run("relay", "--until-idle")
    values = [json.dumps(each).encode() for each in site.relayed()]
    site.store, site.ledger_topic = str(site.folder / "new.db"), f"{site.topic}.copy"
    site.create_topics()
    return values


def test_it_stops_at_a_gap_unless_asked_to_keep_what_lies_before(site, lines):
    site.send([lines[0], lines[2]], site.ledger_topic)
    assert "--up-to-gap" in site.run("restore", status=1).stderr
    assert not Path(site.store).exists()

    assert site.json("restore", "--up-to-gap")["left_out"] == 1
    assert list(cases(site.store)) == ["A"]
    assert "nothing is relayed" in site.run("relay", "--until-idle", status=1).stderr


def test_it_stops_at_two_hashes_for_one_record(site, lines):
    site.ingest(plans("A"), store=site.folder / "other.db")
    site.run("relay", "--until-idle", store=site.folder / "other.db")
    site.send(lines, site.ledger_topic)
    assert "two hashes" in site.run("restore", status=1).stderr


def test_an_empty_or_missing_topic_makes_no_store(site):
    assert f"has no topic {site.ledger_topic}" in site.run("restore", status=1).stderr
    site.create_topics()
    assert "no records" in site.run("restore", status=1).stderr
    assert not Path(site.store).exists()


def test_an_export_is_restored_without_kafka(site):
    site.ingest(plans("NEW"))
    original, export = site.store, site.run("export").stdout
    assert "in use" in site.run("restore", "-", stdin=export, status=1).stderr

    site.store = str(site.folder / "new.db")
    site.run("restore", "-", stdin=export, kafka="")
    assert stored(site.store) == stored(original)
    assert permit(site, 1) == "restored"


def test_a_store_from_a_database_backup_can_be_held(site):
    site.ingest(plans("NEW"))
    site.run("restore", "--hold", "--release", status=2)
    assert site.json("restore", "--hold") == {"held": True, "changed": True}
    assert site.json("status", kafka="")["permits_held_since"]
    assert permit(site, 1) == "restored"


def test_an_action_that_was_erased_after_it_was_relayed_stays_erased(site):
    cancel = event("1", "decision.made", {"actor": "ops", "choice": "cancel", "reason": "Ada Example withdrew"})
    site.ingest([*plans("A"), cancel])
    site.run("relay", "--until-idle")
    site.run("erase", "A", "--reason", "asked for")
    site.run("relay", "--until-idle")
    assert any(b"Ada" in message.value for message in site.messages())

    site.run("restore", store=site.folder / "restored.db")
    assert stored(site.folder / "restored.db") == stored(site.store)
    assert not any(b"Ada" in path.read_bytes() for path in site.folder.glob("restored.db*"))
