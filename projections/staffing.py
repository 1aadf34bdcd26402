"""Whether a case's owner has anyone who can move it on."""

from ledger.rules.contract import Contract
from ledger.rules.events import CHOICES
from projections.episodes import NOT_RESOLVING
from projections.past import Held

_ANY = tuple(choice for choice in CHOICES if choice not in NOT_RESOLVING)
_STOP = ("cancel", "reject")
_CONFIRM = ("confirm_done", "confirm_absent")
# The choices that lift each reason whose next is `decide`. Any other reason is an exception's code.
_LIFTS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("duplicate_effect", "unauthorized_step", "unreadable_event"), ("accept",)),
    **dict.fromkeys(("wrong_effect", "effects_standing"), ("accept", "compensate")),
    **dict.fromkeys(("evidence_conflict", "possible_duplicate", "cannot_verify", "unverified"), _CONFIRM),
    **dict.fromkeys(
        ("permission_denied", "policy_denied", "rejected_input", "conflict", "not_found", "budget_exhausted"),
        ("retry", "amend", "skip", *_STOP),
    ),
    **dict.fromkeys(("inputs_changed", "approval_required", "approval_expired"), ("approve", "skip", *_STOP)),
    "deadline_passed": ("retry", "skip", *_STOP),
    "plan_changed": ("accept", *_STOP),
    "held": ("release",),
    "action_full": _STOP,
}


def can_act(contract: Contract, held: Held) -> bool:
    if held.owner in contract.operations.away:
        return False
    role = contract.roles.get(held.owner)
    members = role.members if role else (held.owner,)
    if held.next == "provide_information":  # That takes no authority.
        return bool(members)
    choices = _LIFTS.get(held.reason, ("resolve", *_STOP)) if held.next == "decide" else _ANY
    return any(contract.allows(member, choice) for member in members for choice in choices)
