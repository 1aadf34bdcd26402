"""Which events and fields each format of the records has.

A record names the format that it was stored in, and is read that way for ever. Events may carry fields that the ledger
does not know. If a later format gives such a name a meaning, the field must still be ignored in the older records.
"""

from functools import cache

from ledger.rules.events.types import Data, StepSpec
from ledger.rules.events.values import Fields

FORMAT = 2

# What each format added. A released format's part never changes.
ADDED_FIELDS: dict[int, dict[str, str]] = {
    1: {
        "action.prepared": "workflow workflow_version intent input execution link priority deadline sources open steps",
        "step.added": "name destination payload key approval after effect",
        "action.sealed": "",
        "source.changed": "sources",
        "attempt.requested": "step attempt key payload",
        "attempt.started": "step attempt key payload",
        "attempt.heartbeat": "step attempt",
        "attempt.succeeded": "step attempt reference response",
        "attempt.failed": "step attempt error status effect retry_after message",
        "readback.recorded": "step result reference references observed",
        "exception.raised": "code category message step evidence impact needs recommendation",
        "information.provided": "fields",
        "usage.recorded": "model_calls",
        "note.added": "actor text",
        "review.recorded": "actor minutes follow_up expected detectable contained classified_correctly "
        "work_preserved evidence_visible target_met",
        "decision.made": "actor minutes choice reason seen step code fields new_key needs reference with to cause",
    },
    2: {
        "action.prepared": "controls statement",
        "step.added": "controls",
        "step.rerun": "step payload controls",
        "decision.made": "controls statement",
        "readback.recorded": "statement callback",
        "callback.received": "destination key reference result observed",
        "attempt.succeeded": "within_permit",
        "attempt.failed": "within_permit",
        "action.submitted": "running",
        "run.started": "",
        "run.failed": "message",
    },
}


@cache
def fields_in(record_format: int, kind: type[Data]) -> frozenset[str]:
    added = (ADDED_FIELDS[each].get(kind.TYPE, "") for each in range(1, record_format + 1))
    return frozenset(" ".join(added).split())


def as_read_in(record_format: int, kind: type[Data], data: Fields) -> Fields:
    """The data without the fields that had no meaning in that format. That goes for the steps inside it too."""
    known = fields_in(record_format, kind)
    kept = {name: value for name, value in data.items() if name in known}
    if isinstance(steps := kept.get("steps"), list):
        kept["steps"] = [_step_as_read_in(record_format, step) for step in steps]
    if "with" in kept:
        kept["with"] = _step_as_read_in(record_format, kept["with"])
    return kept


def _step_as_read_in(record_format: int, step: object) -> object:
    return as_read_in(record_format, StepSpec, step) if isinstance(step, dict) else step
