"""Each kind of damage is planted in a store and in an export, and must be named."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from ledger import records
from ledger.aggregate import topic_of
from ledger.audit.lines import encode_line, line_of
from tests.forging import sealed
from tests.story import event

sqlite_only = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


def changed(seq, change):
    return lambda held: [change(each) if each.header.seq == seq else each for each in held]


def without(*gone):
    return lambda held: [each for each in held if each.header.seq not in gone]


def swapped(one, other):
    def swap(held):
        held[one - 1], held[other - 1] = held[other - 1], held[one - 1]
        return held

    return swap


def edit_body(record):
    return replace(record, body=record.body.replace(b"1250", b"9250"))


def grant(record):
    header_bytes = record.header_bytes.replace(b'"attempt_running"', b'"granted"')
    return replace(record, header=records.decode_header(header_bytes), header_bytes=header_bytes)


def edit_body_and_digest(record):
    record = edit_body(record)
    return replace(record, digest=records.body_digest(record.salt, record.body))


def move_a_byte_into_the_salt(record):
    return replace(record, salt=record.salt + record.body[:1], body=record.body[1:])


def rewritten(held):
    """What someone who knows the format would leave: new numbers and new hashes throughout."""
    heads, forged = {}, []
    for seq, record in enumerate(held, 1):
        action = record.header.action
        forged.append(sealed(heads.get(action, records.NO_HASH), replace(record.header, seq=seq), record.body))
        heads[action] = forged[-1].hash
    return forged


# The damage, the action and record that must be named, and words of the message.
DAMAGE = {
    "edited body": (changed(2, edit_body), "R-1", 1, "body does not match"),
    "edited body and digest": (changed(2, edit_body_and_digest), "R-1", 1, "hash does not match"),
    "edited body with its own new hash": (
        changed(2, lambda record: sealed(records.NO_HASH, record.header, edit_body(record).body)),
        *("R-1", 2, "the record before it"),
    ),
    "changed ruling": (changed(6, grant), "R-2", 3, "hash does not match"),
    "body moved into the salt": (changed(2, move_a_byte_into_the_salt), "R-1", 1, "body does not match"),
    "body removed with no erasure": (changed(4, records.stripped), "R-1", 2, "no erasure follows"),
    "contract removed": (changed(1, records.stripped), "$contract", 1, "body is missing"),
    "record removed before its neighbour": (without(5), "R-2", 2, "missing"),
    "record removed before another action's": (without(4), "R-1", 2, "missing"),
    "first record removed": (without(2), "R-1", 1, "missing"),
    "an action's last record removed": (without(7), None, None, "seq 7"),
    "case removed": (without(9), None, None, "seq 9"),
    "reordered within an action": (swapped(5, 6), "R-2", None, ""),
    "reordered between actions": (swapped(2, 3), None, 1, ""),
}
SEEN_ONLY_BY_A_CHECKPOINT = {
    "cut tail": (without(10), "seq 10: it is missing"),
    "case removed and the rest renumbered": (lambda held: rewritten(without(9)(held)), "only 9 are here"),
    "body edited and all hashed anew": (lambda held: rewritten(changed(2, edit_body)(held)), "checkpoint's digest"),
}


@pytest.fixture(params=["store", "export"])
def plant(request, story, location, tmp_path):
    """Plants damage, and gives the arguments that verify the result."""

    def in_store(damage):
        held = damage(list(story.ledger.scan()))
        places = sorted(each.header.seq for each in held)
        rows = [
            (each.header.action, each.header.n, topic_of(each.header), records.pack(each), seq)
            for each, seq in zip(held, places, strict=True)
        ]
        with story.ledger.store.writing() as tx:
            tx.run("DELETE FROM stored_events")
            tx.insert("stored_events", rows)
        return location, "verify"

    def in_export(damage):
        lines = [encode_line(line_of(each)) + b"\n" for each in damage(list(story.ledger.scan()))]
        (tmp_path / "export.jsonl").write_bytes(b"".join(lines))
        return tmp_path / "no-store.db", "verify", tmp_path / "export.jsonl"

    in_store.rebuild, in_export.rebuild = story.ledger.rebuild, lambda: None
    return in_store if request.param == "store" else in_export


@pytest.fixture
def checkpoint(story, location, rledger, tmp_path):
    (tmp_path / "checkpoint").write_text(rledger(location, "checkpoint").stdout)
    return tmp_path / "checkpoint"


def test_whole_records_verify(plant, rledger, checkpoint, tmp_path):
    result = rledger(*plant(list), "--checkpoint", checkpoint, "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["passed"], found["records"], found["actions"]) == (0, True, 10, 3)
    assert found["checkpoint"] == 10 and found["digest"] in checkpoint.read_text()
    assert not (tmp_path / "no-store.db").exists()


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_named(plant, rledger, kind):
    damage, action, n, words = DAMAGE[kind]
    arguments = plant(damage)
    result = rledger(*arguments, "--json")
    found = json.loads(result.stdout)["damage"]
    assert result.exit_code == 1 and words in found["message"]
    assert action in (None, found["action"]) and n in (None, found["n"])
    assert rledger(*arguments).stdout == f"DAMAGED: {found['message']}\n"


@pytest.mark.parametrize("kind", SEEN_ONLY_BY_A_CHECKPOINT)
def test_a_checkpoint_shows_what_the_chains_cannot(plant, rledger, checkpoint, kind):
    damage, words = SEEN_ONLY_BY_A_CHECKPOINT[kind]
    arguments = plant(damage)
    plant.rebuild()
    assert rledger(*arguments).exit_code == 0
    result = rledger(*arguments, "--checkpoint", checkpoint)
    assert result.exit_code == 1 and words in result.stdout


def test_a_store_that_has_grown_still_verifies(story, plant, rledger, checkpoint):
    story.tell("1:00", "note.added", actor="ops", text="later")
    result = rledger(*plant(list), "--checkpoint", checkpoint)
    assert result.exit_code == 0 and "The checkpoint of 10 records matches; 1 came after it." in result.stdout


@sqlite_only
def test_several_checkpoints_narrow_a_rewrite_down(story, location, plant, rledger, checkpoint):
    story.tell("1:00", "note.added", actor="ops", text="1250")
    checkpoint.write_text(checkpoint.read_text() + rledger(location, "checkpoint").stdout)
    forge = changed(11, lambda record: sealed(story.ledger.history("R-1")[2].record.hash, record.header, b"{}"))
    assert "from seq 11 to 11" in rledger(*plant(forge), "--checkpoint", checkpoint).stdout


@pytest.mark.parametrize(
    "change",
    ["originator_id = 'R-9'", "originator_version = 9", "notification_id = 11", "topic = 'rledger:opened'"],
)
def test_a_row_must_say_what_its_header_says(story, location, rledger, change):
    with story.ledger.store.writing() as tx:
        tx.run(f"UPDATE stored_events SET {change} WHERE notification_id = 10")
    result = rledger(location, "verify")
    assert result.exit_code == 1 and "record 4 of 'R-2' (seq 10): it was moved or relabelled" in result.stdout


@sqlite_only
@pytest.mark.parametrize("state", ["replace(state, '1250', '9250')", "substr(state, 1, 40)", "x''", "7"])
def test_a_row_that_was_edited_in_sql_is_named_by_every_command(story, location, rledger, state):
    with story.ledger.store.writing() as tx:
        tx.run(f"UPDATE stored_events SET state = {state} WHERE notification_id = 2")
    for command in ("verify", "checkpoint"):
        result = rledger(location, command)
        assert result.exit_code == 1 and "record 1 of 'R-1' (seq 2)" in result.output


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("UPDATE actions SET state = 'cancelled' WHERE action = 'R-1'", "'R-1' has state 'cancelled'"),
        ("UPDATE standings SET next = 'attempt' WHERE action = 'R-2'", "standings: action 'R-2' has next 'attempt'"),
        ("DELETE FROM standings WHERE action = 'R-2'", "where the records give action 'R-2'"),
        ("DELETE FROM dead_letters", "dead_letters: it has no more rows"),
        ("INSERT INTO identifiers VALUES ('R-9', 1, 'key=x')", "identifiers: it has action 'R-9'"),
        ("ALTER TABLE remarks RENAME TO elsewhere", "remarks: the table is missing"),
    ],
)
def test_a_projection_that_differs_is_reported_and_left_as_it_is(story, location, rledger, statement, words):
    with story.ledger.store.writing() as tx:
        tx.run(statement)
    for _ in range(2):
        result = rledger(location, "verify")
        assert result.exit_code == 1 and words in result.stdout
    rledger(location, "rebuild")
    assert rledger(location, "verify").exit_code == 0


def test_projections_of_another_version_are_not_compared_and_not_rebuilt(story, location, rledger):
    with story.ledger.store.writing() as tx:
        tx.mark("projections", "older")
    for _ in range(2):
        assert "The projections were not compared" in rledger(location, "verify").stdout


def test_the_checker_written_from_the_page_gets_the_same_digest(story, location, rledger):
    story.deliver(event("1:00", "note.added", {"actor": "ops", "text": "\u2028 😀"}, action="R-2") + b"\r\n")
    rledger(location, "erase", "R-1", "--reason", "asked")
    exported = rledger(location, "export").stdout_bytes

    def check(text):
        return subprocess.run([sys.executable, Path(__file__).with_name("checker.py")], input=text, capture_output=True)

    assert check(exported).stdout.decode() == rledger(location, "checkpoint").stdout
    assert check(exported.replace(b"timeout", b"invalid")).returncode == 1
