"""What a recorded case and its contract already show of the retry planner's inputs."""

from datetime import datetime

from ledger.rules.assessment.assess import Assessment
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.types import EFFECTS
from ledger.rules.state.attempts import error_of
from ledger.rules.state.step import Step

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


def inputs_of(case: Case, version: ContractVersion, now: datetime, about: object = None) -> dict[str, object]:
    """An input that the case does not show is left out, and so earns no credit.

    If `about` names one of the case's steps, the inputs are that step's. Otherwise a retry of a step that is done would
    be judged by the outcome of another.
    """
    view, known = case.assess(version, now), case.known
    inputs: dict[str, object] = {"workflow": known.prepared.workflow, "owner": True, "scope": "manual", "attempts": 0}
    # The ledger's own controls count only where the workers go by its permits.
    governed = known.plan.prepared is not None and not known.imported and not case.breaches()
    if governed:
        inputs |= {"stable_id": "yes", "checkpoint": "confirmed", "retained": "yes"}
    tried = [step for step in known.plan.listed() if step.evidence or view.summary(step).done]
    if steps := tried or known.plan.listed():
        named = view.verdict().step
        likeliest = max(steps, key=lambda step: (step.name == named, view.summary(step).ended))
        at_issue = next((step for step in known.plan.listed() if step.name == about), likeliest)
        inputs |= _of_step(view, at_issue, governed)
        inputs["effect"] = max((step.effect for step in (*steps, at_issue)), key=EFFECTS.index)
    if known.plan.compensations:
        inputs["compensation"] = True
    return inputs


def _of_step(view: Assessment, step: Step, governed: bool) -> dict[str, object]:
    summary, terms, reason = view.summary(step), view.terms(step), view.verdict_of(step).kind
    failure = summary.last and summary.last.failure
    if governed:
        may_retry = reason.stage == "readiness" and reason.on_its_way
        retries = max(terms.max_attempts - max(summary.spent, 1), 0) if may_retry else 0
    else:
        retries = max(summary.attempts - 1, 0)
    return {
        "failed_step": step.name,
        "error": _ERRORS.get(error_of(failure.data), "unknown") if failure else "unknown",
        "outcome": "unknown" if reason.stage == "evidence" else "complete" if summary.done else "failed_before",
        "idempotency": "confirmed" if governed and terms.key_lifetime else "unknown",
        "lookup": terms.lookup == "authoritative",
        "backoff": governed and bool(terms.backoff),
        "attempts": retries,
        "scope": "retry_step" if retries else "manual",
    }
