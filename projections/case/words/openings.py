"""How a case opens, for each reason: what has happened, what not to do, and the one next step.

`projections/case/opening.py` fills in the names in braces. A choice in backticks is shown under its title.
"""

from msgspec import Struct


class Opening(Struct, frozen=True):
    headline: str
    do_not: str = ""
    do: str = ""
    detailed: bool = False
    """The ledger's own sentence begins with facts that the headline lacks, so they are shown too."""


_FOUND = "under “What did you find?”"
_LOOK = f"{{look}}. Then say what is there, {_FOUND}"
_NOT_AGAIN = "Do not send it again, and do not treat it as failed."
_NO_NEW_ID = "Do not start the same work again as a new action: the ledger could not see that it is the same."
_NOT_BY_HAND = "Do not do it by hand: it would then be {done} twice."
_READ_ALL = "Do not approve before you have read every step that is left. One approval covers them all."
_PROVIDE = "Fill in “Provide information”."
_WAIT = "Nothing. It goes on by itself."
_WORKER = "Nothing. A worker will pick it up."

# The formatter would give each sentence a line of its own.
# fmt: off
OPENINGS = {
    "effect_reversed": Opening(
        "{it} may have been reversed", "Do not send it again, and do not undo it: it may have come back already.",
        f"{{look}}. Leave out what has come back, and enter what still stands {_FOUND}", detailed=True,
    ),
    "duplicate_effect": Opening(
        "{it} was {done} more than once", "Do not choose `accept` unless the extra one may stay: that undoes nothing.",
        "Check that each reference is really there at {destination}. Then choose “Undo the extra one”.", detailed=True,
    ),
    "wrong_effect": Opening(
        "{it} was {done}, but not as planned", "Do not send the right one while the wrong one stands.",
        "Compare it at {destination} with the details below. Choose `compensate` to undo it, `accept` if it may stay, "
        "or `confirm_as_planned` if the report was mistaken.", detailed=True,
    ),
    "evidence_conflict": Opening(
        "The reports disagree on whether {it} was {done}", "Do not believe either report without looking.", _LOOK,
        detailed=True,
    ),
    "shared_reference": Opening(
        "{it} may not have been {done}: its reference belongs to another",
        "Do not take it for done, and do not undo it: that would undo the other one.",
        f"{{look}}. If one is meant to serve both, choose `accept`. If this has none of its own, choose `hold`, and "
        f"then say so {_FOUND}", detailed=True,
    ),
    "unauthorized_step": Opening(
        "{it} is outside what this workflow may do", "Do not choose `accept` if it must not run: it then may.",
        "Find out what it did or would do. Then choose `accept` to allow it, or `cancel`.",
    ),
    "possible_duplicate": Opening(
        "{it} may have been {done} twice", "Do not send it again, and do not stop at the first match.",
        f"{{look}}. Then enter every match {_FOUND}",
    ),
    "attempt_running": Opening(
        "{it} is being {done} now", "Do not start it again.", "Wait for its result, which is due by {not_before}.",
    ),
    "cannot_verify": Opening("{it} may have been {done}, and only a person can check", _NOT_AGAIN, _LOOK),
    "unconfirmed_attempt": Opening("{it} may or may not have been {done}", _NOT_AGAIN, _LOOK),
    "safe_resend": Opening(
        "{it} may have been {done}, and a worker can safely ask again", _NOT_BY_HAND,
        "Nothing. A worker will send it again with the same key, so {destination} will not act twice.",
    ),
    "unverified": Opening("{it} was reported as {done}, but nobody has seen it yet", "Do not send it again.", _LOOK),
    "absence_unproven": Opening(
        "{it} may have been {done} earlier, and the check gave no clear answer", "Do not guess that it is not there.",
        _LOOK,
    ),
    "unreadable_event": Opening(
        "A message about this action could not be read",
        "Do not choose `accept` before you have read it. It may be the only report that something was done.",
        "Open the unread message below, and have its sender correct it and send it again. Then choose `accept`.",
    ),
    "unexplained_effect": Opening(
        "A statement has a row that no action explains",
        "Do not choose `accept` before you have compared it with the cases whose outcome is unknown. It may be one.",
        "Find out what it was. If it belongs to another case, enter its reference there. Then choose `accept`, and "
        "give what you found as the reason.",
    ),
    "plan_missing": Opening(
        "Reports have come for this action, but not its plan", _NO_NEW_ID,
        "Check whether its ID is a slip for another action's. If so, put that one on hold at once, since it lacks "
        "these reports. If not, have the plan sent. If none will come, choose `cancel`.",
    ),
    "plan_changed": Opening(
        "This action was given a second plan, or a step that its plan did not allow for",
        "Do not expect `accept` to take the second plan. It keeps the first, with any steps that were added.",
        "Check the steps below. If they are right, choose `accept`. If not, choose `cancel`.",
    ),
    "held": Opening(
        "A person has put this action on hold", _NO_NEW_ID,
        "Read their reason in the timeline. Once it is dealt with, choose `release`.",
    ),
    "action_full": Opening(
        "This action has grown too large to go on", "Do not repeat the steps that are done.",
        "Choose `cancel`, and have the steps that are left started as a new action.",
    ),
    "payload_changed": Opening(
        "{it} was asked for again, with other details",
        "Do not take the second if both are wanted: the first would never be sent.",
        "Compare the two below. Choose `accept` to keep the first, or `take_payload` if the second corrects it.",
    ),
    "policy_exception": Opening(
        "A policy has stopped this action: {exception}", _NO_NEW_ID,
        "Read the workflow's report below. {provide}Choose `resolve` if it may go on, or `reject` if not.",
    ),
    "exception_lacks_information": Opening(
        "This action needs more information: {exception}", _NO_NEW_ID, _PROVIDE,
    ),
    "information_requested": Opening("A person has asked for more information", _NO_NEW_ID, _PROVIDE),
    "other_exception": Opening(
        "The workflow has found a problem: {exception}", _NO_NEW_ID,
        "Read its report below. Choose `resolve` if the action may go on, or `reject` if not.",
    ),
    "runner_gave_up": Opening(
        "The program that runs this action keeps failing", _NO_NEW_ID,
        "Pass the error to whoever looks after the workflow. Once it is mended, choose `retry`.", detailed=True,
    ),
    "reversal_confirmed": Opening(
        "{it} was reversed, and nothing of it stands",
        "Do not retry with the old key: {destination} may only repeat its old answer.",
        "Find out why it came back. If it is still wanted, choose `retry` with a new key. If not, choose `cancel`.",
    ),
    "permission_denied": Opening(
        "{it} was not {done}, because access to {destination} was denied", _NO_NEW_ID,
        "Have the access restored. Then choose `retry`.",
    ),
    "policy_denied": Opening(
        "{it} was not {done}, because a policy forbade it", _NO_NEW_ID,
        "If the policy now allows it, choose `retry`. If not, choose `cancel`.",
    ),
    # It does not say who refused them. A worker may have, before it called the destination.
    "rejected_input": Opening(
        "{it} was not {done}, because its details were not accepted", _NO_NEW_ID,
        "Choose `amend` and correct the details. It is then sent again.",
    ),
    "conflict": Opening(
        "{it} was not {done}, because it clashes with something at {destination}", _NO_NEW_ID,
        "Find out whether someone else has done it. If so, choose `skip`. If not, choose `retry`.",
    ),
    "not_found": Opening(
        "{it} was not {done}", _NO_NEW_ID, "If it is still wanted, choose `retry`. If not, choose `cancel`.",
    ),
    "budget_exhausted": Opening(
        "{it} was not {done}, and has run out of tries", _NO_NEW_ID,
        "Have the cause of the failures mended. Then choose `retry`.",
    ),
    "deadline_passed": Opening(
        "{it} was not {done} before its deadline", _NO_NEW_ID,
        "If it is still wanted, choose `retry`. If not, choose `cancel`.",
    ),
    "resource_limit": Opening(
        "{it} may repeat another action on “{resource}”", "Do not approve before you have looked at the others.",
        "If it is wanted as well as the others, choose `approve`. If not, choose `reject`.", detailed=True,
    ),
    "inputs_changed": Opening(
        "{it} may be out of date, because its source has changed", _READ_ALL,
        "Check the details below against the source. Then choose `approve` or `reject`.",
    ),
    "approval_required": Opening(
        "{it} is waiting for approval", _READ_ALL, "Check the details below. Then choose `approve` or `reject`.",
    ),
    "approval_expired": Opening(
        "{it} was approved too long ago", _READ_ALL, "Check the details again. Then choose `approve` or `reject`.",
    ),
    "paused": Opening(
        "{it} is waiting, because {destination} is paused", _NOT_BY_HAND,
        "Nothing. It goes on when an administrator ends the pause.",
    ),
    "scheduled": Opening("{it} is scheduled for later", _NOT_BY_HAND, "Nothing. It will begin from {not_before}."),
    "backoff": Opening(
        "{it} has not been {done} yet, and will be tried again", _NOT_BY_HAND,
        "Nothing. The next try is from {not_before}.",
    ),
    "resource_busy": Opening(
        "{it} is waiting for its turn on “{resource}”", "Do not start the same work in another way.",
        "It goes on by itself once “{holder}” has closed. If that case is stuck, clear it first.",
    ),
    "ask_first": Opening("{it} will be {done} once {destination} says that it is not there", _NOT_BY_HAND, _WORKER),
    "first_attempt": Opening("{it} is ready to be {done}", _NOT_BY_HAND, _WORKER),
    "safe_retry": Opening("{it} has not been {done}, and is safe to try again", _NOT_BY_HAND, _WORKER),
    "effects_standing": Opening(
        "This action was stopped, but {it} had already been {done}",
        "Do not take it for undone: stopping reversed nothing.",
        "Choose `compensate` to undo it, or `accept` if it may stay.",
    ),
    "compensated": Opening("This action was stopped, and what it did has been undone"),
    "cancelled": Opening("This action was cancelled, and left no effect"),
    "rejected": Opening("This action was rejected, and left no effect"),
    "plan_open": Opening(
        "This action is waiting for its workflow to go on", _NO_NEW_ID, _WAIT, detailed=True,
    ),
    "confirmed": Opening("This action is complete"),
    "accepted": Opening("This action is closed, with something that a person skipped or accepted"),
    "pending": Opening("{it} is waiting for the steps before it", do=_WAIT),
    "skipped": Opening("{it} was skipped"),
    "stopped": Opening("{it} was stopped"),
}

