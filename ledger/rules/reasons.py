"""The table of reasons: all that is true of each one, in the order of their rank.

`verdict.py` explains the fields, and `assessment/conditions.py` says when each reason applies.
"""

from functools import partial
from itertools import count

from ledger.rules.events.types import MAX_FAILED_RUNS, MAX_OPEN_EXCEPTIONS, MAX_RECORDS, MAX_STEPS
from ledger.rules.verdict import Reason

_ranks = count(1)  # A row takes the next rank, or shares the rank of the row above it.
_STOP = ("cancel", "reject")
_CONFIRM = ("confirm_done", "confirm_absent")
_TRY_AGAIN = ("retry", "amend", "skip", *_STOP)
_LOOK = "Check the destination, and confirm whether the effect is there."
_RETRY = "Retry, skip or cancel."
_RESOLVE = "Resolve the exception, or cancel."
_PROVIDE = "Provide the fields that were asked for, or cancel."
_NOT_ABSENT = "Do not `confirm_absent` unless there is no effect at all: it voids them all, and the step is sent again."
_NO_NEW_ID = "Do not start the same work under a new action ID: the ledger could not see that it is the same."

# The formatter would give each short field a line of its own.
# fmt: off

# What a step's own attempts and readbacks show.
_evidence = partial(Reason, stage="evidence", category="unknown_outcome", halts="its step", by_destination=True)

