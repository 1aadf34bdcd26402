"""Slips with a SQLite store's files while it is open, and checkpoints, which must not be taken for them."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from ledger.errors import StoreError
from ledger.store import open_store
from ledger.store.sqlite import store as sqlite
from projections.opening import open_ledger
from tests.forking import forker
from tests.ledger.payer import NEVER, client_of, in_background, pay, send, wait_until
from tests.ledger.writers import at_once, open_all, writers
from tests.story import event

# They run in a shell. A descriptor that this process closed would drop SQLite's locks, which is another fault.
SLIPS = {
    "cp": "cp backup.db store.db",
    "cp -p": "cp -p backup.db store.db",
    "empty the file": ": > store.db",
    "rm -wal": "rm store.db-wal",
    "empty -wal": ": > store.db-wal",
    "replace -wal": "cp store.db-wal copy && mv copy store.db-wal",
    "rm -shm": "rm store.db-shm",
    "replace -shm": "cp store.db-shm copy && mv copy store.db-shm",
}
LOST = "may have lost permits"
LARGE = "x" * 500_000  # Ten of them make a checkpoint due.


def shell(path, command):
    subprocess.run(command, shell=True, cwd=path.parent, check=True)


def in_a_new_process(path, program):
    start = "import os, sys, sqlite3; from tests.ledger.payer import *; path = sys.argv[1]\n"
    command = [sys.executable, "-c", start + program, str(path)]
    return forker("tests.ledger.payer").run(command, env=dict(os.environ), timeout=NEVER)


def fill(ledger, count=10):
    for _ in range(count):
        send(ledger, "usage.recorded", "filler", model_calls=1, padding=LARGE)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
def bank():
    return []


@pytest.fixture
def ledger(path, bank):
    """It has paid A, which `backup.db` does not know."""
    with closing(open_ledger(str(path), create=True)) as opened:
        send(opened, "action.prepared")
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(path.with_name("backup.db"))) as copy:
            source.backup(copy)
        os.utime(path.with_name("backup.db"), (0, 0))
        os.utime(path.parent, (0, 0))  # As in a folder where no file has come or gone for a long time.
        assert pay(opened, bank) == "granted"
        yield opened


@pytest.mark.parametrize("checkpointed", [False, True])
@pytest.mark.parametrize("slip", SLIPS)
def test_a_server_grants_nothing_after_a_slip_and_is_not_healthy(ledger, path, slip, checkpointed):
    fill(ledger, 12 * checkpointed)
    with client_of(ledger) as api:
        assert api.post("/v1/events", json={"id": "1", "type": "action.prepared", "subject": "B"}).is_success
        assert api.get("/health").status_code == 200
        shell(path, SLIPS[slip])
        request = {"action": "B", "events": [{"id": "2", "type": "attempt.requested", "data": {"attempt": 1}}]}
        assert [api.get("/health").status_code, api.post("/v1/work", json=request).status_code] == [503, 503]


@pytest.mark.parametrize("noticed_by", ["a write", "closing"])
@pytest.mark.parametrize("slip", SLIPS)
def test_a_restart_does_not_hide_a_slip(ledger, path, bank, slip, noticed_by):
    shell(path, SLIPS[slip])
    if noticed_by == "a write":
        with pytest.raises(StoreError, match=LOST):
            pay(ledger, bank, 2)
    ledger.close()
    with pytest.raises(StoreError, match=f"{LOST}.*delete .*store.db-damaged"):
        pay(open_ledger(str(path), create=True), bank, 3)
    assert bank == ["A"]


@pytest.mark.parametrize("slip", ["cp -p", "rm -wal", "rm -shm"])
def test_an_idle_server_notes_a_slip_for_the_other_processes(ledger, path, slip):
    ledger.store.keep_watch()
    shell(path, SLIPS[slip])
    wait_until(Path(f"{path}-damaged").exists)


def test_a_worker_notices_a_copy_made_under_a_server_that_has_recorded_nothing_yet(ledger, path, monkeypatch):
    ledger.close()
    monkeypatch.setattr(sqlite, "_WATCH_SECONDS", NEVER)
    with closing(open_store(str(path))) as idle:
        idle.keep_watch()
        shell(path, f"sleep 0.02; {SLIPS['cp']}")
        done = in_a_new_process(path, "print(pay(impatient_ledger(path), [], 2))")
    assert (done.stdout, LOST in done.stderr) == ("", True)


def test_the_store_opens_again_once_it_is_restored_and_the_note_is_deleted(ledger, path):
    shell(path, SLIPS["cp"])
    ledger.close()
    shell(path, "rm store.db* && cp backup.db store.db")
    assert len(open_ledger(str(path)).history("A")) == 1


@pytest.mark.parametrize("slip", ["cp", "rm -wal", "empty -wal"])
def test_a_process_that_starts_after_the_slip_grants_nothing(ledger, path, slip):
    shell(path, f"sleep 0.02; {SLIPS[slip]}")  # Files' times may be as coarse as that.
    done = in_a_new_process(path, "print(pay(impatient_ledger(path), [], 2))")
    assert (done.stdout, "ledger.errors.Store" in done.stderr) == ("", True)


def test_a_copy_is_noticed_although_another_process_has_made_a_checkpoint_since_our_last_look(ledger, path, bank):
    program = "from tests.ledger.test_store_files import fill; fill(impatient_ledger(path), 12)"
    assert in_a_new_process(path, program).stderr == ""
    shell(path, f"sleep 0.02; {SLIPS['cp']}")
    with pytest.raises(StoreError, match="it was overwritten"):
        pay(ledger, bank, 2)


def test_a_copy_is_noticed_by_a_process_that_started_after_a_crash(path, bank):
    program = "ledger = impatient_ledger(path); send(ledger, 'action.prepared'); os.kill(os.getpid(), 9)"
    assert in_a_new_process(path, program).returncode == -signal.SIGKILL
    shell(path, "cp store.db backup.db")
    ledger = open_ledger(str(path))
    shell(path, SLIPS["cp"])
    with pytest.raises(StoreError, match="it was overwritten"):
        pay(ledger, bank)


@pytest.mark.parametrize("slip", ["cp -p", "rm -wal", "rm -shm"])
def test_a_slip_in_the_middle_of_a_write_gets_no_answer(ledger, path, slip):
    with pytest.raises(StoreError, match=LOST), ledger.store.writing() as tx:
        tx.mark("written", "yes")
        shell(path, SLIPS[slip])


@pytest.mark.parametrize(
    "statement",
    [
        *(f"PRAGMA wal_checkpoint({mode})" for mode in ("PASSIVE", "FULL", "RESTART", "TRUNCATE")),
        "VACUUM",
        "VACUUM INTO 'copy.db'",
    ],
)
def test_what_another_program_does_through_sqlite_is_no_damage(ledger, path, bank, statement):
    program = f"os.chdir(os.path.dirname(path)); sqlite3.connect(path).execute({statement!r}).fetchall()"
    assert in_a_new_process(path, program).stderr == ""
    shell(path, "chmod 600 store.db && ln store.db link.db && cp store.db read.db")
    assert pay(ledger, bank, 2) == "attempt_running"


def test_after_a_crash_the_files_can_be_copied_in_any_order(path, tmp_path):
    in_a_new_process(path, "ledger = impatient_ledger(path); send(ledger, 'action.prepared'); os.kill(os.getpid(), 9)")
    for end in ("-wal", "-shm", ""):
        shutil.copyfile(f"{path}{end}", tmp_path / f"moved.db{end}")
    assert pay(open_ledger(str(tmp_path / "moved.db")), []) == "granted"


def test_looking_at_the_files_drops_none_of_sqlites_locks(ledger, path):
    with ledger.store.writing():
        open_store(str(path)).close()
        done = in_a_new_process(path, "sqlite3.connect(path, timeout=0).execute('BEGIN IMMEDIATE')")
    assert "database is locked" in done.stderr
    assert Path(f"{path}-wal").exists()  # The other process would have deleted it, had it seemed to be the last.


def test_no_commit_can_come_during_a_checkpoint(ledger, path):
    """That race is SQLite's WAL-reset bug. So the main file may change only while the write lock is held."""
    locked = []

    def try_the_lock(frame, what, function):
        if what == "c_call" and frame.f_code.co_name == "_checkpoint" and function.__name__ == "execute":
            try:
                other.executescript("BEGIN IMMEDIATE; ROLLBACK")
                locked.append(False)
            except sqlite3.OperationalError:
                locked.append(True)

    with closing(sqlite3.connect(path, timeout=0)) as other:
        sys.setprofile(try_the_lock)
        try:
            fill(ledger, 30)
        finally:
            sys.setprofile(None)
    with ledger.store.reading() as tx:
        assert tx.rows("PRAGMA wal_autocheckpoint") == [(0,)]
    assert locked and all(locked)
    assert os.path.getsize(f"{path}-wal") < 12 * len(LARGE)


