"""While `consume` cannot write, it says why in one line and moves no offset."""

import resource
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.cli.test_faults import AS_A_USER, failure, no_room
from tests.consumers.kafka.installation import PROGRAM, eventually, plans
from tests.impatience import impatient
from tests.ledger.payer import NEVER, impatient_ledger, in_background, pay
from tests.ledger.test_store_standby import pair  # noqa: F401

CONSUME = [*PROGRAM, "consume", "--until-idle"]


def test_no_event_is_lost_to_a_store_that_cannot_be_written(site):
    site.create_topics()
    site.ingest(plans("A"))
    site.send(plans("B", "C"))
    (notes := site.folder / "notes.txt").write_text("some notes\n" * 100)
    assert "is not a Recovery Ledger store" in failure(CONSUME, env=site.environment(store=notes))
    assert "free space" in failure(CONSUME, env=site.environment(), preexec_fn=no_room)
    Path(site.store).chmod(0o444)
    done = subprocess.run([*AS_A_USER, *CONSUME], env=site.environment(), capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and "is read-only" in done.stderr.splitlines()[-1] and "Traceback" not in done.stderr
    for each in site.folder.glob("ledger.db*"):
        each.chmod(0o644)
    assert site.consume() == (2, 0, 0)


def test_a_full_disk_is_waited_out(site):
    site.create_topics()
    site.ingest(plans("A"))
    running = site.start("consume")
    eventually(lambda: running.logged("reading"))
    # The limit also holds for its log, which is shorter than a page of the store.
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (4_000, resource.RLIM_INFINITY))
    site.send(plans("B", "C"))
    assert "free space" in eventually(lambda: running.logged("waiting"))[0]["error"]
    assert site.records() == 1
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    eventually(lambda: site.records() == 3)


def test_a_lock_is_waited_out_and_a_closed_pipe_loses_only_the_counts(site, size):
    site.create_topics()
    site.ingest(plans("A"))
    site.send(plans("B", "C"))
    with closing(sqlite3.connect(site.store, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        running = site.start("consume", program=size(quick=impatient(PROGRAM, lock_timeout=1), full=PROGRAM))
        assert "is locked" in eventually(lambda: running.logged("waiting"))[0]["error"]
    eventually(lambda: site.records() == 3)
    running.process.stdout.close()
    running.process.terminate()
    assert running.process.wait(60) == 1 and "pipe was closed" in running.log.read_text().splitlines()[-1]


@pytest.mark.soak
def test_a_permit_that_the_standby_lacks_is_not_relayed(site, pair):  # noqa: F811
    site.store = pair.url
    site.create_topics()
    relay = site.start("relay", store=pair.url + "?options=-clock_timeout%3D1s")
    eventually(lambda: site.json("status")["relay_backlog"] == 0)
    with pair.standby.down():
        asking = in_background(pay, impatient_ledger(pair.url), [])
        pair.cut_wait("cancel")
        assert asking.exception(NEVER)
        eventually(lambda: relay.logged("waiting") or len(site.relayed()) > 1)
        assert len(site.relayed()) == 1
    eventually(lambda: len(site.relayed()) == 2)
