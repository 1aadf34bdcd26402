"""What the pages of a case and of a blocker need in order to show their forms."""

import re
from typing import Any
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from consumers.console.recording import kept, news
from consumers.console.recording.drafts import decider_of
from consumers.console.recording.forms import Form, Setting, form_for, form_name, title_of
from consumers.console.recording.reading import FIELD
from consumers.console.recording.sent import FOUND, INFORMATION, NOTE, UNDO_EXTRA, Sent, new_nonce, recorded_under
from consumers.console.recording.weighing import Weighed, weigh
from consumers.console.visits import Browser
from consumers.http.service import service_of
from ledger.rules import reasons
from ledger.rules.case import Case
from ledger.rules.choices import CHOICES
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import Entry
from ledger.rules.events.types import Decision
from ledger.rules.offers import Offer, offers
from ledger.rules.requests.decisions import judge_decision
from projections.case.opening import opening
from projections.case.packet import Packet

_MOST_STEPS = 6
_MOST_NAMED = 8
_ANSWERS = {"confirm_done": "Record a match that was found", "confirm_absent": "Record that nothing was found"}
About = tuple[str, str | None, str | None]
"""A form's choice, step and code."""


class Panel(Struct, kw_only=True):
    address: dict[str, Any]
    nonce: str
    has_roles: bool
    pressing: list[Form] = []
    others: list[Form] = []
    for_others: dict[str, str] = {}
    """The title of each choice that this person lacks, and who may make it."""
    more_steps: bool = False
    count: int = 1
    recorded: list[Entry[Any]] = []
    afterwards: list[Entry[Any]] = []
    weighed: Weighed | None = None
    sent_form: Form | None = None
    lost: bool = False
    """The page's address names a form that is no longer kept."""


def case_panel(request: Browser, case: Case, shown: Packet) -> Panel:
    visit, version = request.auth, service_of(request).ledger.contract_version()
    address = {"action": shown.action, "seen": shown.seen}
    panel = Panel(address=address, nonce=new_nonce(), has_roles=bool(version.contract.roles))
    number = request.query_params.get("recorded", "")
    if first := next((each for each in case.entries if str(each.n) == number and not each.refused), None):
        panel.recorded = recorded_under(case, first.id.rpartition(".")[0]) or [first]
    if visit.may_decide and not case.erased:
        panel.for_others = choices_for_others(case, version, shown, visit.actor or "")
        setting = setting_of(request, case, shown)
        _add_forms(panel, setting, request.query_params.get("about"))
        put_next_step_first(panel, case, version, shown)
        _add_sent_form(panel, setting, request)
    if panel.recorded:
        panel.afterwards = [each for each in news.since(case, panel.recorded[-1].n) if type(each.data) is Decision]
    return panel


def setting_of(request: Browser, case: Case, shown: Packet, *, bulk: bool = False) -> Setting:
    version = service_of(request).ledger.contract_version()
    return Setting(shown, case.assess(version, shown.now), version.contract, request.auth.actor or "", bulk)


def form_as_sent(setting: Setting, sent: Sent) -> Form:
    fields = [unquote(name.removeprefix(FIELD)) for name in sent.typed if name.startswith(FIELD)]
    return form_for(setting, sent.choice, sent.step, sent.code, fields)


def _add_forms(panel: Panel, setting: Setting, wanted_step: str | None) -> None:
    shown = setting.shown
    abouts = _on_offer(setting)
    steps = sorted(
        dict.fromkeys(step for _, step, _ in abouts if step), key=lambda s: s not in (wanted_step, shown.step)
    )
    panel.more_steps = len(steps) > _MOST_STEPS
    for choice, step, code in abouts:
        if step is None or step in steps[:_MOST_STEPS]:
            form = form_for(setting, choice, step, code)
            is_pressing = form.suggested or _is_pressing(form, shown) or (step is not None and step == wanted_step)
            (panel.pressing if is_pressing else panel.others).append(form)


