"""One step, from wherever it stands to its result or a halt. It holds no rules: it follows the verdict."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from rledger._failures.classify import (
    describe,
    failure_raised,
    failure_returned,
    fields_of,
    is_pending,
    pending,
    unknown,
)
from rledger._failures.proof import Caller
from rledger._failures.traffic import Traffic, watching
from rledger._readbacks import KeyAnswer, drained, finding_for_step, finding_of
from rledger._script import Classify, Invoke, Pause, Permit, Script, log, pause_after, time_for_a_heartbeat
from rledger._shapes import never_ran
from rledger._values import Error, Failed, Halted, Payload, PermitExpired, UnreadableError, Verdict, is_reference
from rledger._wire import EarlierKey, Orders, StepOrders, WorkerEvent, encode_sorted, plain, revive, say

if TYPE_CHECKING:
    from rledger._block import Block

Function = Callable[[Payload, str], Any]
Classifier = Callable[[Any], Any]
_MOST_RACES = 20


@dataclass(kw_only=True)
class Stepping:
    block: Block
    name: str
    call: Function
    readback: Function | None
    classify: Classifier | None
    until: float
    """When the caller's `wait` is over."""
    spec: Payload = field(default_factory=dict)
    """The step as the caller gave it. What the ledger has recorded comes first."""
    compared: bool = False
    """Whether its payload has been held against the recorded one."""
    called: bool = False
    returned: tuple[Any] | None = None
    within_permit: bool | None = None
    """Whether the call that is about to be reported ended in time."""
    cause: BaseException | None = None
    asked_after: int | None = None
    """How many attempts there had been at the last readback, unless this worker has waited since."""
    pauses: int = 0
    races: int = 0

    def follow(self, orders: Orders) -> Script[Any]:
        while True:
            self.block.check_workflow(orders, running="payload" in self.spec)
            if orders.step and not self.compared:
                orders = yield from self._report_other_payload(orders, orders.step)
            step = orders.step
            if step and step.verdict.next == "none" and step.verdict.state != "stopped":
                return self.returned[0] if self.returned else revive(step.result)
            if orders.imported:
                raise self._refused(orders, "imported", "this action was imported, and only its own engine runs it")
            if step:
                orders = yield from self._next(orders, step)
            elif orders.stopped:
                raise self._refused(orders, "stopped", "a person stopped this action, so it takes no more steps")
            else:
                orders = yield from self._attempt(orders, (*self.block.plan(orders), say("step.added", **self.spec)))

    def _next(self, orders: Orders, step: StepOrders) -> Script[Orders]:
        verdict = step.verdict
        if self.spec.get("destination") not in (None, step.destination):
            # The permit would rest on the guarantees of one destination, and the call go to another.
            raise Error(f"the step {self.name!r} is recorded with to={step.destination!r}, and must keep it")
        just_asked = self.asked_after == step.attempts
        if verdict.next == "attempt" and (not self.called or self._time_left() > 0):
            if self.readback and step.attempts and not just_asked:
                return (yield from self._ask(self.readback, orders, step))
            if step.silent:
                # Its worker may only have been cut off from the ledger. A heartbeat meanwhile voids our request.
                yield Pause(time_for_a_heartbeat(step.lease))
            return (yield from self._attempt(orders))
        if verdict.next == "reconcile" and self.readback:
            if not just_asked and not _seconds_until(verdict, orders):
                return (yield from self._ask(self.readback, orders, step))
            return (yield from self._wait(orders, verdict))
        if verdict.next == "wait":
            return (yield from self._wait(orders, verdict))
        raise self._halted(orders, verdict)

    def _wait(self, orders: Orders, verdict: Verdict) -> Script[Orders]:
        """Looks again now and then, since another worker or a person may move the step on meanwhile."""
        left, needed = self._time_left(), _seconds_until(verdict, orders)
        # A running attempt usually ends long before its lease does.
        if left <= 0 or (needed and needed > left and verdict.state != "in_flight"):
            raise self._halted(orders, verdict)
        self.pauses += 1
        self.asked_after = None
        yield Pause(min(pause_after(self.pauses), left, needed or left))
        return (yield from self.block.turn(self.name, until=self.until)).orders

    def _ask(self, readback: Function, orders: Orders, step: StepOrders) -> Script[Orders]:
        # `orders.now` was read from the ledger's clock before the question is put, so the answer is at least that new.
        self.asked_after = step.attempts
        earlier = []
        for each in step.earlier:
            earlier.append(KeyAnswer(each.key, (yield from self._look_up(readback, each)), each.amended))
        current = KeyAnswer(step.key, (yield from self._look_up(readback, step)))
        finding, complete = finding_for_step(current, earlier, key_used=step.key_used)
        # The ledger takes a list of references for all that there are only if it has a time.
        said = say("readback.recorded", at=orders.now if complete else None, step=self.name, **finding)
        return (yield from self.block.turn(self.name, (said,), until=self.until)).orders

    def _look_up(self, readback: Function, sent: StepOrders | EarlierKey) -> Script[Payload]:
        try:
            answer = drained((yield Invoke(readback, self._payload(sent), sent.key)))
        except Exception as error:
            self.cause = error
            return {"result": "inconclusive", "message": describe(error, self.block.connection.reading_time)}
        return finding_of(answer)

    def _report_other_payload(self, orders: Orders, step: StepOrders) -> Script[Orders]:
        """The recorded payload stands. The ledger keeps this one beside it, unless the step has had it before."""
        self.compared, payload = True, self.spec.get("payload")
        if not payload or encode_sorted(payload) == encode_sorted(step.payload):
            return orders
        warning = "The step %r of %r is recorded with another payload than this run gave; the recorded one stands"
        try:
            rerun = say("step.rerun", step=self.name, payload=payload)
            reply = yield from self.block.turn(self.name, (rerun,), until=self.until)
        except UnreadableError as error:
            log.warning(f"{warning}, and this one cannot be recorded: %s", self.name, self.block.id, error)
            return orders
        if reply.answers[0].ruling == "recorded":
            log.warning(warning, self.name, self.block.id)
        return reply.orders

    def _attempt(self, orders: Orders, plan: tuple[WorkerEvent, ...] = ()) -> Script[Orders]:
        """Nothing is recorded unless the case is still as `orders` saw it, so racing workers add no rival plans."""
        attempt, connection = uuid4().hex[:16], self.block.connection
        events = (*plan, say("attempt.requested", step=self.name, attempt=attempt))
        sent = connection.timer()
        reply = yield from self.block.turn(self.name, events, seen=orders.seen, until=self.until)
        orders, step = reply.orders, reply.orders.step
        ruling = reply.answers[-1].ruling if reply.answers else None
        if step and step.permitted == attempt:
            if ruling == "granted":
                permit = Permit(
                    connection, self.block.id, self.name, attempt, step.lease, step.renewable, sent + step.lease
                )
                return (yield from self._call(permit, step))
            # It was granted and that answer was lost. A repeat's answer is no grant, so the permit is handed back.
            return (yield from self._fail(attempt, Failed("not_sent", "the ledger's grant did not reach the worker")))
        if ruling and (step is None or step.verdict.next == "attempt"):
            raise self._refused(orders, ruling, reply.answers[-1].why or "")
        self.races += 1
        if self.races > _MOST_RACES:
            return (yield from self._wait(orders, step.verdict if step else _verdict_of(orders)))
        return orders

    def _call(self, permit: Permit, step: StepOrders) -> Script[Orders]:
        self.called, self.returned, self.pauses = True, None, 0
        caller, seconds = Caller(self.block.worker, Traffic(sys.exception())), self.block.connection.reading_time
        try:
            with watching(caller.traffic):
                outcome = yield Invoke(self.call, self._payload(step), step.key, permit)
        except Exception as error:
            outcome, raised = error, True
        else:
            raised = False
        self.within_permit = permit.covers_the_end(cancelled=type(outcome) is PermitExpired)
        if type(outcome) is PermitExpired:
            self.cause = outcome
            return (yield from self._fail(permit.attempt, outcome))
        if not raised and never_ran(outcome):
            yield from self._fail(permit.attempt, unknown("the call returned work that it had not done"))
            raise Error(f"the call of {self.name!r} returned a {type(outcome).__name__}, and must return a result")
        failure = yield from self._classified(permit.attempt, outcome)
        if failure is None:
            failure = failure_raised(outcome, caller, seconds) if raised else failure_returned(outcome, seconds)
        self.cause = outcome if raised else failure
        if failure is not None:
            return (yield from self._fail(permit.attempt, failure))
        self.returned = (outcome,)
        return (yield from self._report("attempt.succeeded", permit.attempt, _successes(outcome)))

    def _classified(self, attempt: str, outcome: Any) -> Script[Failed | None]:
        """What the caller's `classify` says. If it is at fault, the attempt is recorded as unknown and the run ends."""
        if self.classify is None:
            return None
        cause = None
        try:
            answer = yield Classify(self.classify, outcome)
        except Exception as error:
            cause, fault = error, f"raised {describe(error, self.block.connection.reading_time)}"
        else:
            if answer is None or isinstance(answer, Failed):
                return answer
            if is_pending(answer):
                return pending()
            never_ran(answer)
            fault = f"returned a {type(answer).__name__}"
        yield from self._fail(attempt, unknown(f"classify {fault}"))
        raise Error(
            f"classify= of the step {self.name!r} must return a Failed, Pending() or None, and it {fault}; "
            "the call was made, and its outcome is recorded as unknown"
        ) from cause

    def _fail(self, attempt: str, failure: Failed) -> Script[Orders]:
        return (yield from self._report("attempt.failed", attempt, [fields_of(failure), {"error": "unknown"}]))

    def _report(self, kind: str, attempt: str, forms: list[Payload]) -> Script[Orders]:
        about: Payload = {"step": self.name, "attempt": attempt, "within_permit": self.within_permit}
        events, self.within_permit = tuple(say(kind, **about, **form) for form in forms), None
        return self.block.heard((yield from self.block.connection.deliver(self.block.id, self.name, events))).orders

    def _payload(self, sent: StepOrders | EarlierKey) -> Payload:
        payload: Payload = revive(sent.payload, self.spec.get("payload"))
        return payload

    def _time_left(self) -> float:
        return self.until - self.block.connection.timer()

    def _halted(self, orders: Orders, verdict: Verdict) -> Halted:
        halted = halt(self.block.id, orders, verdict)
        if verdict.next == "reconcile" and not self.readback:
            halted = Halted(self.block.id, verdict)  # Coming back would not help a worker that cannot ask.
        halted.__cause__ = self.cause
        return halted

    def _refused(self, orders: Orders, reason: str, why: str) -> Halted:
        """For what bars a permit without showing in the verdict."""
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


def _successes(result: Any) -> list[Payload]:
    """The ways to record this result, fullest first. That it succeeded is recorded whatever it returned."""
    try:
        response = plain(result, "the result")
    except UnreadableError as error:
        log.warning("A rerun will get None for a step, because %s", error)
        return [{}]
    if is_reference(result):
        return [
            {"reference": response, "response": response if type(response) is int else None},
            {"response": response},
            {},
        ]
    return [{}] if response is None else [{"response": response}, {}]
