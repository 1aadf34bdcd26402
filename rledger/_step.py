"""One step, from wherever it stands to its result or a halt. It holds no rules: it follows the verdict."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from uuid import UUID, uuid4

from rledger._failures import classify, describe, failure_in
from rledger._script import Pause, Permit, Run, Script, log, pause_after
from rledger._values import Error, Failed, Found, Halted, Payload, Pending, Reference, UnreadableError, Verdict
from rledger._wire import Orders, Said, StepOrders, plain, revive, say

if TYPE_CHECKING:
    from rledger._block import Block

Function = Callable[[Payload, str], Any]
_MOST_RACES = 20


@dataclass(kw_only=True)
class Stepping:
    block: Block
    name: str
    call: Function
    readback: Function | None
    until: float
    """When the caller's `wait` is over."""
    spec: Payload = field(default_factory=dict)
    """The step as the caller gave it. What the ledger has recorded comes first."""
    called: bool = False
    returned: tuple[Any] | None = None
    cause: BaseException | None = None
    asked_after: int | None = None
    """How many attempts there had been at the last readback, unless this worker has waited since."""
    pauses: int = 0
    races: int = 0

    def follow(self, orders: Orders) -> Script[Any]:
        while True:
            self.block.check_workflow(orders, running="payload" in self.spec)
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
        try:
            answer = _drained((yield Run(readback, self._payload(step), step.key)))
        except Exception as error:
            self.cause = error
            finding: Payload = {"result": "inconclusive", "message": describe(error)}
        else:
            finding = _finding(answer)
        said = say("readback.recorded", at=orders.now, step=self.name, **finding)
        return (yield from self.block.turn(self.name, (said,), until=self.until)).orders

    def _attempt(self, orders: Orders, plan: tuple[Said, ...] = ()) -> Script[Orders]:
        """Nothing is recorded unless the case is still as `orders` saw it, so racing workers add no rival plans."""
        attempt, line = uuid4().hex[:16], self.block.line
        events = (*plan, say("attempt.requested", step=self.name, attempt=attempt))
        sent = line.timer()
        reply = yield from self.block.turn(self.name, events, seen=orders.seen, until=self.until)
        orders, step = reply.orders, reply.orders.step
        ruling = reply.answers[-1].ruling if reply.answers else None
        if step and step.permitted == attempt:
            if ruling == "granted":
                permit = Permit(line, self.block.id, self.name, attempt, step.lease, step.renewable, sent + step.lease)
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
        try:
            result = yield Run(self.call, self._payload(step), step.key, permit)
        except Exception as error:
            self.cause, failure = error, classify(error)
        else:
            if _never_ran(result):
                yield from self._fail(permit.attempt, Failed("unknown", "the call returned work that it had not done"))
                raise Error(f"the call of {self.name!r} returned a {type(result).__name__}, and must return a result")
            if not (refusal := failure_in(result)):
                self.returned, self.cause = (result,), None
                return (yield from self._report("attempt.succeeded", permit.attempt, _successes(result)))
            self.cause = failure = refusal
        return (yield from self._fail(permit.attempt, failure))

    def _fail(self, attempt: str, failure: Failed) -> Script[Orders]:
        stated = {name: getattr(failure, name) for name in ("error", "message", "status", "effect", "retry_after")}
        return (yield from self._report("attempt.failed", attempt, [stated, {"error": "unknown"}]))

    def _report(self, kind: str, attempt: str, forms: list[Payload]) -> Script[Orders]:
        events = tuple(say(kind, step=self.name, attempt=attempt, **form) for form in forms)
        return self.block.heard((yield from self.block.line.deliver(self.block.id, self.name, events))).orders

    def _payload(self, step: StepOrders) -> Payload:
        payload: Payload = revive(step.payload, self.spec.get("payload"))
        return payload

    def _time_left(self) -> float:
        return self.until - self.block.line.timer()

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


def _never_ran(result: Any) -> bool:
    if inspect.iscoroutine(result):
        result.close()
    return isinstance(result, Awaitable | Future) or inspect.isgenerator(result) or inspect.isasyncgen(result)


def _is_reference(value: Any) -> bool:
    return isinstance(value, Reference) and not isinstance(value, bool)


def _successes(result: Any) -> list[Payload]:
    """The ways to record this result, fullest first. That it succeeded is recorded whatever it returned."""
    try:
        response = plain(result, "the result")
    except UnreadableError as error:
        log.warning("A rerun will get None for a step, because %s", error)
        return [{}]
    if _is_reference(result):
        return [
            {"reference": response, "response": response if type(response) is int else None},
            {"response": response},
            {},
        ]
    return [{}] if response is None else [{"response": response}, {}]


def _drained(answer: Any) -> Any:
    """A lazy answer asks the destination as it is read, so it may fail as the readback itself may."""
    if isinstance(answer, Found):
        return replace(answer, references=_drained(answer.references))
    return list(answer) if isinstance(answer, Iterable) and not isinstance(answer, str | bytes | Mapping) else answer


def _finding(answer: Any) -> Payload:
    if isinstance(answer, Pending) or answer is Pending:
        return {"result": "pending"}
    references = answer
    if isinstance(answer, Found):
        if answer.references == []:
            # It may be a search with no match, or a match with no reference, and a wrong guess loses or doubles it.
            raise Error("a readback returns [] if there is no match, or Found() for one without a reference")
        references = [] if answer.references is None else answer.references
    if not isinstance(references, list) or not all(map(_is_reference, references)):
        _never_ran(references)
        # Taking None or False for "absent" would let a forgotten `return` permit a second effect.
        raise Error(
            "a readback returns a list of references (strings or integers; empty if there are none), Found or Pending, "
            f"and this one returned {answer!r:.80}"
        )
    listed = [str(each) if isinstance(each, UUID) else each for each in references]
    if isinstance(answer, Found):
        return {"result": "found", "references": listed or None, "observed": plain(answer.observed, "`observed`")}
    return {"result": "found", "references": listed} if listed else {"result": "absent"}
