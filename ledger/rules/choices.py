"""The table of choices: what each takes, and how it is put to a person.

`requests/decisions.py` says when each is granted, and `state/action_state.py` what it then changes.
"""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct


class Choice(Struct, frozen=True, kw_only=True):
    name: str
    does: str
    title: str = ""  # Its heading in the console, where its name would not be clear.
    fields: tuple[str, ...] = ()
    """The fields of `decision.made` that it takes. The command's options and the console's form follow from them."""
    requires: str | None = None  # The one of them that it cannot do without.
    one_step: bool = False  # It is always about exactly one step.
    readback: Literal["found", "absent"] | None = None
    """It reports what the person saw at the destination, so it counts from when they looked."""
    can_be_stale: bool = True
    """False only if it stops work or hands it on, which is safe whatever the decider has not seen."""
    taken_when_closed: bool = False
    resolves: bool = True  # The metrics count it as an answer to the case, and not as passing the case on.
    routine: int = 0
    """Not 0 if nearly every open case takes it. Such choices are offered last, in the order of this number."""


# The formatter would give each short field a line of its own.
# fmt: off
_TABLE = (
    Choice(
        name="approve",
        does="Lets every step that is left be sent, exactly as it is now. If anything in it changes, it asks again.",
    ),
    Choice(name="resolve", fields=("code",), does="Closes the exception, and the action goes on."),
    Choice(
        name="amend", fields=("step", "fields"), requires="fields", one_step=True,
        does="Changes the step's details. It is then tried afresh, under a new key.",
    ),
    Choice(
        name="take_payload", fields=("step",), one_step=True, title="Take the changed payload",
        does="Takes the changed payload as a correction, under a new key. The recorded one is never sent, and whoever "
        "asked for it gets the new one's result. An earlier approval is void.",
    ),
    Choice(
        name="retry", fields=("step", "new_key", "controls"),
        does="Lets the step be tried again, with its tries and its time counted afresh.",
    ),
    Choice(name="skip", fields=("step",), one_step=True, does="The action goes on without this step."),
    Choice(
        name="request_information", fields=("needs",), requires="needs", can_be_stale=False, resolves=False, routine=4,
        title="Ask for information", does="Holds the action until these fields are provided.",
    ),
    Choice(
        name="confirm_done", fields=("step", "reference"), one_step=True, readback="found", taken_when_closed=True,
        title="Confirm that it happened",
        does="Records that you saw the effect, once, at the destination. The step is never tried again.",
    ),
    Choice(
        name="confirm_absent", fields=("step",), one_step=True, readback="absent",
        title="Confirm that it did not happen",
        does="Records that you looked and the effect is not there. If it is, a retry makes a second one.",
    ),
    Choice(
        name="confirm_as_planned", fields=("step",), one_step=True, taken_when_closed=True,
        title="Confirm that it is as planned",
        does="Records that you looked, and the readbacks that showed another effect were mistaken.",
    ),
    Choice(
        name="compensate", fields=("step", "with", "reference"), requires="with", one_step=True, taken_when_closed=True,
        does="Stops the action, and adds a step that undoes this one. With a reference, it undoes only that "
        "duplicate, and the action goes on.",
    ),
    Choice(
        name="strike_reference", fields=("step", "reference"), requires="reference", one_step=True,
        taken_when_closed=True, title="Strike out a reference",
        does="Strikes out a reference that was mistyped, or is only a second name. The step stays done.",
    ),
    Choice(
        name="accept", fields=("step", "code"),
        does="Leaves this as it stands, and undoes nothing. It no longer holds the action.",
    ),
    Choice(
        name="cancel", can_be_stale=False, routine=6,
        does="Stops the action. What is done stays done until it is compensated or accepted.",
    ),
    Choice(
        name="reject", can_be_stale=False, routine=7,
        does="Stops the action as one that should not have been asked for. What is done stays done.",
    ),
    Choice(
        name="hold", can_be_stale=False, resolves=False, routine=1,
        does="No attempt is permitted until the action is released.",
    ),
    Choice(name="release", does="Ends the hold."),
    Choice(
        name="assign", fields=("to",), requires="to", can_be_stale=False, resolves=False, routine=2,
        does="Hands the case to another owner, whose time to respond starts now.",
    ),
    Choice(
        name="escalate", can_be_stale=False, resolves=False, routine=3, does="Hands the case to its last owner now.",
    ),
    Choice(
        name="classify", fields=("cause",), requires="cause", can_be_stale=False, taken_when_closed=True,
        resolves=False, routine=5, title="Classify the cause", does="Labels the cause for reports. The verdict stays.",
    ),
)
# fmt: on

CHOICES = {each.name: each for each in _TABLE}

if TYPE_CHECKING:
    ChoiceName = str
else:
    # The type of a field that names a choice. The readers, the JSON Schemas and OpenAPI take the names from it.
    ChoiceName = Literal[*CHOICES]