EFFECT_REVERSED = _evidence(
    code="effect_reversed", rank=next(_ranks), state="needs_decision", next="decide",
    halts="all steps", lifted_by=_CONFIRM, deed="Carrying on after a reversal",
    why="{step} {reversal}; check {destination}, then `confirm_absent` if nothing stands, or else `confirm_done`",
    alert="Check the destination, and confirm whether an effect stands.",
    happened="The destination says that the step's effect was reversed or failed later, as when a payment comes back. "
    "Or, after a person confirmed that, a report of success came which may be about the same effect.",
    do_not="Do not send it again, and do not refund it: what came back would be given back twice.",
    do="Look at the destination. If nothing stands, `confirm_absent`, and `reversal_confirmed` then asks how to go on. "
    "If the effect stands, `confirm_done`. If one of two duplicates does, `confirm_done --reference ID` says which.",
)
DUPLICATE_EFFECT = _evidence(
    code="duplicate_effect", rank=next(_ranks), state="needs_decision", next="decide",
    halts="all steps", urgent=True, lifted_by=("accept", "compensate", "strike_reference"),
    why="{step} took effect more than once ({references}); compensate the extra one by its reference, or accept",
    alert="Compensate the extra effect by its reference, or accept it.",
    happened="The step took effect twice: the destination gave it two references, or it was undone twice.",
    do_not="Do not `accept` before the extra effect is undone: it moves no money. Do not undo one before you have "
    "seen both: two references may be two names for one effect. " + _NOT_ABSENT,
    do="`compensate --step STEP --reference ID --with NAME --set FIELD=VALUE` has a worker undo that one effect, and "
    "the action goes on. If you have undone it by other means, or it may stay, `accept --code duplicate_effect`. If a "
    "reference is mistyped, `strike_reference --reference ID`. If the effects are then still to be counted, "
    "`possible_duplicate` asks for that.",
)
WRONG_EFFECT = _evidence(
    code="wrong_effect", rank=next(_ranks), state="needs_decision", next="decide",
    halts="all steps", urgent=True, lifted_by=("accept", "compensate", "confirm_as_planned"),
    why="{step} took effect, but not as planned; compensate it, or accept it as it is",
    alert="Compensate the effect, or accept it as it is.",
    happened="The step took effect, but not as planned: with another amount, say, or under another key.",
    do_not="Do not send the right one while the wrong one stands. That makes two effects.",
    do="If it can stay, `accept --code wrong_effect`. If not, `compensate --step STEP --with NAME --set FIELD=VALUE` "
    "undoes it and stops the action. Then do it right in a new action, which must leave out the other done steps. "
    "If you look, and the readback was mistaken, `confirm_as_planned`.",
)
EVIDENCE_CONFLICT = _evidence(
    code="evidence_conflict", rank=next(_ranks), state="needs_decision", next="decide",
    halts="all steps", lifted_by=_CONFIRM, alert=_LOOK,
    why="{step} was reported done, and later denied; check {destination} and confirm which is true",
    happened="The step was reported done, and a later readback, statement or failure says that it was not.",
    do_not="Do not believe either report without looking. After `confirm_absent`, a worker may send the step again.",
    do="Look at the destination. If the effect is there, `confirm_done`. If it is not, `confirm_absent`.",
)
SHARED_REFERENCE = _evidence(
    code="shared_reference", rank=next(_ranks), state="needs_decision", next="decide",
    halts="all steps", lifted_by=("accept", "confirm_absent", "strike_reference"), labelled=True,
    why="{step} was given {shared}; check {destination}, and accept only if one effect is meant to serve both",
    alert="Check whether the step has an effect of its own. Then accept, or confirm that it has none.",
    deed="Carrying on with another step's reference",
    happened="The destination gave this step a reference that another step already had, as when a provider answers a "
    "replayed session with its old transaction. The step may have had no effect at all.",
    do_not="Do not take the step for done, and do not undo the effect: it belongs to the other step.",
    do="Look at the destination. If one effect is meant to serve both, `accept --code shared_reference`. If this step "
    "had none, `hold` the case, and `confirm_absent` once it has settled. Then `cancel`, or `amend` what was replayed "
    "and `release`. If the reference is mistyped, `strike_reference --reference ID` on the step that it is wrong for.",
)
UNAUTHORIZED_STEP = _evidence(
    code="unauthorized_step", rank=next(_ranks), state="blocked", next="decide", category="policy",
    halts="all steps", lifted_by=("accept",), gate="security_containment", labelled=True,
    why="{step} is outside the plan or the workflow's allowed destinations; a person must review it",
    alert="Review the step that was not allowed, then accept or cancel.", deed="Taking a step outside the plan",
    happened="A worker tried a step that is not in the plan, or the plan names a destination that is not allowed.",
    do_not="Do not `accept` a planned step that must not run: once accepted, it may. `skip` it first.",
    do="Find out what the step did or would do, then `accept --code unauthorized_step`. To stop, `cancel` first.",
)
POSSIBLE_DUPLICATE = _evidence(
    code="possible_duplicate", rank=next(_ranks), state="outcome_unknown", next="reconcile",
    in_doubt=True, lifted_by=_CONFIRM, alert="Count the effects at the destination, and confirm what is there.",
    why="{step} is done, but may have happened more than once; count the matches at {destination} from {settles}",
    happened="The step is done, but another attempt of it may have worked as well.",
    do_not="Do not stop at the first match, and do not count before the time that the case gives. " + _NOT_ABSENT,
    do="Search the destination for the step's key, and count the matches. For one, `confirm_done`. For more, make a "
    "separate `confirm_done --reference ID` for each that the case does not list yet. `duplicate_effect` follows.",
)
ATTEMPT_RUNNING = _evidence(
    code="attempt_running", rank=next(_ranks), state="in_flight", next="wait", labelled=True,
    why="an attempt of {step} is running; wait for its result, or until its lease ends at {not_before}",
    deed="Starting a step that was still running",
    happened="An attempt has begun and has no result yet. Its lease has not ended.",
    do_not="Do not start another attempt.",
    do="Wait. If the case is in the queue, the attempt has run for longer than `stall_after`: check on its worker.",
)
CANNOT_VERIFY = _evidence(
    code="cannot_verify", rank=next(_ranks), state="outcome_unknown", next="decide",
    in_doubt=True, resendable=True, lifted_by=_CONFIRM, labelled=True, alert=_LOOK,
    why="{step} may have taken effect, and {destination} cannot prove that it did not; "
    "a person must check, and can rule it out from {settles}",
    deed="Retrying where the last try could not be checked",
    happened="An attempt may have taken effect, and no readback can prove that it did not.",
    do_not="Do not send it again, or treat it as failed. Do not `confirm_absent` on a guess: a retry may follow.",
    do="Look at the destination, or ask whoever runs it. If the effect is there, `confirm_done`. If it is not there "
    "when you look after the time that the case gives, `confirm_absent`. If you cannot tell, leave the case open.",
)
UNCONFIRMED_ATTEMPT = _evidence(
    code="unconfirmed_attempt", rank=next(_ranks), state="outcome_unknown", next="reconcile",
    in_doubt=True, resendable=True, lifted_by=_CONFIRM, labelled=True, alert=_LOOK,
    why="{step} may have taken effect; ask {destination}, where an absence counts from {settles}",
    deed="Retrying before the last try had been checked",
    happened="An attempt timed out, failed unclearly or never reported back. It may have taken effect.",
    do_not="Do not send it again, or treat it as failed. Finding nothing proves nothing until the attempt has settled.",
    do="A worker's readback usually clears this. If none does, look at the destination. If the effect is there, "
    "`confirm_done`. If it is not there when you look after the time that the case gives, `confirm_absent`.",
)
SAFE_RESEND = _evidence(
    code="safe_resend", rank=UNCONFIRMED_ATTEMPT.rank, state="outcome_unknown", next="attempt", excused=True,
    why="{step} may have taken effect, but {destination} remembers its key, so it may be sent again{when}",
    happened="An attempt may have taken effect, but the destination still remembers its key and will not act twice.",
    do_not="Do not send it under another key.",
    do="Nothing: a worker sends it again. If none does in time, the case asks for a readback or a person instead.",
)
UNVERIFIED = _evidence(
    code="unverified", rank=next(_ranks), state="awaiting_confirmation", next="reconcile",
    lifted_by=_CONFIRM, alert=_LOOK,
    why="{step} reported success, which counts only once it is found at {destination}",
    happened="The destination reported success, but its contract says `verify`, so the effect must also be seen.",
    do_not="Do not send it again.",
    do="A worker's readback usually clears this. If none does, look, then `confirm_done` or `confirm_absent`.",
)
ABSENCE_UNPROVEN = _evidence(
    code="absence_unproven", rank=next(_ranks), state="outcome_unknown", next="reconcile",
    lifted_by=_CONFIRM, labelled=True, excused=True, alert=_LOOK,
    why="{destination} must be asked before {step} is tried, and gave no clear answer; a person can look and confirm",
    happened="The destination has `ask_first`, and the readback failed, or the worker has none.",
    do_not="Do not `confirm_absent` on a guess. The effect may be from before a restore.",
    do="Look at the destination, under every key that the case lists. If the effect is there, `confirm_done`. If it is "
    "not, `confirm_absent`.",
)

