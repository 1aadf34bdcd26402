"""What the pages of a case and of a blocker need in order to show their forms."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from consumers.console.recording.forms import SentForm, field_inputs, forms_of
from consumers.console.visits import Browser
from consumers.http.service import service_of
from ledger.rules.entry import NOT_REFUSALS
from projections.case.packet import Packet


class FormError(Struct, frozen=True):
    """Why a form is being shown again."""

    title: str
    why: str
    sent: SentForm
    seen: int | None = None


def case_panel(request: Browser, case: Any, shown: Packet, records: Sequence[Any], problem: FormError | None) -> Any:
    visit, contract = request.auth, service_of(request).ledger.contract_version().contract
    counted = [each for each in records if each.ruling in NOT_REFUSALS]
    sent = problem.sent if problem else None
    return {
        "forms": forms_of(shown, contract, visit.actor or "", sent) if visit.may_decide and not case.erased else [],
        "wanted": field_inputs([name for each in shown.exceptions for name in each.missing], {}),
        "has_roles": bool(contract.roles),
        "recorded": next((each for each in counted if str(each.n) == request.query_params.get("recorded")), None),
        "problem": problem,
        "news": [each for each in counted if each.n > problem.seen] if problem and problem.seen is not None else [],
    }


def blocker_panel(request: Browser, shown: Any, first: Packet, problem: FormError | None) -> Any:
    visit, contract = request.auth, service_of(request).ledger.contract_version().contract
    sent = problem.sent if problem else None
    return {
        "forms": forms_of(first, contract, visit.actor or "", sent, bulk=True) if visit.may_decide else [],
        "has_roles": bool(contract.roles),
        "problem": problem,
        "count": len(shown.cases),
        "news": [],
        "recorded": None,
    }
