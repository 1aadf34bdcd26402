"""`rledger work`, as a process of its own."""

import os
import random
import signal
import subprocess
import threading
from collections import Counter
from contextlib import ExitStack, suppress

import pytest

import rledger
from cli.drill.destination import Behaviour, FakeDestination
from ledger.application import system_clock
from projections.queries.lists import list_actions, queue
from tests.cli.running import PROGRAM, Shell
from tests.rledger.running.rig import Rig
from tests.rledger.test_racing import unreliable

WORK = [*PROGRAM, "work", "tests.rledger.running.shop:ledger"]
CONTRACT = """
[destinations.default]
lookup = "none"
lease = "4s"
settle = "1s"
backoff = "50ms"
max_backoff = "200ms"
max_attempts = 4

[destinations.bank]
lookup = "authoritative"
"""


@pytest.fixture
def destination():
    with FakeDestination(system_clock) as destination:
        yield destination


def environment(rig, destination):
    return os.environ | {"SHOP_LEDGER": rig.location, "SHOP_DESTINATION": destination.url}


def test_sigterm_lets_a_call_finish(rig, destination):
    calling, signalled = threading.Event(), threading.Event()
    destination.behaviour = lambda *_: Behaviour(meanwhile=lambda: (calling.set(), signalled.wait(60)))
    rig.ledger().submit("A", workflow="refunds", input={"to": "bank"})
    with subprocess.Popen(WORK, env=environment(rig, destination)) as runner:
        assert calling.wait(60)
        runner.send_signal(signal.SIGTERM)
        with pytest.raises(subprocess.TimeoutExpired):
            runner.wait(0.5)
        signalled.set()
    assert (runner.returncode, rig.show("A").state, destination.calls) == (0, "completed", {"A": 1})


def test_older_work_is_shown_and_taken_only_on_request(rig, destination):
    with pytest.raises(rledger.Halted), rig.ledger().action("old", workflow="refunds", input={"to": "bank"}) as action:
        action.step("pay", rig.bank.pay, {"order": "old"}, to="bank", approval=True)
    rig.decide("old", "approve")

    def work(*words):
        run = subprocess.run([*WORK, "--until-idle", *words], env=environment(rig, destination), capture_output=True)
        assert run.returncode == 0, run.stderr
        return run.stdout.decode()

    assert work() == ""
    assert "old" in (shown := work("--adopt")) and "Nothing was adopted" in shown
    assert not destination.calls
    assert "Adopted 1 open action." in work("--adopt", "--yes")
    assert (destination.calls, rig.show("old").state) == ({"old": 1}, "completed")
    assert "nothing to adopt" in work("--adopt")


@pytest.mark.parametrize(("typed", "calls"), [("n\n", {}), ("y\n", {"old": 1})])
def test_at_a_terminal_it_asks_before_it_adopts(rig, destination, monkeypatch, typed, calls):
    rig.tell("old", "action.prepared", workflow="refunds", open=True, input={"to": "bank"})
    monkeypatch.setenv("SHOP_LEDGER", rig.location)
    monkeypatch.setenv("SHOP_DESTINATION", destination.url)
    shown = Shell(rig.location).on_terminal(*WORK[len(PROGRAM) :], "--adopt", "--until-idle", typed=typed)
    assert "Adopt them?" in shown and destination.calls == calls


@pytest.mark.parametrize(
    ("target", "status", "said"),
    [
        ("shop/refunds.py", 2, "is not MODULE:NAME"),
        ("no_such_shop:ledger", 1, "No module named 'no_such_shop'"),
        ("consumers.refunds:ledger", 1, "is a package of Recovery Ledger's"),
        ("json:loads", 1, "has no rledger.Ledger"),
        ("tests.rledger.running.shop:ledger", 1, "KeyError: 'SHOP_LEDGER'"),
    ],
)
def test_a_wrong_target_is_one_clear_error(rig, target, status, said):
    assert said in Shell(rig.location)("work", target, status=status).output


@pytest.mark.soak
def test_an_action_that_kills_every_runner_goes_to_its_owner_and_the_others_are_done(rig, destination):
    for name, to in (("deadly", "nowhere"), ("A", "bank"), ("B", "bank")):
        rig.ledger().submit(name, workflow="refunds", input={"to": to})
    command = [*WORK, "--until-idle", "--concurrency", "1"]
    statuses = [subprocess.run(command, env=environment(rig, destination)).returncode for _ in range(6)]
    assert (statuses, rig.show("deadly").reason) == ([9] * 5 + [0], "runner_gave_up")
    assert destination.calls == {"A": 1, "B": 1}


def decide_as_a_person(rig, destination, decided):
    """They look at the destination itself, and say when. The ledger refuses a look that came too early."""
    for row in queue(rig.store, system_clock()):
        asked, choice = system_clock(), {"approval_required": "approve", "budget_exhausted": "retry"}.get(row.reason)
        if row.reason == "cannot_verify":
            choice = "confirm_done" if destination.look_up(row.action) else "confirm_absent"
        decision = {
            "actor": "ann",
            "choice": choice,
            "reason": "looked",
            "step": None if choice == "approve" else "pay",
        }
        if choice and rig.tell(row.action, "decision.made", asked, **decision) == "granted":
            decided[choice] += 1


@pytest.mark.soak
def test_killed_runners_faults_and_people_leave_one_effect_each(location, size):
    count, draw, decided, kills = size(quick=100, full=1_000), random.Random(1), Counter(), 0
    with Rig(location, CONTRACT) as rig, unreliable() as destination, ExitStack() as stack:
        ledger = rig.ledger()
        for n in range(count):
            ledger.submit(f"R-{n}", workflow="refunds", input={"to": "bank" if n % 5 else "post", "large": not n % 20})

        def start():
            runner = stack.enter_context(subprocess.Popen(WORK, env=environment(rig, destination)))
            stack.callback(runner.kill)
            return runner

        runners, next_kill = [start() for _ in range(3)], 0
        for _ in range(3_000):
            states = Counter(row.state for row in list_actions(rig.store, system_clock()))
            if states == {"completed": count}:
                break
            with suppress(subprocess.TimeoutExpired):
                runners[0].wait(draw.uniform(0.05, 0.3))
            if destination.calls.total() > next_kill:
                runners.pop(draw.randrange(3)).kill()
                runners.append(start())
                kills, next_kill = kills + 1, destination.calls.total() + draw.randrange(count // 10)
            decide_as_a_person(rig, destination, decided)
        print(f"{kills} kills, {destination.calls.total()} calls, decisions: {dict(decided)}")
        assert Counter(len(destination.effects[f"R-{n}"]) for n in range(count)) == {1: count}
        assert states == {"completed": count}
        assert (
            kills >= 5 and decided["approve"] == count // 20 and decided["confirm_done"] and decided["confirm_absent"]
        )
