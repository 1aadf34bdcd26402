"""What a model is told when a tool has no result for it: what is known, what not to do, and a person's reason."""

from typing import Any

from rledger._json import encode
from rledger._values import Decision, Payload, Verdict

_NO_WAY_ROUND = "Do not get round this with other arguments or another tool."
_ASK_AGAIN = "The same call again is safe, and tells you how it stands."
_NO_CLAIM = "Do not say that it worked or that it failed."
_NOT_AGAIN = "Do not do it again."
_LONGEST_QUOTE = 500
_PAST_TENSE = {"reject": "rejected", "cancel": "cancelled", "skip": "skipped"}
# The ledger gives these reasons only to a step that has had no effect. With any other, the outcome is called unknown.
_ON_ITS_WAY = ("first_attempt", "safe_retry", "backoff", "paused", "scheduled", "resource_busy")
_WHY_A_PERSON_MUST_LOOK = {
    "permission_denied": "the service denied access",
    "policy_denied": "a policy forbade it",
    "rejected_input": "the arguments were rejected",
    "conflict": "the service reported a conflict",
    "not_found": "the attempt had no effect",
    "reversal_confirmed": "it was carried out, and then reversed or failed",
    "budget_exhausted": "every attempt failed",
    "held": "it is on hold",
    "information_requested": "more information has been asked for",
    "payload_changed": "the same thing has also been asked for with other arguments",
    "runner_gave_up": "the tool keeps failing",
}
_IN_QUESTION_THOUGH_DONE = ("duplicate_effect", "possible_duplicate", "wrong_effect")
_ENDINGS = {
    "confirmed": "This was done earlier, and its details have been erased.",
    "compensated": "This was done earlier, and has been undone.",
}

DONE = "Done. There is no result to show."
ARGUMENTS_IGNORED = "This is about an earlier call with other arguments. Yours were not sent, and will not be."
OUT_OF_REACH = (
    f"Outcome unknown: the ledger that guards this tool is out of reach. {_NO_CLAIM} "
    f"{_NO_WAY_ROUND} The same call again, later, is safe."
)


def missing(names: list[str]) -> str:
    return f"This call was not sent: {', '.join(names)} must not be empty."


def unreadable(error: Exception) -> str:
    return f"This call was not sent, because its arguments cannot be recorded: {_cut(str(error))}"


def set_up_wrongly(error: Exception) -> str:
    cause = "a mistake in this tool's set-up, which a person must mend"
    return f"Outcome unknown, because of {cause}. {_NO_CLAIM} {_NO_WAY_ROUND} The error was: {_cut(str(error))}"


def halted(action: str, verdict: Verdict, *, error: str | None = None, may_have_forgotten: bool = False) -> str:
    """`verdict` is the step's. `error` is how this call's own attempt or readback failed.

    `may_have_forgotten` says that the ledger may lack the record of an earlier effect, as after a restore.
    """
    if verdict.reason in _IN_QUESTION_THOUGH_DONE:
        known = f"This took effect, but perhaps twice or not as asked, and that must be checked. {_NO_WAY_ROUND}"
    elif verdict.reason == "effect_reversed":
        known = f"Outcome unknown: it may have been reversed or failed later. {_NO_CLAIM} {_NO_WAY_ROUND} {_ASK_AGAIN}"
    elif (obstacle := _obstacle(verdict)) is None:
        known = _unknown(verdict)
    elif may_have_forgotten:
        known = f"Outcome unknown: it may have been done earlier. {_NO_CLAIM} This time, {obstacle[1]}"
    else:
        known = ": ".join(obstacle)
    return _joined(action, known, error and f"The error was: {error}", _reason_of(verdict.decision))


def other_arguments(action: str, verdict: Verdict, *, first_is_done: bool, first_is_to_be_undone: bool = False) -> str:
    first = "was carried out" if first_is_done else "is not confirmed"
    first += ", and then ordered undone" if first_is_to_be_undone else ""
    then = "A person will compare the two." if verdict.next == "decide" else "These arguments will not be sent."
    what = f"This call was not sent. The same thing is on record with other arguments, and that {first}. {then}"
    return _joined(action, what, _NO_WAY_ROUND, _reason_of(verdict.decision))


