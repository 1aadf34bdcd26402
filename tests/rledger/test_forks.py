"""A ledger that is open when its process forks, as under Celery, gunicorn or multiprocessing."""

import subprocess
import sys

from tests.serving import serving

# Each program runs in a process of its own, because the test's has threads.
START = """
import asyncio, os, signal, sys, threading, traceback
import rledger

def pay(ledger, name):
    with ledger.action(name) as action:
        return action.step("pay", lambda *_: os.write(1, f"{name}\\n".encode()) and name, wait=20)

def fork(work):
    if not os.fork():
        signal.alarm(40)
        try:
            work()
        except BaseException:
            traceback.print_exc()
        os._exit(0)
"""
RACE = """
ledger = rledger.Ledger(sys.argv[1], create=not sys.argv[1].startswith("http"))
pay(ledger, "first")

def work():
    for number in range(20):
        assert pay(ledger, f"A-{number}") == f"A-{number}"

for _ in range(3):
    fork(work)
work()
for _ in range(3):
    assert not os.wait()[1]
"""
PARENT_CLOSES_FIRST = """
ledger = rledger.Ledger(sys.argv[1], create=True)
opened, closed = os.pipe(), os.pipe()

def work():
    own = rledger.Ledger(sys.argv[1])
    os.write(opened[1], b"!"), os.read(closed[0], 1)
    pay(own, "A")

fork(work)
os.read(opened[0], 1), ledger.close(), os.write(closed[1], b"!"), os.wait()
pay(rledger.Ledger(sys.argv[1]), "A")
"""
IN_USE = """
from ledger.store import open_store

ledger = rledger.Ledger(sys.argv[1], create=True)
store = open_store(sys.argv[1])
with store.reading() as tx:
    tx.marks()
    fork(lambda: pay(rledger.Ledger(sys.argv[1]), "child"))
    os.wait()
pay(ledger, "parent")
"""
ASYNC = """
ledger = rledger.AsyncLedger(sys.argv[1], create=True)
asyncio.run(ledger.due())
threading.Event().wait(0.1)  # Until its thread is idle.
fork(lambda: print(asyncio.run(ledger.due()), flush=True))
os.wait()
"""


def run(program, location):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", START + program, str(location)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=100)
    return sorted(done.stdout.split()), done.stderr


EACH_ONCE = (sorted(["first", *(f"A-{number}" for number in range(20))]), "")


def test_parent_and_children_share_an_embedded_ledger(location):
    assert run(RACE, location) == EACH_ONCE


def test_parent_and_children_share_a_servers_ledger(tmp_path):
    with serving(tmp_path / "db") as server:
        assert run(RACE, server.url) == EACH_ONCE


def test_a_childs_records_last_when_its_parent_closes_the_file(tmp_path):
    assert run(PARENT_CLOSES_FIRST, tmp_path / "db") == (["A"], "")


def test_a_child_refuses_a_file_that_was_in_use_at_the_fork(tmp_path):
    effects, errors = run(IN_USE, tmp_path / "db")
    assert (effects, "was in use when this process was forked" in errors) == (["parent"], True)


def test_the_async_twin_works_in_a_child(tmp_path):
    assert run(ASYNC, tmp_path / "db") == (["[]"], "")
