"""The events that every benchmark reads."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec

START = datetime(2026, 3, 2, tzinfo=UTC)
EVENTS_AN_ACTION = 5
UNDER_WAY = 1_000

Fact = tuple[str, dict[str, Any]]


def event(action: str, number: int, time: datetime, fact: Fact) -> bytes:
    envelope = {"id": f"e{number}", "source": "bench", "type": fact[0], "subject": action, "time": time}
    return msgspec.json.encode(envelope | {"data": fact[1]})


def _facts(number: int) -> list[Fact]:
    pay = {"name": "pay", "destination": "bank", "payload": {"invoice": number, "amount": 1040.5}}
    paying, mailing = {"step": "pay", "attempt": "1"}, {"step": "mail", "attempt": "1"}
    if number % 10 == 0:
        return [
            ("action.prepared", {"workflow": "payables", "steps": [pay]}),
            ("attempt.requested", paying),
            ("attempt.failed", paying | {"error": "timeout"}),
            ("attempt.requested", paying | {"attempt": "2"}),
            ("readback.recorded", {"step": "pay", "result": "found", "reference": f"PAY-{number}"}),
        ]
    return [
        ("action.prepared", {"workflow": "payables", "steps": [pay, {"name": "mail", "destination": "mail"}]}),
        ("attempt.requested", paying),
        ("attempt.succeeded", paying | {"reference": f"PAY-{number}"}),
        ("attempt.requested", mailing),
        ("attempt.succeeded", mailing),
    ]


def events(actions: int, first: int = 0) -> Iterator[bytes]:
    """Each event belongs to one of the 1,000 actions that are under way, picked at random. All of them end closed.

    The first tenth of the events fall on the day before `START`, so that retention by date has something to erase.
    """
    chance, begun, count, early = random.Random(0), 0, 0, actions * EVENTS_AN_ACTION // 10
    under_way: list[tuple[str, list[Fact]]] = []
    while under_way or begun < actions:
        while len(under_way) < UNDER_WAY and begun < actions:
            under_way.append((f"INV-{first + begun}", _facts(first + begun)[::-1]))
            begun += 1
        place, count = chance.randrange(len(under_way)), count + 1
        action, facts = under_way[place]
        yield event(action, count, START + timedelta(milliseconds=10 * (count - early)), facts.pop())
        if not facts:
            under_way[place] = under_way[-1]
            under_way.pop()


def open_cases(count: int, first: int = 0, destination: str | None = None) -> Iterator[bytes]:
    """Cases that stay in the queue, behind ten blockers, or behind one if they all have this destination."""
    for number in range(first, first + count):
        step = {"name": "main", "destination": destination or f"shop-{number % 10}"}
        yield event(f"OPEN-{number}", 1, START, ("action.prepared", {"steps": [step]}))
        yield event(f"OPEN-{number}", 2, START, ("attempt.failed", {"attempt": "1", "status": 401}))


def on_one_resource(actions: int, resource: str) -> Iterator[bytes]:
    """Each takes the resource, and closes before the next begins."""
    facts: list[Fact] = [
        ("action.prepared", {"workflow": "bench", "controls": {"resource": resource}}),
        ("attempt.requested", {"attempt": "1"}),
        ("attempt.succeeded", {"attempt": "1"}),
    ]
    for number in range(actions):
        for place, fact in enumerate(facts):
            yield event(f"TOP-UP-{number}", place, START + timedelta(seconds=number), fact)


def of_long_case(action: str, number: int) -> bytes:
    return event(action, number, START + timedelta(seconds=number), _long_case_fact(number))


def _long_case_fact(number: int) -> Fact:
    """An agent's open plan, which goes on adding steps. Each takes twelve records, so 10,000 make 833 steps."""
    if not number:
        return "action.prepared", {"open": True}
    step, place = divmod(number - 1, 12)
    about = {"step": f"s{step}", "attempt": "1"}
    facts: dict[int, Fact] = {
        0: ("step.added", {"name": about["step"]}),
        1: ("attempt.requested", about),
        9: ("attempt.failed", about | {"error": "timeout"}),
        10: ("readback.recorded", {"step": about["step"], "result": "found", "reference": f"R{step}"}),
        11: ("usage.recorded", {"model_calls": 1}),
    }
    return facts.get(place, ("attempt.heartbeat", about))


def write(path: Path, lines: Iterator[bytes]) -> Path:
    with path.open("wb") as file:
        file.writelines(line + b"\n" for line in lines)
    return path


def two_months(payments: int) -> Iterator[bytes]:
    """This many in February, and as many in March. Of March's, one in 20 timed out, and one in 100 was never made."""
    for number in range(-payments, payments):
        pay = {"name": "pay", "destination": "bank", "payload": {"invoice": number, "amount": _amount(number)}}
        attempt = {"step": "pay", "attempt": "1"}
        result: Fact = ("attempt.succeeded", attempt | {"reference": f"TX{number}"})
        if number >= 0 and number % 20 == 0:
            result = ("attempt.failed", attempt | {"error": "timeout"})
        for place, fact in enumerate([("action.prepared", {"steps": [pay]}), ("attempt.requested", attempt), result]):
            yield event(f"PAY{number}", place, _paid_at(number, payments), fact)


def statement(payments: int) -> Iterator[bytes]:
    """The bank's rows for March of `two_months`."""
    yield b"Booking date,End-to-end ID,Transaction,Amount"
    for number in (number for number in range(payments) if number % 100):
        yield f"{_paid_at(number, payments):%Y-%m-%d},PAY{number}:pay:v1,TX{number},-{_amount(number):.2f}".encode()


def _paid_at(number: int, payments: int) -> datetime:
    return START + timedelta(days=29.9 * number / payments - 5 * (number < 0))


def _amount(number: int) -> float:
    return (10_000 + abs(number)) / 100
