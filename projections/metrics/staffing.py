"""Whether a case's owner has anyone who may make a decision that moves it on."""

from ledger.rules import reasons
from ledger.rules.choices import CHOICES
from ledger.rules.contract.model import Contract
from projections.metrics.history import OpenCase

_ANY = tuple(name for name, choice in CHOICES.items() if choice.resolves)


def can_act(contract: Contract, case: OpenCase) -> bool:
    if case.owner in contract.operations.away:
        return False
    role = contract.roles.get(case.owner)
    members = role.members if role else (case.owner,)
    if case.next == "provide_information":  # Anyone may provide information, whatever their role.
        return bool(members)
    choices = _ANY
    if case.next == "decide":
        choices = reasons.of_stored(case.reason, case.state, by_exception=bool(case.by_exception)).lifted_by
    return any(contract.allows(member, choice) for member in members for choice in choices)
