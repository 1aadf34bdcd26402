"""What may be erased, what is kept of it, and what an erased action answers."""

from datetime import datetime

from ledger.rules import reasons
from ledger.rules.case import Case
from ledger.rules.claims import digest, keyed
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import Entry, Ruling
from ledger.rules.events.times import stamp
from ledger.rules.events.types import Data, Decision, Erased, Requested
from ledger.rules.refusals import DROPPED_AFTER_ERASURE, ERASED


def judge_erasure(
    case: Case, version: ContractVersion, now: datetime, actor: str, why: str, key: bytes
) -> Erased | Ruling:
    """Only a closed action may be erased. Without an open one's evidence, nobody could say if a retry is safe.

    `key` is the store's, for the digests that are kept.
    """
    span = case.standing(version, now).span
    verdict, prepared = span.verdict, case.known.prepared
    if not verdict.closed:
        return Ruling("not_closed", f"it is {verdict.state} ({verdict.reason}), and only a closed action can be erased")
    steps, resource = case.known.plan.steps.values(), case.known.resource
    references = {(step.destination, each) for step in steps for each in step.references}
    keys = {(step.destination, each.key) for step in steps for each in step.versions()}
    keys |= {(step.destination, each) for step in steps if step.evidence for each in step.evidence.key_first_used}
    return Erased(
        actor=actor,
        why=why,
        state=verdict.state,
        reason=verdict.reason,
        workflow=prepared.workflow,
        priority=prepared.priority,
        opened=case.opened,
        closed=span.since,
        breaches=tuple(breach.name for breach in case.breaches()),
        duplicated=_first_duplicate(case),
        resource=keyed(key, digest(resource)) if resource else None,
        references=tuple(sorted(keyed(key, digest(*each)) for each in references)),
        keys=tuple(sorted(keyed(key, digest(*each)) for each in keys)),
    )


def _first_duplicate(case: Case) -> datetime | None:
    """A reversal comes before a duplicate, so the timeline may never show one that was reversed."""
    shown = [each.start for each in case.spans if each.verdict.kind is reasons.DUPLICATE_EFFECT]
    return min(shown or [each.time for each in case.entries if each.covers.extra_reversed], default=None)


def ruling_after(data: Data) -> Ruling:
    """Nothing is recorded after an erasure: a redelivered event would bring the personal data back."""
    return ERASED if isinstance(data, Requested | Decision) else DROPPED_AFTER_ERASURE


def explain_erasure(entry: Entry[Erased]) -> str:
    data, when = entry.data, stamp(entry.time.replace(microsecond=0))
    return f"its events were erased by {data.actor} at {when} ({data.why}), and its final verdict stands"
