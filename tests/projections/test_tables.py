"""The read models are written a record at a time, and must equal what a rebuild makes from the records."""

import random
import sys

import pytest

from ledger.intake import Delivery
from projections.opening import open_ledger
from projections.queries import search
from projections.queries.lists import queue
from projections.tables.reading import reading_metrics
from tests.checking import tables
from tests.office import AUTHORITATIVE, Office
from tests.story import at, event

CONTRACTS = (
    AUTHORITATIVE,
    AUTHORITATIVE + 'verify = true\n[owners.default]\nrespond_within = "5m"',
    '[destinations.default]\nresend_unknown = true\nkey_lifetime = "1d"\n[workflows.default]\nstall_after = "2m"',
)
CHOICES = ("resolve", "retry", "confirm_done", "confirm_absent", "accept", "hold", "release", "escalate", "cancel")


def any_event(draw, time, action):
    pick, step = draw.choice, draw.choice("ab")
    attempt, deciding = {"step": step, "attempt": pick("1234")}, {"actor": "ops", "reason": "r", "step": step}
    kind, data = pick(
        [
            ("action.prepared", {"workflow": pick("vw"), "steps": [{"name": "a"}, {"name": "b", "after": []}]}),
            *[("attempt.requested", attempt)] * 3,
            ("attempt.started", attempt),
            ("attempt.succeeded", attempt | {"reference": pick("xxxy")}),
            *[("attempt.failed", attempt | {"error": pick(["timeout", "invalid", "not_sent"])})] * 2,
            *[("readback.recorded", {"step": step, "result": pick(["found", "absent", "absent", "pending"])})] * 2,
            ("exception.raised", {"code": "c", "category": "business", "recommendation": "resolve"}),
            *[("decision.made", deciding | {"choice": pick(CHOICES), "minutes": 0.1})] * 5,
            ("decision.made", deciding | {"choice": "amend", "fields": {"f": time}}),
            ("decision.made", deciding | {"choice": "classify", "cause": pick("pq")}),
            ("review.recorded", {"actor": "ops", "follow_up": "a\0b"}),
            *[("attempt.failed", {})] * (draw.random() < 0.2),
        ]
    )
    return Delivery(event(f"0:{time}", kind, data, action=action), "test", "file")


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.soak) for seed in (1, 2))])
def test_rebuild_makes_the_rows_that_two_writers_made(location, seed):
    draw, office = random.Random(seed), Office(location)
    writers = [office.ledger, open_ledger(location, clock=lambda: office.now)]
    for seconds in range(0, 12_000, 100):
        office.now = at(f"0:{seconds}")
        if draw.random() < 0.05:
            office.apply(draw.choice(CONTRACTS))
        times = [max(seconds - draw.choice([0, 0, 0, 50, 900]), 0) for _ in range(draw.choice([1, 3, 25]))]
        draw.choice(writers).record([any_event(draw, time, f"A{draw.randrange(40)}") for time in times])
    live = tables(office.ledger)
    assert all(live[table] for table in ("episodes", "stretches", "remarks", "dead_letters"))
    office.ledger.rebuild()
    assert tables(office.ledger) == live
    assert office.measure("4:00:00", by="reason")["backlog"] == len(queue(office.ledger, at("4:00:00")))
    writers[1].close()


def test_an_untroubled_action_leaves_three_rows(tmp_path):
    office = Office(tmp_path / "ledger.db").open("A").succeed("0:01")
    counts = {table: len(held) for table, held in tables(office.ledger).items() if held}
    assert counts == {"actions": 1, "steps": 1, "summaries": 1}


def calls_made_by(work):
    calls = []
    sys.setprofile(lambda *_: calls.append(None))
    try:
        work()
    finally:
        sys.setprofile(None)
    return len(calls)


def test_one_more_record_is_the_same_work_in_a_long_case_as_in_a_short_one(tmp_path):
    office = Office(tmp_path / "ledger.db", AUTHORITATIVE + 'max_attempts = 9999\nretry_for = "99d"').open("A")

    def tries(numbers):
        for n in numbers:
            yield event(f"{n}:00:00", "attempt.started", {"attempt": n, "key": f"k{n}"})
            yield event(f"{n}:00:00", "attempt.failed", {"attempt": n, "error": "timeout"})
            yield event(f"{n}:10:00", "readback.recorded", {"result": "absent"})

    def work_after(before, n):
        office.ledger.record([Delivery(body, "test", "file") for body in tries(before)])
        return calls_made_by(lambda: [office.deliver(body) for body in tries([n])])

    assert work_after(range(100), 100) * 1.1 > work_after(range(101, 1_000), 1_000)


def found(office, query):
    with reading_metrics(office.ledger) as tx:
        return sorted(action for (action,) in tx.rows(*query))


def test_an_action_is_found_by_each_whole_key_and_reference(location):
    office = Office(location).open("A", steps=[{"name": "main", "key": "k%"}]).fail("0:00", "invalid")
    office.choose("1:00", "amend", fields={"a": 1}).succeed("2:00")
    office.open("B", steps=[{"name": f"s{n}"} for n in range(40)]).succeed("0:00", step="s0")
    keys = {"k%": ["A"], "k%-v2": ["A"], "k": [], "K%": [], "B:s0:v1": ["B"], "B:s39:v1": ["B"], "ref-A": []}
    assert {key: found(office, search.with_key(key)) for key in keys} == keys
    references = {"ref-A": ["A"], "ref-B": ["B"], "ref": [], "k%": []}
    assert {each: found(office, search.with_reference(each)) for each in references} == references


def test_the_breaches_of_a_long_case_are_judged_when_asked_for(tmp_path):
    office = Office(tmp_path / "ledger.db").open("A").succeed("0:00")
    notes = [event("0:01", "note.added", {"actor": "ops", "text": "."}) for _ in range(200)]
    office.ledger.record([Delivery(body, "test", "file") for body in notes])
    for count in (1, 2):
        office.tell(f"{count}:00", "attempt.started", attempt=count)
        assert office.measure("9:00")["breaches"] == {"already_done": count}
    assert [search.with_breach(office.ledger, name) for name in (None, "already_done", "x")] == [{"A"}, {"A"}, set()]
