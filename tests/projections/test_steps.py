"""The rows of the steps: what finds them, what the view shows, and that a record rewrites only those it concerns."""

import random

import pytest

from ledger.audit.erasing import erase
from ledger.intake import Delivery
from projections.opening import open_ledger
from projections.queries import steps
from projections.queries.steps import Named
from projections.tables import write
from projections.tables.reading import reading_tables
from tests.checking import assert_verifies, tables
from tests.office import AUTHORITATIVE, Office
from tests.projections.test_refilling import as_if_older, between_judging_and_writing
from tests.projections.test_views import select
from tests.story import at, event


def at_bank(name="main", **fields):
    return {"name": name, "destination": "bank", "after": [], **fields}


def named(office, keys=(), references=(), destination="bank"):
    with reading_tables(office.ledger) as tx:
        return sorted(steps.steps_named(tx, destination, keys, references))


def test_a_step_is_found_by_every_key_that_it_had_and_each_reference_that_it_has(location):
    office = Office(location).open("A", steps=[at_bank(key="k")]).fail("0:00", "invalid")
    office.choose("1:00", "amend", fields={"a": 1}).succeed("2:00").read("3:00", "found", reference="second")
    office.tell("4:00", "attempt.started", attempt="stray", key=(long := "".join(map(chr, range(0x20000, 0x204FB)))))
    office.open("B", steps=[{"name": "main", "key": "k"}])
    keys, references = ["k", "k-v2", long], ["ref-A", "second"]
    assert named(office, [*keys, "k", "K", long[:-1], "ref-A", "\0", "\ud800", ""], [*references, "k"]) == [
        *(Named("key", each, "A", "main", False) for each in keys),
        *(Named("reference", each, "A", "main", False) for each in references),
    ]
    office.open("C", steps=[at_bank()]).succeed("0:00")
    office.choose("9:00:00", "compensate", **{"with": {"name": "undo", "destination": "bank", "key": "u"}})
    assert named(office, ["u"]) == [Named("key", "u", "C", "undo", True)]
    with reading_tables(office.ledger) as tx:
        assert steps.destinations(tx) == ["bank", "default"]
        assert [steps.has_destination(tx, each) for each in ("bank", "Bank", "")] == [True, False, False]
    assert_verifies(office.ledger)


def test_an_erased_action_is_found_by_its_digests_alone(location):
    office = Office(location).open("A", steps=[at_bank(key="secret")]).succeed("0:00")
    erase(office.ledger, "A", actor="privacy", why="asked")
    expected = [Named("key", "secret", "A", None, False), Named("reference", "ref-A", "A", None, False)]
    assert named(office, ["secret", "ref-A"], ["ref-A"]) == expected
    assert named(office, ["secret"], destination="other") == []
    assert not any(word in repr(tables(office.ledger)) for word in ("secret", "ref-A", "bank"))
    assert select(location, "SELECT * FROM rledger_steps") == []
    assert_verifies(office.ledger)


def test_a_statement_accounts_for_every_doubt_and_for_the_successes_of_its_period(location):
    office = Office(location)
    for action, time in (("early", "0:00"), ("inside", "10:00"), ("late", "20:00")):
        office.open(action, steps=[at_bank()]).succeed(time)
    office.open("doubt", steps=[at_bank()]).fail("0:00", "timeout").open("untried", steps=[at_bank()])
    office.open("refused", steps=[at_bank()]).fail("10:00", "invalid").open("elsewhere").fail("0:00", "timeout")
    with reading_tables(office.ledger) as tx:
        assert list(steps.steps_to_account_for(tx, "bank", None, None)) == [("doubt", "main")]
        found = steps.steps_to_account_for(tx, "bank", at("10:00"), at("20:00"))
        assert list(found) == [("doubt", "main"), ("inside", "main")]


