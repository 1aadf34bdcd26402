import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from msgspec import to_builtins
from msgspec.structs import asdict

from consumers.kafka.relay import recent
from consumers.kafka.relay.answers import OutcomeReplay, message_value
from consumers.submitting import answer
from ledger import intake
from ledger.audit.lines import line_of
from ledger.intake import Delivery
from ledger.records import stripped
from ledger.rules.events.types import MAX_EVENT_BYTES
from ledger.rules.events.values import to_json
from tests.consumers.kafka.installation import cases, eventually, plans, stored
from tests.histories import CONTRACTS, history
from tests.story import Story, event

WORKER = Path(__file__).parents[3] / "examples" / "kafka_worker.py"


def ask(attempt, action="A"):
    return event(None, "attempt.requested", {"attempt": attempt}, action=action)


def test_a_relay_that_is_behind_gives_each_record_the_answer_that_it_had_then(tmp_path):
    story, given = Story(tmp_path / "ledger.db", CONTRACTS[0]), {}
    bodies = [[body for run in history(seed, f"A{seed}") for body in run] for seed in range(150)]
    for half in (slice(6), slice(6, None)):
        for outcome in story.ledger.record([Delivery(body, "test", "file") for each in bodies for body in each[half]]):
            given.setdefault((outcome.action, outcome.n), outcome)
        story.apply(CONTRACTS[1])
    records = [record for record in story.ledger.scan() if not record.header.action.startswith("$")]
    assert {"granted", "dead_letter", "recorded", "unconfirmed_attempt"} <= {each.ruling for each in given.values()}

    # From the start, from the middle of each case, and with records passed over.
    for some in (records, records[len(records) // 2 :], records[::3]):
        replay = OutcomeReplay(story.ledger)
        assert [replay.outcome(each) for each in some] == [given[each.header.action, each.header.n] for each in some]


def test_a_message_is_the_answer_with_the_exports_line_over_it(tmp_path):
    story = Story(tmp_path / "ledger.db", CONTRACTS[0])
    bodies = [body for seed in range(40) for run in history(seed, f"A{seed}") for body in run]
    bodies += [event("1", "attempt.requested", {"attempt": []}), b"\xff", b"\0", '"é\t"'.encode()]
    story.ledger.record([Delivery(body, "test", "file") for body in bodies])
    replay = OutcomeReplay(story.ledger)
    for whole in list(story.ledger.scan()):
        outcome = replay.outcome(whole)
        for record in (whole, stripped(whole)):
            assert message_value(record, outcome) == to_json(asdict(answer(outcome)) | to_builtins(line_of(record)))


def poll(story, memory, *bodies):
    """Records them as a consumer does. Returns the records and the answers."""
    deliveries = [Delivery(body, "test", "file") for body in bodies]
    contents = list(map(intake.read, deliveries))
    outcomes, batch = story.ledger.write(lambda batch: (batch.receive(deliveries, contents), batch))
    memory.add(batch.events, outcomes)
    return [each.record for each in batch.events], outcomes


def test_a_relay_that_is_a_poll_behind_still_has_the_answers_but_none_for_an_erased_record(tmp_path):
    story, memory = Story(tmp_path / "ledger.db"), recent.Recent()
    [record], [outcome] = poll(story, memory, *plans("A"))
    poll(story, memory, *plans("B"))
    assert (memory.outcome(record), memory.outcome(stripped(record))) == (outcome, None)


@pytest.mark.parametrize("change", ["behind", "one more record", "another history", "too large"])
def test_the_last_poll_stands_in_for_the_store_only_if_it_is_all_that_is_left(tmp_path, monkeypatch, change):
    def remembered(story, seq):
        with story.ledger.store.reading() as tx:
            return memory.all_after(tx, seq)

    story, memory = Story(tmp_path / "ledger.db"), recent.Recent()
    poll(story, memory, *plans("A"))
    records, _ = poll(story, memory, *plans("B", "C"))
    seq = records[0].header.seq - 1
    assert remembered(story, seq) == list(story.ledger.scan())[-2:]
    if change == "behind":
        seq -= 1
    elif change == "one more record":
        poll(story, recent.Recent(), *plans("D"))
    elif change == "another history":
        poll(story := Story(tmp_path / "other.db"), recent.Recent(), *plans("A", "B", "C"))
    else:
        monkeypatch.setattr(recent, "BATCH_BYTES", 100)
    assert remembered(story, seq) is None


def test_replaying_a_long_case_reads_its_past_once(tmp_path):
    story, statements = Story(tmp_path / "ledger.db"), []
    notes = [event("1", "note.added", {"actor": "ops", "text": "again"}) for _ in range(200)]
    story.ledger.record([Delivery(body, "test", "file") for body in notes])
    records, replay = list(story.ledger.scan()), OutcomeReplay(story.ledger)
    with story.ledger.store.reading() as tx:
        tx._cursor.connection.set_trace_callback(statements.append)
    for record in records[100:]:
        replay.outcome(record)
    assert sum("FROM stored_events" in each for each in statements) == 1


def test_every_record_is_relayed_whichever_way_it_came(site):
    site.run("contracts", "apply", site.file([b"[destinations.default]", b'lease = "1m"'], "contract.toml"))
    site.ingest([*plans("A"), b"junk"], status=3)
    site.run("publish", site.file([event("5", "attempt.requested", {"attempt": n}, id=f"ask-{n}") for n in (1, 2)]))
    assert site.json("status")["relay_backlog"] == 3
    site.consume()

    relayed = site.relayed()
    assert [each["hash"] for each in relayed] == [record.hash.hex() for record in stored(site.store)]
    assert all(message.key.decode() == json.loads(message.value)["action"] for message in site.messages())
    granted, refused = relayed[3:]
    assert [granted[name] for name in ("id", "ruling", "key", "expires")] == [
        "ask-1",
        "granted",
        "A:main:v1",
        "2026-03-02T09:01:05Z",
    ]
    assert (refused["ruling"], refused["key"], refused["verdict"]["next"]) == ("attempt_running", None, "wait")

    assert site.json("relay", "--until-idle") == {"relayed": 0}
    site.replace_topic(site.ledger_topic)
    assert site.json("relay", "--until-idle") == {"relayed": 5}
    assert site.relayed() == relayed


def test_the_topics_take_the_largest_event_and_its_permit(site):
    def filled(kind, shape):
        room = MAX_EVENT_BYTES - len(event("0", kind, shape(""), id="e"))
        return event("0", kind, shape('"' * (room // 2 - 40)), id=kind)

    plan = filled("action.prepared", lambda text: {"steps": [{"name": "main", "payload": {"text": text}}]})
    request = filled("attempt.requested", lambda text: {"attempt": 1, "padding": text})
    site.run("publish", site.file([plan, request]))
    assert site.consume() == (2, 0, 0)
    assert len(site.relayed()[1]["payload"]["text"]) > 500_000
    assert site.json("restore", store=site.folder / "new.db")["records"] == 2


def test_a_topic_that_is_too_small_fails_the_relay_and_keeps_its_place(site):
    site.broker.create_topic(site.ledger_topic, configs={"max.message.bytes": "5000"})
    site.ingest([event("0", "action.prepared", {"intent": "x" * 9_000})])
    assert "max.message.bytes" in site.run("relay", "--until-idle", status=1).stderr
    site.broker.create_topic(site.topic)
    assert site.json("status")["relay_backlog"] == 1


def test_an_erased_action_is_relayed_without_its_bodies(site):
    cancel = event("1", "decision.made", {"actor": "ops", "choice": "cancel", "reason": "Ada Example withdrew"})
    site.ingest([*plans("A"), cancel])
    site.run("erase", "A", "--actor", "ops", "--reason", "asked for")
    site.run("relay", "--until-idle")
    assert [each["verdict"] and each["verdict"]["state"] for each in site.relayed()] == [None, None, "cancelled"]
    assert not any(b"Ada" in message.value for message in site.messages())


def test_a_worker_that_speaks_only_kafka_calls_once(site):
    site.run("publish", site.file([event(None, "action.prepared", {"steps": [{"name": "main", "payload": {"n": 1}}]})]))
    consumer = site.start("consume")
    eventually(lambda: consumer.logged("consumed"))
    command = [sys.executable, WORKER, site.broker.address, "A"]
    options = {"env": site.environment(), "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    rivals = [subprocess.Popen(command, **options) for _ in range(3)]
    outputs = sorted(each.communicate(timeout=60) for each in rivals)

    assert [out for out, _ in outputs] == ["", "", "calling with A:main:v1: {'n': 1}\n"]
    assert all("refused as" in errors for _, errors in outputs[:2])
    eventually(lambda: cases(site.store)["A"][1] == "completed")


def test_a_store_that_was_set_back_is_held_and_does_not_mix_two_histories(site):
    site.create_topics()
    site.send(plans("A"))
    site.consume()
    backup = shutil.copy(site.store, site.folder / "backup.db")
    site.ingest([ask(1)])
    site.run("relay", "--until-idle")

    site.store = str(backup)
    site.send([ask(2)])
    assert "permits_held" in site.run("consume", "--until-idle", status=1).stderr
    assert stored(backup)[-1].header.ruling == "restored"
    assert [each["ruling"] for each in site.relayed()] == ["recorded", "granted"]

    site.run("restore", "--release")
    assert "--ledger-topic" in site.run("relay", "--until-idle", status=1).stderr
    assert site.json("status")["permits_held_since"] is None
    assert site.json("relay", "--until-idle", ledger_topic=f"{site.topic}.2") == {"relayed": 4}
    types = [each["type"] for each in site.relayed(f"{site.topic}.2")]
    assert types == ["action.prepared", "$hold.placed", "attempt.requested", "$hold.released"]


def test_a_store_that_is_set_back_under_a_running_consumer_is_held_and_reads_again(site):
    site.create_topics()
    site.send(plans("A"))
    site.consume()
    backup = shutil.copy(site.store, site.folder / "backup.db")
    site.send(plans("B"))
    consumer = site.start("consume")
    eventually(lambda: len(site.relayed()) == 2)
    with closing(sqlite3.connect(backup)) as old, closing(sqlite3.connect(site.store)) as live:
        old.backup(live)

    eventually(lambda: consumer.logged("permits_held") and "B" in cases(site.store))
    assert len(site.relayed()) == 2