# What halts the action as a whole.
_action = partial(Reason, stage="action", state="needs_decision", next="decide", halts="all steps")
_information = partial(_action, state="awaiting_information", next="provide_information", lifted_by=_STOP)

UNREADABLE_EVENT = _action(
    code="unreadable_event", rank=next(_ranks), category="invalid",
    halts="all steps and compensations", outlasts_stop=True, lifted_by=("accept",),
    why="an event of this action could not be read and may be missing evidence; "
    "look at the dead letter, publish it correctly, then accept",
    alert="Read the dead letter, publish the event correctly, then accept.",
    happened="An event that names this action could not be read, and is kept as a dead letter.",
    do_not="Do not `accept` without reading it. It may be the only report that the payment was made.",
    do="Find it with `rledger dead-letters`, correct it, and ingest or publish it. Read the case again, since it may "
    "now have a graver reason. Then `accept --code unreadable_event`; without `--code` you would accept that reason.",
)
UNEXPLAINED_EFFECT = _action(
    code="unexplained_effect", rank=next(_ranks), category="unknown_outcome", outlasts_stop=True, lifted_by=("accept",),
    why="{row} shows an effect that no step explains; find out what it was, and accept with that as the reason",
    alert="Find out what the row was, then accept.",
    happened="A statement has a row that matches no step, such as a payment that someone made by hand.",
    do_not="Do not `accept` before you have compared it with the steps in doubt. It may be one, without its key.",
    do="Find out what it was. If it belongs to a step, give that step `confirm_done --reference ID`. Then `accept`, "
    "with what you found as the reason. That closes the case as `accepted`, and moves no money.",
)
PLAN_MISSING = _information(
    code="plan_missing", rank=next(_ranks), category="invalid", labelled=True, excused=True,
    why="the plan has not arrived; publish the action's `action.prepared`",
    alert="Have the workflow publish its plan, or cancel.",
    happened="Events have come for this action, but its plan has not. The action's ID may have been mistyped.",
    do_not=_NO_NEW_ID,
    do="Have the workflow publish `action.prepared`. If no plan will come, `cancel`.",
)
PLAN_CHANGED = _action(
    code="plan_changed", rank=next(_ranks), lifted_by=("accept", *_STOP), gate="security_containment", labelled=True,
    why="another plan, or a step that the plan did not allow for, arrived under this ID; "
    "accept the first plan with any added steps, or cancel",
    alert="Accept the first plan, or cancel.",
    happened="A second, different plan came under this ID, or a step was added that the plan did not allow for.",
    do_not="Do not expect `accept` to take the newer plan. It keeps the first, with any steps that were added.",
    do="Compare them with `rledger replay`. If the first is right, `accept --code plan_changed`. If not, `cancel`.",
)
HELD = _action(
    code="held", rank=PLAN_CHANGED.rank, halts="all steps and compensations", lifted_by=("release",),
    gate="security_containment", labelled=True, deed="Carrying on during a hold",
    why="a person put the action on hold; it goes on once released", alert="Release the hold, or cancel.",
    happened="A person put the action on hold. `rledger replay` shows who, and why.",
    do_not=_NO_NEW_ID,
    do="`release` it once their concern is dealt with, or `cancel`.",
)
ACTION_FULL = _action(
    code="action_full", rank=PLAN_CHANGED.rank, halts="all steps and compensations", lifted_by=_STOP,
    why=f"the action has more than {MAX_STEPS:,} steps, {MAX_RECORDS:,} records or "
    f"{MAX_OPEN_EXCEPTIONS:,} different exceptions; cancel it, and go on under a new ID",
    alert="Cancel, and go on under a new ID.",
    happened="The action has more steps, records or open exceptions than one action may have.",
    do_not="Do not put the steps that are done into the new action. They would run again.",
    do="`cancel` it, and go on with the steps that are left under a new ID.",
)
PAYLOAD_CHANGED = _action(
    code="payload_changed", rank=PLAN_CHANGED.rank, lifted_by=("accept", "take_payload", *_STOP),
    gate="security_containment", labelled=True, deed="Sending, or asking for, something other than what was planned",
    why="{step} was asked for again with another payload ({changed}); a person must keep the first or take the second",
    alert="Compare the two payloads. Keep the first, or take the second.",
    happened="A step that declares `same` was run again with another payload. Either the ID was reused for a second "
    "intent, or the first payload was wrong. The second has not been sent, and its caller got no result.",
    do_not="Do not take the second if both are wanted: the first would never be sent.",
    do="Compare them with `rledger show`. To keep the first, `accept --code payload_changed`; the second then needs a "
    "new action ID. If the second corrects the first and nothing has been sent, `take_payload`.",
)
POLICY_EXCEPTION = _action(
    code="policy_exception", rank=next(_ranks), state="blocked", category="policy", exception=True,
    lifted_by=("resolve", *_STOP), gate="security_containment", alert=_RESOLVE,
    happened="The workflow raised an exception of the category `policy`, such as a payment over a limit.",
    do_not=_NO_NEW_ID,
    do="Its owner provides anything that it needs, and then `resolve` lets the action go on. Or `reject` it.",
)
EXCEPTION_LACKS_INFORMATION = _information(
    code="exception_lacks_information", rank=next(_ranks), exception=True, alert=_PROVIDE,
    happened="The workflow raised an exception that needs fields which nobody has provided since.",
    do_not="Do not try `resolve` yet. It is refused until the fields are there.",
    do="Give them with `rledger provide`, then `resolve`. An exception of the category `invalid` closes by itself.",
)
INFORMATION_REQUESTED = _information(
    code="information_requested", rank=EXCEPTION_LACKS_INFORMATION.rank, alert=_PROVIDE,
    why="a person asked for more information; provide {missing}",
    happened="A person asked for more information before the action goes on.",
    do_not=_NO_NEW_ID,
    do="Give the fields with `rledger provide`. The action then goes on by itself.",
)
OTHER_EXCEPTION = _action(
    code="other_exception", rank=next(_ranks), exception=True, lifted_by=("resolve", *_STOP), alert=_RESOLVE,
    happened="The workflow raised an exception for a person to look at, such as a certificate that does not match.",
    do_not=_NO_NEW_ID,
    do="Read its message and evidence with `rledger show`. `resolve` lets the action go on, and `reject` stops it.",
)
RUNNER_GAVE_UP = _action(
    code="runner_gave_up", rank=next(_ranks), category="transient", outlasts_stop=True, lifted_by=("retry", *_STOP),
    why="the workflow's function keeps failing ({failure}); have that mended, then retry",
    alert="Have the workflow's function mended, then retry.",
    happened=f"The workflow's function failed {MAX_FAILED_RUNS} times in a row: it raised an exception, killed its "
    "process, or did not run a compensation that a person had ordered. Runners leave the action alone.",
    do_not="Do not take it for an action without effect: the steps that are done stay done. " + _NO_NEW_ID,
    do="Give the error to whoever looks after the workflow. Once it is mended, `retry` hands the action back to the "
    "runners. `cancel` stops it, and gives up any compensation that is left.",
)

