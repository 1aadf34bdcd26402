"""Rehearses a case's form on the real rules, and records it in one commit once the person has seen what follows."""

from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from consumers.console.recording import news
from consumers.console.recording.drafts import Decider, read_draft
from consumers.console.recording.follows import Consequence, consequences
from consumers.console.recording.found import read_found
from consumers.console.recording.reading import Reading
from consumers.console.recording.sent import FOUND, INFORMATION, NOTE, UNDO_EXTRA, Sent, digest, recorded_under
from consumers.console.recording.undoing import read_compensation
from consumers.console.visits import VIA
from consumers.deciding import Draft
from consumers.http.problems import ProblemError
from consumers.submitting import compose
from ledger.errors import UnknownActionError
from ledger.intake import Delivery, Outcome
from ledger.rules.case import Case
from ledger.rules.choices import CHOICES
from ledger.rules.entry import Entry
from ledger.rules.events.decode import UnreadableError
from ledger.rules.events.times import stamp_rounded_up
from ledger.rules.events.types import Decision, Note, Provided
from ledger.writing.batch import Batch
from projections.case.packet import packet, provided_fields

_MOST_TRIES = 5


class Weighed(Struct):
    reading: Reading
    basis: tuple[int, int]
    """The numbers of the case's last record and of the contract."""
    recorded: list[Entry[Any]] = field(default_factory=list)
    """Not empty if the form has been recorded, with these answers."""
    earlier: list[Entry[Any]] = field(default_factory=list)
    """What it recorded with other answers, or else an identical record of a moment ago."""
    news: list[Entry[Any]] = field(default_factory=list)
    refusal: str | None = None
    look_again: bool = False
    deliveries: list[Delivery] = field(default_factory=list)
    """Empty unless all of them would be taken."""
    follows: list[Consequence] = field(default_factory=list)
    to_agree: str = ""
    """What the form must carry in `agreed`. Empty if it needs no confirmation."""


class _ChangedError(Exception):
    """The case is no longer as it was rehearsed. Raising this rolls the commit back."""


def record(decider: Decider, sent: Sent) -> int | None:
    """The number of the form's first record, now or from an earlier sending. None if it must be shown again."""
    for _ in range(_MOST_TRIES):
        weighed = weigh(decider, sent)
        if weighed.recorded:
            return weighed.recorded[0].n
        if not weighed.deliveries or weighed.to_agree not in ("", sent.agreed):
            return None
        with suppress(_ChangedError):
            return decider.ledger.write_locked(partial(_commit, sent.address["action"], weighed))
    return None


def _commit(action: str, weighed: Weighed, batch: Batch) -> int:
    if (batch.action(action).version, batch.contract_version.number) != weighed.basis:
        raise _ChangedError
    outcomes = batch.receive(weighed.deliveries)
    if any(each.refused for each in outcomes):
        raise _ChangedError
    return outcomes[0].n


def weigh(decider: Decider, sent: Sent) -> Weighed:
    """Records nothing."""
    return decider.ledger.rehearse(partial(_rehearse, decider, sent))


def _rehearse(decider: Decider, sent: Sent, batch: Batch) -> Weighed:
    action, version, now = batch.action(sent.address["action"]), batch.contract_version, batch.now
    case, seen = action.case, int(sent.address.get("seen", action.version))
    if not action.version:
        raise UnknownActionError(action.id, decider.ledger.store.name)
    weighed = Weighed(Reading(sent, now), (action.version, version.number), recorded_under(case, sent.answers_id))
    if case.erased:
        weighed.refusal = "this case is erased, and takes no more records"
    if weighed.recorded or case.erased:
        return weighed
    last_news = 0 if sent.choice == NOTE else news.last_news(case, version, now, seen, sent.by)
    weighed.earlier = recorded_under(case, sent.form_id)
    weighed.news = [each for each in news.since(case, seen) if each not in weighed.earlier] if last_news else []
    try:
        deliveries = _deliveries(decider, weighed.reading, case, batch)
    except UnreadableError as error:
        weighed.refusal = str(error)
        return weighed
    if deliveries:
        _try(weighed, deliveries, case, batch)
    is_routine = sent.choice in CHOICES and not CHOICES[sent.choice].resolves
    is_grave = any(each.grave for each in weighed.follows) or sent.choice not in (NOTE, INFORMATION)
    if last_news or weighed.earlier or (is_grave and not is_routine):
        weighed.to_agree = digest(sent.answers_id, last_news, [each.n for each in weighed.earlier], weighed.follows)
    return weighed


