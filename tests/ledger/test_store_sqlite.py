"""What can go wrong with a file."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from ledger.errors import StoreError, StoreUnavailableError
from ledger.store import open_store
from tests.story import Story

# The superuser may write to anything. It gives that up only once it has imported what it needs.
WRITE_AS_A_USER = """
import os, sys
from ledger.errors import StoreError
from ledger.store import open_store
if os.geteuid() == 0:
    os.setuid(65534)
try:
    with open_store(sys.argv[1]).writing() as tx:
        tx.mark("written", "yes")
except StoreError as error:
    print(error)
"""


def test_a_full_disk_grants_nothing_and_loses_nothing(tmp_path):
    story = Story(tmp_path / "ledger.db")
    story.tell("0:00", "action.prepared")
    with story.ledger.store.reading() as tx:
        tx.rows("PRAGMA max_page_count = 1")
    with pytest.raises(StoreUnavailableError, match="the disk is full"):
        story.tell("0:01", "attempt.requested", attempt=1, padding="x" * 100_000)
    with story.ledger.store.reading() as tx:
        tx.rows("PRAGMA max_page_count = 100000")
    outcome = story.tell("0:01", "attempt.requested", attempt=1)
    assert (outcome.ruling, outcome.n) == ("granted", 2)


@pytest.mark.parametrize("folder_mode", [0o777, 0o555])
def test_a_read_only_store_says_so(folder_mode):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ledger.db")
        open_store(str(path), create=True).close()
        path.chmod(0o444)
        os.chmod(folder, folder_mode)
        said = subprocess.run([sys.executable, "-c", WRITE_AS_A_USER, path], capture_output=True, text=True, check=True)
    assert said.stdout == f"{path} is read-only; it and its folder must be writable\n"


def test_a_file_that_is_no_store_is_not_touched(tmp_path):
    path, content = tmp_path / "events.jsonl", b'{"id": "e1"}\n' * 100
    path.write_bytes(content)
    with pytest.raises(StoreError, match="is not a Recovery Ledger store"):
        open_store(str(path), create=True)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (content, [path])


@pytest.mark.parametrize("name", [".", "no-folder/ledger.db"])
def test_a_path_that_can_hold_no_file_says_so(tmp_path, name):
    with pytest.raises(StoreError, match="cannot be opened"):
        open_store(str(tmp_path / name), create=True)


@pytest.mark.parametrize("name", ["a b?mode=ro#%41.db", ":memory:", "file:x"])
def test_a_path_is_only_ever_a_path(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    open_store(name, create=True).close()
    assert os.listdir() == [name]


def test_every_commit_is_synced(tmp_path):
    with open_store(str(tmp_path / "ledger.db"), create=True).writing() as tx:
        assert tx.rows("PRAGMA synchronous") + tx.rows("PRAGMA journal_mode") == [(2,), ("wal",)]


@pytest.mark.parametrize("how", ["deleted", "replaced"])
def test_a_running_process_does_not_write_on_into_a_file_that_has_lost_its_name(tmp_path, how):
    story, backup = Story(tmp_path / "ledger.db"), Story(tmp_path / "backup")
    backup.ledger.close()
    story.tell("0:00", "action.prepared")
    for each in tmp_path.glob("ledger.db*"):
        each.unlink()
    if how == "replaced":
        (tmp_path / "backup").rename(tmp_path / "ledger.db")
    with pytest.raises(StoreError, match="was moved, deleted or replaced"):
        story.tell("0:01", "attempt.requested", attempt=1)
