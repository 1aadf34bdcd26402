"""A plain title for each state, reason, refusal, breach and choice."""

from ledger.rules.choices import CHOICES
from ledger.rules.reasons import BY_CODE

STATE_TITLES = {
    "ready": "Ready to run",
    "in_flight": "Running",
    "waiting": "Waiting",
    "outcome_unknown": "Outcome unknown",
    "awaiting_confirmation": "Needs confirming",
    "awaiting_information": "Needs information",
    "awaiting_approval": "Needs approval",
    "needs_decision": "Needs a decision",
    "blocked": "Blocked",
    "completed": "Completed",
    "compensated": "Undone",
    "cancelled": "Cancelled",
    "confirmed": "Done",
    "pending": "Not begun",
    "skipped": "Skipped",
    "stopped": "Stopped",
    "erased": "Erased",
}

# A reason can also refuse a permit or name a breach, so the three share one table.
REASON_TITLES = {
    "effect_reversed": "Reported as reversed",
    "duplicate_effect": "Happened more than once",
    "wrong_effect": "Happened, but not as planned",
    "evidence_conflict": "Reports disagree",
    "shared_reference": "Has another step's reference",
    "unauthorized_step": "Step not allowed",
    "possible_duplicate": "May have happened twice",
    "attempt_running": "An attempt is running",
    "cannot_verify": "May have happened, and only a person can check",
    "unconfirmed_attempt": "May have happened",
    "safe_resend": "Safe to send again",
    "unverified": "Reported done, but not yet seen",
    "absence_unproven": "Could not be checked beforehand",
    "unreadable_event": "A message could not be read",
    "unexplained_effect": "Unexplained row in a statement",
    "plan_missing": "The plan has not arrived",
    "plan_changed": "The plan was changed",
    "held": "On hold",
    "action_full": "Too large to go on",
    "payload_changed": "Asked for again with other details",
    "information_requested": "Information was asked for",
    "runner_gave_up": "The workflow keeps failing",
    "reversal_confirmed": "Reversed, and nothing stands",
    "permission_denied": "Access denied",
    "policy_denied": "Forbidden by a policy",
    "rejected_input": "Details not accepted",
    "conflict": "Clashes with something else",
    "not_found": "Did not happen",
    "budget_exhausted": "Out of tries",
    "deadline_passed": "Deadline passed",
    "resource_limit": "Too many for one resource",
    "inputs_changed": "Its source has changed",
    "approval_required": "Waiting for approval",
    "approval_expired": "Approval expired",
    "paused": "Destination paused",
    "scheduled": "Scheduled for later",
    "backoff": "Pausing between tries",
    "resource_busy": "Waiting for its turn",
    "ask_first": "To be checked before it is sent",
    "first_attempt": "Ready for its first try",
    "safe_retry": "Safe to try again",
    "effects_standing": "Stopped, but not undone",
    "compensated": "Undone",
    "cancelled": "Cancelled",
    "rejected": "Rejected",
    "plan_open": "Waiting for more steps",
    "confirmed": "Done",
    "accepted": "Accepted as it stands",
    "pending": "Waiting for earlier steps",
    "skipped": "Skipped",
    "stopped": "Stopped",
    # Refusals and breaches of workers.
    "already_done": "Already done",
    "attempt_reused": "The same attempt ran again",
    "blind_retry": "Sent again without checking",
    "permit_overrun": "Ran past its permit",
    "restored": "On hold after a restore",
    "erased": "Erased",
    "imported": "Run by another system",
    # Refusals of people's decisions.
    "not_authorized": "Not yours to decide",
    "stale": "The case had changed",
    "own_change": "Someone else must approve your change",
    "field_not_allowed": "That field may not be changed",
    "condition_unmet": "Something else must come first",
    "outcome_unknown": "The outcome is not known yet",
    "too_early": "Looked too early",
    "not_done": "The step is not done",
    "already_compensated": "Already being undone",
    "nothing_to_decide": "Nothing to decide",
    "not_closed": "The case is still open",
    "left_blocker": "No longer stopped by this blocker",
}


def as_words(code: str) -> str:
    """Anyone's code as words: `certificate_mismatch` becomes "Certificate mismatch"."""
    return capitalised(" ".join(code.replace("_", " ").split()) or code)


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def state_title(state: str) -> str:
    return STATE_TITLES.get(state) or as_words(state)


def reason_title(code: str, state: str | None = None) -> str:
    """For a reason, a refusal or a breach. With the `state`, an exception is told from a reason of its code."""
    own = BY_CODE.get(code)
    if state in ("blocked", "needs_decision", "awaiting_information") and not (own and own.state == state):
        return as_words(code)
    return REASON_TITLES.get(code) or as_words(code.removeprefix("exception_"))


def choice_title(name: str) -> str:
    return (name in CHOICES and CHOICES[name].title) or as_words(name)
