"""Whether a person may confirm or correct a step's evidence, having looked at the destination."""

from itertools import islice

from ledger.rules.assessment import conditions, controls
from ledger.rules.assessment.reversals import effect_reversed, must_say_which, reversed_extras
from ledger.rules.assessment.statement_proof import Period, why_not_absent
from ledger.rules.assessment.view import View
from ledger.rules.entry import GRANTED, Covers, Ruling
from ledger.rules.events.times import stamp_rounded_up
from ledger.rules.events.values import same
from ledger.rules.requests.context import (
    PLAIN_GRANT,
    DecisionContext,
    no_such_step,
    nothing,
    refuse_if_in_doubt,
    too_early,
)
from ledger.rules.state.remains import remains_of
from ledger.rules.state.step import Step


def confirm_done(context: DecisionContext) -> Ruling:
    view, step, reference = context.view, context.step, context.decision.reference
    if step is None:
        return no_such_step(context)
    summary = view.summary(step)
    is_uncounted = conditions.possible_duplicate(view, step, summary)
    if is_uncounted and context.own_time < summary.settles:
        return too_early(summary.settles)
    if is_uncounted or effect_reversed(view, step, summary):
        return _answer_to_reversals(view, step, reference)
    in_question = conditions.evidence_conflict(view, step, summary) or conditions.unverified(view, step, summary)
    if not summary.done or in_question or (reference is not None and reference not in view.references(step)):
        return PLAIN_GRANT
    if reference in view.other_names(step):  # The person says that it is an effect of its own.
        return PLAIN_GRANT
    return nothing(f"the step {step.name!r} is known to be done")


def _answer_to_reversals(view: View, step: Step, reference: str | None) -> Ruling:
    """No answer may leave an effect on the books that came back, since a compensation would return it again."""
    remains = remains_of(step, view.contract)
    if reference in remains.undone:
        why = f"the step {view.extras_undone(step)[reference].name!r} has undone {reference!r}, or may have"
        return Ruling("already_compensated", f"{why}; if no other effect stands, `confirm_absent`")
    if reference is None and must_say_which(view, step):
        known = ", ".join((remains.others or remains.named)[:10])
        why = f"{known} may have come back; give the one that you saw standing as `--reference`"
        return Ruling("condition_unmet", f"{why}, or `confirm_absent` if none does")
    is_one_of_several = reference is not None and len(remains.named + remains.others) > 1
    return Ruling(GRANTED, covers=Covers(extra_reversed=is_one_of_several or bool(reversed_extras(view, step))))


def confirm_absent(context: DecisionContext) -> Ruling:
    view, step = context.view, context.step
    if step is None:
        return no_such_step(context)
    summary = view.summary(step)
    if summary.silent and view.in_flight(summary):
        lease_end = stamp_rounded_up(summary.silent.end)
        return Ruling("attempt_running", f"an attempt is running, and its lease ends at {lease_end}")
    if view.verdict_of(step).state == "confirmed":
        return Ruling("already_done", f"the step {step.name!r} is confirmed; to undo it, `compensate`")
    if context.own_time < (settles := conditions.settles(view, step, summary)):
        return too_early(settles)
    if (statement := context.decision.statement) and statement.covers_from:
        why = why_not_absent(view, step, Period(statement.covers_from, context.own_time))
        return Ruling("condition_unmet", why) if why else PLAIN_GRANT
    must_be_asked = view.is_left(step) and controls.ask_first(view, step, summary)
    if summary.done or refuse_if_in_doubt(view, step) or must_be_asked:
        return PLAIN_GRANT
    return nothing(f"no attempt of {step.name!r} is in doubt")


def confirm_as_planned(context: DecisionContext) -> Ruling:
    view, step = context.view, context.step
    if step is None:
        return no_such_step(context)
    summary = view.summary(step)
    if not (summary.done and summary.wrong_n):
        return nothing(f"no readback shows another effect of {step.name!r} than the planned one")
    if summary.sent_wrong or _was_never_sent_as_planned(step):
        why = f"the step {step.name!r} was sent with another key or payload, so no readback is to blame"
        return Ruling("condition_unmet", f"{why}; `compensate` or `accept` it")
    if compensation := view.compensation_of(step):
        return Ruling("already_compensated", f"the step {compensation.name!r} undoes it already")
    return PLAIN_GRANT


def _was_never_sent_as_planned(step: Step) -> bool:
    """Whether it was amended, and every attempt sent a payload that it had before."""
    earlier = step.earlier_keys().values()
    if not (earlier and step.evidence) or any(same(sent, step.payload) for sent in earlier):
        return False
    return all(facts.n < step.revised_n for facts in step.evidence.attempts)


def strike_reference(context: DecisionContext) -> Ruling:
    view, step, reference = context.view, context.step, context.decision.reference
    if step is None:
        return no_such_step(context)
    if reference not in step.references:
        known = ", ".join(islice(step.references, 10)) or "none"
        return nothing(f"the step {step.name!r} has no reference {reference!r}; it has {known}")
    undone = view.extras_undone(step)
    if reference in undone:
        return Ruling("already_compensated", f"the step {undone[reference].name!r} undoes that effect")
    if undone and view.standing_references(step).keys() == {reference}:
        why = "it is the one effect that is to stand; `skip` the compensation, or `confirm_done` the right one first"
        return Ruling("condition_unmet", why)
    return PLAIN_GRANT
