"""`--until-idle` exits with 0 only if every record is on the ledger topic."""

import json
import signal

import pytest

from tests.consumers.kafka.installation import eventually, plans
from tests.story import event


def test_a_stuck_relay_fails_the_consumer_which_still_records_and_counts_every_event(site):
    site.broker.create_topic(site.topic)
    site.broker.create_topic(site.ledger_topic, configs={"max.message.bytes": "5000"})
    site.send([*plans("A"), event("0", "action.prepared", {"intent": "x" * 9_000}, action="B"), b"junk"])

    done = site.run("consume", "--until-idle", "--json", status=1)
    assert [json.loads(done.stdout)[name] for name in ("recorded", "dead_letters")] == [2, 1]
    assert "the relay is stuck" in (last := done.stderr.splitlines()[-1]) and "max.message.bytes" in last
    site.run("relay", "--until-idle", status=1)
    assert sum(bool(each.headers) for each in site.messages()) == 1  # Trying again is no new claim.
    assert site.consume("--no-relay") == (0, 0, 0)


@pytest.mark.parametrize("command", ["consume", "relay"])
def test_a_signal_before_the_end_is_no_success(site, command, postgres, postgres_url):
    import psycopg

    site.store = postgres_url
    site.create_topics()
    site.ingest(plans("A"))
    site.send(plans("B"))
    waiting = "SELECT pid FROM pg_locks WHERE NOT granted"
    with psycopg.connect(postgres_url) as writer, psycopg.connect(postgres_url, autocommit=True) as watcher:
        writer.execute("LOCK TABLE marks IN EXCLUSIVE MODE")  # It can read, and stops at its first write.
        running = site.start(command, "--until-idle")
        (pid,) = eventually(lambda: watcher.execute(waiting).fetchone())
        running.process.send_signal(signal.SIGTERM)
        watcher.execute("SELECT pg_terminate_backend(%s, 10000)", [pid])  # So that this write cannot be its last.
    assert running.process.wait(60) == 1
    assert "run it again" in running.log.read_text().splitlines()[-1]
