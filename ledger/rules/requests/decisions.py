"""Whether a person's decision is granted. What a granted one does is in `state/action_state.py`.

`looks.py` and `compensations.py` judge some of the choices.
"""

from ledger.rules import reasons
from ledger.rules.assessment import conditions, controls, failed_runs
from ledger.rules.assessment.assess import Assessment
from ledger.rules.choices import CHOICES
from ledger.rules.entry import GRANTED, Covers, Ruling
from ledger.rules.events.times import stamp_rounded_up
from ledger.rules.events.values import changed_fields, same
from ledger.rules.owners import is_escalated
from ledger.rules.requests.compensations import compensate
from ledger.rules.requests.context import (
    PLAIN_GRANT,
    DecisionContext,
    key_taken,
    no_such_step,
    nothing,
    refuse_if_in_doubt,
    refuse_if_reversed,
)
from ledger.rules.requests.looks import confirm_absent, confirm_as_planned, confirm_done, strike_reference
from ledger.rules.state.step import Step
from ledger.rules.timeline import Span

_WHEN_CLOSED = sorted((bool(each.routine), each.name) for each in CHOICES.values() if each.taken_when_closed)
_ACCEPTABLE = [each.code for each in reasons.REASONS if "accept" in each.lifted_by]
_ACCEPTABLE_OF_A_STEP = conditions.checks("evidence", lambda reason: reason.code in _ACCEPTABLE)
_ACCEPTABLE_OF_THE_ACTION = conditions.checks("action", lambda reason: reason.code in _ACCEPTABLE)


def judge_decision(context: DecisionContext, *, anyone: bool = False) -> Ruling:
    """With `anyone`, it ignores who decides and what they saw: could somebody make this decision now?"""
    decision = context.decision
    if not anyone and (refusal := _not_authorized(context) or _stale(context) or _beyond_their_role(context)):
        return refusal
    ruling = JUDGES[decision.choice](context)
    if ruling.granted and context.span.verdict.closed and not CHOICES[decision.choice].taken_when_closed:
        return nothing(f"the action is closed, and takes only {', '.join(f'`{name}`' for _, name in _WHEN_CLOSED)}")
    return ruling


def _not_authorized(context: DecisionContext) -> Ruling | None:
    decision, contract = context.decision, context.authority
    if context.by_topic and not contract.operations.topic_decisions:
        return Ruling("not_authorized", "the contract takes no decisions from Kafka; use the command or the console")
    if contract.allows(decision.actor, decision.choice):
        return None
    roles = ", ".join(name for name, role in contract.roles.items() if decision.choice in role.may)
    who = f"ask a member of {roles}" if roles else "no role in the contract may"
    return Ruling("not_authorized", f"{decision.actor} may not {decision.choice}; {who}")


def _stale(context: DecisionContext) -> Ruling | None:
    decision = context.decision
    if not CHOICES[decision.choice].can_be_stale:
        return None
    if decision.seen is not None and context.news_n > decision.seen:
        return Ruling("stale", f"record {context.news_n} came after the {decision.seen} seen; read the case again")
    if context.news_time > context.own_time and not decision.statement:  # `why_not_absent` weighs what came since.
        when = stamp_rounded_up(context.news_time)
        return Ruling("stale", f"the case has a record of {when}, after you looked; look again, and decide as of then")
    return None


def _beyond_their_role(context: DecisionContext) -> Ruling | None:
    """The limits that roles put on four of the choices."""
    decision, contract = context.decision, context.authority
    if not contract.roles:
        return None
    if decision.choice == "approve" and context.view.known.changed_by == decision.actor:
        return Ruling("own_change", f"{decision.actor} made the latest change, so another person must approve")
    if decision.choice in ("amend", "take_payload"):
        allowed = set(contract.amendable_by(decision.actor, decision.choice))
        if barred := [name for name in _fields_to_change(context) if name not in allowed]:
            may = ", ".join(sorted(allowed)) or "no field"
            return Ruling("field_not_allowed", f"{decision.actor} may amend {may}, not {', '.join(barred)}")
    if decision.choice == "resolve":
        for resolvers in resolvers_of(context.view, context.span, context.code):
            if decision.actor not in resolvers and contract.roles_of(decision.actor).keys().isdisjoint(resolvers):
                return Ruling("not_authorized", f"only {', '.join(resolvers)} may resolve {context.code}")
    return None


def _fields_to_change(context: DecisionContext) -> list[str]:
    if context.decision.choice == "amend":
        return list(context.decision.fields or ())
    step = context.step
    changes = controls.open_changes(context.view, step) if step else []
    return changed_fields(step.payload, changes[0].data.payload) if step and changes else []