def test_the_view_shows_each_steps_own_evidence_beside_its_actions_state(location):
    office = Office(location).open("A", workflow="pay", steps=[at_bank(each, effect="payment") for each in "abcde"])
    office.succeed("0:00", step="a").choose("0:01", "skip", step="e").tell(
        "0:02", "attempt.requested", step="b", attempt=1
    )
    office.read("0:03", "found", step="c", references=["x", "y"])
    rows = select(location, "SELECT * FROM rledger_steps ORDER BY step")
    assert rows[0] == {
        "action": "A",
        "step": "a",
        "destination": "bank",
        "key": "A:a:v1",
        "reference": "ref-A",
        "state": "done",
        "action_state": office.verdict("99:00")[0],
        "workflow": "pay",
        "effect": "payment",
        "undoes": None,
        "reference_count": 1,
        "tried": at("0:00"),
    }
    assert [(row["state"], row["reference_count"]) for row in rows[1:]] == [
        ("unknown", 0),
        ("disputed", 2),
        ("not_done", 0),
        ("skipped", 0),
    ]


def test_a_record_rewrites_only_the_rows_of_its_own_steps(location):
    office = Office(location).open("A", open=True, steps=[at_bank(f"s{n}") for n in range(50)])
    select(location, "UPDATE steps SET effect = 'as it was' WHERE step = 's49'")
    office.succeed("0:00", step="s0").fail("0:01", "invalid", step="s1").choose(
        "1:00", "amend", step="s1", fields={"a": 1}
    )
    office.tell("2:00", "step.added", name="more")
    assert select(location, "SELECT step FROM steps WHERE effect = 'as it was'") == [{"step": "s49"}]


def test_a_record_that_comes_while_an_upgrade_fills_its_action_leaves_no_step_out(location, monkeypatch):
    Office(location).open("A", steps=[at_bank(each) for each in "ab"]).ledger.close()
    as_if_older(location)
    monkeypatch.setattr(write, "_QUICKLY_FILLED", 0)
    office, once = Office(location), [1]
    between_judging_and_writing(monkeypatch, lambda: once and once.pop() and office.succeed("0:00", step="a"))
    assert [each.step for each in named(office, ["A:b:v1"], ["ref-A"])] == ["b", "a"]
    assert_verifies(office.ledger)


def any_event(draw, time):
    pick, step = draw.choice, draw.choice("abcdefg")
    attempt, deciding = {"step": step, "attempt": pick("123")}, {"actor": "ops", "reason": "r", "step": step}
    choices = ("retry", "confirm_done", "confirm_absent", "confirm_absent", "accept", "skip", "confirm_as_planned")
    kind, data = pick(
        [
            ("action.prepared", {"open": True, "steps": [{"name": name, "after": []} for name in "abcde"]}),
            ("step.added", {"name": step, "key": pick("kl"), "destination": pick(["default", "bank"])}),
            *[("attempt.requested", attempt)] * 2,
            ("attempt.started", attempt | {"key": pick("klm")}),
            ("attempt.succeeded", attempt | {"reference": pick("xxxy")}),
            ("attempt.failed", attempt | {"error": pick(["timeout", "invalid"])}),
            ("readback.recorded", {"step": step, "result": pick(["absent", "pending", "reversed", "missing"])}),
            ("readback.recorded", {"step": step, "result": pick(["found", "reversed"]), "reference": pick("xxyz")}),
            *[("decision.made", deciding | {"choice": pick(choices)})] * 3,
            ("decision.made", deciding | {"choice": "strike_reference", "reference": pick("xy")}),
            ("decision.made", deciding | {"choice": "compensate", "reference": "y", "with": {"name": pick("fg")}}),
            ("decision.made", deciding | {"choice": "amend", "fields": {"f": time}}),
            ("decision.made", deciding | {"choice": "compensate", "with": {"name": pick("fg")}}),
        ]
    )
    return Delivery(event(f"0:{time}", kind, data, action=f"A{draw.randrange(25)}"), "test", "file")


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(1, 6))])
def test_rows_that_were_written_step_by_step_are_those_of_a_rebuild(location, seed):
    draw, office = random.Random(seed), Office(location)
    writers = [office.ledger, open_ledger(location, clock=lambda: office.now)]
    for seconds in range(0, 30_000, 200):
        office.now = at(f"0:{seconds}")
        if draw.random() < 0.03:
            office.apply(draw.choice([AUTHORITATIVE, "[destinations.default]"]))
        times = [max(seconds - draw.choice([0, 0, 0, 900]), 0) for _ in range(draw.choice([1, 3, 15]))]
        draw.choice(writers).record([any_event(draw, time) for time in times])
        if seconds % 5_000 == 0:
            assert_verifies(office.ledger)
    assert_verifies(office.ledger)
    writers[1].close()
