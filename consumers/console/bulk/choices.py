"""Which choices a blocker's page offers, and how their forms differ from a case's."""

from collections.abc import Collection

from msgspec.structs import replace

from consumers.blocker_decisions import BlockerCases
from consumers.console.lists.narrowing import filters_of
from consumers.console.recording.forms import Form, Input, form_for
from consumers.console.recording.panels import Panel, choices_for_others, is_at_hand, put_next_step_first, setting_of
from consumers.console.recording.sent import new_nonce
from consumers.console.visits import Browser
from consumers.http.service import service_of
from ledger.rules import reasons
from ledger.rules.case import Case, Standing
from ledger.rules.choices import CHOICES
from projections.case.packet import Packet

_LOOKED = Input(
    "looked",
    "When you looked",
    "at the destination, or the end of what its statement covers. A look says nothing about what arrived later",
    "time",
    required=True,
)
_NONE_AT_ALL = "Records that you looked and found nothing at all, from any attempt. Each may then be sent again."


def blocker_panel(request: Browser, shown: BlockerCases, case: Case, first: Packet, barred: Collection[str]) -> Panel:
    """`case` and `first` are of the blocker's first case."""
    visit, version = request.auth, service_of(request).ledger.contract_version()
    address = {"id": shown.id, "seen": shown.seen, **filters_of(request)}
    panel = Panel(address=address, nonce=new_nonce(), has_roles=bool(version.contract.roles), count=len(shown.cases))
    if not visit.may_decide:
        return panel
    panel.for_others = choices_for_others(case, version, first, visit.actor or "")
    setting = setting_of(request, case, first, bulk=True)
    for choice in dict.fromkeys(each.choice for each in first.offers if is_at_hand(each.step, each.code, first)):
        if suits_many(choice) and choice not in barred:
            form = for_many(form_for(setting, choice, None, None))
            (panel.pressing if _is_main(form, first) else panel.others).append(form)
    put_next_step_first(panel, case, version, first)
    return panel


def suits_many(choice: str) -> bool:
    """A compensation needs a payload of its own, and a reference names one effect."""
    return choice in CHOICES and CHOICES[choice].requires not in ("with", "reference")


def one_by_one(choice: str, standing: Standing, count: int) -> str | None:
    """Why this case, one of `count`, takes the choice only on its own page. The rules themselves would grant it."""
    view, verdict = standing.view, standing.span.verdict
    step = view.known.plan.steps.get(verdict.step or "")
    if choice == "confirm_absent" and step and view.summary(step).done:
        return "This would strike out what was reported as done. Open the case, and say there what you found."
    if choice == "accept" and verdict.kind is reasons.UNREADABLE_EVENT and count > 1:
        return "Each case has a message of its own to be read. Open the case, and accept it there."
    return None


def for_many(form: Form) -> Form:
    """A list can be loaded again unnoticed, so nothing but the person can say when they looked."""
    inputs = [_LOOKED if each.name == _LOOKED.name else each for each in form.inputs]
    return replace(form, inputs=inputs, does=_NONE_AT_ALL if form.choice == "confirm_absent" else form.does)


def _is_main(form: Form, first: Packet) -> bool:
    choice, kind = CHOICES[form.choice], reasons.BY_CODE.get(first.reason)
    if not choice.readback:
        return form.suggested or not choice.routine
    if kind is None or choice.name not in kind.lifted_by:
        return False
    if choice.readback == "absent":
        return True
    return any(step.attempts or step.references for step in first.steps if step.name == first.step)