def test_writers_readers_and_checkpoints_side_by_side_raise_no_false_alarm(ledger, path):
    writing = True

    def read():
        while writing:
            ledger.history("A")
            open_store(str(path)).close()

    reader = in_background(read)
    try:
        with writers(3) as others:
            open_all(others, str(path))
            for turn in range(40):
                data = {"model_calls": 1, "padding": LARGE[:200_000]}
                lines = [event(None, "usage.recorded", data, action=f"{turn}-{each}") for each in range(3)]
                assert at_once(others, lines) == ["recorded"] * 3
    finally:
        writing = False
    reader.result(NEVER)
    with ledger.store.reading() as tx:
        assert tx.rows("PRAGMA integrity_check") == [("ok",)]


def test_a_server_on_a_store_that_a_newer_version_has_migrated_is_not_healthy(ledger):
    with client_of(ledger) as api:
        with ledger.store.writing() as tx:
            tx.mark("format", "99")
        assert api.get("/health").status_code == 503


DROPS_A_LEDGER = """
import gc, sys
from projections.opening import open_ledger

class OpensAFile:  # As another thread may, in the middle of a collection.
    def __del__(self):
        opened.append(open(sys.executable, "rb"))

opened, kept = [], open_ledger(sys.argv[1], create=True)
gc.collect()
gc.disable()
cycle = OpensAFile()
cycle.itself = cycle
del cycle
open_ledger(sys.argv[1]).contract_version()
gc.collect()
print(len(opened), kept.contract_version().number)
"""


def test_a_ledger_that_is_dropped_unclosed_does_not_mark_its_store_as_damaged(tmp_path):
    done = subprocess.run([sys.executable, "-c", DROPS_A_LEDGER, tmp_path / "store.db"], capture_output=True, text=True)
    assert (done.stdout, list(tmp_path.glob("*-damaged"))) == ("1 0\n", []), done.stderr