def put_next_step_first(panel: Panel, case: Case, version: ContractVersion, shown: Packet) -> None:
    """The choices that the case's next step names go to the top, wherever they were."""
    next_step = opening(case.standing(version, shown.now), shown)[0].do
    named = re.findall(r"`(\w+)`", next_step.replace(title_of(FOUND), f"`{FOUND}`"))
    moved = [form for form in panel.others if form.choice in named and is_at_hand(form.step, form.code, shown)]
    panel.others = [form for form in panel.others if form not in moved]
    first = (FOUND, UNDO_EXTRA, INFORMATION, *named)
    panel.pressing = sorted([*panel.pressing, *moved], key=lambda form: not (form.suggested or form.choice in first))


def _on_offer(setting: Setting) -> list[About]:
    shown = setting.shown
    abouts: list[About] = [(INFORMATION, None, None)] if any(each.missing for each in shown.exceptions) else []
    abouts += [(form_name(each), each.step, each.code) for each in shown.offers]
    if setting.contract.allows(setting.actor, "confirm_done"):  # A further match can always come to light.
        abouts += [(FOUND, step.name, None) for step in shown.steps if step.attempts or step.readbacks]
    if setting.contract.allows(setting.actor, "compensate"):  # Its undoing may have been done by hand meanwhile.
        waiting = (step for step in shown.steps if step.undoes and step.state != "confirmed")
        abouts += [(UNDO_EXTRA, step.undoes, None) for step in waiting if step.undoes_reference]
    return [*dict.fromkeys(abouts), (NOTE, None, None)]


def _is_pressing(form: Form, shown: Packet) -> bool:
    if form.choice == NOTE or shown.next == "none" or not is_at_hand(form.step, form.code, shown):
        return False
    kind = reasons.BY_CODE.get(shown.reason)
    if form.choice == "strike_reference":
        return kind is not None and form.choice in kind.lifted_by
    if form.choice == FOUND:
        is_asked_for = kind is not None and (kind.in_doubt or "confirm_done" in kind.lifted_by)
        return is_asked_for or shown.next == "reconcile" or shown.state == "outcome_unknown"
    return form.choice not in CHOICES or not CHOICES[form.choice].routine


def is_at_hand(step: str | None, code: str | None, shown: Packet) -> bool:
    return step in (None, shown.step) and code in (None, shown.reason)


def _add_sent_form(panel: Panel, setting: Setting, request: Browser) -> None:
    if "form" not in request.query_params:
        return
    sent = kept.recall(request)
    if sent is None or sent.address.get("action") != setting.shown.action:
        panel.lost = True
    elif (weighed := weigh(decider_of(request), sent)).recorded:
        panel.recorded = weighed.recorded
    else:
        panel.weighed, panel.sent_form = weighed, form_as_sent(setting, sent)


def choices_for_others(case: Case, version: ContractVersion, shown: Packet, actor: str) -> dict[str, str]:
    contract = version.contract
    if not contract.roles:
        return {}
    own = {(each.choice, each.step, each.code) for each in shown.offers}
    lacking: dict[str, str] = {}
    for offer in offers(case, version, shown.now):
        title = _ANSWERS.get(offer.choice) or title_of(form_name(offer))
        if (offer.choice, offer.step, offer.code) not in own and title not in lacking:
            lacking[title] = _who_may(case, version, shown, offer, actor)
    for choice in getattr(reasons.BY_CODE.get(shown.reason), "lifted_by", ()):
        if not any(choice in role.may for role in contract.roles.values()):
            lacking[title_of(choice)] = "nobody: no role in the contract may"
    return lacking


def _who_may(case: Case, version: ContractVersion, shown: Packet, offer: Offer, actor: str) -> str:
    roles = {name: role.members for name, role in version.contract.roles.items() if offer.choice in role.may}
    people = {member: name for name, members in roles.items() for member in members[:100] if member != actor}
    if offer.choice in ("approve", "resolve", "take_payload"):  # For these, the role is not enough.
        trial = Decision(actor=actor, choice=offer.choice, reason="-", step=offer.step, code=offer.code)
        context = case.decision_context(trial, version, shown.now)
        trials = {member: replace(context, decision=replace(trial, actor=member)) for member in people}
        people = {member: role for member, role in people.items() if judge_decision(trials[member]).granted}
    named = [f"{member} ({role})" for member, role in people.items()]
    return ", ".join(named[:_MOST_NAMED]) + (" and others" if named[_MOST_NAMED:] else "") or "nobody at present"
