"""Reads the events topic into the store. Each turn's records and their offsets are one transaction."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial

from kafka.consumer.fetcher import ConsumerRecord

from consumers.kafka import positions
from consumers.kafka.client.outages import UNAVAILABLE, Interval, Outages, log
from consumers.kafka.client.topics import Topic, Topics
from consumers.kafka.member import Member
from consumers.kafka.messages import delivery_of
from consumers.kafka.relay.loop import Relay
from ledger.aggregate import Action
from ledger.application import RecoveryLedger
from ledger.errors import LedgerError
from ledger.intake import KAFKA, Counts, Delivery, Outcome
from ledger.rules.entry import DEAD_LETTER
from ledger.store.base import Transaction
from ledger.writing.batch import Batch


class RelayStuckError(LedgerError):
    """Every event is recorded, but the ledger topic lacks records and waiting will not help."""


class _OvertakenError(Exception):
    """Another member got there first, around a rebalance; or the store was set back."""


class Consumption:
    def __init__(
        self, ledger: RecoveryLedger, topics: Topics, member: Member, relay: Relay | None, *, accept_loss: bool = False
    ) -> None:
        self.counts = Counts()
        self._ledger, self._topics, self._member, self._relay = ledger, topics, member, relay
        self._accept_loss = accept_loss
        self._topic = topics.get(topics.cluster.topic)
        self._outages = Outages("consumer")
        self._idle_checks, self._reports = Interval(2), Interval(10)
        self._reported = Counts()

    def run(self, stopped: Callable[[], bool], *, until_idle: bool = False) -> bool:
        """Returns whether it ended because all was done."""
        if self._relay:
            self._relay.run_or_back_off(self._relay.start)  # First, as it may have to place a restore hold.
        while not stopped():
            with self._outages.waited_out():
                more = self._step()
                if until_idle and not more and self._is_done():
                    return True
        return False

    def _step(self) -> bool:
        """Returns whether more is sure to come."""
        member = self._member
        try:
            messages, reached = member.poll()
            if member.partitions is None:
                if self._idle_checks.is_due():
                    self._topics.get(self._topic.name)  # Raises if the broker is down, which a poll does not.
                return True
            if member.offsets is None:
                self._seek()
            elif reached:
                self._record(messages, reached)
            elif self._idle_checks.is_due():
                self._check_while_idle()
        except LedgerError:
            member.pause()  # What was fetched is dropped, and fetched again from where the store stands.
            raise
        self._report()
        # One member is enough to relay. It is the one with partition 0, which the group always assigns to someone.
        if self._relay and 0 in member.partitions:
            self._relay.run_or_back_off(self._relay.advance)
        return member.offsets is None or (bool(reached) and member.has_more())

    def _seek(self) -> None:
        self._topic = self._topics.get(self._topic.name)
        offsets, losses = self._ledger.write_locked(partial(self._reconcile, self._topics.offset_ranges(self._topic)))
        self.counts.add(losses)
        self._member.resume_from(offsets)
        self._member.commit()
        self._outages.end()
        log.info("reading", extra={"topic": self._topic.name, "offsets": self._member.offsets})

    def _reconcile(self, spans: dict[int, range], batch: Batch) -> tuple[dict[int, int], list[Outcome]]:
        """Moves any stored offset that the topic no longer has to the start of its partition."""
        topic, before = self._topic, positions.consumed(batch.tx, self._topic.name)
        if before.offsets and before.topic_id != topic.id:
            log.warning("topic_replaced", extra={"topic": topic.name, "read_in_old_topic": before.offsets})
        offsets, losses = positions.offsets_in(batch.tx, topic), []
        for partition in self._member.partitions or ():
            offset, first = offsets.setdefault(partition, 0), spans.get(partition, range(0)).start
            if offset < first:
                losses.append(self._loss(topic, partition, range(offset, first)))
                offsets[partition] = first
            elif offset > first and partition in self._member.out_of_range:
                # The broker lost its last messages, and new ones may reuse their offsets. Reading all again is safe.
                log.warning("partition_truncated", extra={"topic": topic.name, "partition": partition, "read": offset})
                offsets[partition] = first
        positions.mark_consumed(batch.tx, topic, offsets)
        return offsets, batch.receive(losses)

    def _loss(self, topic: Topic, partition: int, lost: range) -> Delivery:
        problem = (
            f"offsets {lost.start} to {lost[-1]} of {topic.name}[{partition}] were deleted before this store read them"
        )
        log.error(
            "offsets_lost", extra={"topic": topic.name, "partition": partition, "first": lost.start, "last": lost[-1]}
        )
        if not self._accept_loss:
            raise LedgerError(f"{problem}; restore or ingest what they held, then run `consume --accept-loss` once")
        return Delivery(
            f"{problem} ({topic.id})".encode(), f"{topic.name}[{partition}]@{lost.start}", KAFKA, problem=problem
        )

    def _record(self, messages: Sequence[ConsumerRecord], reached: dict[int, int]) -> None:
        member, events, outcomes = self._member, list[Action.Event](), list[Outcome]()
        # Kafka fetches by name. If the topic was deleted and made again, these messages are from a wrong offset.
        if not self._is_same_topic():
            member.pause()
            return
        deliveries = list(map(delivery_of, messages))
        stored = dict(member.offsets or {})

        def offsets_after(places: range) -> dict[int, int]:
            if places.stop == len(messages):
                return reached
            return {message.partition: message.offset + 1 for message in messages[places.start : places.stop]}

        def move_offsets(places: range, batch: Batch) -> None:
            batch.at_commit.append(partial(self._move_offsets, dict(stored), offsets_after(places)))

        try:
            if not messages:  # Only transaction markers or aborted messages were passed.
                self._ledger.write(partial(move_offsets, range(0)))
            for turn, batch in self._ledger.record_in_turns(deliveries, move_offsets):
                stored |= offsets_after(range(len(outcomes), len(outcomes) + len(turn)))
                self._note(deliveries[len(outcomes) : len(outcomes) + len(turn)], turn)
                events += batch.events
                outcomes += turn
        except _OvertakenError:
            member.pause()
            return
        member.offsets = stored | reached
        member.commit()
        if self._relay:
            self._relay.remember(events, outcomes)

    def _move_offsets(self, starts: dict[int, int], reached: dict[int, int], tx: Transaction) -> None:
        """It runs under the write lock, and leaves other partitions as they are. So members never conflict here."""
        stored = positions.offsets_in(tx, self._topic)
        if any(stored.get(partition) != starts[partition] for partition in reached):
            raise _OvertakenError
        positions.mark_consumed(tx, self._topic, stored | reached)

    def _note(self, deliveries: Sequence[Delivery], outcomes: list[Outcome]) -> None:
        self.counts.add(outcomes)
        for delivery, outcome in zip(deliveries, outcomes, strict=True):
            if outcome.ruling == DEAD_LETTER:
                log.warning("dead_letter", extra={"origin": delivery.origin, "holds": outcome.action})

    def _check_while_idle(self) -> None:
        """While no message comes, nothing else would notice a new topic or a store that was set back."""
        with self._ledger.store.reading() as tx:
            stored = positions.offsets_in(tx, self._topic)
        if self._is_same_topic() and (self._member.offsets or {}).items() <= stored.items():
            self._member.commit()
        else:
            self._member.pause()

    def _is_same_topic(self) -> bool:
        return self._topics.get(self._topic.name).id == self._topic.id

    def _is_done(self) -> bool:
        topic = self._topics.get(self._topic.name)
        ends = self._topics.ends(topic)
        with self._ledger.store.reading() as tx:
            if positions.offsets_in(tx, topic) != ends:
                return False
        return self._member.commit(wait=True) and self._is_relayed()

    def _is_relayed(self) -> bool:
        try:
            return self._relay is None or self._relay.finish()
        except UNAVAILABLE:
            raise
        except LedgerError as error:
            raise RelayStuckError(f"the events are recorded, but the relay is stuck: {error}") from error

    def _report(self) -> None:
        if self.counts != self._reported and self._reports.is_due():
            self._reported = copy(self.counts)
            log.info("consumed", extra={"counts": self.counts, "offsets": self._member.offsets})
