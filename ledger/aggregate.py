"""The `Action` aggregate: one chain of records, the case that they fold into, and the commands that add to it."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from itertools import count
from operator import attrgetter
from typing import Any, ClassVar

import msgspec
from eventsourcing.domain import BaseAggregate, CanInitAggregate, CanMutateAggregate

from ledger import records
from ledger.basis import Basis, Release
from ledger.intake import KAFKA, DeadLetter, Delivery, Outcome, Permit
from ledger.records import OWN_SOURCE, Header, Record
from ledger.rules.assessment.controls import answers_relied_on
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import DEAD_LETTER, DUPLICATE, NOT_REFUSALS, RECORDED, Entry, Ruling
from ledger.rules.erasure import ruling_after
from ledger.rules.events import types as events
from ledger.rules.events.decode import same_content
from ledger.rules.events.formats import FORMAT
from ledger.rules.events.types import Data, Decision, Erased, Own, Requested, Rerun, Restored, Unreadable
from ledger.rules.events.values import to_json
from ledger.rules.reasons import RESOURCE_BUSY
from ledger.rules.refusals import DROPPED_AGAIN, RESTORED
from ledger.rules.state.reruns import is_unrecorded_change, record_with_payload, stated_in

_RECORDED = Ruling(RECORDED)
_places = count(1)
_BYTES_A_RECORD, _BYTES_A_BYTE = 3_000, 4  # Of memory, once folded.
_ANSWERED_AT_ONCE = ("guard", "http")  # On any other channel, a request's record is its only answer.


class ReusedIdError(Exception):
    """An event has the ID of an earlier one, and other content. It is to be kept as a dead letter."""


class Action(BaseAggregate[str]):
    """A command judges, folds, and leaves an event pending. Its answer counts only once that event has been saved.

    A stream of the ledger's own, whose ID starts with $, is also an `Action`. Its case stays empty.
    """

    # Stored rows name these topics, so that moving this file never breaks a store.
    TOPIC = "rledger:action"

    class Event(msgspec.Struct, CanMutateAggregate[str], frozen=True, dict=True):
        originator_id: str
        originator_version: int
        timestamp: datetime
        record: Record
        entry: Entry[Any] | None
        basis: Basis | None = None
        """This and `place` are set on a pending event only."""
        place: int = 0
        """Orders the events of several actions as their commands came."""

        def apply(self, aggregate: Action) -> None:
            aggregate.remember(self.record)
            if self.entry is not None:
                aggregate.case.add(self.entry)

    class Opened(Event, CanInitAggregate[str], frozen=True):
        TOPIC: ClassVar[str] = "rledger:opened"

        def mutate(self, aggregate: Any) -> Any:
            # Any event can be an action's first, so a command may have been given to a blank one. The library's own
            # `mutate` allows only for making the aggregate here.
            return CanMutateAggregate.mutate(self, aggregate or Action.blank(self.originator_id, self.timestamp))

    class Recorded(Event, frozen=True):
        TOPIC: ClassVar[str] = "rledger:recorded"

    def __init__(self) -> None:
        self.case = Case(self.id)
        self.last_sealed: Record | None = None
        self.records_by_id: dict[tuple[str, str], Record] = {}  # By `source` and `id`, to find repeats.
        self.weight = weight_of(1, 0)  # Roughly the bytes of memory that it takes.
        self.erased = False

    @classmethod
    def blank(cls, action: str, time: datetime) -> Action:
        """An action that has no record yet, and so is at version 0."""
        blank = cls.__new__(cls)
        blank.__base_init__(action, 0, time)  # The library has no public way to make an aggregate without an event.
        cls.__init__(blank)
        return blank

    @property
    def has_lost_events(self) -> bool:
        """Whether a save has collected its pending events, and then failed."""
        return self.version - len(self.pending_events) != (self.last_sealed.header.n if self.last_sealed else 0)

    def report(self, fact: events.Event, delivery: Delivery, basis: Basis) -> Outcome:
        """Records something that has happened. A fact is never refused."""
        assert type(fact.data) not in events.REQUESTS
        earlier = self._earlier_answer(fact, delivery, basis)
        return earlier or self._record(fact, delivery, basis, time_of(fact, delivery, basis))

    def request_permit(self, request: events.Event, delivery: Delivery, basis: Basis) -> Outcome:
        assert type(request.data) is Requested
        if earlier := self._earlier_answer(request, delivery, basis):
            return earlier
        if request.data.payload is not None:
            self._note_if_changed(stated_in(self.case.known, request.data), request, delivery, basis)
        if basis.hold.last_release and basis.contract_version.contract.has_ask_first:
            self._note_if_restored(request.data, basis.hold.last_release, time_of(request, delivery, basis), basis)
        return self._judge(request, request.data, delivery, basis, RESTORED if basis.hold.refuses(delivery) else None)

    def decide(self, decision: events.Event, delivery: Delivery, basis: Basis) -> Outcome:
        assert type(decision.data) is Decision
        earlier = self._earlier_answer(decision, delivery, basis)
        return earlier or self._judge(decision, decision.data, delivery, basis, None)

    def learn(self, news: Own, basis: Basis, time: datetime) -> None:
        """Records what the ledger has found about other actions. `time` is that of the event which led to it."""
        delivery = Delivery(to_json(news), "ledger", "ledger")
        if self.case.entries and (span := self.case.standing(basis.contract_version, basis.now).span).verdict.closed:
            basis = msgspec.structs.replace(
                basis, contract_version=span.contract_version
            )  # A newer one could reopen it.
        self.record_own(news.TYPE, delivery, basis, min(max(time, self.case.latest), basis.now), news)

    def keep_dead_letter(self, dead: DeadLetter, delivery: Delivery, basis: Basis) -> Outcome:
        letter = dead.letter
        if self.erased:
            return self.answer_when_erased(letter)
        record = self.records_by_id.get((OWN_SOURCE, letter.sha256))
        if record is None:
            header = self._header(delivery, basis, OWN_SOURCE, letter.sha256, Unreadable.TYPE, basis.now)
            body = records.dead_letter_body(letter, dead.kept)
            record = self._trigger(header, body, basis, letter if dead.halts else None)
        verdict = self.case.span.verdict if dead.halts else None
        return Outcome(DEAD_LETTER, dead.halts, record.header.n, verdict, letter.error)

    def keep_callback(self, callback: events.Event, delivery: Delivery, basis: Basis) -> Record:
        """Begins the callback's own chain."""
        time = time_of(callback, delivery, basis)
        header = self._header(delivery, basis, callback.source, callback.id, callback.data.TYPE, time)
        return self._trigger(header, delivery.body, basis, None)

    def record_own(
        self, kind: str, delivery: Delivery, basis: Basis, time: datetime, data: Data | None = None
    ) -> Record:
        """Records something that the ledger itself did."""
        header = self._header(delivery, basis, OWN_SOURCE, str(self.version + 1), kind, time)
        return self._trigger(header, delivery.body, basis, data)

    def erase(self, data: Erased, delivery: Delivery, basis: Basis) -> None:
        """Records the erasure. The transaction that saves it must also remove the earlier records' bodies."""
        self.record_own(Erased.TYPE, delivery, basis, basis.now, None if self.id.startswith("$") else data)

    def answer_when_erased(self, data: Data) -> Outcome:
        ruling = ruling_after(data)
        if not self.case.erased:  # An erased dead letter or callback that came again.
            return Outcome(ruling.name, None, 0, None, DROPPED_AGAIN.why)
        return Outcome(ruling.name, self.id, 0, self.case.span.verdict, ruling.why)

    def replay(self, stored: Sequence[Record], entries: Sequence[Entry[Any]]) -> None:
        """Folds its next stored records, given the entries of those that have one. It is quicker than `mutate`."""
        for record in stored:
            self.remember(record)
        if self.case.entries:
            for entry in entries:
                self.case.add(entry)
        elif entries:
            self.case.add_history(entries)
        self.version = stored[-1].header.n

    def remember(self, record: Record) -> None:
        """All of folding a record but what its entry does to the case."""
        header, body = record.header, record.body or b""
        if header.type == Erased.TYPE:
            # This is also how a process that has the action in its cache learns of another's erasure.
            self.erased, self.records_by_id, self.weight = True, {}, 0
        if header.seq:
            self.last_sealed = record
        self.records_by_id[header.source, header.id] = record
        self.weight += _BYTES_A_RECORD + _BYTES_A_BYTE * len(body)
        if len(body) > 1_000:  # Many small JSON values: each takes over 100 bytes once it is decoded.
            self.weight += 120 * body.count(b",")

    def seal(self, record: Record, seq: int) -> None:
        """Chains one of its pending records. They must be sealed in their order."""
        records.seal(record, seq, self.last_sealed.hash if self.last_sealed else records.NO_HASH)
        self.last_sealed = record

    def _note_if_changed(self, rerun: Rerun, request: events.Event, delivery: Delivery, basis: Basis) -> None:
        """A refused request changes no verdict. So another intent in it gets a record of its own, which does."""
        if is_unrecorded_change(self.case.known, rerun, basis.contract_version.contract):
            envelope = {"id": str(self.version + 1), "source": OWN_SOURCE, "type": rerun.TYPE, "subject": self.id}
            body = to_json(envelope | {"data": rerun})
            own = Delivery(body, delivery.origin, delivery.via, delivery.principal)
            self.record_own(rerun.TYPE, own, basis, time_of(request, delivery, basis), rerun)

    def _note_if_restored(self, request: Requested, release: Release, time: datetime, basis: Basis) -> None:
        """An `absent` in a backup says nothing of the attempt that it let go, which the store may have forgotten."""
        known, version = self.case.known, basis.contract_version
        if (step := known.plan.steps.get(request.step)) is None:
            return
        answers = answers_relied_on(known, version.contract, step)
        if not answers or self.case.assess(version, time).verdict_of(step).next != "attempt":
            return
        for answer in sorted(answers, key=attrgetter("n"), reverse=True):
            if release.came_after(self.records_by_id[answer.source, answer.id].header.seq, answer.own_time):
                self.learn(Restored(after=answer.n), basis, time)
                return

    def _earlier_answer(self, event: events.Event, delivery: Delivery, basis: Basis) -> Outcome | None:
        """The answer to an event that is not to be recorded. Raises `ReusedIdError`."""
        if self.erased:
            return self.answer_when_erased(event.data)
        if first := self.records_by_id.get((event.source, event.id)):
            header = first.header
            if delivery.skip_if_stored or same_content(first.body or b"", delivery.body):
                return Outcome(DUPLICATE, self.id, header.n, self.case.span.verdict, first=header.ruling)
            raise ReusedIdError(
                f"the ID {header.id!r} of {header.source!r} came before with other content, in record {header.n}"
            )
        # A repeated rerun is found by its content. An ID derived from the payload would be simpler, but IDs survive an
        # erasure, and the payload could be guessed from it.
        if type(event.data) is not Rerun or not (n := record_with_payload(self.case.known, event.data)):
            return None
        if is_unrecorded_change(self.case.known, event.data, basis.contract_version.contract):
            return None
        return Outcome(DUPLICATE, self.id, n, self.case.span.verdict, first=RECORDED)

    def _judge(
        self, event: events.Event, data: Requested | Decision, delivery: Delivery, basis: Basis, refusal: Ruling | None
    ) -> Outcome:
        case, time = self.case, time_of(event, delivery, basis)
        ruling = refusal or case.judge(data, basis.contract_version, time, delivery.via == KAFKA)
        if ruling.name == RESOURCE_BUSY.code == case.entries[-1].ruling and delivery.via in _ANSWERED_AT_ONCE:
            # A worker may ask again and again while it waits. One record of that is enough.
            verdict = case.standing(basis.contract_version, time).span.verdict
            return Outcome(ruling.name, self.id, self.version, verdict, ruling.why)
        return self._record(event, delivery, basis, time, case.latest if case.latest > time else None, ruling)

    def _record(
        self,
        event: events.Event,
        delivery: Delivery,
        basis: Basis,
        time: datetime,
        judged: datetime | None = None,
        ruling: Ruling = _RECORDED,
    ) -> Outcome:
        header = self._header(delivery, basis, event.source, event.id, event.data.TYPE, time, judged, ruling)
        self._trigger(header, delivery.body, basis, event.data, event.time is not None)
        return outcome_of(self, header, ruling.why)

    def _header(
        self,
        delivery: Delivery,
        basis: Basis,
        source: str,
        event_id: str,
        kind: str,
        time: datetime,
        judged: datetime | None = None,
        ruling: Ruling = _RECORDED,
    ) -> Header:
        return Header(
            format=FORMAT,
            seq=0,
            action=self.case.action,
            n=self.version + 1,
            source=source,
            id=event_id,
            type=kind,
            time=time,
            judged=judged,
            received=basis.now,
            via=delivery.via,
            origin=delivery.origin,
            principal=delivery.principal,
            contract=basis.contract_version.number,
            ruling=ruling.name,
            covers=ruling.covers,
        )

    def _trigger(self, header: Header, body: bytes, basis: Basis, data: Data | None, timed: bool = False) -> Record:
        record = records.unsealed(header, body)
        entry = None if data is None else entry_of(header, data, timed, basis.contract_version)
        kind = Action.Opened if header.n == 1 else Action.Recorded
        self.trigger_event(kind, timestamp=basis.now, record=record, entry=entry, basis=basis, place=next(_places))
        return record