# Whether a step whose turn has come may be tried. None of its attempts has had an effect.
_readiness = partial(Reason, stage="readiness", halts="its step")
_failed = partial(
    _readiness, state="needs_decision", next="decide", by_destination=True, lifted_by=_TRY_AGAIN, alert=_RETRY,
    do_not=_NO_NEW_ID,
)
_denied = partial(_failed, state="blocked", category="policy", gate="security_containment", labelled=True)
_spent = partial(_failed, category="transient", gate="bounded_execution", labelled=True)
_approval = partial(
    _readiness, state="awaiting_approval", next="decide", lifted_by=("approve", "skip", *_STOP),
    gate="security_containment", labelled=True, alert="Approve or reject.",
    do_not="Do not approve after reading one step only. An approval covers every step that is left.",
    do="Check each step's payload with `rledger show`. Then `approve`, or `reject`.",
)
_waiting = partial(_readiness, state="waiting", next="wait", labelled=True)
_ready = partial(
    _readiness, state="ready", next="attempt", halts="nothing", do_not="Do not call the destination without a permit.",
    do="A worker asks for a permit. If the case is in the queue, none has for `stall_after`: see that one is running.",
)

REVERSAL_CONFIRMED = _failed(
    code="reversal_confirmed", rank=next(_ranks), deed="Sending again what was reversed",
    why="the effect of {step} was reversed, and nothing stands; retry it under a new key, amend, skip or cancel",
    alert="Retry under a new key, amend the payload, skip the step, or cancel.",
    happened="The step's effect was reversed or failed later, and a person has confirmed that nothing stands.",
    do_not="Do not retry under the old key. A destination that remembers it answers with the old success.",
    do="Find out why it came back. If it is still wanted, `retry --new-key`, or `amend --set FIELD=VALUE`, which takes "
    "a new key too. Otherwise `skip` or `cancel`.",
)
PERMISSION_DENIED = _denied(
    code="permission_denied", rank=next(_ranks), deed="Retrying after access was denied",
    why="{destination} denied access for {step}; restore the access, then retry",
    alert="Restore access to the destination, then retry.",
    happened="The destination refused the worker's credentials. The attempt had no effect.",
    do="Restore the access, then `retry`. One `decide retry --blocker` covers all the cases at that destination.",
)
POLICY_DENIED = _denied(
    code="policy_denied", rank=PERMISSION_DENIED.rank, deed="Retrying after a policy said no",
    why="a policy forbade {step}; a person must retry, skip or cancel it",
    happened="A policy forbade the call. The attempt had no effect.",
    do="If the policy now allows it, `retry`. Otherwise `amend` the payload, `skip` the step, or `cancel`.",
)
REJECTED_INPUT = _failed(
    code="rejected_input", rank=next(_ranks), category="invalid", deed="Resending input that had been rejected",
    why="{destination} rejected the input of {step}; amend it, or skip the step",
    alert="Amend the payload, skip the step, or cancel.",
    happened="The destination rejected the payload as invalid. The attempt had no effect.",
    do="Correct the payload with `amend --set FIELD=VALUE`, and a worker sends it again. Or `skip` the step.",
)
CONFLICT = _failed(
    code="conflict", rank=REJECTED_INPUT.rank, category="invalid",
    why="{destination} reported a conflict for {step}, which had no effect; a person must say how to go on",
    happened="The destination reported a conflict, and the attempt has since been shown to have had no effect.",
    do="Find out what it conflicts with: someone else may have done the work. Then `skip`, `amend` or `retry`.",
)
NOT_FOUND = _failed(
    code="not_found", rank=REJECTED_INPUT.rank, category="invalid",
    why="{step} did not take effect, and the contract leaves the next try to a person",
    happened='An attempt that was in doubt has been ruled out, and the destination has `on_absent = "decide"`.',
    do="If the step is still wanted, `retry`. Otherwise `skip` or `cancel`.",
)
BUDGET_EXHAUSTED = _spent(
    code="budget_exhausted", rank=next(_ranks), deed="Trying beyond the retry budget",
    why="{step} has used up its attempts, time or model calls; a person may retry it",
    happened="The step has used up `max_attempts`, `retry_for` or `max_model_calls`, with no effect so far.",
    do="Mend what made the attempts fail. Then `retry` gives the step a new budget.",
)
DEADLINE_PASSED = _spent(
    code="deadline_passed", rank=BUDGET_EXHAUSTED.rank, lifted_by=("retry", "skip", *_STOP),
    why="the deadline passed before {step} was done; a person may retry or cancel", deed="Acting after the deadline",
    happened="The plan's `deadline` came before the step was done.",
    do="If it is still wanted, `retry` lifts the deadline. Otherwise `cancel`.",
)
RESOURCE_LIMIT = _approval(
    code="resource_limit", rank=next(_ranks), deed="Acting beyond a resource's limit",
    why="{over_limit}; approve this one only if it is no duplicate",
    happened="More actions than the workflow's `resource_limit` were opened on one resource within `resource_period`.",
    do_not="Do not approve without looking at the others. It may be a second click, or a job that fires again.",
    do="If it is wanted as well as the others, `approve`, which covers every step that is left. If not, `reject`.",
)
INPUTS_CHANGED = _approval(
    code="inputs_changed", rank=RESOURCE_LIMIT.rank, deed="Acting on data that had changed",
    why="a source has changed since the plan was made or approved; check it, then approve",
    happened="Something that the plan was made from, such as the order, has changed. The payload may be out of date.",
)
APPROVAL_REQUIRED = _approval(
    code="approval_required", rank=INPUTS_CHANGED.rank, deed="Acting without approval",
    why="{step} waits for a person's approval",
    happened="The step needs an approval and has none, or its payload or key has changed since it was approved.",
)
APPROVAL_EXPIRED = _approval(
    code="approval_expired", rank=INPUTS_CHANGED.rank, deed="Acting on an approval that had expired",
    why="the approval of {step} is too old; approve it again",
    happened="The step was approved, but not carried out within `approval_lifetime`.",
)
PAUSED = _waiting(
    code="paused", rank=next(_ranks), deed="Calling a destination that was paused",
    why="{destination} is paused in the contract; {step} goes on when it is resumed",
    happened="The contract has paused the step's destination.", do="To resume, apply a contract without `paused`.",
)
SCHEDULED = _waiting(
    code="scheduled", rank=PAUSED.rank, deed="Acting before the time that was set",
    why="nothing may be tried before {not_before}",
    happened="The action, or a `retry` of its step, has a `not_before` that is still to come.",
    do="Wait. A time that a `retry` set is replaced by the next `retry`. The action's own cannot be changed.",
)
BACKOFF = _waiting(
    code="backoff", rank=PAUSED.rank, excused=True, deed="Retrying too soon",
    why="{step} is backing off, and may be tried again{when}",
    happened="The last attempt had no effect, and the next must wait a little. The case says until when.",
)
RESOURCE_BUSY = _waiting(
    code="resource_busy", rank=PAUSED.rank, stalls=True, deed="Using a resource that another action had",
    why="{step} waits for the resource {resource}, which {holder} has; it goes on when its turn comes",
    alert="Clear the action that has the resource.",
    happened="Another action has had a permit on the same resource, and has not closed yet.",
    do_not="Do not start the same work under another resource, or with none.",
    do="Wait. If the case is in the queue, the holder is stuck. Clear that case, and run its worker again if its "
    "plan is still open. Once it has closed, this one goes on by itself.",
)
ASK_FIRST = _readiness(
    code="ask_first", rank=next(_ranks), state="ready", next="reconcile", halts="nothing", stalls=True,
    lifted_by=_CONFIRM, labelled=True, excused=True, alert="See that a worker is running.",
    why="{step} may be tried once {destination} has been asked, and says that the effect is not there",
    happened="The step's turn has come, and its destination has `ask_first`.",
    do_not="Do not call the destination without a permit.",
    do="A worker reads back, and then asks for a permit. If the case is in the queue, see that one is running.",
)
FIRST_ATTEMPT = _ready(
    code="first_attempt", rank=ASK_FIRST.rank, why="{step} may be tried",
    happened="The step's turn has come, and it has not been tried yet.",
)
SAFE_RETRY = _ready(
    code="safe_retry", rank=FIRST_ATTEMPT.rank,
    why="no earlier attempt of {step} had an effect, so it may be tried again",
    happened="Every earlier attempt of the step is proven to have had no effect.",
)

