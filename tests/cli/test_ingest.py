import os
import random
import signal
import subprocess
import time
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest

from projections.opening import open_ledger
from tests.cli.running import Shell, failed, planned
from tests.story import event


def test_dead_letters_are_named_and_kept_and_the_rest_is_recorded(shell, tmp_path):
    file, bad = tmp_path / "events.jsonl", b"caf\xe9 \x1b[2J"
    file.write_bytes(b"\n".join([event(*planned(), id="1"), bad, event(*planned(), id="1")]))
    result = shell("ingest", file, status=3)
    assert result.stdout == "1 recorded (0 refused), 1 duplicate, 1 dead letter\n"
    assert f"{file}:2: the event is not UTF-8" in result.stderr
    (letter,) = shell.json("dead-letters")
    assert letter["origin"] == f"{file}:2"
    assert shell("dead-letters", "show", letter["id"]).stdout_bytes == bad
    assert shell.on_terminal("dead-letters", "show", letter["id"]) == "caf\\xe9 \\x1b[2J\n"


def test_a_missing_file_makes_no_store(shell):
    assert "nope.jsonl" in shell("ingest", "nope.jsonl", status=2).stderr
    assert not Path(shell.store).exists()


def test_an_empty_file_is_remarked_on(shell):
    assert "holds no events" in shell("ingest", "-", input="\n").stderr


def one_line(stderr):
    (line,) = stderr.splitlines()
    return line


@pytest.mark.parametrize("words", ["show A", "list", "queue", "blockers", "dead-letters", "rebuild", "note A x"])
def test_a_missing_store_is_named_and_not_made(shell, words):
    assert f"no store at {shell.store}" in one_line(shell(*words.split(), status=1).stderr)
    assert not Path(shell.store).exists()


def test_a_file_that_is_no_store_is_left_as_it_is(shell):
    Path(shell.store).write_text(text := "some notes\n" * 100)
    assert "not a Recovery Ledger store" in one_line(shell("ingest", "-", input="", status=1).stderr)
    assert Path(shell.store).read_text() == text


def test_a_read_only_store_is_one_line(shell):
    shell.tell("A", planned())
    Path(shell.store).chmod(0o444)
    # Root may write to any file, unless it gives that right up.
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = subprocess.run([*as_a_user, *shell.argv("note", "A", "x")], capture_output=True, text=True)
    assert done.returncode == 1 and "read-only" in one_line(done.stderr)


def test_a_closed_pipe_is_one_line(demo):
    with subprocess.Popen(demo.argv("list"), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.close()
        assert "pipe was closed" in one_line(process.stderr.read())
    assert process.returncode == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_a_full_disk_is_one_line(shell):
    with open("/dev/full", "w") as full:
        done = subprocess.run(shell.argv("contracts", "init"), stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, one_line(done.stderr)) == (1, "Error: No space left on device")


def many_events(actions):
    """Five an action, with refusals and doubt among them. Each action's events lie in different batches."""
    endings = (
        ("1:00", "readback.recorded", {"result": "found", "reference": "X"}),
        ("9:00", "readback.recorded", {"result": "absent"}),
        ("0:30", "attempt.succeeded", {"attempt": 1}),
    )
    for start in range(0, actions, 2_500):
        for place in range(5):
            for number in range(start, min(start + 2_500, actions)):
                story = (planned(), *failed(), ("0:50", "attempt.requested", {"attempt": 2}), endings[number % 3])
                yield event(*story[place], action=f"A{number}", id=str(place + 1)) + b"\n"


def test_a_store_that_cannot_grow_is_one_line_and_loses_nothing(shell, tmp_path):
    file = tmp_path / "events.jsonl"
    file.write_bytes(b"".join(many_events(500)))
    shell.apply("")
    limited = ["bash", "-c", 'ulimit -f 400; exec "$@"', "-", *shell.argv("ingest", file)]
    done = subprocess.run(limited, capture_output=True, text=True)
    assert done.returncode == 1 and "disk" in one_line(done.stderr)
    shell("ingest", file)
    assert shell.json("rebuild") == {"records": 2_501}


def stored(shell):
    with closing(open_ledger(shell.store, create=True)) as ledger, ledger.store.reading() as tx:
        return tx.last_seq()


def cases(shell):
    digest, ledger = sha256(), open_ledger(shell.store)
    for record in ledger.scan():
        header = record.header
        digest.update(repr((header.seq, header.action, header.n, header.time, header.ruling, record.body)).encode())
    ledger.close()
    return digest.hexdigest(), shell("list", "--json", "--now", "2026-03-02T10:00:00Z").stdout.split("}")


@pytest.mark.soak
def test_an_ingest_that_is_killed_and_run_again_ends_as_a_calm_one(tmp_path, location):
    seed = random.randrange(2**32)
    print("seed", seed)
    chance, file = random.Random(seed), tmp_path / "events.jsonl"
    file.write_bytes(b"".join(many_events(20_000)))
    calm, killed = Shell(tmp_path / "calm.db"), Shell(location)
    assert calm.json("ingest", file)["recorded"] == 100_000
    for point in sorted(chance.sample(range(1, 70_000), 3)):
        with subprocess.Popen(killed.argv("ingest", file)) as process:
            while stored(killed) < point and process.poll() is None:
                time.sleep(0.01)
            time.sleep(chance.uniform(0, 0.15))  # So that it dies at any point of a batch.
            process.kill()
        assert process.returncode == -signal.SIGKILL
    before = stored(killed)
    counts = killed.json("ingest", file)
    assert 0 < before < 100_000
    assert (counts["duplicates"], counts["recorded"]) == (before, 100_000 - before)
    assert cases(killed) == cases(calm)
    assert killed.json("verify")["passed"]