def _try(weighed: Weighed, deliveries: list[Delivery], case: Case, batch: Batch) -> None:
    version, now, sent = batch.contract_version, batch.now, weighed.reading.sent
    assert deliveries[0].event
    if not weighed.earlier and (twin := news.recent_twin(case, deliveries[0].event.data, now)):
        weighed.earlier = [twin]
    before, taken = packet(case, version, now, sent.by), list[Delivery]()
    for delivery in deliveries:
        assert delivery.event
        data, time = delivery.event.data, delivery.event.time or now
        is_match = isinstance(data, Decision) and sent.choice == FOUND and data.choice == "confirm_done"
        if is_match and case.judge(data, version, time, False).name == "nothing_to_decide":  # type: ignore[arg-type]
            continue  # The ledger knows this match already.
        (outcome,) = batch.receive([delivery])
        if outcome.refused:
            _refuse(weighed, outcome, case, batch)
            return
        taken.append(delivery)
    if not taken:
        weighed.refusal = "the ledger knows all of that already, so there is nothing to record"
    elif sent.choice != NOTE:
        weighed.follows = consequences(sent.choice, before, packet(case, version, now, sent.by))
    weighed.deliveries = taken


def _refuse(weighed: Weighed, outcome: Outcome, case: Case, batch: Batch) -> None:
    weighed.look_again = weighed.reading.sent.choice == FOUND and outcome.ruling in ("too_early", "stale")
    if not weighed.look_again:
        weighed.refusal = outcome.why
        return
    # The answer is cleared, so that sending the form again cannot pass for a new look.
    weighed.reading.typed = {name: text for name, text in weighed.reading.typed.items() if name != "found"}
    if outcome.ruling == "stale":
        error = f"The case has a record of {stamp_rounded_up(case.latest)}, after you looked. Look, and answer, again."
        weighed.reading.fail("looked", error)
    else:
        weighed.reading.fail(
            "looked", "You looked too early: an attempt could still arrive. Look, and answer, again once it counts."
        )


def _deliveries(decider: Decider, reading: Reading, case: Case, batch: Batch) -> list[Delivery]:
    """Empty while an error or a question is open."""
    sent, caller = reading.sent, decider.caller
    if sent.choice in (NOTE, INFORMATION):
        kind, data = _fact(reading, case)
        make = partial(compose, case.action, kind, via=VIA, principal=caller.principal, event_id=sent.event_id())
        return [make(data | {"actor": caller.actor})] if reading.is_settled else []
    drafts = _drafts(decider, reading, case, batch)
    deliveries = []
    for place, draft in enumerate(drafts if reading.is_settled else ()):
        # News is dealt with by `to_agree` and `_commit`. The minutes were spent once, however many decisions it takes.
        own = replace(draft, event_id=sent.event_id(place), data=draft.data | ({"minutes": None} if place else {}))
        deliveries.append(own.fitted_to(case, None if place else len(case.entries)).event(case.action))
    return deliveries


def _fact(reading: Reading, case: Case) -> tuple[str, dict[str, Any]]:
    if reading.sent.choice == NOTE:
        return Note.TYPE, {"text": reading.text("text", "Write the note first.")}
    if not (texts := reading.field_texts()):
        reading.fail("fields", "Fill in at least one field.")
    values, had = reading.field_values(texts, {}), provided_fields(case)
    for name in (name for name in values if name in had and had[name] != values[name]):
        doubt = f"“{name}” has been provided already, as {str(had[name])[:200]}. The case may have gone on with that."
        reading.ask(texts[name][0], had[name], doubt, {"replace": "Replace it with mine"})
    return Provided.TYPE, {"fields": values}


def _drafts(decider: Decider, reading: Reading, case: Case, batch: Batch) -> list[Draft]:
    sent = reading.sent
    step = case.known.plan.steps.get(sent.step or "main")
    if sent.choice in CHOICES and sent.choice != "compensate":
        return [read_draft(reading, decider, step.payload if step else None)]
    if step is None:
        raise ProblemError(404, "not_found", "this case has no such step")
    view = case.assess(batch.contract_version, batch.now)
    if sent.choice in (UNDO_EXTRA, "compensate"):
        return read_compensation(reading, decider, view, step)
    return read_found(reading, decider, view, step, case.latest)
