"""What an action claims that others must respect: its resource, and its references. Both follow from its own records.

Whom that affects is found when it happens, in `ledger/writing/claiming.py`, and recorded in each action's history.
"""

import hmac
from hashlib import sha256
from typing import NamedTuple

from ledger.rules.case import Case
from ledger.rules.contract.model import Contract
from ledger.rules.events.times import micros
from ledger.rules.events.types import Data, Readback, Succeeded

HOLDS = 0
_DIGITS = 32


class ResourceUse(NamedTuple):
    action: str
    resource: str
    """Its digest."""
    workflow: str
    opened: int
    place: int | None
    """`HOLDS`, or since when the action has been in line for it, or None if neither."""


class ReferenceClaim(NamedTuple):
    claim: str
    """The digest of the destination and the reference."""
    since: int
    action: str
    step: str
    """Empty once the action is erased."""


def digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode()).hexdigest()[:_DIGITS]


def keyed(key: bytes, plain_digest: str) -> str:
    """What an erased action keeps. Without the store's key, nobody can check a guess against it."""
    return hmac.new(key, plain_digest.encode(), "sha256").hexdigest()[:_DIGITS]


def resource_use(case: Case) -> ResourceUse | None:
    known = case.known
    resource = case.erased.data.resource if case.erased else known.resource and digest(known.resource)
    if not resource:
        return None
    place, verdict = None, case.span.verdict
    if known.resource_holder == case.action:
        place = HOLDS
    elif known.waiting_since and not verdict.closed and (known.resource_holder or verdict.state == "ready"):
        # One that could not use a free resource leaves the line, or it would keep those behind it waiting.
        place = max(micros(known.waiting_since), HOLDS + 1)
    return ResourceUse(case.action, resource, known.prepared.workflow, micros(case.opened), place)


def reference_claims(case: Case, contract: Contract) -> dict[ReferenceClaim, str]:
    """Those at destinations whose references are unique, each with its reference unless that has been erased."""
    if not contract.has_unique_references:
        return {}
    if erased := case.erased:
        return {ReferenceClaim(each, micros(case.opened), case.action, ""): "" for each in erased.data.references}
    claims = {}
    for step in case.known.plan.steps.values():
        if step.planned and contract.destination(step.destination).unique_references:
            for reference, n in step.references.items():
                since = micros(case.entries[n - 1].time)
                claims[ReferenceClaim(digest(step.destination, reference), since, case.action, step.name)] = reference
    return claims


def references_in(data: Data) -> tuple[str, tuple[str, ...]]:
    """The step that a fact is about, and the references that it gives that step."""
    if type(data) is Succeeded and data.reference is not None:
        return data.step, (data.reference,)
    if type(data) is Readback and data.result in ("found", "mismatch"):
        return data.step, data.matches
    return "", ()
