import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

import rledger as guard
from ledger import records
from ledger.application import RecoveryLedger
from ledger.audit.erasing import erase, scrub
from ledger.errors import LedgerError
from ledger.intake import Counts, Delivery
from ledger.store import open_store
from projections.case.replay import replay
from projections.render.case_file import case_file
from projections.tables.write import Tables
from tests.histories import CONTRACTS, history
from tests.story import Story, at, event

sqlite_only = pytest.mark.parametrize("location", ["sqlite"], indirect=True)
ERASE = ("erase", "R-1", "--actor", "privacy", "--reason", "request 41")
SECRET = b"Quillfeather"


@pytest.fixture
def on_disk(location, request):
    """Gives every byte of the store's files. For PostgreSQL those are the files of its tables and indexes."""

    def of_sqlite():
        return b"".join(path.read_bytes() for path in Path(location).parent.glob("ledger.db*"))

    def of_postgresql():
        import psycopg

        admin_url, database = request.getfixturevalue("postgres").admin_url, location.rpartition("/")[2]
        with psycopg.connect(admin_url, dbname=database, autocommit=True) as connection:
            connection.execute("CHECKPOINT")
            files = connection.execute(
                """SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class
                WHERE oid >= 16384 AND pg_relation_filepath(oid) IS NOT NULL"""
            )
            return b"".join(content for (content,) in files)

    return of_postgresql if "://" in location else of_sqlite


def spread_the_secret(story):
    """Puts it into every kind of place, and leaves it in pages that were freed long before the erasure."""
    name = SECRET.decode()
    story.tell("0:10", "note.added", actor="ops", text=f"{name} " * 20_000)
    story.tell("0:11", "review.recorded", actor="ops", follow_up=f"call {name}")
    story.deliver(event("0:12", f"attempt.{name}", action="R-1"))
    story.deliver(event("0:13", "com.shop.order.shipped", {"to": name}, action="R-1"))
    story.deliver(b"not JSON, " + SECRET, key="R-1")
    assert story.decide("0:20", "accept") == "granted"
    assert story.decide("0:21", "classify", cause=name) == "granted"
    story.ledger.rebuild()
    for number in range(50):
        story.deliver(event("1:00", "action.prepared", {"intent": "x" * 500}, action=f"other-{number}"))


def test_no_byte_of_the_payload_is_left_while_another_process_has_the_store_open(story, location, rledger, on_disk):
    spread_the_secret(story)
    assert SECRET in on_disk() and b"RET-77421" in on_disk()
    result = rledger(location, *ERASE, "--json")
    assert json.loads(result.stdout) == {"action": "R-1", "state": "completed", "reason": "confirmed", "records": 10}
    left = on_disk()
    assert SECRET not in left and b"RET-77421" not in left and b"other-49" in left
    assert [letter["action"] for letter in json.loads(rledger(location, "dead-letters", "--json").stdout)] == [None]
    assert rledger(location, "verify").exit_code == 0


def test_the_chain_and_an_earlier_checkpoint_still_verify(story, location, rledger, tmp_path):
    (tmp_path / "checkpoint").write_text(rledger(location, "checkpoint").stdout)
    rledger(location, *ERASE)
    exported = rledger(location, "export").stdout_bytes
    for source in ((), ("-",)):
        result = rledger(location, "verify", "--checkpoint", tmp_path / "checkpoint", *source, input=exported)
        assert result.exit_code == 0 and "Erased, so without bodies: R-1" in result.stdout
    last = json.loads(exported.splitlines()[-1])
    assert (last["action"], last["n"], last["type"]) == ("R-1", 4, "$action.erased")
    kept = json.loads(last["body"])
    assert [len(each) for each in (*kept.pop("keys"), *kept.pop("references"))] == [32, 32]
    assert kept == {
        "actor": "privacy",
        "why": "request 41",
        "state": "completed",
        "reason": "confirmed",
        "breaches": [],
        "workflow": "default",
        "priority": "normal",
        "opened": "2026-03-02T09:00:00Z",
        "closed": "2026-03-02T09:00:05Z",
    }
    cut = rledger(location, "verify", "-", input=exported.rsplit(b"\n", 2)[0])
    assert cut.exit_code == 1 and "record 1 of 'R-1' (seq 2): its body is missing" in cut.stdout


