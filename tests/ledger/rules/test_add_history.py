"""`Case.add_history` skips most of the timeline, and must give the answers of `add` all the same."""

import random
from datetime import timedelta

import pytest
from msgspec.structs import replace

from ledger.rules import case as case_module
from ledger.rules import timeline
from ledger.rules.case import Case
from ledger.rules.erasure import judge_erasure
from ledger.rules.events import types as events
from tests.histories import CONTRACTS, history
from tests.story import Story, at, event

DECISION = events.Decision(actor="ops", reason="a test", choice="hold", seen=2)
REQUEST = events.Requested(step="one", attempt="9")


def told(story, seed):
    """A random history's entries. Some begin with undated records, and some see the contract change."""
    chance, action = random.Random(seed), f"seed-{seed}"
    bodies = [body for run in history(seed, action) for body in run]
    for _ in range(chance.choice([0, 0, 0, 1, 3])):
        undated = chance.choice([("attempt.requested", {"attempt": 1}), ("readback.recorded", {"result": "?"})])
        bodies.insert(0, event(chance.choice(["0:00", "0:30"]), *undated, action=action))
    for _ in range(chance.choice([0, 1, 3])):
        owning = {"actor": "ops", "reason": "a test", "choice": chance.choice(["assign", "escalate"]), "to": "duty"}
        bodies.insert(chance.randint(1, len(bodies)), event("0:00", "decision.made", owning, action=action))
    for body in bodies:
        story.deliver(body)
    entries, version = [], story.ledger.contract_version()
    contracts = [version.previous.contract, version.contract]
    for entry in story.ledger.case(action).entries:
        if chance.random() < 0.1:
            applied = max(version.applied, min(entry.time, at("9:00")) - timedelta(seconds=chance.choice([0, 5, 40])))
            number, contract = version.number + 1, chance.choice(contracts)
            version = replace(version, number=number, applied=applied, contract=contract, previous=version)
        entries.append(replace(entry, contract_version=version))
    return entries


@pytest.fixture
def histories(tmp_path, size):
    story = Story(tmp_path / "store.db", CONTRACTS[1])
    story.now = at("0:00") - timedelta(hours=1)
    story.apply(CONTRACTS[0])
    story.now = at("20:00")
    return (told(story, seed) for seed in range(size(quick=60, full=500)))


def fresh(entries):
    """Without what an earlier fold has noted on them."""
    return [replace(entry, grants=0, sources=None) for entry in entries]


def answers(case, version):
    now = case.span.start + timedelta(seconds=45)
    standing = case.standing(version, now)
    return {
        "span": case.span,
        "counts": (case.opened, case.latest, case.grants, [(each.grants, each.sources) for each in case.entries]),
        "standing": (standing.span, standing.duty),
        "future": (case.outlook(version), case.forecast(version)),
        "steps": [case.assess(version, now).verdict_of(step) for step in case.known.plan.listed()],
        "rulings": [case.judge(request, version, now, by_topic=False) for request in (REQUEST, DECISION)],
    }


def compare(entries):
    """Tries every prefix as the history. Returns how many of them skipped a part of the timeline."""
    version, plain, expected, skipped = entries[-1].contract_version, Case("A"), [], 0
    for entry in fresh(entries):
        plain.add(entry)
        expected.append(answers(plain, version))
    for count in range(1, len(entries) + 1):
        quick, copies = Case("A"), fresh(entries)
        quick.add_history(copies[:count])
        whole = quick._spans_are_whole
        skipped += not whole
        assert answers(quick, version) == expected[count - 1]
        for entry in copies[count:]:
            quick.add(entry)
            assert quick.span == expected[entry.n - 1]["span"]
        assert answers(quick, version) == expected[-1]
        assert quick.breaches() == plain.breaches()
        assert quick._spans_are_whole == whole or quick.erased
        assert quick.spans == plain.spans
    return skipped


@pytest.mark.parametrize("most_records", [events.MAX_RECORDS, 7])
def test_any_prefix_as_a_history_gives_the_answers_of_adding_each_record(histories, monkeypatch, most_records):
    monkeypatch.setattr(events, "MAX_RECORDS", most_records)
    assert sum(map(compare, histories)) > 30


def test_it_does_not_matter_where_the_tail_starts(histories, monkeypatch):
    def anywhere(entries):
        places = [place for place in range(1, len(entries)) if not entries[place - 1].refused]
        return chance.choice(places or [0])

    chance = random.Random(0)
    monkeypatch.setattr(case_module, "_tail_start", anywhere)
    assert sum(map(compare, histories)) > 30


def test_the_comparison_notices_a_tail_that_is_trusted_wrongly(histories, monkeypatch):
    add_with_tail = Case._add_with_tail
    monkeypatch.setattr(Case, "_add_with_tail", lambda case, *parts: add_with_tail(case, *parts) or bool(case._span))
    with pytest.raises(AssertionError, match="span"):
        sum(map(compare, histories))


def test_a_history_may_hold_an_erasure(story):
    story.plan().succeeded()
    case, version = story.ledger.case("A"), story.ledger.contract_version()
    erased = judge_erasure(case, version, at("9:00"), "ops", "a test", b"key")
    entries = [*case.entries, replace(case.entries[-1], n=4, data=erased, time=at("9:00"))]
    compare(entries)
    for history_ in (entries, entries[-1:]):
        loaded = Case("A")
        loaded.add_history(history_)
        assert (loaded.opened, loaded.entries) == (at("0:00"), entries[-1:])


def test_an_empty_history_leaves_the_case_empty():
    case = Case("A")
    case.add_history([])
    assert (case.entries, case.spans) == ([], [])


@pytest.mark.parametrize("added_last", [0, 6])
def test_a_long_case_works_out_few_spans(story, monkeypatch, added_last):
    story.tell("0:00", "action.prepared", open=True)
    for step in range(200):
        story.tell("0:10", "step.added", name=f"s{step}")
        story.ask("0:10", 1, step=f"s{step}")
        story.tell("0:10", "attempt.succeeded", step=f"s{step}", attempt=1)
    for step in range(added_last):  # After the first of these, the cause stays the same.
        story.tell("0:20", "step.added", name=f"later{step}")
    entries, plain, made, next_span = story.ledger.case("A").entries, Case("A"), [], timeline.next_span
    for entry in entries:
        plain.add(entry)
    monkeypatch.setattr(timeline, "next_span", lambda *given: made.append(given) or next_span(*given))
    quick = Case("A")
    quick.add_history(entries)
    assert (quick.span, quick.opened, quick.breaches()) == (plain.span, at("0:00"), [])
    assert 0 < len(made) < 20
