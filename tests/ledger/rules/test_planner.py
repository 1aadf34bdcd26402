import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict, replace

from ledger.rules.planner.inputs import EXAMPLE, INPUTS, BadInput, Situation, read_situation
from ledger.rules.planner.score import assess

# Each control's values, from least to most.
LADDERS = {
    "stable_id": ("no", "unknown", "yes"),
    "idempotency": ("no", "unknown", "confirmed"),
    "checkpoint": ("no", "unknown", "confirmed"),
    "retained": ("no", "partial", "yes"),
    **dict.fromkeys(("lookup", "compensation", "backoff", "fallback", "owner"), ("no", "yes")),
}
EVERY_CONTROL = {name: ladder[-1] for name, ladder in LADDERS.items()}
SAFE = Situation(
    error="rate_limit", outcome="failed_before", effect="read", scope="retry_step", attempts=3, **EVERY_CONTROL
)
BY_HAND = {"scope": "manual", "attempts": 0}
RERUNS = ["retry_step", "resume", "full_rerun"]


def safe(**changes):
    return replace(SAFE, **changes)


def answers(situation):
    found = assess(situation)
    return found.risk, found.path, found.automatic_retry, found.full_rerun, found.gate


@pytest.mark.parametrize(
    ("situation", "expected"),
    [
        (EXAMPLE, "High, Reconcile first, Blocked, Blocked, Hold"),
        (
            replace(EXAMPLE, scope="manual", attempts=0, **EVERY_CONTROL),
            "Medium, Reconcile first, Blocked, Blocked, Conditional",
        ),
        (
            safe(error="transient", effect="record", scope="resume"),
            "Medium, Resume from checkpoint, Allowed, Blocked, Conditional",
        ),
        (SAFE, "Low, Retry failed step, Allowed, Allowed, Pass"),
        (safe(error="permission"), "High, Restore access, Blocked, Blocked, Hold"),
    ],
)
def test_worked_examples(situation, expected):
    assert ", ".join(answer.value for answer in answers(situation)) == expected


@pytest.mark.parametrize(
    ("changes", "rules"),
    [
        ({}, "R3 P9 A3 F3 G3"),
        ({"outcome": "unknown"}, "R1 P1 A1 F1 G1 C1 C16"),
        ({"outcome": "unknown", "attempts": 0}, "R1 P1 A1 F1 G1 C16"),
        ({"outcome": "unknown", "attempts": 0, "scope": "resume"}, "R1 P1 A1 F1 G1 C16"),
        ({"outcome": "unknown", **BY_HAND}, "R2 P1 A1 F1 G2"),
        ({"outcome": "unknown", **BY_HAND, "effect": "payment"}, "R1 P1 A1 F1 G1"),
        ({"outcome": "unknown", **BY_HAND, "effect": "notification"}, "R2 P1 A1 F1 G2"),
        ({"outcome": "complete", "attempts": 0}, "R1 P3 A1 F1 G1 C15"),
        ({"outcome": "complete", "attempts": 0, "scope": "resume"}, "R3 P3 A1 F1 G3"),
        ({"outcome": "complete", **BY_HAND, "checkpoint": "unknown"}, "R2 P2 A1 F1 G1 C5"),
        ({"effect": "record", "attempts": 0, "checkpoint": "no"}, "R1 P2 A1 F1 G1 C5"),
        ({"checkpoint": "no"}, "R3 P9 A3 F3 G3"),
        ({"error": "permission", "attempts": 0}, "R3 P4 A1 F1 G3"),
        ({"error": "invalid_data", "attempts": 0}, "R3 P5 A1 F1 G3"),
        ({"error": "conflict", "attempts": 0}, "R3 P6 A1 F1 G3"),
        ({"error": "unknown", "attempts": 0}, "R3 P7 A1 F1 G3"),
        ({"effect": "reversible"}, "R3 P8 A3 F2 G3"),
        ({"effect": "reversible", "scope": "full_rerun"}, "R2 P8 A3 F2 G2"),
        ({"effect": "reversible", "compensation": "no"}, "R2 P8 A3 F1 G2 C10"),
        ({"effect": "reversible", "idempotency": "unknown"}, "R2 P8 A3 F1 G2 C8"),
        ({"effect": "reversible", "lookup": "no"}, "R2 P8 A3 F2 G2 C9"),
        ({"effect": "reversible", "idempotency": "no", "lookup": "no"}, "R1 P8 A2 F1 G1 C4 C8 C9"),
        ({"effect": "record", "scope": "full_rerun"}, "R1 P8 A3 F1 G1 C2"),
        ({"effect": "notification"}, "R2 P8 A2 F1 G2"),
        ({"stable_id": "unknown", "attempts": 0}, "R2 P9 A1 F2 G1 C3"),
        ({"idempotency": "no", "lookup": "no"}, "R2 P9 A2 F3 G2 C8 C9"),
        ({"lookup": "no", "compensation": "no"}, "R3 P9 A3 F3 G3"),
        ({"owner": "no"}, "R2 P9 A3 F3 G1 C6"),
        ({"retained": "no"}, "R2 P9 A3 F2 G1 C7"),
        ({"retained": "partial"}, "R2 P9 A3 F2 G2 C14"),
        ({"attempts": 5}, "R3 P9 A3 F3 G3"),
        ({"attempts": 6}, "R2 P9 A2 F3 G2 C11"),
        ({"attempts": 1, "backoff": "no"}, "R3 P9 A3 F3 G3"),
        ({"attempts": 2, "backoff": "no"}, "R2 P9 A2 F3 G2 C12"),
        ({"fallback": "no"}, "R2 P9 A3 F3 G2 C13"),
    ],
)
def test_each_rule_holds_when_it_should(changes, rules):
    situation = safe(**changes)
    assert " ".join(each.rule for each in (*answers(situation), *assess(situation).controls)) == rules


