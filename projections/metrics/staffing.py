"""Whether a case's owner has anyone who can move it on."""

from ledger.rules.contract.model import Contract
from ledger.rules.events.types import CHOICES
from ledger.rules.requests.offers import choices_that_lift
from projections.metrics.history import Held
from projections.tables.episodes import NOT_RESOLVING

_ANY = tuple(choice for choice in CHOICES if choice not in NOT_RESOLVING)


def can_act(contract: Contract, held: Held) -> bool:
    if held.owner in contract.operations.away:
        return False
    role = contract.roles.get(held.owner)
    members = role.members if role else (held.owner,)
    if held.next == "provide_information":  # That takes no authority.
        return bool(members)
    choices = choices_that_lift(held.reason, by_exception=bool(held.by_exception)) if held.next == "decide" else _ANY
    return any(contract.allows(member, choice) for member in members for choice in choices)