# These take the place of a reason's own words where those would mislead.
BEING_UNDONE = Opening(
    "{it} was {done} more than once, and the extra one is being undone",
    "Do not undo it by hand as well. If someone has, record that at once under “Undo the extra one”.",
)
UNDO_ELSEWHERE = Opening(
    "{it} was {done} more than once", "Do not choose `accept` before it is put right: that undoes nothing.",
    "Put it right at {destination}, since the ledger cannot. Then choose `accept`.", detailed=True,
)
OTHER_NAME = Opening(
    "{it} was {done} more than once, but not every reference need be one of its own",
    "Do not undo one for each reference, by hand or here: two of them may name the same one.",
    f"Strike out the other name, by entering only what stands {_FOUND} Then undo any extra one that is left.",
    detailed=True,
)
UNDONE_TWICE = Opening("Too much has been undone", UNDO_ELSEWHERE.do_not, UNDO_ELSEWHERE.do, detailed=True)
CANNOT_UNDO = Opening(
    "This action was stopped, but an effect of {it} may still stand", "Do not take it for undone.",
    "Check it at {destination}. Then choose `accept`.", detailed=True,
)
CHANGED_WHEN_SENT = Opening(
    "{it} was asked for again with other details, after the first had been sent",
    "Do not take the second for done: it has not been sent.",
    "Compare the two below, and choose `accept`. If the second is wanted too, have it started as a new action.",
)
AGENTS_CALL = Opening(
    "An AI agent asks for approval to use “{tool}”",
    "Do not do it by hand: once approved, it is carried out even if the agent has gone.",
    "Check the arguments below. Then choose `approve`, or choose `reject` and the agent is told your reason.",
)
RETRY_SCHEDULED = Opening(
    "{it} will be tried again at a set time", _NOT_BY_HAND, "Nothing. The retry will begin from {not_before}.",
)
WHOSE_REVERSAL = Opening(
    "A reversal was reported that may be about this action, or about another",
    "Do not undo anything, and do not choose `accept`, before you know which one came back.",
    "Ask the provider which one it means, and have the reversal reported for that one. Then choose `accept`.",
)
ROW_ACCEPTED = Opening("A person has accepted this row of a statement, which no action explains")
ERASED = Opening("This action is closed, and its details have been erased", detailed=True)
# fmt: on

STALLED = "It has waited too long. Ask whoever runs the workflow “{workflow}” to check that its worker is running."
IMPORTED = "Nothing here. This action was imported, and the system that it came from runs it."