def resolvers_of(view: Assessment, span: Span, code: str) -> list[list[str]]:
    """For each open exception with this code: its three owning roles and its assignee."""
    assignee = [span.assignee] if span.assignee and span.verdict.raised_as and span.verdict.reason == code else []
    owners = (view.contract.owners_of(each.category, code) for each in view.open_exceptions() if each.code == code)
    return [list(dict.fromkeys([*assignee, each.owner, each.backup, each.escalate_to])) for each in owners]


def approve(context: DecisionContext) -> Ruling:
    view = context.view
    left = filter(view.is_left, view.known.plan.steps.values())
    if not any(conditions.awaiting_approval(view, step, view.summary(step)) for step in left):
        return nothing("no step that is left needs an approval")
    return PLAIN_GRANT


def resolve(context: DecisionContext) -> Ruling:
    raised = [each for each in context.view.open_exceptions() if each.code == context.code]
    if missing := dict.fromkeys(name for each in raised for name in each.missing):
        return Ruling("condition_unmet", f"provide {', '.join(missing)} first")
    if not raised or context.view.known.stopped:
        return nothing(f"no exception {context.code!r} holds the action")
    return Ruling(GRANTED, covers=Covers(code=context.code))


def amend(context: DecisionContext) -> Ruling:
    if refusal := _refuse_unless_left(context):
        return refusal
    step, fields = context.step, context.decision.fields or {}
    assert step
    if all(name in step.payload and same(step.payload[name], value) for name, value in fields.items()):
        return nothing("the payload already has these values")
    covers = Covers(restarted=(step.name,), model_calls=context.view.known.model_calls)
    return key_taken(context.view, step.new_key(context.view.known.action)) or Ruling(GRANTED, covers=covers)


def take_payload(context: DecisionContext) -> Ruling:
    if refusal := _refuse_unless_left(context):
        return refusal
    view, step = context.view, context.step
    assert step
    if not (changes := controls.open_changes(view, step)):
        return nothing(f"no changed payload of the step {step.name!r} waits for a decision")
    covers = Covers(restarted=(step.name,), model_calls=view.known.model_calls, payload_n=changes[0].n)
    return key_taken(view, step.new_key(view.known.action)) or Ruling(GRANTED, covers=covers)


def retry(context: DecisionContext) -> Ruling:
    view, named = context.view, context.decision.step
    if failed_runs.runner_gave_up(view):
        return _retry_the_function(context)
    steps = [step for step in view.known.plan.listed() if named in (None, step.name)]
    if names := tuple(name for name in retriable_now(view) if named in (None, name)):
        lifts = any(conditions.deadline_passed(view, view.known.plan.steps[name]) for name in names)
        stays_on = _other_overdue_steps(view, named) if lifts and named else ()
        covers = Covers(restarted=names, model_calls=view.known.model_calls, lifts_deadline=lifts, steps=stays_on)
        keys = [view.known.plan.steps[name].new_key(view.known.action) for name in names if context.decision.new_key]
        return next(filter(None, (key_taken(view, key) for key in keys)), Ruling(GRANTED, covers=covers))
    if refusal := next(filter(None, (refuse_if_reversed(view, step) for step in steps)), None):
        return refusal
    if steps and all(view.summary(step).done for step in steps):
        return Ruling("already_done", "there is nothing left to try")
    for step in steps:
        if not view.summary(step).done and (refusal := refuse_if_in_doubt(view, step)):
            return refusal
    return nothing("no step is stopped by an error, a budget or the deadline") if steps else no_such_step(context)


def _retry_the_function(context: DecisionContext) -> Ruling:
    """It restarts no step, since the person has not been shown what else may stop one."""
    if context.decision.new_key or (context.decision.controls and context.decision.controls.not_before):
        return nothing("the workflow's function has failed, and not a step; retry without a new key or a time")
    return PLAIN_GRANT


def retriable_now(view: Assessment) -> list[str]:
    """The steps that are stopped by an error, a budget or the deadline, or that an earlier `retry` has put off."""
    if failed_runs.runner_gave_up(view):
        return []

    def is_retriable(step: Step) -> bool:
        verdict = view.verdict_of(step)
        put_off = verdict.kind is reasons.SCHEDULED and verdict.not_before == step.not_before
        return put_off or "retry" in verdict.kind.lifted_by

    return [step.name for step in view.known.plan.listed() if is_retriable(step)]


