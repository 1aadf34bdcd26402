"""Ctrl-C, or a job's alarm, at each point of a write. A trace function raises it there."""

import dis
import gc
import inspect
import itertools
import os
import signal
import sqlite3
import sys
import threading
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

import pytest

from ledger.intake import Delivery
from ledger.store import open_store
from projections.opening import open_ledger
from tests.ledger.payer import NEVER, in_background, pay, send
from tests.story import event

# An interrupt inside the rules or the projections is, to the store, one at the call that led there.
WATCHED = ("ledger/store/", "ledger/application.py", "ledger/writing/", "contextlib.py", "eventsourcing/sqlite.py")
WATCHED += ("eventsourcing/persistence.py", "psycopg/connection.py", "psycopg/cursor.py", "psycopg/_copy.py")


class Interrupter:
    """Each run is interrupted at the first call, line or return that no earlier run was interrupted at."""

    def __init__(self, kind):
        self.kind, self.points = kind, set()

    def run(self, work):
        """Returns the exception, with its traceback, or None once no point is left."""
        self._raised, tracing = None, sys.gettrace()
        gc.disable()  # Python ignores what is raised in a finalizer.
        sys.settrace(self._trace)
        try:
            next(_in_a_generator(work))
        except self.kind as error:
            return error
        finally:
            sys.settrace(tracing)
            gc.enable()
        assert self._raised is None, f"the interrupt at {self._raised} was swallowed"
        return None

    def _trace(self, frame, what, _):
        code = frame.f_code
        if not _is_watched(code) or what == "exception" or (what == "line" and frame.f_lasti in _exits(code)):
            return self._trace
        callers = list(itertools.islice(_callers(frame), 4))
        point = (what, *((each.f_code, each.f_lasti) for each in callers))
        # A generator's "return" is also each `yield`, where no signal handler runs.
        if point not in self.points and not (what == "return" and code.co_flags & inspect.CO_GENERATOR):
            self.points.add(point)
            self._raised = f"{code.co_filename}:{frame.f_lineno}"
            raise self.kind(self._raised)
        return self._trace


def _in_a_generator(work):
    """Raising at the end of an `except` block leaves its exception current. A generator takes that with it."""
    yield work()


def _callers(frame):
    while frame:
        yield frame
        frame = frame.f_back


@cache
def _is_watched(code):
    return any(part in code.co_filename for part in WATCHED)


@cache
def _exits(code):
    """Where a `with` calls `__exit__`. Python runs no signal handler there, so that a plain lock is always released."""
    steps, exits = list(dis.get_instructions(code)), set()
    for place, step in enumerate(steps):
        ahead = steps[place : place + 4]
        after_success = sum(each.opname == "LOAD_CONST" and each.argval is None for each in ahead) >= 3
        after_error = any(each.opname == "WITH_EXCEPT_START" for each in ahead[:2])
        if after_success or after_error:
            exits.add(step.offset)
    return exits


def require_free_lock(rival):
    with rival.writing():
        pass


def open_connections():
    """Each has a socket, or a descriptor of SQLite's log. SQLite keeps those of the main file for reuse."""
    gc.collect()
    targets = [os.path.realpath(each) for each in Path("/proc/self/fd").iterdir()]
    return sum(each.endswith("-wal") or "socket:" in each for each in targets)


@pytest.fixture
def ledger(location):
    with closing(open_ledger(location, create=True)) as opened:
        yield opened


@pytest.fixture
def rival(ledger, location):
    with closing(open_store(location, lock_timeout=5)) as store:
        yield store


@pytest.mark.soak
def test_a_request_for_a_permit_can_be_interrupted_anywhere(ledger, rival):
    interrupter, bank, before = Interrupter(KeyboardInterrupt), [], open_connections()
    for action in map(str, itertools.count()):
        send(ledger, "action.prepared", action)
        request = Delivery(event(None, "attempt.requested", {"attempt": 1}, action=action), "test", "file")
        error = interrupter.run(lambda: ledger.record([request]))  # noqa: B023
        if error is None:
            break
        require_free_lock(rival)  # While `error` keeps every frame alive.
        stored = len(ledger.history(action))
        assert ledger.ask(action, lambda case, _: len(case.entries)) == stored, error
        # From another thread, which a lock that this one had kept would stop.
        ruling = in_background(pay, ledger, bank, 2, action).result(NEVER)
        assert ruling == {1: "granted", 2: "attempt_running"}[stored], error
    assert len(interrupter.points) > 200
    assert 0 < len(bank) == len(set(bank)) < int(action)
    assert [record.header.seq for record in ledger.scan()] == list(range(1, ledger.store.max_notification_id() + 1))
    assert open_connections() <= before + 2  # Each store needs a second one for its checkpoints.


@pytest.mark.parametrize(
    ("location", "fails"),
    [
        pytest.param("sqlite", False, id="sqlite-commit"),
        pytest.param("sqlite", True, id="sqlite-rollback"),
        pytest.param("postgresql", False, id="postgresql-commit", marks=pytest.mark.soak),
        pytest.param("postgresql", True, id="postgresql-rollback", marks=pytest.mark.soak),
    ],
    indirect=["location"],
)
def test_any_transaction_can_be_interrupted_anywhere_by_any_exception(ledger, rival, fails):
    """An alarm's handler often raises TimeoutError, which is an OSError, and so easily taken for a fault of a file."""
    interrupter, unfinished = Interrupter(TimeoutError), []

    def write():
        try:
            with ledger.store.writing() as tx:
                tx.run("DELETE FROM sign_ins")
                unfinished.append(tx.stream("SELECT * FROM marks"))
                next(unfinished[-1])
                tx.insert("sign_ins", [(str(number), "", 0) for number in range(20)])
                if fails:
                    raise ZeroDivisionError
        except ZeroDivisionError:
            pass

    while error := interrupter.run(write):
        require_free_lock(rival)
        with ledger.store.writing() as tx:
            assert tx.rows("SELECT COUNT(*) FROM sign_ins") in ([(0,)], [(0 if fails else 20,)]), error
    assert len(interrupter.points) > 100


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_an_interrupted_reader_keeps_no_snapshot(ledger, location):
    interrupter = Interrupter(KeyboardInterrupt)
    send(ledger, "action.prepared")
    with closing(sqlite3.connect(location, isolation_level=None, timeout=0)) as other:
        while error := interrupter.run(lambda: (ledger.history("A"), list(ledger.scan()))):
            send(ledger, "usage.recorded", "B", model_calls=1)
            assert other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall() == [(0, 0, 0)], error


def test_a_real_signal_during_the_wait_for_the_lock_leaves_it_free(ledger, rival):
    def ring(*_):
        raise TimeoutError

    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGUSR1, signal.signal(signal.SIGUSR1, ring))
        holding = stack.enter_context(ExitStack())
        holding.enter_context(rival.writing())

        def signal_then_release():
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
            holding.close()

        timer = threading.Timer(0.5, signal_then_release)
        with pytest.raises(TimeoutError) as kept_alive:
            timer.start()
            send(ledger, "action.prepared")
        timer.join()
    require_free_lock(rival)
    assert (kept_alive.type, send(ledger, "action.prepared", "B").ruling) == (TimeoutError, "recorded")