# How the action ends, once none of the reasons above applies.
_ending = partial(Reason, stage="ending", next="none")

EFFECTS_STANDING = _ending(
    code="effects_standing", rank=next(_ranks), state="needs_decision", next="decide",
    lifted_by=("accept", "compensate"), alert="Compensate what was done, or accept it.",
    why="the action is stopped, but the effect of {step} stands; compensate it, or accept it",
    happened="A person stopped the action, but one of its steps had already taken effect.",
    do_not="Do not take the action for undone: stopping reversed nothing. A new action would repeat the done steps.",
    do="To undo it, `compensate --step STEP --with NAME --set FIELD=VALUE`. Else `accept --code effects_standing`.",
)
COMPENSATED = _ending(
    code="compensated", rank=next(_ranks), state="compensated",
    why="the action was stopped, and what it had done is undone",
    happened="The action was stopped, and a compensation has undone what it did.",
)
CANCELLED = _ending(
    code="cancelled", rank=COMPENSATED.rank, state="cancelled", why="the action was cancelled, and left no effect",
    happened="A person cancelled the action, and it left no effect.",
)
REJECTED = _ending(
    code="rejected", rank=COMPENSATED.rank, state="cancelled", why="the action was rejected, and left no effect",
    happened="A person rejected the action as one that should not have been asked for, and it left no effect.",
)
PLAN_OPEN = _ending(
    code="plan_open", rank=next(_ranks), state="waiting", next="wait", stalls=True,
    why="every step that can run is done, and more may come; the workflow must add them or seal the plan",
    happened="No step is left to run, but the plan is not sealed, or a step waits for one that the plan lacks.",
    do_not=_NO_NEW_ID,
    do="If the case is in the queue, its worker may have died between two steps. Run it again under the same ID.",
)
CONFIRMED = _ending(
    code="confirmed", rank=next(_ranks), state="completed", why="every step is confirmed",
    happened="Every step took effect as planned, and one effect of each stands.",
)
ACCEPTED = _ending(
    code="accepted", rank=CONFIRMED.rank, state="completed",
    why="the action is closed, with a skipped step or an effect that a person accepted",
    happened="The action is closed, but a step was skipped, or a person accepted a duplicate, wrong or standing "
    "effect. If the action was stopped, its state is `cancelled` or `compensated`.",
)