def time_of(event: events.Event, delivery: Delivery, basis: Basis) -> datetime:
    stated = event.time or delivery.time
    return stated if stated and stated < basis.now else basis.now


def outcome_of(action: Action, header: Header, why: str) -> Outcome:
    """The answer to the event that the action has just folded. `why` is a refusal's wording, which is not stored."""
    case = action.case
    entry = case.entries[-1]
    if entry.ruling not in NOT_REFUSALS:
        verdict = case.standing(entry.contract_version, header.time).span.verdict
        return Outcome(header.ruling, header.action, header.n, verdict, why)
    permit = _permit(case, header, entry.data) if type(entry.data) is Requested else None
    return Outcome(header.ruling, header.action, header.n, case.span.verdict, permit=permit)


def _permit(case: Case, header: Header, request: Requested) -> Permit:
    evidence = case.known.plan.steps[request.step].evidence
    assert evidence and header.covers.lease
    facts = evidence.by_name[request.attempt]
    return Permit(facts.key or "", facts.payload or {}, facts.begun + header.covers.lease)


def weight_of(count: int, size: int) -> int:
    """Roughly the memory that this many records, of this size in all, take once they are folded."""
    return _BYTES_A_RECORD * count + _BYTES_A_BYTE * size


def topic_of(header: Header) -> str:
    return Action.Opened.TOPIC if header.n == 1 else Action.Recorded.TOPIC


def entry_of(header: Header, data: Data, timed: bool, version: ContractVersion) -> Entry[Any]:
    return Entry(
        format=header.format,
        n=header.n,
        source=header.source,
        id=header.id,
        data=data,
        time=header.judged or header.time,
        own_time=header.time,
        timed=timed,
        contract_version=version,
        ruling=header.ruling,
        covers=header.covers,
    )
