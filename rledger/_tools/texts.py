"""What a model is told when a tool has no result for it: what is known, what not to do, and a person's reason."""

from rledger._values import Decision, Verdict

_NO_WAY_ROUND = "Do not get round this with other arguments or another tool."
_ASK_AGAIN = "The same call again is safe, and tells you how it stands."
_LONGEST_REASON = 500
_PAST_TENSE = {"reject": "rejected", "cancel": "cancelled", "skip": "skipped", "compensate": "stopped"}
# Only these prove that there has been no effect. With any other reason, the outcome is called unknown.
_WHY_A_PERSON_MUST_LOOK = {
    "permission_denied": "the service denied access",
    "policy_denied": "a policy forbade it",
    "rejected_input": "the service rejected the arguments",
    "conflict": "the service reported a conflict",
    "not_found": "the attempt had no effect",
    "budget_exhausted": "every attempt failed",
    "held": "it is on hold",
    "information_requested": "more information has been asked for",
    "runner_gave_up": "the tool keeps failing",
}
_IN_QUESTION_THOUGH_DONE = ("duplicate_effect", "possible_duplicate", "wrong_effect")

DONE = "Done. There is no result to show."
OUT_OF_REACH = (
    "Outcome unknown: the ledger that guards this tool is out of reach. Do not say that it worked or that it failed. "
    f"{_NO_WAY_ROUND} The same call again, later, is safe."
)


def missing(names: list[str]) -> str:
    return f"Not done: {', '.join(names)} must not be empty. Nothing was sent."


def halted(action: str, verdict: Verdict, *, error: str | None = None) -> str:
    """`verdict` is the step's. `error` is how this call's own attempt failed."""
    return _joined(action, _known(verdict), error and f"The error was: {error}", _reason_of(verdict.decision))


def other_arguments(action: str, verdict: Verdict, *, first_is_done: bool) -> str:
    first = "was carried out" if first_is_done else "is not confirmed"
    then = "A person will compare the two." if verdict.next == "decide" else "These arguments will not be sent."
    what = f"Not done with these arguments. An earlier call for the same thing had others, and {first}. {then}"
    return _joined(action, f"{what} {_NO_WAY_ROUND}", _reason_of(verdict.decision))


def undone(action: str, verdict: Verdict) -> str:
    what = "has been undone" if verdict.state == "compensated" else "a person has ordered it undone"
    return _joined(
        action, f"This was done, and {what}. Do not do it again. {_NO_WAY_ROUND}", _reason_of(verdict.decision)
    )


def erased(action: str, verdict: Verdict) -> str:
    return _joined(action, f"This was dealt with earlier, and ended as {verdict.state}. Do not do it again.")


def _known(verdict: Verdict) -> str:
    if verdict.state == "awaiting_approval":
        then = "If it is approved, it is carried out without you. Do not say that it is done."
        return f"Not done yet: it waits for a person's approval. {then} {_NO_WAY_ROUND} {_ASK_AGAIN}"
    if verdict.state in ("stopped", "skipped"):
        how = _PAST_TENSE.get(verdict.decision.choice if verdict.decision else "", "stopped")
        return f"Not done, and it will not be: a person {how} it. {_NO_WAY_ROUND}"
    if verdict.state in ("waiting", "ready") and verdict.reason not in ("restored", "ask_first"):
        return f"Not done yet: it may be carried out later, without you. {_NO_WAY_ROUND} {_ASK_AGAIN}"
    if why := _WHY_A_PERSON_MUST_LOOK.get(verdict.reason):
        return f"Not done: {why}. A person will decide, and may still have it carried out. {_NO_WAY_ROUND} {_ASK_AGAIN}"
    if verdict.reason in _IN_QUESTION_THOUGH_DONE:
        return f"This took effect, but perhaps twice or not as asked, and is being checked. {_NO_WAY_ROUND}"
    cause = "an earlier call is still running" if verdict.state == "in_flight" else "it may have happened, or may yet"
    return f"Outcome unknown: {cause}. Do not say that it worked or that it failed. {_NO_WAY_ROUND} {_ASK_AGAIN}"


def _reason_of(decision: Decision | None) -> str | None:
    return f'The person\'s reason: "{decision.reason[:_LONGEST_REASON]}"' if decision else None


def _joined(action: str, *sentences: str | None) -> str:
    return " ".join([*filter(None, sentences), f"(Case {action})"])