def test_a_process_whose_newest_record_is_erased_goes_on_granting(story, location, rledger):
    story.deliver(event("1:00", "action.prepared", {}, action="B"))
    story.tell("1:01", "note.added", actor="ops", text="the newest record")
    rledger(location, *ERASE)
    assert story.deliver(event("1:02", "attempt.requested", {"attempt": 1}, action="B")).ruling == "granted"


def test_a_process_that_had_it_cached_drops_later_events_and_refuses_requests(story, location, rledger, on_disk):
    first = story.ledger.history("R-1")[0].record.body
    rledger(location, *ERASE)
    later = [
        story.deliver(first),
        story.tell("2:00", "attempt.succeeded", attempt="2", reference=SECRET.decode()),
        story.deliver(SECRET, key="R-1"),
        story.deliver(event("2:01", "com.shop.order.shipped", {"to": SECRET.decode()}, action="R-1")),
        story.tell("2:02", "attempt.requested", attempt="3"),
        story.tell("2:03", "decision.made", actor="ops", choice="classify", cause="x", reason="a test"),
    ]
    assert [each.ruling for each in later] == ["dropped"] * 4 + ["erased"] * 2
    assert {(each.verdict.state, each.permit) for each in later} == {("completed", None)}
    (counts := Counts()).add(later)
    assert counts == Counts(dropped=6, refused=2)
    with story.ledger.store.reading() as tx:
        assert (tx.head()[0], tx.marks()["dropped"]) == (11, "6")
    assert SECRET not in on_disk()


@sqlite_only
def test_an_erased_dead_letter_that_comes_again_without_its_key_is_dropped(story, location, rledger, on_disk):
    letter = b'{"type":"com.shop.order.shipped","to":"Quillfeather"}'
    story.deliver(letter, key="R-1")
    rledger(location, *ERASE)
    assert story.deliver(letter).ruling == "dropped"
    assert rledger(location, "verify").exit_code == 0 and SECRET not in on_disk()


@pytest.mark.parametrize("ending", ["completed", "cancelled", "rejected"])
def test_every_command_answers_with_the_final_verdict_also_after_rebuild_and_restore(
    location, rledger, tmp_path, ending
):
    story = Story(location, action="R-1")
    with closing(story.ledger):
        story.tell("0:00", "action.prepared", workflow="returns", priority="high", intent=SECRET.decode())
        story.tell("0:01", "attempt.failed", attempt="1", error="invalid")
        story.tell("0:02", "attempt.failed", attempt="2", error="invalid")
        story.decide("0:03", {"completed": "skip", "cancelled": "cancel", "rejected": "reject"}[ending])
        before, listed = story.show("9:00"), rledger(location, "list", "--json").stdout
        rledger(location, *ERASE)
        story.apply("[destinations.default]\nverify = true\n")
    rledger(location, "rebuild")
    rledger(tmp_path / "copy.db", "restore", "-", input=rledger(location, "export").stdout_bytes)
    for store in (location, tmp_path / "copy.db"):
        shown = json.loads(rledger(store, "show", "R-1", "--json").stdout)
        assert [shown[name] for name in ("state", "reason", "next")] == [before.state, before.reason, "none"]
        assert (shown["seen"], shown["breaches"], shown["steps"], shown["choices"]) == (5, ["rejected_input"], [], [])
        assert shown["erased"] and "erased by privacy" in shown["why"]
        assert rledger(store, "list", "--json").stdout == listed
        assert rledger(store, "list", "--json", "--breach", "rejected_input").stdout == listed
        told = json.loads(rledger(store, "replay", "R-1", "--json").stdout)
        assert [(each["event"], each["ruling"]) for each in told[2:4]] == [(None, "recorded"), (None, "granted")]
        assert told[-1]["state"] == before.state
        for command in ("show R-1", "replay R-1", "replay R-1 --format html", "metrics", "queue", "export", "verify"):
            result = rledger(store, *command.split())
            assert result.exit_code == 0 and SECRET not in result.stdout_bytes, command
        for command in ("replay R-1 --until 2", "note R-1 text", "decide R-1 hold --actor ops --reason why"):
            result = rledger(store, *command.split())
            assert result.exit_code == 1 and "erased" in result.output, command


@sqlite_only
def test_a_guarded_workflow_that_runs_again_makes_no_second_effect(location, rledger, on_disk):
    effects = []

    def workflow():
        with guard.Ledger(location, create=True) as ledger, ledger.action("R-1") as action:
            action.step("pay", lambda payload, key: effects.append(1), {"to": SECRET.decode()})

    workflow()
    assert rledger(location, *ERASE).exit_code == 0
    with pytest.raises(guard.Halted, match="erased"):
        workflow()
    assert effects == [1] and SECRET not in on_disk()


