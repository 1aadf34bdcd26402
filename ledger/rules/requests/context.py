"""What a decision is judged by, and the refusals that several choices share."""

from datetime import datetime

from msgspec import Struct

from ledger.rules.assessment import conditions, controls
from ledger.rules.assessment.assess import Assessment
from ledger.rules.assessment.reversals import effect_reversed
from ledger.rules.contract.model import Contract
from ledger.rules.entry import GRANTED, Ruling
from ledger.rules.events.times import stamp_rounded_up
from ledger.rules.events.types import Decision
from ledger.rules.state.step import Step
from ledger.rules.timeline import Span

# No real name has a control character, so this stands for "something new" in a trial decision.
NEW = "\0"
PLAIN_GRANT = Ruling(GRANTED)


class DecisionContext(Struct, frozen=True, kw_only=True):
    """A decision, and everything that it is judged by."""

    decision: Decision
    own_time: datetime
    by_topic: bool = False
    authority: Contract
    """The contract in force, which says who may decide. For a closed action, `view` has the one it closed under."""
    view: Assessment
    span: Span
    news_n: int
    """The last record that the decider must have seen. `news_time` is the latest date of any such record."""
    news_time: datetime

    @property
    def step(self) -> Step | None:
        return self.view.known.plan.steps.get(self.decision.step_name)

    @property
    def code(self) -> str:
        return self.decision.code or self.span.verdict.reason


def refuse_if_reversed(view: Assessment, step: Step) -> Ruling | None:
    if not effect_reversed(view, step, view.summary(step)):
        return None
    why = f"the effect of {step.name!r} may have been reversed; `confirm_done` or `confirm_absent` first"
    return Ruling("outcome_unknown", why)


def refuse_if_in_doubt(view: Assessment, step: Step) -> Ruling | None:
    summary = view.summary(step)
    if refusal := refuse_if_reversed(view, step):
        return refusal
    if controls.absence_unproven(view, step, summary):
        why = (
            f"nobody knows whether the step {step.name!r} has had its effect; `confirm_done` or `confirm_absent` first"
        )
        return Ruling("outcome_unknown", why)
    if not (summary.in_doubt or conditions.earlier_key_unchecked(step, summary)):
        return None
    settles = stamp_rounded_up(conditions.settles(view, step, summary))
    why = f"the step {step.name!r} may have had its effect; `confirm_done`, or rule it out from {settles}"
    return Ruling("outcome_unknown", why)


def too_early(settles: datetime) -> Ruling:
    return Ruling("too_early", f"the attempt settles at {stamp_rounded_up(settles)}; look again from then")


def no_such_step(context: DecisionContext) -> Ruling:
    names = ", ".join(step.name for step in context.view.known.plan.listed()[:20]) or "none"
    return nothing(f"there is no step {context.decision.step_name!r}; the steps are: {names}")


def nothing(why: str) -> Ruling:
    return Ruling("nothing_to_decide", why)


def key_taken(view: Assessment, key: str) -> Ruling | None:
    if NEW in key or not view.known.plan.has_key(key):  # Searching the plan for every step's trial would be slow.
        return None
    return nothing(f"that needs a key of its own, and {key!r} is taken")
