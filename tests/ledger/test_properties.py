"""What must hold for any history. A failure names its seed; RLEDGER_TEST_SEEDS sets how many are tried."""

import os
import random
from datetime import timedelta

import pytest

from ledger.intake import Delivery
from ledger.rules import reasons
from ledger.rules.case import Case
from ledger.rules.requests import breaches
from projections.case.packet import packet
from projections.opening import open_ledger
from projections.queries import lists
from tests.checking import tables
from tests.histories import CONTRACTS, history
from tests.story import Story, at

TIMES = ("0:00", "6:00", "2:00:00")


@pytest.fixture
def seeds(size):
    return range(int(os.environ.get("RLEDGER_TEST_SEEDS", size(quick=50, full=400))))


def record(story, bodies, batch=500):
    for start in range(0, len(bodies), batch):
        story.ledger.record([Delivery(body, "test", "file") for body in bodies[start : start + batch]])


def in_order(seed):
    return [body for run in history(seed, f"seed-{seed}") for body in run]


def interleaved(seeds, chance):
    streams = [in_order(seed)[::-1] for seed in seeds]
    turns = [stream for stream in streams for _ in stream]
    chance.shuffle(turns)
    return [stream.pop() for stream in turns]


def packets(story, seed):
    case = story.ledger.case(f"seed-{seed}")
    return [packet(case, story.ledger.contract_version(), at(time)) for time in TIMES]


@pytest.mark.soak
def test_the_histories_reach_every_rank(tmp_path):
    story = Story(tmp_path / "store.db", CONTRACTS[0])
    record(story, [body for seed in range(1000) for body in in_order(seed)])
    rows = {span.verdict.kind.rank for seed in range(1000) for span in story.ledger.case(f"seed-{seed}").spans}
    of_controls = {reasons.SHARED_REFERENCE.rank, reasons.ABSENCE_UNPROVEN.rank}  # tests/controls has their histories.
    assert rows >= set(range(1, reasons.CONFIRMED.rank + 1)) - of_controls


def test_redelivery_changes_nothing(tmp_path, seeds):
    calm, noisy = (Story(tmp_path / name, CONTRACTS[0]) for name in ("calm.db", "noisy.db"))
    chance, bodies = random.Random(0), interleaved(seeds, random.Random(0))
    record(calm, bodies)
    echoed = [each for n, body in enumerate(bodies) for each in (body, bodies[chance.randint(max(0, n - 900), n)])]
    record(noisy, echoed + bodies, batch=333)
    assert tables(noisy.ledger) == tables(calm.ledger)
    for seed in seeds:
        assert packets(noisy, seed) == packets(calm, seed), f"seed {seed}"


def test_between_two_requests_the_arrival_order_of_facts_does_not_matter(tmp_path, seeds):
    stories = [Story(tmp_path / f"{n}.db", CONTRACTS[0]) for n in range(3)]
    for n, story in enumerate(stories):
        chance = random.Random(n)
        runs = [run for seed in seeds for run in history(seed, f"seed-{seed}")]
        record(story, [body for run in runs for body in chance.sample(run, len(run))])

    def answers(story, seed):
        shown = packets(story, seed)
        steps = [[(each.name, each.reason, each.payload, each.tries) for each in p.steps] for p in shown]
        return steps, [(p.state, p.reason, p.next, p.step, p.not_before, p.breaches) for p in shown]

    for seed in seeds:
        assert answers(stories[0], seed) == answers(stories[1], seed) == answers(stories[2], seed), f"seed {seed}"


def test_the_shortcuts_of_the_fold_change_no_answer(tmp_path, seeds):
    story = Story(tmp_path / "store.db", CONTRACTS[0])
    record(story, interleaved(seeds, random.Random(1)))
    for seed in seeds:
        case = story.ledger.case(f"seed-{seed}")
        quick = packet(case, story.ledger.contract_version(), at("6:00"))
        judged = sorted(
            breaches.judge_all(case.known, case.entries) + breaches.shown_by_evidence(case.known),
            key=breaches.oldest_first,
        )
        assert case.breaches() == judged, f"seed {seed}"
        for step in case.known.plan.steps.values():
            step.invalidate_summary()
        case.known.invalidate_all()
        assert packet(case, story.ledger.contract_version(), at("6:00")) == quick, f"seed {seed}"


def test_what_is_remembered_between_records_changes_no_verdict(tmp_path, seeds):
    story = Story(tmp_path / "store.db", CONTRACTS[0])
    record(story, interleaved(seeds, random.Random(1)))
    version = story.ledger.contract_version()
    for seed in seeds:
        remembering, forgetful = Case(f"seed-{seed}"), Case(f"seed-{seed}")
        for entry in story.ledger.case(f"seed-{seed}").entries:
            remembering.add(entry)
            forgetful.add(entry)
            for ahead in (timedelta(0), timedelta(minutes=seed % 3)):
                forgetful.known.invalidate_all()
                assert verdicts(remembering, version, ahead) == verdicts(forgetful, version, ahead), f"seed {seed}"


def verdicts(case, version, ahead):
    view = case.assess(version, case.span.start + ahead)
    return view.verdict(), [view.verdict_of(step) for step in case.known.plan.listed()], view.until


def test_rebuild_equals_the_live_projections_across_writers_and_contracts(location, seeds):
    story = Story(location, CONTRACTS[0])
    other = Story(location)
    bodies, story.now, other.now = interleaved(seeds, random.Random(2)), at("1:00"), at("1:00")
    for turn, start in enumerate(range(0, len(bodies), len(bodies) // 7)):
        record((story, other)[turn % 2], bodies[start : start + len(bodies) // 7], batch=200)
        story.now = other.now = at(f"{2 * turn + 2}:00")
        story.apply(CONTRACTS[(turn + 1) % 2])
    live = tables(story.ledger)
    with story.ledger.store.writing() as tx:
        tx.run("UPDATE standings SET reason = 'planted'")
    assert tables(story.ledger) != live
    open_ledger(location).rebuild()
    assert tables(story.ledger) == live


def test_the_projections_answer_as_the_rules_do(location, seeds):
    story = Story(location, CONTRACTS[1])
    record(story, interleaved(seeds, random.Random(3)))
    story.now = at("30:00")
    story.apply(CONTRACTS[0])
    listed = [{row.action: row for row in lists.list_actions(story.ledger, at(time))} for time in TIMES]
    fields = ("state", "reason", "next", "step", "not_before", "owner", "due", "blocker")
    for seed in seeds:
        for rows, shown in zip(listed, packets(story, seed), strict=True):
            row = rows[shown.action]
            assert [getattr(row, name) for name in fields] == [getattr(shown, name) for name in fields], f"seed {seed}"
