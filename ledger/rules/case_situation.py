"""What a recorded case and its contract already show of the retry planner's inputs."""

from datetime import datetime

from ledger.rules.attempts import error_of
from ledger.rules.case import Case
from ledger.rules.contract import Edition
from ledger.rules.events import EFFECTS
from ledger.rules.plan import Step
from ledger.rules.verdicts import Assessment

_ERRORS = {
    "not_sent": "transient",
    "timeout": "transient",
    "server_error": "transient",
    "rate_limited": "rate_limit",
    "invalid": "invalid_data",
    "permission": "permission",
    "policy": "permission",
    "conflict": "conflict",
}
_EVIDENCE_ROWS = range(1, 10)
_RETRY_ROWS = (20, 21)


def inputs_of(case: Case, edition: Edition, now: datetime) -> dict[str, object]:
    """An input that the case does not show is left out, and so earns no credit."""
    view, known = case.assess(edition, now), case.known
    inputs: dict[str, object] = {"workflow": known.prepared.workflow, "owner": True, "scope": "manual", "attempts": 0}
    # The ledger's own controls count only where the workers go by its permits.
    governed = known.plan.prepared is not None and not known.imported and not case.breaches()
    if governed:
        inputs |= {"stable_id": "yes", "checkpoint": "confirmed", "retained": "yes"}
    tried = [step for step in known.plan.listed() if step.evidence]
    if steps := tried or known.plan.listed():
        named = view.verdict().step
        at_issue = max(steps, key=lambda step: (step.name == named, view.finding(step).ended))
        inputs |= _of_step(view, at_issue, governed)
        inputs["effect"] = max((step.effect for step in steps), key=EFFECTS.index)
    if known.plan.compensations:
        inputs["compensation"] = True
    return inputs


def _of_step(view: Assessment, step: Step, governed: bool) -> dict[str, object]:
    found, terms, row = view.finding(step), view.terms(step), view.verdict_of(step).row
    failure = found.last and found.last.failure
    if governed:
        retries = max(terms.max_attempts - max(found.spent, 1), 0) if row in _RETRY_ROWS else 0
    else:
        retries = max(found.attempts - 1, 0)
    return {
        "failed_step": step.name,
        "error": _ERRORS.get(error_of(failure.data), "unknown") if failure else "unknown",
        "outcome": "unknown" if row in _EVIDENCE_ROWS else "complete" if found.done else "failed_before",
        "idempotency": "confirmed" if governed and terms.key_lifetime else "unknown",
        "lookup": terms.lookup == "authoritative",
        "backoff": governed and bool(terms.backoff),
        "attempts": retries,
        "scope": "retry_step" if retries else "manual",
    }
