"""The threads that stand by to send a call's heartbeats."""

import dis
import sys
import threading
import time
import weakref
from contextlib import suppress

import pytest

import rledger
from rledger._drivers import standby, threads
from rledger._script import Connection, Permit
from tests.guarding import Shop
from tests.rledger.test_forks import run

HOUR = 3600


@pytest.fixture(autouse=True)
def started(monkeypatch):
    """The threads that this test starts for heartbeats. It gets none of an earlier test's."""
    threads, start = [], threading.Thread.start

    def start_and_note(thread):
        start(thread)
        if thread.name == "rledger-heartbeats":
            threads.append(thread)

    monkeypatch.setattr(standby, "_idle", [])
    monkeypatch.setattr(threading.Thread, "start", start_and_note)
    return threads


def refuse_threads(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)


def all_end(threads):
    for thread in threads:
        thread.join(20)
    return not any(thread.is_alive() for thread in threads)


class Call:
    """A call's permit, and a ledger that notes its heartbeats. The ledger answers none before `answers` is set."""

    def __init__(self, lease):
        self.heard, self.answers = threading.Event(), threading.Event()
        self.lease = lease

    def turn(self, body):
        self.heard.set()
        self.answers.wait(60)
        raise rledger.Error("no ledger")

    def running(self):
        connection = Connection(self, 0)
        expires = connection.timer() + self.lease
        return threads.sending_heartbeats(Permit(connection, "A", "pay", "1", self.lease, True, expires))


def short_call():
    with Call(HOUR).running():
        pass


def test_short_calls_share_one_thread(world, started, monkeypatch):
    monkeypatch.setattr(standby, "_LONGEST_IDLE", 30)
    shop = Shop(world)
    for number in range(20):
        with world.guard().action(f"A-{number}") as action:
            action.step("pay", shop.call)
    assert (len(shop.effects), len(started)) == (20, 1)


def test_an_idle_thread_ends_and_the_next_call_gets_another(started):
    short_call()
    assert all_end(started)
    with (call := Call(0.01)).running():
        assert call.heard.wait(20)
    call.answers.set()
    assert all_end(started)


def test_an_idle_thread_keeps_no_ledger_open(monkeypatch):
    monkeypatch.setattr(standby, "_LONGEST_IDLE", 30)
    with (call := Call(HOUR)).running():
        ledger = weakref.ref(call)
    del call
    assert ledger() is None


def test_a_sleeping_thread_is_woken_for_a_short_lease(monkeypatch):
    monkeypatch.setattr(standby, "_BETWEEN_LOOKS", 60)
    with Call(HOUR).running():
        time.sleep(0.05)  # For the thread to fall asleep. The test passes without that too, but proves less.
    with (call := Call(0.01)).running():
        assert call.heard.wait(20)
    call.answers.set()


def test_a_heartbeat_that_hangs_delays_no_other_calls():
    ended, running, last = Call(0.01), Call(0.01), Call(0.01)
    with ended.running():
        assert ended.heard.wait(20)
    with running.running():
        assert running.heard.wait(20)
        with last.running():
            assert last.heard.wait(20)
    for call in (ended, running, last):
        call.answers.set()


def test_a_call_that_has_begun_needs_no_new_thread_for_its_heartbeats(monkeypatch):
    monkeypatch.setattr(standby, "_LONGEST_IDLE", 30)
    short_call()
    refuse_threads(monkeypatch)
    with (call := Call(2)).running():
        assert call.heard.wait(20)
    call.answers.set()


def test_no_call_is_made_without_a_thread_for_its_heartbeats(world, monkeypatch):
    refuse_threads(monkeypatch)
    halted = world.halt(shop := Shop(world))
    assert (shop.calls, type(halted.__cause__)) == ([], RuntimeError)


def test_ctrl_c_at_any_point_strands_no_thread_and_harms_no_later_call(started):
    def interrupted_at(left):
        def trace(frame, event, _):
            nonlocal left
            if frame.f_code.co_filename not in (standby.__file__, threads.__file__):
                return None
            frame.f_trace_opcodes = True
            # Python handles a signal when a function begins, or after a call or a jump back.
            if event == "call" or (event == "opcode" and after_a_call.get(frame)):
                left -= 1
                if left < 0:
                    raise KeyboardInterrupt
            if event == "opcode":
                after_a_call[frame] = dis.opname[frame.f_code.co_code[frame.f_lasti]] in ("CALL", "JUMP_BACKWARD")
            return trace

        after_a_call, before = {}, sys.gettrace()
        sys.settrace(trace)
        with suppress(KeyboardInterrupt), Call(3).running():
            pass
        sys.settrace(before)
        after_a_call.clear()
        return left < 0

    place = 0
    while short_call() or interrupted_at(place):
        with (call := Call(0.001)).running():
            assert call.heard.wait(20)
        call.answers.set()
        place += 1
    assert place > 10
    assert all_end(started)


LONG_CALL = r"""
import atexit, time
from projections.opening import open_ledger

ledger = rledger.Ledger(sys.argv[1], create=True)
store = open_ledger(sys.argv[1])
store.apply_contract('[destinations.slow]\nlease = "2s"', "ops", "test")

def until_a_heartbeat(payload, key):
    for _ in range(200):
        if any(entry.data.TYPE == "attempt.heartbeat" for entry in store.case("long").entries):
            return os.write(1, b"heard\n")
        time.sleep(0.05)

def long_call():
    with ledger.action("long") as action:
        action.step("pay", until_a_heartbeat, to="slow")

pay(ledger, "first")
"""


@pytest.mark.parametrize("when", ["fork(long_call); os.wait()", "atexit.register(long_call)"])
def test_heartbeats_are_sent_in_a_forked_child_and_at_exit(tmp_path, when):
    assert run(LONG_CALL + when, tmp_path / "db") == (["first", "heard"], "")
