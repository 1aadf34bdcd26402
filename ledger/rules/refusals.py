"""The names that mean something to the ledger. An exception's code is anyone's text, and must not pass for one."""

from ledger.rules.events.entry import NOT_REFUSALS

_REASONS = """
    duplicate_effect wrong_effect evidence_conflict unauthorized_step possible_duplicate attempt_running cannot_verify
    unconfirmed_attempt safe_resend unverified unreadable_event plan_missing plan_changed held action_full
    information_requested permission_denied policy_denied rejected_input conflict not_found budget_exhausted
    deadline_passed inputs_changed approval_required approval_expired paused backoff first_attempt safe_retry
    effects_standing compensated cancelled rejected plan_open confirmed accepted pending"""
_REFUSALS = """
    restored erased imported stopped already_done skipped attempt_reused payload_changed not_authorized stale
    own_change field_not_allowed condition_unmet outcome_unknown too_early not_done already_compensated
    nothing_to_decide not_closed left_blocker"""
_BREACHES = "blind_retry permit_overrun"

OWN_WORDS = NOT_REFUSALS.union(_REASONS.split(), _REFUSALS.split(), _BREACHES.split())


def is_own_word(code: str) -> bool:
    return code.lower() in OWN_WORDS


def set_apart(code: str) -> str:
    """The name under which such a code stands among the ledger's own."""
    return f"exception_{code}"
