"""What a new reason, choice or event must not leave out."""

import re
from collections import Counter
from hashlib import sha256
from pathlib import Path

import pytest
from msgspec.structs import fields

from ledger.rules import reasons
from ledger.rules.assessment import assess
from ledger.rules.assessment.conditions import CONDITIONS
from ledger.rules.choices import CHOICES
from ledger.rules.contract.model import CATEGORIES
from ledger.rules.events.types import TYPES, Data, Decision
from ledger.rules.requests.decisions import JUDGES
from ledger.rules.state.action_state import ActionState
from ledger.rules.timeline import QUEUED
from ledger.rules.verdict import STATES
from projections.metrics.history import read_history
from projections.queries import lists
from projections.tables.write import Tables
from tests.story import at, event

ROOT = Path(__file__).parents[3]
OF_ACTIONS = [each for each in reasons.REASONS if each.stage != "step"]
RULES_PAGE = (ROOT / "docs/rules.md").read_text("utf-8")


def test_every_reason_has_one_condition():
    given = Counter(reason.code for each in CONDITIONS for reason in each.gives)
    # `safe_resend` takes the place of another reason, in `assess.py`.
    assert given == Counter(each.code for each in OF_ACTIONS if each is not reasons.SAFE_RESEND)
    assert set(given.values()) == {1}


def test_the_table_is_in_the_order_of_rank_and_stage():
    stages = ["evidence", "action", "readiness", "ending"]
    places = [(stages.index(each.stage), each.rank) for each in OF_ACTIONS]
    assert places == sorted(places) == sorted(places, key=lambda place: place[1])


def test_evidence_that_halts_all_steps_ranks_above_other_evidence():
    halts = [each.halts for each in OF_ACTIONS if each.stage == "evidence"]
    assert halts == ["all steps"] * halts.count("all steps") + ["its step"] * halts.count("its step")


def test_a_reason_halts_what_its_stage_can_halt():
    can_halt = {
        "evidence": {"its step", "all steps"},
        "action": {"all steps", "all steps and compensations"},
        "readiness": {"its step", "nothing"},
        "ending": {"nothing"},
    }
    assert [each.code for each in OF_ACTIONS if each.halts not in can_halt[each.stage]] == []


def test_every_reason_has_a_known_state_and_category_and_is_in_the_rules():
    assert [each.code for each in OF_ACTIONS if each.state not in STATES or each.category not in CATEGORIES] == []
    assert [code for code, each in reasons.BY_CODE.items() if not each.why or f"`{code}`" not in RULES_PAGE] == []


def test_every_reason_that_needs_a_person_says_what_to_do():
    queued = [each for each in OF_ACTIONS if each.next in QUEUED]
    assert len(queued) > 20
    assert [each.code for each in queued if not (each.alert and each.do and each.do_not and each.lifted_by)] == []
    assert {name for each in queued for name in each.lifted_by} - set(CHOICES) == set()


def test_only_a_step_without_open_evidence_may_be_tried_unless_its_key_is_remembered():
    """A permit follows `next`, so a row that says `attempt` in any other stage would allow a second effect."""
    may_be_tried = {each.code for each in reasons.REASONS if each.next == "attempt" and each.stage != "readiness"}
    assert may_be_tried == {"safe_resend"}
    assert {each.code for each in reasons.REASONS if each.resendable} == {"cannot_verify", "unconfirmed_attempt"}


def test_a_reason_of_the_action_may_read_the_clock(story, monkeypatch):
    def held_after_ten_minutes(view):
        return reasons.HELD.verdict() if view.reached(at("10:00")) else None

    monkeypatch.setattr(assess, "_OF_THE_ACTION", (held_after_ten_minutes,))
    story.plan()
    assert [story.reason(time) for time in ("9:59", "10:00")] == ["first_attempt", "held"]
    assert [each.reason for each in lists.queue(story.ledger, at("10:00"))] == ["held"]
    assert story.ask("20:00", 1) == "held"


def test_stores_work_out_their_queue_again_when_the_reasons_change():
    rows = [(each.code, each.state, each.next, each.category, each.by_destination, each.urgent) for each in OF_ACTIONS]
    digest = sha256(repr(rows).encode()).hexdigest()[:8]
    assert (Tables.version, digest) == ("8", "a0bcedd9"), "raise `Tables.version`, and then put both new values here"


def test_no_rule_tests_the_number_of_a_rank():
    numbered = re.compile(r"rank\s*([<>=!]=?|in|not in)\s*[(\[{]?\d|\d\s*[<>=!]=?\s*[\w.]*rank\b")
    assert numbered.search("16 <= verdict.kind.rank") and numbered.search("kind.rank in (7, 8)")
    source = [
        file for folder in ("ledger", "projections", "consumers", "cli") for file in ROOT.glob(f"{folder}/**/*.py")
    ]
    assert [file.name for file in source if numbered.search(file.read_text().replace("rank=0", ""))] == []


def test_every_choice_is_judged_takes_fields_of_a_decision_and_is_in_the_rules():
    assert set(JUDGES) == set(CHOICES)
    known = {each.encode_name for each in fields(Decision)}
    assert [name for name, each in CHOICES.items() if not known.issuperset(each.fields)] == []
    assert [name for name, each in CHOICES.items() if each.requires not in (None, *each.fields)] == []
    assert [name for name in CHOICES if f"`{name}`" not in RULES_PAGE] == []


class Unfolded(Data, frozen=True):
    TYPE = "action.unfolded"


def test_an_event_that_nothing_folds_is_an_error_and_is_not_recorded(story, monkeypatch):
    story.plan()
    monkeypatch.setitem(TYPES, Unfolded.TYPE, Unfolded)
    with pytest.raises(NotImplementedError, match=r"nothing folds the event action\.unfolded"):
        story.deliver(event("0:01", Unfolded.TYPE))
    assert story.show("0:02").seen == 1


def test_an_event_that_the_metrics_do_not_fold_is_an_error_for_their_readers(story, monkeypatch):
    story.plan()
    monkeypatch.setitem(TYPES, Unfolded.TYPE, Unfolded)
    monkeypatch.setattr(ActionState, "_fold", lambda *_: None)
    story.deliver(event("0:01", Unfolded.TYPE))
    with pytest.raises(NotImplementedError, match=r"the metrics do not fold the event action\.unfolded"):
        read_history(story.ledger, story.now)