@sqlite_only
@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (("R-2", "--reason", "asked"), 1, "it is outcome_unknown (unconfirmed_attempt), and only a closed action"),
        (("R-9", "--reason", "asked"), 1, "no action 'R-9'"),
        (("$contract", "--reason", "asked"), 1, "no action '$contract'"),
        (("R-1",), 2, "--reason"),
        (("R-1", "--reason", " "), 2, "may not be blank"),
    ],
)
def test_a_refused_erasure_changes_nothing(story, location, rledger, arguments, status, words):
    before = list(story.ledger.scan())
    result = rledger(location, "erase", *arguments)
    assert result.exit_code == status and words in result.stderr
    assert list(story.ledger.scan()) == before


def test_erasing_does_not_hide_an_edited_body(story, location, rledger):
    record = story.ledger.history("R-1")[0].record
    with story.ledger.store.writing() as tx:
        edited = records.pack(replace(record, body=record.body.replace(b"1250", b"9250")))
        tx.run("UPDATE stored_events SET state = ? WHERE notification_id = 2", [edited])
    assert "erasing would hide that" in rledger(location, *ERASE).stderr
    assert "its body does not match" in rledger(location, "verify").stdout


def test_an_older_reader_keeps_the_bytes_alive_and_the_same_command_finishes_later(story, location, rledger, on_disk):
    ledger = RecoveryLedger(open_store(location, lock_timeout=1), Tables())
    with closing(ledger), story.ledger.store.reading() as tx:
        tx.rows("SELECT 1" if tx.dialect == "postgresql" else "SELECT * FROM marks")
        erase(ledger, "R-1", actor="privacy", why="request 41")
        with pytest.raises(LedgerError, match=r"may remain.*Run the same command again"):
            scrub(ledger)
        assert SECRET in on_disk()
    assert "already erased" in rledger(location, *ERASE).stdout
    assert SECRET not in on_disk() and len(story.ledger.history("R-1")) == 4


@sqlite_only
def test_the_scrub_may_be_left_to_the_last_of_many(story, location, rledger, on_disk):
    assert "The bytes remain" in rledger(location, *ERASE, "--no-scrub").stdout
    assert SECRET in on_disk()
    story.action = "R-3"
    story.decide("1:00", "cancel")
    rledger(location, "erase", "R-3", "--reason", "asked")
    assert SECRET not in on_disk()
    with closing(sqlite3.connect(location)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@sqlite_only
def test_random_histories_keep_their_verdicts_and_verify_once_the_closed_ones_are_erased(location, rledger):
    story, actions = Story(location, CONTRACTS[0]), [f"A{seed}" for seed in range(80)]
    ledger = story.ledger
    bodies = [body for seed, action in enumerate(actions) for run in history(seed, action) for body in run]
    ledger.record([Delivery(body, "test", "file") for body in bodies])
    for action in actions:
        story.action = action
        for choice in ("cancel", "accept", "accept"):
            story.decide("1:00:00", choice)
    story.apply(CONTRACTS[1])
    listed = rledger(location, "list", "--json", "--now", "2028-01-01T00:00:00Z").stdout
    closed = [row["action"] for row in json.loads(listed) if row["next"] == "none"]
    for action in closed:
        erase(ledger, action, actor="privacy", why="asked")
    ledger.record([Delivery(body, "again", "file") for body in bodies])
    assert rledger(location, "list", "--json", "--now", "2028-01-01T00:00:00Z").stdout == listed
    found = json.loads(rledger(location, "verify", "--json").stdout)
    assert (found["passed"], found["erased"]) == (True, closed) and len(closed) > 5
    for action in actions:
        page = case_file(replay(ledger, action, at("9:00:00")), ledger.contract_version)
        assert ("The event was erased" in page) == (action in closed), action


def test_no_header_holds_a_digest_by_which_approved_sources_could_be_guessed(tmp_path):
    story = Story(tmp_path / "store.db")
    story.tell("0:00", "action.prepared", sources={"customer": "1"}, steps=[{"name": "main", "approval": True}])
    assert story.decide("0:10", "approve") == "granted"
    assert [json.loads(each.header_bytes).get("covers") for each in story.ledger.scan()] == [None, None]
    # The approval still knows what it covered, whatever the date of a change that arrives after it.
    story.tell("0:05", "source.changed", sources={"customer": "2"})
    assert story.verdict("1:00")[1] == "inputs_changed"