def done_but(action: str, verdict: Verdict, result: Any, *, amended: Payload, is_stopped: bool) -> str | None:
    """None if the result can be given as it is. `verdict` is the action's."""
    # An accepted effect may be the one from before the amendment, so its arguments are not known.
    if verdict.reason == "accepted":
        what = "This took effect, but perhaps twice or not as asked, and a person has accepted that."
    elif amended:
        what = f"Done, but not as you asked: a person changed these arguments to {_quoted(amended)}."
    elif is_stopped:
        what = "This took effect."
    else:
        return None
    stop = f"A person {_how_stopped(verdict)} it, but it has not been undone." if is_stopped else None
    return _joined(action, what, _result(result), stop, _NOT_AGAIN, _NO_WAY_ROUND, _reason_of(verdict.decision))


def undone(action: str, verdict: Verdict) -> str:
    is_undone = verdict.state == "compensated"
    what = "has been undone" if is_undone else "a person has ordered it undone. That is not confirmed"
    return _joined(action, f"This was done, and {what}.", _NOT_AGAIN, _NO_WAY_ROUND, _reason_of(verdict.decision))


def erased(action: str, verdict: Verdict) -> str:
    """It goes by the reason, because a skipped call also ends as `completed`, and an accepted effect as `cancelled`."""
    otherwise = f"A person closed this earlier, and its details have been erased. {_NO_CLAIM}"
    return _joined(action, _ENDINGS.get(verdict.reason, otherwise), "It will not be sent now.", _NO_WAY_ROUND)


def _obstacle(verdict: Verdict) -> tuple[str, str] | None:
    """For a step that has had no effect: the words that say so, and what stands in its way."""
    if verdict.state == "awaiting_approval":
        then = "If it is approved, it is carried out without you. Do not say that it is done."
        return "Not done yet", f"it waits for a person's approval. {then} {_NO_WAY_ROUND} {_ASK_AGAIN}"
    if verdict.state in ("stopped", "skipped"):
        return "Not done, and it will not be", f"a person {_how_stopped(verdict)} it. {_NO_WAY_ROUND}"
    if verdict.reason in _ON_ITS_WAY:
        return "Not done yet", f"it may be carried out later, without you. {_NO_WAY_ROUND} {_ASK_AGAIN}"
    if why := _WHY_A_PERSON_MUST_LOOK.get(verdict.reason):
        return (
            "Not done",
            f"{why}. A person will decide, and may still have it carried out. {_NO_WAY_ROUND} {_ASK_AGAIN}",
        )
    return None


def _unknown(verdict: Verdict) -> str:
    cause = (
        "an earlier call has not reported back" if verdict.state == "in_flight" else "it may have happened, or may yet"
    )
    stop = f" A person has {_how_stopped(verdict)} it, but perhaps too late." if _is_a_stop(verdict.decision) else ""
    return f"Outcome unknown: {cause}.{stop} {_NO_CLAIM} {_NO_WAY_ROUND} {_ASK_AGAIN}"


def _is_a_stop(decision: Decision | None) -> bool:
    return decision is not None and decision.choice in (*_PAST_TENSE, "compensate")


def _how_stopped(verdict: Verdict) -> str:
    return _PAST_TENSE.get(verdict.decision.choice if verdict.decision else "", "stopped")


def _reason_of(decision: Decision | None) -> str | None:
    return f'The person\'s reason: "{_cut(decision.reason)}"' if decision else None


def _result(result: Any) -> str | None:
    return None if result is None else f"The result was {_quoted(result)}."


def _quoted(value: Any) -> str:
    return _cut(encode(value).decode())


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"


def _joined(action: str, *sentences: str | None) -> str:
    return " ".join([*filter(None, sentences), f"(Case {action})"])
