"""The writes behind a permit and a heartbeat. Each reads the case and records its events in one commit."""

from contextlib import suppress
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import asdict

from consumers.http.events import VIA
from consumers.submitting import compose
from ledger.intake import Delivery, Outcome
from ledger.rules.contract.model import Contract
from ledger.rules.events.decode import UnreadableError
from ledger.rules.events.types import AboutAttempt, Prepared, Requested, Rerun, Sealed, StepSpec
from ledger.rules.events.values import Fields, same
from ledger.rules.state.action_state import ActionState
from ledger.rules.state.intents import compared, is_change
from ledger.rules.state.step import Step
from ledger.writing.batch import Batch


class Timed(Struct, frozen=True):
    """The answer to a request or a heartbeat, and how long the attempt's permit holds from `now`."""

    outcome: Outcome
    now: datetime
    expires: datetime | None = None
    lease: float = 0


def record_timed(batch: Batch, delivery: Delivery) -> Timed:
    """Records a request for a permit, or a heartbeat."""
    event = delivery.event
    assert event and isinstance(event.data, AboutAttempt)
    (outcome,) = batch.receive([delivery])
    # A refused request may bear the name of an attempt that was granted earlier. That permit is not this caller's.
    step = None if outcome.refused else batch.action(event.subject).case.known.plan.steps.get(event.data.step)
    if not (step and (term := _term(step, event.data.attempt))):
        return Timed(outcome, batch.now)
    expires, lease = term
    if expires <= batch.now:
        return Timed(outcome, batch.now)
    # If another server's clock is ahead of ours, `expires` may be more than a lease away. Promise no more than one.
    return Timed(outcome, batch.now, expires, min(expires - batch.now, lease).total_seconds())


def _term(step: Step, attempt: str) -> tuple[datetime, timedelta] | None:
    """When the attempt's permit expires, and its lease. None if it has none, has ended, or was followed by another."""
    facts = step.evidence.by_name.get(attempt) if step.evidence else None
    if not (step.evidence and facts and (permit := facts.permit) and (lease := permit.covers.lease)) or facts.ending:
        return None
    if any(other.permit and other.permit.n > permit.n for other in step.evidence.attempts):
        return None
    expires = facts.permit_expiry(step.destination)
    assert expires
    return expires, lease


class StepRequest:
    """A request for a permit that carries its step. It records what the guard would, and only what is missing."""

    def __init__(self, request: Delivery, plan: Delivery, step: Delivery, given: Fields, *, seal: bool) -> None:
        """`given` is the step as the caller wrote it. Raises `UnreadableError` if an event would be too large."""
        assert request.event and plan.event and step.event
        assert type(request.event.data) is Requested
        assert type(plan.event.data) is Prepared and type(step.event.data) is StepSpec
        self.action, self._asked = request.event.subject, request.event.data
        self._request, self._plan, self._step = request, plan, step
        self._workflow, self._spec = plan.event.data.workflow, step.event.data
        self._names_destination = given.get("destination") is not None
        self._has_payload = given.get("payload") is not None
        self._seal = [self._compose(Sealed.TYPE, {})] if seal else []
        controls = {"same": self._spec.controls.same} if self._spec.controls and self._spec.controls.same else None
        rerun = {"step": self._spec.name, "payload": self._spec.payload, "controls": controls}
        self._rerun = self._compose(Rerun.TYPE, rerun)
        self._with_own_payload = self._stating(self._spec.payload)

    def record(self, batch: Batch) -> Timed | str:
        """A string says why the request does not fit the action. Nothing is recorded then.

        The batch is stored only if the action is still as it was read here. So of two racing workers, the second is
        judged again, finds the first one's plan, and records no other.
        """
        action = batch.action(self.action)
        if action.erased:
            return record_timed(batch, self._request)
        known = action.case.known
        step = known.plan.steps.get(self._spec.name)
        step = step if step and step.planned else None
        if mismatch := self._mismatch(known, step):
            return mismatch
        *facts, request = self._events(known, step, batch.contract_version.contract)
        batch.receive(facts)
        return record_timed(batch, request)

    def _mismatch(self, known: ActionState, step: Step | None) -> str | None:
        """A permit would rest on the contract's terms for one workflow or destination, and be used for another."""
        if known.plan.prepared and known.prepared.workflow != self._workflow:
            return (
                f"{self.action} is recorded under the workflow {known.prepared.workflow!r}, not {self._workflow!r}; "
                "name that as `plan.workflow` to resume it, or give a different intent its own ID"
            )
        if step and step.undoes:
            return f"the step {step.name!r} is a compensation, which a person has defined; give only its name as `step`"
        if step and self._names_destination and step.destination != self._spec.destination:
            return f"the step {step.name!r} is recorded with the destination {step.destination!r}, and must keep it"
        return None

    def _events(self, known: ActionState, step: Step | None, contract: Contract) -> list[Delivery]:
        """The facts to record, and last the request."""
        may_grow = not (known.stopped or known.imported)
        plan = [self._plan] if may_grow and known.plan.prepared is None else []
        seal = self._seal if may_grow and (plan or known.plan.open) else []
        if step is None:
            return [*plan, self._step, *seal, self._request] if may_grow else [self._request]
        if not self._has_payload:
            return [*plan, *seal, self._request]
        assert step.spec
        payload, fields = self._spec.payload, compared(step.spec, contract, self._spec)
        if is_change(step, payload, fields):
            # The request states the other intent, so it is refused even after a person has kept that out. Its sender
            # has no say in when the plan is complete.
            return [*plan, self._rerun, self._with_own_payload]
        rerun = [self._rerun] if (payload or fields) and not same(payload, step.payload) else []
        request = self._request
        if step.name in known.intents:
            # Someone else may have given another intent. Stating the recorded one earns this caller `already_done`.
            with suppress(UnreadableError):  # Amendments can make a payload too large for one event.
                request = self._stating(step.payload)
        return [*plan, *rerun, *seal, request]

    def _stating(self, payload: Fields) -> Delivery:
        return self._compose(Requested.TYPE, asdict(self._asked) | {"payload": payload})

    def _compose(self, kind: str, data: Fields) -> Delivery:
        return compose(self.action, kind, data, via=VIA, principal=self._request.principal)
