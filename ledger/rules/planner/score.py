"""The retry planner: does a proposed recovery cross completed effects, and which controls are missing?

Each function is one group of the rule table in docs/planner.md, in the table's order.
"""

from typing import Literal

from msgspec import Struct

from ledger.rules.planner.inputs import Situation

MOST_RETRIES = 5


class RuleResult(Struct, frozen=True):
    rule: str
    value: str
    because: str


class Control(Struct, frozen=True):
    rule: str
    level: Literal["must", "should"]
    text: str


class Score(Struct, frozen=True):
    risk: RuleResult
    path: RuleResult
    automatic_retry: RuleResult
    full_rerun: RuleResult
    gate: RuleResult
    controls: tuple[Control, ...]


def assess(situation: Situation) -> Score:
    path = _path(situation)
    retry = _automatic_retry(situation, path)
    rerun = _full_rerun(situation)
    controls = (*_musts(situation, retry, rerun), *_shoulds(situation))
    risk = _risk(situation, rerun, controls)
    return Score(risk, path, retry, rerun, _gate(risk, controls), controls)


def _when(rule: str, value: str, *causes: tuple[bool, str]) -> RuleResult | None:
    """The rule's result if any of its causes is true, naming each one that is."""
    holding = [words for holds, words in causes if holds]
    return RuleResult(rule, value, "; ".join(holding)) if holding else None


def _path(s: Situation) -> RuleResult:
    return (
        _when("P1", "Reconcile first", (s.outcome == "unknown", "the outcome is unknown"))
        or _when("P2", "Reconcile first", (s.wrote and not s.checkpointed, "no confirmed checkpoint covers the writes"))
        or _when("P3", "Resume after the step", (s.outcome == "complete", "the step completed"))
        or _when("P4", "Restore access", (s.error == "permission", "permission was refused"))
        or _when("P5", "Correct the input", (s.error == "invalid_data", "the data was rejected"))
        or _when("P6", "Business decision", (s.error == "conflict", "the destination reported a conflict"))
        or _when("P7", "Investigate", (s.error == "unknown", "the kind of error is unknown"))
        or _when("P8", "Resume from checkpoint", (s.reaches("reversible"), "earlier steps have had effects"))
        or RuleResult("P9", "Retry failed step", "the error is temporary and nothing was written")
    )


def _automatic_retry(s: Situation, path: RuleResult) -> RuleResult:
    return (
        _when(
            "A1",
            "Blocked",
            (path.rule not in ("P8", "P9"), "the path is not a retry"),
            (not s.identified, "there is no stable ID"),
        )
        or _when(
            "A2",
            "Conditional",
            (not s.protected, "neither a key nor a lookup stops a repeat"),
            (s.reaches("notification"), f"a {s.effect} is at stake"),
            (s.attempts > MOST_RETRIES, f"more than {MOST_RETRIES} retries are allowed"),
            (s.retries_without_backoff, "retries have no backoff"),
        )
        or RuleResult("A3", "Allowed", "a repeat is protected and retries are bounded")
    )


def _full_rerun(s: Situation) -> RuleResult:
    reversible = s.effect == "reversible"
    return (
        _when(
            "F1",
            "Blocked",
            (s.outcome != "failed_before", "the step may have had its effect"),
            (s.reaches("record"), f"it could repeat a {s.effect}"),
            (not s.temporary, "the error is not known to be temporary"),
            (reversible and not (s.keyed and s.compensation == "yes"), "the change lacks a key or a correction"),
        )
        or _when(
            "F2",
            "Conditional",
            (reversible, "it repeats a reversible change"),
            (not s.identified, "there is no stable ID"),
            (s.retained != "yes", "the evidence is not all kept"),
        )
        or RuleResult("F3", "Allowed", "it repeats no write")
    )


def _musts(s: Situation, retry: RuleResult, rerun: RuleResult) -> list[Control]:
    rows = (
        ("C1", s.attempts > 0 and retry.rule == "A1", "Turn off automatic retry for this failure."),
        ("C2", s.scope == "full_rerun" and rerun.rule == "F1", "Narrow the scope to the recommended path."),
        ("C3", not s.identified, "Carry one stable ID through every attempt."),
        ("C4", s.wrote and not s.protected, "Add an idempotency key or a lookup, under a stable ID."),
        ("C5", s.wrote and not s.checkpointed, "Save a checkpoint after each effect."),
        ("C6", s.owner == "no", "Assign an owner."),
        ("C7", s.retained == "no", "Retain the input's ID and the prior result."),
        ("C15", s.repeats_done_step, "Do not retry this step: it has had its effect. Go on from the next one."),
        ("C16", s.repeats_step_in_doubt, "Find out whether the step had its effect before you run it again."),
    )
    return [Control(rule, "must", text) for rule, holds, text in rows if holds]


def _shoulds(s: Situation) -> list[Control]:
    unconfirmed = s.idempotency != "confirmed"
    rows = (
        ("C8", unconfirmed, "Confirm that the destination honours keys, and for how long."),
        ("C9", s.lookup == "no" and (s.wrote or unconfirmed), "Look the effect up before writing."),
        ("C10", s.reaches("reversible") and s.compensation == "no", "Define an authorized correction."),
        ("C11", s.attempts > MOST_RETRIES, f"Lower the retry limit to {MOST_RETRIES} or fewer."),
        ("C12", s.retries_without_backoff, "Add a growing delay, with jitter."),
        ("C13", s.fallback == "no", "Define a manual fallback."),
        ("C14", s.retained == "partial", "Complete the evidence that is retained."),
    )
    return [Control(rule, "should", text) for rule, holds, text in rows if holds]


def _risk(s: Situation, rerun: RuleResult, controls: tuple[Control, ...]) -> RuleResult:
    missing = {control.rule for control in controls}
    return (
        _when(
            "R1",
            "High",
            ("C1" in missing, "automatic retry is on where it is blocked"),
            ("C2" in missing, "a blocked full rerun is proposed"),
            ("C15" in missing, "the retry would repeat a step that has completed"),
            ("C16" in missing, "the recovery would repeat a step that may have had its effect"),
            ("C4" in missing, "a write is unprotected"),
            (s.reaches("record") and not s.checkpointed, f"a {s.effect} has no confirmed checkpoint"),
            (s.effect == "payment" and s.outcome == "unknown", "a payment's outcome is unknown"),
        )
        or _when(
            "R2",
            "Medium",
            (bool(missing), "controls are missing"),
            (s.outcome == "unknown", "the outcome is unknown"),
            (s.reaches("record"), f"a {s.effect} is at stake"),
            (s.scope == "full_rerun" and rerun.rule == "F2", "the proposed full rerun is conditional"),
        )
        or RuleResult("R3", "Low", "no control is missing and no lasting effect is at stake")
    )


def _gate(risk: RuleResult, controls: tuple[Control, ...]) -> RuleResult:
    return (
        _when(
            "G1",
            "Hold",
            (risk.rule == "R1", "the risk is high"),
            (any(control.level == "must" for control in controls), "a required control is missing"),
        )
        or _when("G2", "Conditional", (risk.rule == "R2", "the risk is medium"))
        or RuleResult("G3", "Pass", "the risk is low")
    )
