"""Which of a case's steps a callback names, the readback that it amounts to, and how each ending is worded."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.callbacks.names import former_references, keys_of
from ledger.rules.case import Case
from ledger.rules.events.types import Callback, FromCallback, Readback
from ledger.rules.events.values import same
from ledger.rules.state.step import Step


class Match(Struct, frozen=True):
    action: str
    step: str | None
    """None if the action has been erased."""

    def __str__(self) -> str:
        return f"the step {self.step!r} of {self.action!r}" if self.step else f"the erased {self.action!r}"


def matches_in(cases: Sequence[Case], callback: Callback, erased: Sequence[Match] = ()) -> list[Match]:
    """Each step at the callback's destination that has its key or its reference, or else each that had the reference.

    A reference may have been struck from one step just because it is another's.
    """
    steps = ((case.action, step) for case in cases for step in case.known.plan.steps.values())
    there = [(Match(action, step.name), step) for action, step in steps if step.destination == callback.destination]
    named = (match for match, step in there if callback.reference in step.references or callback.key in keys_of(step))
    return [*named, *erased] or [match for match, step in there if callback.reference in former_references(step)]


def as_readback(callback: Callback, step: Step, sender: FromCallback) -> Readback:
    """It never has `references`: a callback speaks of one effect, and cannot say that there are no others."""
    result, reference = callback.result, callback.reference
    if callback.key != step.key and callback.key in keys_of(step):
        sender = replace(sender, earlier_key=callback.key, already_reversed=_is_already_reversed(callback, step))
    if result == "found" and not sender.already_reversed and _is_superseded(callback.key, step):
        result = "mismatch"
    if result == "reversed" and _only_seems_a_repeat(callback, step):
        reference = None
    return Readback(step=step.name, result=result, reference=reference, observed=callback.observed, callback=sender)


def _is_already_reversed(callback: Callback, step: Step) -> bool:
    """Whether its key had only the effect that a person has confirmed as reversed, and it names no other."""
    reversals = step.reversals
    if reversals is None or reversals.revived or callback.key not in step.spent_keys():
        return False
    return callback.reference is None or reversals.is_repeat(callback.reference)


def _only_seems_a_repeat(callback: Callback, step: Step) -> bool:
    """Whether it gives a reference that is gone with a key that came later, as if the provider used it again."""
    reversals = step.reversals
    if not (reversals and reversals.confirmed_n and reversals.is_repeat(callback.reference or "")):
        return False
    return callback.key in keys_of(step) - reversals.keys


def _is_superseded(key: str | None, step: Step) -> bool:
    """Whether an effect under this key is another than the step now stands for.

    That is so if the payload has been amended since. It is also so if the step has been sent under its new key, where
    a plain `found` would pass for that attempt's effect, and hide that there may be two.
    """
    if key is None or key == step.key or key not in keys_of(step):
        return False
    if step.evidence and step.key in step.evidence.key_first_used:
        return True
    payloads = {each.key: each.payload for each in step.versions()} | step.earlier_keys()
    return not same(payloads.get(key, step.payload), step.payload)


def explain_second_reference(callback: Callback, step: Step) -> str:
    """Empty unless the callback is about to show one more effect than the step is known to have."""
    if callback.result not in ("found", "mismatch") or not (callback.reference and step.references):
        return ""
    if callback.reference in step.references or (step.reversals and callback.reference in step.reversals.gone):
        return ""
    return (
        f"the step already has the reference {next(iter(step.references))!r}, so {callback.reference!r} counts as a "
        "second effect; if the provider has two IDs for one effect, send its callbacks with the key alone"
    )


def explain_waiting(callback: Callback) -> str:
    given = (("key", callback.key), ("reference", callback.reference))
    names = " or ".join(f"the {kind} {value!r}" for kind, value in given if value)
    return f"no step at {callback.destination!r} has {names}, so the callback is kept until one has"


def explain_ambiguity(callback: Callback, matches: Sequence[Match]) -> str:
    return (
        f"a callback says `{callback.result}`, and names {' and '.join(map(str, matches))}; "
        "find out which it means, and give that one a readback"
    )