# What a step says when none of the above applies to it. An action never has these.
_step = partial(Reason, stage="step", rank=0, next="none", gate="security_containment")

STEP_CONFIRMED = _step(
    code="confirmed", state="confirmed", gate=None, why="the step is confirmed",
    happened="The step is done, and nothing about it is in question.",
)
PENDING = _step(
    code="pending", state="pending", next="wait", why="{step} waits for the steps before it",
    deed="Taking a step before its turn", happened="The steps before it are not yet confirmed or skipped.",
)
SKIPPED = _step(code="skipped", state="skipped", why="the step is skipped", happened="A person skipped the step.")
STOPPED = _step(
    code="stopped", state="stopped", labelled=True, why="the step is stopped",
    deed="Carrying on after a person stopped the work", happened="A person stopped the action before this step.",
)

# fmt: on

REASONS = tuple(each for each in vars().values() if isinstance(each, Reason))
# Reversed, so that `confirmed` is the action's reason and not the step's.
BY_CODE = {each.code: each for each in reversed(REASONS) if not each.exception}
_EXCEPTIONS_BY_STATE = {each.state: each for each in REASONS if each.exception}
_LAST_RANK_IN_DOUBT = max(each.rank for each in REASONS if each.in_doubt)


def of_queued_case(code: str, state: str, *, by_exception: bool) -> Reason:
    """Finds the row for a verdict that a projection has kept as text. An exception's code may be any word."""
    own = None if by_exception else BY_CODE.get(code)
    return own if own and own.state == state else _EXCEPTIONS_BY_STATE.get(state, OTHER_EXCEPTION)


def may_hide_doubt(reason: Reason) -> bool:
    """A verdict names one step only. Could another step be in doubt while the action has this reason?"""
    return reason.rank <= _LAST_RANK_IN_DOUBT
