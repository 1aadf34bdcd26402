"""A full disk, a store that is read-only, locked or none, and a closed pipe: each is one line, and loses nothing."""

import os
import resource
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.cli.running import failed, planned
from tests.impatience import impatient
from tests.story import event

HISTORY = Path(__file__).parents[2] / "examples/histories/order-1.json"
WRITERS = [
    "ingest events.jsonl",
    "contracts apply contract.toml",
    f"import temporal {HISTORY.name}",
    "decide A hold --actor ops --reason why",
    "provide A order=1 --actor ops",
    "note A text",
    "erase done --reason why",
    "rebuild",
    "restore --hold",
    "tokens create worker --scope read",
]
READERS = ["export", "report"]
# Root may write to any file, unless it gives that right up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture
def shell(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("events.jsonl").write_bytes(event(*planned(), action="B"))
    Path("contract.toml").write_text('[destinations.erp]\nlease = "9s"')
    Path(HISTORY.name).write_bytes(HISTORY.read_bytes())
    shell.tell("A", planned(), *failed(error="timeout"))
    shell.tell("done", planned(), ("0:01", "attempt.succeeded", {"attempt": 1}))
    return shell


def failure(argv, **options):
    """The one line with which the program ends."""
    done = subprocess.run(argv, stderr=subprocess.PIPE, text=True, **{"stdout": subprocess.DEVNULL} | options)
    assert done.returncode == 1 and done.stderr.count("\n") == 1, done.stderr
    return done.stderr


def contents(shell):
    with closing(sqlite3.connect(shell.store)) as connection:
        return list(connection.iterdump())


def no_room():
    """No file can grow past 100 bytes."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.fixture
def in_use(shell):
    """Another process has the store open, so that its side files exist and a command gets as far as its commit."""
    with closing(sqlite3.connect(shell.store, isolation_level=None)) as connection:
        connection.execute("SELECT * FROM marks").fetchall()
        yield connection


@pytest.mark.parametrize("words", WRITERS)
def test_a_full_disk_changes_nothing_and_the_command_works_once_there_is_room(shell, in_use, words):
    before = contents(shell)
    assert "free space" in failure(shell.argv(*words.split()), preexec_fn=no_room)
    assert contents(shell) == before
    shell(*words.split())


@pytest.mark.parametrize("words", ["report -o report.html", "contracts init new.toml"])
def test_a_full_disk_costs_no_earlier_file_and_leaves_no_half_of_one(shell, in_use, words):
    Path("report.html").write_text("last week's")
    before = sorted(os.listdir())
    assert f"cannot write {words.split()[-1]}" in failure(shell.argv(*words.split()), preexec_fn=no_room)
    assert (sorted(os.listdir()), Path("report.html").read_text()) == (before, "last week's")


def test_a_report_keeps_its_files_link_and_permissions(shell):
    Path("private.html").touch(0o600)
    Path("report.html").symlink_to("private.html")
    shell("report")
    assert Path("private.html").read_text().startswith("<!doctype") and os.stat("private.html").st_mode & 0o777 == 0o600


@pytest.mark.parametrize("words", WRITERS)
def test_a_read_only_store_is_left_as_it_is(shell, words):
    before = contents(shell)
    Path(shell.store).chmod(0o444)
    assert "is read-only" in failure([*AS_A_USER, *shell.argv(*words.split())])
    assert contents(shell) == before


@pytest.mark.parametrize("words", READERS)
def test_a_read_only_or_locked_store_can_be_read(shell, in_use, words):
    in_use.execute("BEGIN IMMEDIATE")
    Path(shell.store).chmod(0o444)
    assert subprocess.run([*AS_A_USER, *shell.argv(words)], capture_output=True).returncode == 0


def test_every_writer_gives_up_on_a_locked_store(shell, in_use, size):
    """All at once, because in a full run each waits for its real 30 seconds."""
    before = contents(shell)
    in_use.execute("BEGIN IMMEDIATE")
    commands = [shell.argv(*words.split()) for words in WRITERS]
    commands = size(quick=[impatient(command, lock_timeout=1) for command in commands], full=commands)
    waiting = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for command in commands]
    locked = f"Error: {shell.store} is locked by another writer; try again when it has finished\n"
    assert [(each.communicate()[1], each.returncode) for each in waiting] == [(locked, 1)] * len(WRITERS)
    assert contents(shell) == before


@pytest.mark.parametrize("words", [*WRITERS, *READERS, "restore export.jsonl"])
def test_a_file_that_is_no_store_is_left_as_it_is(shell, words):
    Path("export.jsonl").write_text(text := shell("export").stdout)
    Path(shell.store).write_text(text)
    assert shell(*words.split(), status=1).stderr == f"Error: {shell.store} is not a Recovery Ledger store\n"
    assert Path(shell.store).read_text() == text


@pytest.mark.parametrize("words", ["export", "report -o -", "ingest events.jsonl", "--help"])
def test_output_that_cannot_be_written(shell, words):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe, open("/dev/full", "w") as full:
        assert "pipe was closed" in failure(shell.argv(*words.split()), stdout=pipe)
        assert "No space left" in failure(shell.argv(*words.split()), stdout=full)
    assert ("B" in shell.actions("list")) == words.startswith("ingest")


@pytest.mark.parametrize(("words", "stream"), [("ingest -", 0), ("export", 1)])
def test_a_closed_stream(shell, words, stream):
    assert "is closed" in failure(shell.argv(*words.split()), preexec_fn=lambda: os.close(stream))
