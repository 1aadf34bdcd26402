"""What a decision leads to, told from the case before and after a rehearsal of it."""

from collections.abc import Iterator

from msgspec import Struct

from ledger.rules import reasons
from ledger.rules.events.times import stamp_rounded_up
from ledger.rules.events.values import Fields
from projections.case.packet import Packet, StepPacket
from projections.case.words.titles import reason_title, state_title

_MOST_STEPS = 20
_UNWANTED = (reasons.DUPLICATE_EFFECT.code, reasons.WRONG_EFFECT.code, reasons.EFFECTS_STANDING.code)


class Consequence(Struct, frozen=True):
    """It has no time in it that moves with the clock, since it must read the same when the person confirms."""

    text: str
    grave: bool = False
    """It can lead to another effect, or cannot be undone."""
    payload: Fields | None = None


def consequences(choice: str, before: Packet, after: Packet) -> list[Consequence]:
    old = {step.name: step for step in before.steps}
    goes_on = any(_is_let_go(old.get(step.name), step) for step in after.steps)
    told = [lines for step in after.steps if (lines := list(_of_step(old.get(step.name), step, after, goes_on)))]
    lines = [line for each in told[:_MOST_STEPS] for line in each]
    if more := len(told[_MOST_STEPS:]):
        lines.append(Consequence(f"It also changes or lets go {more:,} more steps.", grave=True))
    return [*_of_choice(choice, before, lines), *lines, _of_case(before, after)]


def _of_choice(choice: str, before: Packet, told: list[Consequence]) -> Iterator[Consequence]:
    """What a choice settles without changing any step."""
    step = next((each for each in before.steps if each.name == before.step), None)
    if choice == "accept" and before.reason == reasons.UNREADABLE_EVENT.code:
        text = "The unread message is disregarded. If it reported that something was done, that may be done again."
        yield Consequence(text, grave=True)
    elif choice == "accept" and step and before.reason in _UNWANTED:
        what = f"{len(step.references)} effects stay: {_listed(step.references)}" if step.references[1:] else "it stays"
        yield Consequence(f"Nothing is undone, so {what}.", grave=True, payload=step.payload)
    elif choice == "approve" and not any(each.payload for each in told):
        for each in [each for each in before.steps if each.state != "confirmed"][:_MOST_STEPS]:
            yield Consequence(f"You approve {each.name!r}, with these details.", grave=True, payload=each.payload)


def _of_step(old: StepPacket | None, new: StepPacket, after: Packet, goes_on: bool) -> Iterator[Consequence]:
    if old:
        yield from _of_evidence(old, new)
    if _is_let_go(old, new):
        yield from _sending(old, new, after)
    elif new.state == "pending" and goes_on:
        yield Consequence(f"After that, {new.name!r} may be sent to {new.destination!r}.", payload=new.payload)
    elif old is None and new.state == "confirmed":
        yield Consequence(f"{_undone(new)} is recorded as undone by hand. No worker sends anything for it.", grave=True)
    elif old is None:
        text = f"The new step {new.name!r} undoes {_undone(new)}. It waits: {reason_title(new.reason, new.state)}."
        yield Consequence(text, grave=True, payload=new.payload)
    elif (old.key, old.payload) != (new.key, new.payload):
        text = f"{new.name!r} gets the new key {new.key!r}, and these details. It is not sent yet."
        yield Consequence(text, grave=True, payload=new.payload)
    elif new.state in ("skipped", "stopped") and new.state != old.state:
        yield Consequence(f"{new.name!r} will never be sent. That cannot be undone.", grave=True)


def _of_evidence(old: StepPacket, new: StepPacket) -> Iterator[Consequence]:
    standing = {each.attempt for each in new.tries if each.outcome == "succeeded"}
    voided = [each for each in old.tries if each.outcome == "succeeded" and each.attempt not in standing]
    for each in voided[:_MOST_STEPS]:
        named = f", with the reference {each.reference!r}" if each.reference else ""
        text = f"This strikes out the success of attempt {each.attempt}{named}. If that did happen after all,"
        yield Consequence(f"{text} sending {new.name!r} again makes it happen twice.", grave=True)
    named_already = {*new.references, *(each.reference for each in voided)}
    if lost := [each for each in old.references if each not in named_already]:
        text = f"This strikes out {_listed(lost)}, which will no longer count as an effect."
        twice = f" If that does stand, sending {new.name!r} again makes it happen twice."
        yield Consequence(text if new.references or new.state == "confirmed" else text + twice, grave=True)
    if len(new.references) > 1 and new.references != old.references:
        text = f"The ledger will know {len(new.references)} effects of {new.name!r}: {_listed(new.references)}."
        yield Consequence(f"{text} Recording that undoes none of them.", grave=True)
    elif new.state == "confirmed" and (old.state != "confirmed" or new.references != old.references):
        named = f", as {_listed(new.references)}" if len(new.references) == 1 else ""
        yield Consequence(f"{new.name!r} will count as done{named}, and is never sent again.", grave=True)
    elif "retry" in getattr(reasons.BY_CODE.get(new.reason), "lifted_by", ()) and new.reason != old.reason:
        yield Consequence(f"{new.name!r} is not sent now, but a person can then have it sent again.", grave=True)


def _sending(old: StepPacket | None, new: StepPacket, after: Packet) -> Iterator[Consequence]:
    when = "at once" if new.state == "ready" else "once its wait is over"
    if new.reason == reasons.SCHEDULED.code and new.not_before:
        when = f"from {stamp_rounded_up(new.not_before)}"
    again, key = " again" if new.attempts else "", f"the key {new.key!r}"
    if old and old.key != new.key:
        key = f"the new key {new.key!r}. The destination will take it for a new request"
    text = f"A worker may send {new.name!r} to {new.destination!r}{again} {when}, under {key}."
    yield Consequence(f"{text} It undoes {_undone(new)}." if new.undoes else text, grave=True, payload=new.payload)
    if new.undoes:
        text = f"The ledger itself sends nothing. The workflow {after.workflow!r} must carry this out when it next runs"
        yield Consequence(f"{text}. If it cannot, hold the case, undo it by hand, and say what you found.")


def _is_let_go(old: StepPacket | None, new: StepPacket) -> bool:
    if new.state not in ("ready", "waiting"):
        return False
    if old is None or old.state not in ("ready", "waiting"):
        return True
    return (old.key, old.payload, old.not_before) != (new.key, new.payload, new.not_before)


def _of_case(before: Packet, after: Packet) -> Consequence:
    title = reason_title(after.reason, after.state)
    if after.next == "none":
        how = state_title(after.state) if title in ("Done", state_title(after.state)) else title
        return Consequence(f"The case {'stays closed' if before.next == 'none' else 'closes'}: {how}.", grave=True)
    stays = "opens again" if before.next == "none" else "stays open"
    return Consequence(f"The case {stays}: {title}." + (f" It is with {after.owner!r}." if after.blocker else ""))


def _undone(step: StepPacket) -> str:
    return repr(step.undoes_reference or step.undoes)


def _listed(references: list[str]) -> str:
    *first, last = map(repr, references)
    return f"{', '.join(first)} and {last}" if first else last
