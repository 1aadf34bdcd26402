"""Runs one step until it has a result or must halt. There are no rules here: it does what the verdict says."""

import os
import sys
from dataclasses import dataclass, field, replace
from typing import Any

from rledger._client import ActionClient, NotNew
from rledger._failures import outcomes
from rledger._failures.trace import CallTrace, tracing
from rledger._introspection import never_ran
from rledger._json import copy_for_caller, encode_sorted
from rledger._readbacks import KeyAnswer, combine_answers, read_fully, readback_data
from rledger._script import Apply, Classifier, Function, Invoke, Pause, Permit, Script, log, pause_after
from rledger._successes import success_variants
from rledger._values import Error, Failed, Halted, Payload, PermitExpired, UnreadableError, Verdict, is_reference
from rledger._wire import ASSUMED_NEW, EarlierKey, Orders, StepOrders, WorkerEvent, controls_of, new_event

_MOST_RACES = 20
_LOOKS_BETWEEN_REQUESTS = 60  # While it waits for a resource. That is about a minute.
_LONGEST_WAIT_FOR_A_HEARTBEAT = 1.0


@dataclass
class StepRunner:
    client: ActionClient
    name: str
    call: Function
    readback: Function | None
    classify: Classifier | None
    until: float
    """When the caller's `wait` is over."""
    spec: Payload = field(default_factory=dict)
    """The step as the caller gave it; empty for a compensation. Where the ledger's record differs, that is used."""
    has_payload: bool = False
    steps_of_this_run: set[str] | None = None
    """If given, the step may be added only when every recorded step is among these."""
    payload_compared: bool = False
    called: bool = False
    returned: tuple[Any] | None = None
    """The result of this run's successful call. It is in a tuple because the result itself may be None."""
    within_permit: bool | None = None
    """Whether the call that is about to be reported ended before its permit did."""
    cause: BaseException | None = None
    attempts_at_readback: int | None = None
    """How many attempts the step had at our last readback. None after a wait, which makes that readback stale."""
    pauses: int = 0
    races: int = 0
    next_request_at: int = 0
    """The number of pauses from which it asks for a busy resource again. Far back in the line, nobody is told."""

    def fetch_orders(self) -> Script[Orders]:
        return self.client.fetch_orders(self.name, self.until)

    def run(self, orders: Orders) -> Script[Any]:
        while True:
            self.client.check_workflow(orders, running="payload" in self.spec)
            if orders.step and not self.payload_compared:
                orders = yield from self._report_other_payload(orders, orders.step)
            step = orders.step
            if step and step.verdict.next == "none" and step.verdict.state != "stopped":
                return self.returned[0] if self.returned else copy_for_caller(step.result)
            if orders.imported:
                raise self._refused(orders, "imported", "this action was imported, and only its own engine runs it")
            if step:
                orders = yield from self._next(orders, step)
            elif orders.stopped:
                raise self._refused(orders, "stopped", "a person stopped this action, so it takes no more steps")
            else:
                self._check_none_was_passed_over(orders)
                orders = yield from self._attempt(orders, *self.client.adding(self.spec, orders))

    def _check_none_was_passed_over(self, orders: Orders) -> None:
        """A renamed step would pay again. The step is added only if the action is still as `orders` have it."""
        own = self.steps_of_this_run
        for name in (name for name in orders.steps if own is not None and name not in own):
            raise Error(
                f"the new step {self.name!r} may repeat the recorded step {name!r}, which this run passed over; "
                f"if they differ, come to that one first: `if {name!r} in action.steps: action.step({name!r}, …)`"
            )

    def _next(self, orders: Orders, step: StepOrders) -> Script[Orders]:
        verdict = step.verdict
        if self.spec.get("destination") not in (None, step.destination):
            # The permit would rest on the guarantees of one destination, and the call go to another.
            raise Error(f"the step {self.name!r} is recorded with to={step.destination!r}, and must keep it")
        just_read_back = self.attempts_at_readback == step.attempts
        is_busy = (verdict.next, verdict.reason) == ("wait", "resource_busy")
        may_ask = verdict.next == "attempt" or (is_busy and self.pauses >= self.next_request_at)
        if may_ask and (not self.called or self._time_left() > 0):
            if self.readback and (step.attempts or step.ask_first) and not just_read_back:
                return (yield from self._read_back(self.readback, orders, step))
            if verdict.reason == "safe_resend" and not self.client.sends_key:
                raise Error(f"{step.destination!r} has `resend_unknown`, which is safe only for calls made with key=")
            if step.silent:
                # The last attempt reported nothing, but its worker may be alive and only cut off from the ledger.
                # Give it time to send a heartbeat. If one is recorded, `seen` is stale and our request is dropped.
                yield Pause(min(step.lease / 2, _LONGEST_WAIT_FOR_A_HEARTBEAT))
            return (yield from self._attempt(orders))
        if verdict.next == "reconcile" and self.readback:
            if not just_read_back and not _seconds_until(verdict, orders):
                return (yield from self._read_back(self.readback, orders, step))
            return (yield from self._wait(orders, verdict))
        if verdict.reason == "ask_first" and verdict.next == "reconcile" and not just_read_back:
            # Saying so hands the case to a person now, and not only once it has stalled.
            self.attempts_at_readback = step.attempts
            event = new_event("readback.recorded", step=self.name, result="inconclusive", message="it has no readback")
            return (yield from self.client.turn(self.name, event, until=self.until)).orders
        if verdict.next == "wait":
            return (yield from self._wait(orders, verdict))
        raise self._halted(orders, verdict)

    def _wait(self, orders: Orders, verdict: Verdict) -> Script[Orders]:
        """Looks again now and then, since another worker or a person may move the step on meanwhile."""
        left, needed = self._time_left(), _seconds_until(verdict, orders)
        # Halt now if the wait cannot end in time. `in_flight` is exempt: an attempt usually ends well before its lease.
        if left <= 0 or (needed and needed > left and verdict.state != "in_flight"):
            raise self._halted(orders, verdict)
        self.pauses += 1
        self.attempts_at_readback = None
        yield Pause(min(pause_after(self.pauses), left, needed or left))
        return (yield from self.fetch_orders())

    def _read_back(self, readback: Function, orders: Orders, step: StepOrders) -> Script[Orders]:
        self.client.before_contact(step.destination)
        self.attempts_at_readback = step.attempts
        earlier = []
        for each in step.earlier:
            earlier.append(KeyAnswer(each.key, (yield from self._look_up(readback, each)), each.amended))
        current = KeyAnswer(step.key, (yield from self._look_up(readback, step)))
        data, complete = combine_answers(current, earlier, key_used=step.key_used)
        # The ledger treats the references as the full list only if the readback states its time. `orders.now` is safe
        # to state: it was read from the ledger's clock before we asked, so the answer is at least that new.
        event = new_event("readback.recorded", at=orders.now if complete else None, step=self.name, **data)
        return (yield from self.client.turn(self.name, event, until=self.until)).orders

    def _look_up(self, readback: Function, sent: StepOrders | EarlierKey) -> Script[Payload]:
        try:
            answer = read_fully((yield self._invoke(readback, sent)))
        except Exception as error:
            self.cause = error
            return {"result": "inconclusive", "message": self._describe(error)}
        data = readback_data(answer)
        if data["result"] == "absent" and not self.client.trusts_absence:
            return {"result": "inconclusive", "message": "it may have searched for a key that was never sent"}
        return data

    def _report_other_payload(self, orders: Orders, step: StepOrders) -> Script[Orders]:
        """Records `step.rerun` if this run gave another payload than the recorded one, which is still the one sent."""
        self.payload_compared, payload = True, self.spec.get("payload")
        same = (self.spec.get("controls") or {}).get("same")
        is_compared = bool(same or step.same)
        if not (payload or (is_compared and self.has_payload)) or encode_sorted(payload) == encode_sorted(step.payload):
            return orders
        warning = "The step %r of %r is recorded with another payload than this run gave; the recorded one stands"
        try:
            rerun = new_event("step.rerun", step=self.name, payload=payload, controls=controls_of(same=same))
            reply = yield from self.client.turn(self.name, rerun, until=self.until)
        except UnreadableError as error:
            if is_compared:  # It may be another intent, which must not get this one's result.
                raise
            log.warning(f"{warning}, and this one cannot be recorded: %s", self.name, self.client.id, error)
            return orders
        if reply.answers[0].ruling == "recorded" and not is_compared:
            log.warning(warning, self.name, self.client.id)
        return reply.orders

    def _attempt(self, orders: Orders, *plan: WorkerEvent) -> Script[Orders]:
        """Asks for a permit, and calls. Of two racing workers, `seen` lets only the first record anything."""
        self.client.before_contact(orders.step.destination if orders.step else self.spec["destination"] or "default")
        attempt, connection = os.urandom(8).hex(), self.client.connection
        events = (*plan, new_event("attempt.requested", step=self.name, attempt=attempt))
        sent, self.next_request_at = connection.timer(), self.pauses + _LOOKS_BETWEEN_REQUESTS
        was_assumed_new = self.client.latest is ASSUMED_NEW
        reply = yield from self.client.turn(self.name, *events, seen=orders.seen, until=self.until)
        orders, step = reply.orders, reply.orders.step
        ruling = reply.answers[-1].ruling if reply.answers else None
        if step and step.permitted == attempt:
            if ruling == "granted":
                expires = sent + step.lease
                permit = Permit(connection, self.client.id, self.name, attempt, step.lease, step.renewable, expires)
                return (yield from self._call(permit, step))
            # The reply with the grant was lost, and this one answers our resend. Only a grant allows a call, so we
            # give the permit back.
            return (yield from self._fail(attempt, Failed("not_sent", "the ledger's grant did not reach the worker")))
        if was_assumed_new and not ruling:
            raise NotNew
        if ruling and (step is None or step.verdict.next == "attempt"):
            raise self._refused(orders, ruling, reply.answers[-1].why or "")
        self.races += 1
        if self.races > _MOST_RACES:
            return (yield from self._wait(orders, step.verdict if step else _verdict_of(orders)))
        return orders

    def _call(self, permit: Permit, step: StepOrders) -> Script[Orders]:
        self.called, self.returned, self.pauses = True, None, 0
        trace, seconds = CallTrace(self.client.worker, sys.exception()), self.client.connection.inspect_timeout
        try:
            with tracing(trace):
                outcome = yield self._invoke(self.call, step, permit)
        except Exception as error:
            outcome, raised = error, True
        else:
            raised = False
        self.within_permit = permit.ended_in_time(cancelled=type(outcome) is PermitExpired)
        if type(outcome) is PermitExpired:
            self.cause = outcome
            return (yield from self._fail(permit.attempt, outcome))
        if not raised and never_ran(outcome):
            yield from self._fail(permit.attempt, outcomes.unknown("the call returned work that it had not done"))
            raise Error(f"the call of {self.name!r} returned a {type(outcome).__name__}, and must return a result")
        failure = yield from self._classified(permit.attempt, outcome)
        if failure is None and any(outcome is text for text in trace.tool_texts):
            failure = outcomes.unknown(f"the call returned a guarded tool's text, which is no result: {outcome}")
        if failure is None:
            failure = outcomes.of_raised(outcome, trace, seconds) if raised else outcomes.of_returned(outcome, seconds)
        self.cause = outcome if raised else failure
        if failure is not None:
            return (yield from self._fail(permit.attempt, failure))
        self.returned = (outcome,)
        if step.unique_references and not is_reference(outcome):
            log.warning("The call of %r returned no reference, so `unique_references` cannot check it", self.name)
        return (yield from self._report("attempt.succeeded", permit.attempt, *success_variants(outcome)))

    def _classified(self, attempt: str, outcome: Any) -> Script[Failed | None]:
        """What the caller's `classify` says. If it misbehaves, the outcome is recorded as unknown, and we raise."""
        if self.classify is None:
            return None
        cause = None
        try:
            answer = yield Apply(self.classify, outcome)
        except Exception as error:
            cause, fault = error, f"raised {self._describe(error)}"
        else:
            if answer is None or isinstance(answer, Failed):
                return answer
            if outcomes.is_pending(answer):
                return outcomes.pending()
            never_ran(answer)  # Closes a coroutine, which Python would warn about.
            fault = f"returned a {type(answer).__name__}"
        yield from self._fail(attempt, outcomes.unknown(f"classify {fault}"))
        raise Error(
            f"classify= of the step {self.name!r} must return a Failed, Pending() or None, and it {fault}; "
            "the call was made, and its outcome is recorded as unknown"
        ) from cause

    def _fail(self, attempt: str, failure: Failed) -> Script[Orders]:
        return (yield from self._report("attempt.failed", attempt, outcomes.fields_of(failure), {"error": "unknown"}))

    def _report(self, kind: str, attempt: str, *variants: Payload) -> Script[Orders]:
        about: Payload = {"step": self.name, "attempt": attempt, "within_permit": self.within_permit}
        events, self.within_permit = tuple(new_event(kind, **about, **data) for data in variants), None
        return (yield from self.client.deliver(self.name, events))

    def _invoke(self, function: Function, sent: StepOrders | EarlierKey, permit: Permit | None = None) -> Invoke:
        return Invoke(function, copy_for_caller(sent.payload, self.spec.get("payload")), sent.key, permit)

    def _describe(self, error: Exception) -> str:
        return outcomes.describe(error, self.client.connection.inspect_timeout)

    def _time_left(self) -> float:
        return self.until - self.client.connection.timer()

    def _halted(self, orders: Orders, verdict: Verdict) -> Halted:
        halted = halt(self.client.id, orders, verdict)
        if verdict.next == "reconcile" and not self.readback:
            halted = Halted(self.client.id, verdict)  # No `retry_in`: with no readback, a rerun would halt again.
        halted.__cause__ = self.cause
        return halted

    def _refused(self, orders: Orders, reason: str, why: str) -> Halted:
        """For a refusal whose reason is not in the verdict, such as the restore hold or an imported action."""
        then = "wait" if reason == "restored" else "none"
        verdict = replace(_verdict_of(orders), reason=reason, next=then, step=self.name, not_before=None, why=why)
        return self._halted(orders, verdict)


def halt(action: str, orders: Orders, verdict: Verdict | None = None) -> Halted:
    verdict = verdict or _verdict_of(orders)
    return Halted(action, verdict, _seconds_until(verdict, orders))


def _verdict_of(orders: Orders) -> Verdict:
    assert orders.verdict, "an action with a record has a verdict"
    return orders.verdict


def _seconds_until(verdict: Verdict, orders: Orders) -> float | None:
    if verdict.not_before:
        return max((verdict.not_before - orders.now).total_seconds(), 0)
    return 0 if verdict.next in ("attempt", "reconcile") else None
