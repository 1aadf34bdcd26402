"""What to call a step in a sentence, such as "this refund", whatever its name is."""

import re

from msgspec import Struct

# For each kind of thing that a step's name may be, the word for having done it.
_PAYMENTS = {
    **dict.fromkeys(("refund", "payout", "reimbursement", "salary"), "paid"),
    **dict.fromkeys(("payment", "transfer", "charge", "deposit", "withdrawal"), "made"),
}
_MESSAGES = dict.fromkeys(("message", "email", "letter", "reminder", "notification", "receipt", "invoice"), "sent")
_RECORDS = {"invoice": "issued", "credit note": "issued", "order": "placed", "booking": "made", "shipment": "sent"}
_NOUNS = {
    "payment": _PAYMENTS,
    "notification": _MESSAGES,
    "record": _PAYMENTS | _MESSAGES | _RECORDS,  # It is the default, so it says little about the step.
    "reversible": _RECORDS,
}
_BY_EFFECT = {"payment": ("payment", "made"), "notification": ("message", "sent")}
# `issue_refund` is a refund, but `check_refund` and `refund_email` are not.
_MAKING = re.compile("^(issue|create|make|place) ")


class Subject(Struct, frozen=True):
    it: str
    done: str
    """What follows "was", as in "was paid"."""


def subject(name: str | None, effect: str, *, alone: bool) -> Subject:
    """`alone` says that the action has no other step, and that this one's name would add nothing."""
    words = " ".join(re.split(r"[\s_-]+", (name or "").lower()))
    noun = _MAKING.sub("", words)
    if words.startswith("send ") and (effect != "record" or words[5:] not in _RECORDS):
        noun = words[5:]
    if done := _NOUNS.get(effect, {}).get(noun):
        return Subject(f"this {noun}", done)
    noun, done = _BY_EFFECT.get(effect, ("step", "carried out"))
    if alone or name is None:
        return Subject("this action" if noun == "step" else f"this {noun}", done)
    return Subject(f"the {noun} “{name}”", done)
