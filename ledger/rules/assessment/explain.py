"""Each verdict and each choice in plain words."""

from itertools import islice

from ledger.rules.assessment.view import Verdict, View
from ledger.rules.events.times import spoken
from ledger.rules.events.types import MAX_OPEN_EXCEPTIONS, MAX_RECORDS, MAX_STEPS
from ledger.rules.events.values import same

_REASONS = {
    "duplicate_effect": "{step} took effect more than once ({references}); undo the extra one, then accept",
    "wrong_effect": "{step} took effect, but not as planned; compensate it, or accept it as it is",
    "evidence_conflict": "{step} was reported done, and later denied; check {destination} and confirm which is true",
    "unauthorized_step": "{step} is outside the plan or the workflow's allowed destinations; a person must review it",
    "possible_duplicate": "{step} is done, but may have happened more than once; "
    "count the matches at {destination} from {settles}",
    "attempt_running": "an attempt of {step} is running; wait for its result, or until its lease ends at {not_before}",
    "cannot_verify": "{step} may have taken effect, and {destination} cannot prove that it did not; "
    "a person must check, and can rule it out from {settles}",
    "unconfirmed_attempt": "{step} may have taken effect; ask {destination}, where an absence counts from {settles}",
    "safe_resend": "{step} may have taken effect, but {destination} remembers its key, so it may be sent again{when}",
    "unverified": "{step} reported success, which counts only once it is found at {destination}",
    "unreadable_event": "an event of this action could not be read and may be missing evidence; "
    "look at the dead letter, publish it correctly, then accept",
    "plan_missing": "the plan has not arrived; publish the action's `action.prepared`",
    "plan_changed": "another plan, or a step that the plan did not allow for, arrived under this ID; "
    "accept the first plan with any added steps, or cancel",
    "held": "a person put the action on hold; it goes on once released",
    "action_full": f"the action has more than {MAX_STEPS:,} steps, {MAX_RECORDS:,} records or "
    f"{MAX_OPEN_EXCEPTIONS:,} different exceptions; cancel it, and go on under a new ID",
    "information_requested": "a person asked for more information; provide {missing}",
    "permission_denied": "{destination} denied access for {step}; restore the access, then retry",
    "policy_denied": "a policy forbade {step}; a person must retry, skip or cancel it",
    "rejected_input": "{destination} rejected the input of {step}; amend it, or skip the step",
    "conflict": "{destination} reported a conflict for {step}, which had no effect; a person must say how to go on",
    "not_found": "{step} did not take effect, and the contract leaves the next try to a person",
    "budget_exhausted": "{step} has used up its attempts, time or model calls; a person may retry it",
    "deadline_passed": "the deadline passed before {step} was done; a person may retry or cancel",
    "inputs_changed": "a source has changed since the plan was made or approved; check it, then approve",
    "approval_required": "{step} waits for a person's approval",
    "approval_expired": "the approval of {step} is too old; approve it again",
    "paused": "{destination} is paused in the contract; {step} goes on when it is resumed",
    "backoff": "{step} is backing off, and may be tried again{when}",
    "first_attempt": "{step} may be tried",
    "safe_retry": "no earlier attempt of {step} had an effect, so it may be tried again",
    "effects_standing": "the action is stopped, but the effect of {step} stands; compensate it, or accept it",
    "compensated": "the action was stopped, and what it had done is undone",
    "cancelled": "the action was cancelled, and left no effect",
    "rejected": "the action was rejected, and left no effect",
    "plan_open": "every step that can run is done, and more may come; the workflow must add them or seal the plan",
    "confirmed": "every step is confirmed",
    "accepted": "the action is closed, with a skipped step or an effect that a person accepted",
    "pending": "{step} waits for the steps before it",
}

CONSEQUENCES = {
    "approve": "Lets every step that is left run, with the payload, key and source versions that it has now.",
    "resolve": "Closes the exception, and the action goes on.",
    "amend": "Changes the payload. The step is then tried afresh, under a new key.",
    "retry": "Gives the step a new budget, and a worker may try it again.",
    "skip": "The action goes on without this step.",
    "request_information": "Holds the action until these fields are provided.",
    "confirm_done": "Records that you saw the effect, once, at the destination. The step is never tried again.",
    "confirm_absent": "Records that you looked and the effect is not there. If it is, a retry makes a second one.",
    "compensate": "Stops the action, and adds a step that undoes this one.",
    "accept": "Acknowledges this as it stands. It no longer holds the action.",
    "cancel": "Stops the action. What is done stays done until it is compensated or accepted.",
    "reject": "Stops the action as one that should not have been asked for. What is done stays done.",
    "hold": "No attempt is permitted until the action is released.",
    "release": "Ends the hold.",
    "assign": "Hands the case to another owner, whose time to respond starts now.",
    "escalate": "Hands the case to its last owner now.",
    "classify": "Labels the cause for reports. The verdict stays.",
}


def explain(view: View, verdict: Verdict) -> str:
    """Why the verdict is what it is, and what would move it on."""
    if verdict.raised_as:
        return _explain_exception(view, verdict)
    if verdict.next == "attempt" and view.known.imported:
        return (
            f"the step {verdict.step!r} has had no effect so far; the action was imported, and its own engine runs it"
        )
    if verdict.row == 24 and not view.known.plan.open:
        return "a step's `after` names one that the plan lacks, or that waits for it in turn; add that step, or cancel"
    step = view.known.plan.steps.get(verdict.step or "")
    if verdict.row == 22 and step and any(view.summary(each).done for each in step.compensations):
        return (
            f"the step {step.name!r} was undone, but another attempt of it came to light; if it had no effect, accept"
        )
    if verdict.row == 1 and step and step.undoes and len(view.references(step)) < 2:
        return f"the step {step.undoes.name!r} was undone twice; put that right, then accept"
    if verdict.reason == "unconfirmed_attempt" and step and not view.summary(step).in_doubt:
        return (
            f"the step {step.name!r} has a new key, and the destination did not say whether an earlier one had an "
            "effect; ask again, or have a person look and confirm"
        )
    if verdict.row == 2 and step and any(not same(sent, step.payload) for sent in step.earlier_keys().values()):
        return (
            f"the step {step.name!r} took effect, but not with its present payload; see what was sent under its "
            "earlier key, then compensate it, or accept it as it is"
        )
    not_before = spoken(verdict.not_before) if verdict.not_before else ""
    return _REASONS[verdict.reason].format(
        step=f"the step {verdict.step!r}",
        destination=f"{step.destination!r}" if step and step.destination != "default" else "the destination",
        settles=spoken(view.summary(step).settles) if step else "",
        references=", ".join(islice(view.references(step), 10)) if step and verdict.row == 1 else "",
        not_before=not_before,
        when=f" from {not_before}" if not_before else "",
    )


def _explain_exception(view: View, verdict: Verdict) -> str:
    raised = [each for each in view.open_exceptions() if each.code == verdict.reason]
    missing = ", ".join(dict.fromkeys(name for each in raised for name in each.missing))
    if raised[0].category == "request":
        return _REASONS["information_requested"].format(missing=missing)
    message = raised[0].entry.data.message
    cause = f"the workflow raised {verdict.reason}" + (f" ({message[:300]})" if message else "")
    return f"{cause}; provide {missing}" if missing else f"{cause}; its owner must resolve it, or stop the action"