def situations(**fixed):
    choices = {name: st.sampled_from(each.choices) for name, each in INPUTS.items() if each.choices}
    return st.builds(Situation, **{**choices, "attempts": st.integers(0, 7), **fixed})


@given(situations(outcome=st.just("unknown")))
def test_an_unknown_outcome_always_blocks_retry_and_rerun(situation):
    found = assess(situation)
    assert (found.automatic_retry.value, found.full_rerun.value) == ("Blocked", "Blocked")


@pytest.mark.parametrize("effect", INPUTS["effect"].choices)
def test_no_control_excuses_running_again_a_step_that_has_or_may_have_completed(effect):
    def held(outcome):
        gates = {scope: assess(safe(effect=effect, outcome=outcome, scope=scope, attempts=0)).gate for scope in RERUNS}
        return [scope for scope, gate in gates.items() if gate.value == "Hold"]

    assert (held("complete"), held("unknown")) == (["retry_step", "full_rerun"], RERUNS)


@given(situations(effect=st.sampled_from(["notification", "payment"])))
def test_a_payment_or_notification_never_passes(situation):
    assert assess(situation).gate.value != "Pass"
    assert assess(replace(situation, **EVERY_CONTROL)).gate.value != "Pass"


SEVERITY = {"Low": 0, "Allowed": 0, "Pass": 0, "Medium": 1, "Conditional": 1, "High": 2, "Blocked": 2, "Hold": 2}


def severities(situation):
    risk, path, *others = answers(situation)
    musts = sum(control.level == "must" for control in assess(situation).controls)
    return [path.value == "Reconcile first", musts, *(SEVERITY[answer.value] for answer in (risk, *others))]


@settings(max_examples=300, deadline=None)
@given(situations())
def test_adding_a_control_never_makes_an_answer_worse(situation):
    before = severities(situation)
    for name, ladder in LADDERS.items():
        for better in ladder[ladder.index(getattr(situation, name)) + 1 :]:
            after = severities(replace(situation, **{name: better}))
            assert all(new <= old for new, old in zip(after, before, strict=True)), name


@given(situations(), st.sampled_from(["stable_id", "idempotency", "checkpoint"]))
def test_unknown_earns_no_credit(situation, name):
    assert assess(replace(situation, **{name: "unknown"})) == assess(replace(situation, **{name: "no"}))


def test_inputs_are_read_as_people_type_them():
    typed = {"error": " Rate limit", "outcome": "failed-before", "lookup": True, "owner": "TRUE", "attempts": "3"}
    assert read_situation({**asdict(SAFE), **typed}) == SAFE


def test_a_control_that_is_left_out_counts_as_missing():
    left_out = read_situation({"effect": "record", "scope": "resume", "attempts": 2})
    assert assess(left_out) == assess(replace(left_out, **dict.fromkeys(LADDERS, "no")))
    assert (left_out.error, left_out.outcome) == ("unknown", "unknown")


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("stableid", "yes", "'stableid' is not an input; the nearest is stable_id"),
        ("effect", "refund", "effect must be one of none, read, reversible, record, notification, payment"),
        ("idempotency", True, "idempotency must be one of confirmed, unknown, no"),
        ("attempts", -1, "attempts must be a whole number"),
        ("attempts", 2.5, "attempts must be a whole number"),
        ("attempts", True, "attempts must be a whole number"),
        ("attempts", "9" * 5000, "attempts must be a whole number"),
        ("workflow", "\x1b[2J", "no control characters"),
        ("workflow", "x" * 256, "at most 255 characters"),
        ("workflow", ["a"], "workflow must be text"),
    ],
)
def test_a_bad_input_is_named(name, value, message):
    with pytest.raises(BadInput, match=message) as caught:
        read_situation({**asdict(SAFE), name: value})
    assert caught.value.name == name


def test_inputs_with_no_cautious_default_must_be_given():
    with pytest.raises(BadInput, match="no value for effect, scope, attempts"):
        read_situation({})