def _other_overdue_steps(view: Assessment, name: str) -> tuple[str, ...]:
    """The overdue steps that do not wait for this one. A `retry` of this step must not lift their deadline."""
    steps = view.known.plan.listed()
    followers: dict[str, list[str]] = {}
    for step in steps:
        for before in step.after:
            followers.setdefault(before, []).append(step.name)
    reached, waiting = {name}, [name]
    while waiting:
        waiting += (new := set(followers.get(waiting.pop(), ())) - reached)
        reached |= new
    beside = (step for step in steps if step.name not in reached and view.is_left(step))
    return tuple(step.name for step in beside if conditions.deadline_passed(view, step))


def skip(context: DecisionContext) -> Ruling:
    stopped = context.view.known.stopped and not (context.step and context.step.undoes_reference)
    return _refuse_unless_left(context) or (nothing("the action is stopped") if stopped else PLAIN_GRANT)


def request_information(context: DecisionContext) -> Ruling:
    if context.view.known.stopped:
        return nothing("the action is stopped")
    awaited = {name for each in context.view.open_exceptions() if each.category == "request" for name in each.missing}
    return nothing("that has been asked for already") if awaited.issuperset(context.decision.needs) else PLAIN_GRANT


def accept(context: DecisionContext) -> Ruling:
    code, named = context.code, context.decision.step
    if code not in _ACCEPTABLE:
        return nothing(f"{code} cannot be accepted; only {', '.join(_ACCEPTABLE)} can")
    steps = acceptable_now(context.view).get(code)
    if steps is None:
        return nothing(f"{code} does not hold the action")
    if named and steps:
        if named not in steps:
            return nothing(f"{code} does not hold the step {named!r}")
        return Ruling(GRANTED, covers=Covers(code=code, steps=(named,)))
    # `unauthorized_step` is accepted for these steps only, because a later contract may make others unauthorized too.
    return Ruling(GRANTED, covers=Covers(code=code, steps=tuple(steps) if code == "unauthorized_step" else ()))


def acceptable_now(view: Assessment) -> dict[str, list[str]]:
    """Each reason that could be accepted now, with the steps that have it. One that is about the action has none."""
    steps: dict[str, list[str]] = {}
    for step in view.known.plan.listed():
        for check in _ACCEPTABLE_OF_A_STEP:
            if verdict := check(view, step, view.summary(step)):
                steps.setdefault(verdict.reason, []).append(step.name)
    for check in _ACCEPTABLE_OF_THE_ACTION:
        if (verdict := check(view)) and (verdict.kind.outlasts_stop or not view.known.stopped):
            steps[verdict.reason] = []
    if standing := conditions.unaccepted_effects(view):
        steps[reasons.EFFECTS_STANDING.code] = [step.name for step in standing]
    return steps


def stop(context: DecisionContext) -> Ruling:
    view = context.view
    if view.known.prepared.statement:
        return nothing("the statement shows that this has happened, so it cannot be stopped; `accept` it")
    given_up = tuple(step.name for step in view.known.plan.compensations if view.is_left(step))
    if view.known.stopped and not given_up:
        return nothing("the action is stopped already")
    return Ruling(GRANTED, covers=Covers(given_up=given_up))


def hold(context: DecisionContext) -> Ruling:
    return nothing("the action is on hold already") if context.view.known.held else PLAIN_GRANT


def release(context: DecisionContext) -> Ruling:
    return PLAIN_GRANT if context.view.known.held else nothing("the action is not on hold")


def assign(context: DecisionContext) -> Ruling:
    return PLAIN_GRANT


def escalate(context: DecisionContext) -> Ruling:
    return (
        nothing("the case has been escalated already") if is_escalated(context.span, context.view.now) else PLAIN_GRANT
    )


def classify(context: DecisionContext) -> Ruling:
    unchanged = context.view.known.cause == context.decision.cause
    return nothing("the case has that cause already") if unchanged else PLAIN_GRANT


def _refuse_unless_left(context: DecisionContext) -> Ruling | None:
    view, step = context.view, context.step
    if step is None:
        return no_such_step(context)
    if view.summary(step).done and not refuse_if_reversed(view, step):
        return Ruling("already_done", f"the step {step.name!r} is done; to undo it, `compensate`")
    if refusal := refuse_if_in_doubt(view, step):
        return refusal
    return None if view.is_left(step) else nothing(f"the step {step.name!r} is skipped, stopped or not in the plan")


_OF_STEPS = (approve, amend, take_payload, retry, skip, compensate, accept)
_OF_EVIDENCE = (confirm_done, confirm_absent, confirm_as_planned, strike_reference)
_OF_THE_ACTION = (resolve, request_information, hold, release, assign, escalate, classify)
# Each choice is judged by the function of its name.
JUDGES = {judge.__name__: judge for judge in _OF_STEPS + _OF_EVIDENCE + _OF_THE_ACTION}
JUDGES |= {"cancel": stop, "reject": stop}
