"""Finds the step that a callback is about, and gives that step a readback. It runs under the write lock.

A callback that matches nothing waits, and every record that gives a step a name is checked against those that wait.
So a waiting callback never matches a stored step. When a record brings a match, it can only be in that record's action.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Protocol

from msgspec.structs import replace

from ledger.aggregate import Action
from ledger.basis import Basis
from ledger.callbacks import MATCHED, Matched, StoredCallback, callback_rows, stored_callback
from ledger.intake import DeadLetter, Delivery, Outcome, dead_letter
from ledger.records import OWN_SOURCE
from ledger.rules.callbacks import matching
from ledger.rules.callbacks.matching import Match
from ledger.rules.callbacks.names import names_asked, names_given
from ledger.rules.entry import DUPLICATE, RECORDED
from ledger.rules.events.decode import same_content
from ledger.rules.events.types import Callback, Event, FromCallback
from ledger.rules.events.values import to_json
from ledger.store import callbacks_table
from ledger.store.base import Transaction

FindSteps = Callable[[Transaction, Callback], Iterable[Match]]
"""Gives the stored steps that a callback names. Raises `ListsNotReadyError` if it cannot know them all."""

_MOST_MATCHES = 10  # Two are enough to know that a callback is ambiguous. This many are named, and held by a reversal.


class Actions(Protocol):
    """What this needs of its batch."""

    actions: dict[str, Action]
    basis: Basis

    def action(self, name: str) -> Action: ...

    def load(self, names: Iterable[str]) -> None: ...

    def take(self, content: Event | DeadLetter, delivery: Delivery) -> Outcome: ...


class Callbacks:
    """For one transaction. The tables lack what its batch has done so far, so that is kept here."""

    def __init__(self, tx: Transaction, batch: Actions, find_steps: FindSteps, *, some_wait: bool) -> None:
        self._tx, self._batch, self._find_steps, self._some_wait = tx, batch, find_steps, some_wait
        self._named: dict[str, set[str]] = {}  # By a name's digest, the actions that may have got it.
        self._waiting: dict[str, set[str]] = {}  # Likewise, the chains of the callbacks that have come to wait for it.
        self.changed: dict[str, Action] = {}
        """The chains that have got a record."""
        for action in batch.actions.values():
            self._note_names(action, len(action.pending_events))

    def receive(self, event: Event, delivery: Delivery) -> Outcome:
        callback, chain = event.data, self._batch.action(event.subject)
        assert type(callback) is Callback
        if chain.erased:
            return chain.answer_when_erased(callback)
        if first := stored_callback(chain):
            return self._repeat(first, delivery)
        matches = self._matches(callback)
        if matches and not any(each.step for each in matches):
            return self._batch.action(matches[0].action).answer_when_erased(callback)
        record = chain.keep_callback(event, delivery, self._batch.basis)
        self.changed[chain.id] = chain
        if matches:
            return self._conclude(StoredCallback(record, callback, event.time is not None, ()), matches)
        for name in names_asked(callback):
            self._waiting.setdefault(name, set()).add(chain.id)
        return Outcome(RECORDED, None, 1, None, matching.explain_waiting(callback), waits=chain.id)

    def deliver_waiting(self, action: Action, count: int) -> tuple[str, ...]:
        """Those that the action's last `count` records give a step to. Returns the chains that no longer wait."""
        names = self._note_names(action, count)
        streams = {stream for name in names for stream in self._waiting.get(name, ())}
        if self._some_wait:
            streams |= callbacks_table.waiting_for(self._tx, names)
        self._batch.load(streams)
        chains, delivered = map(self._batch.action, streams), list[str]()
        for chain in sorted(chains, key=_order_of_arrival):
            stored = stored_callback(chain)  # Only now, since delivering one callback may deliver another.
            if stored and not stored.matches and (matches := matching.matches_in([action.case], stored.data)):
                outcome = self._conclude(stored, matches[:_MOST_MATCHES])
                delivered += [] if outcome.waits else [chain.id, *outcome.delivered]
        return tuple(delivered)

    def write(self, tx: Transaction) -> None:
        """Call it before the commit."""
        if self.changed:
            rows = [row for chain in self.changed.values() for row in callback_rows(chain)]
            callbacks_table.replace(tx, list(self.changed), rows)
            if self._some_wait or self._waiting:
                callbacks_table.mark_waiting(tx)

    def _note_names(self, action: Action, count: int) -> set[str]:
        names = names_given(action.case, action.case.entries[-count:]) if count else set()
        for name in names:
            self._named.setdefault(name, set()).add(action.id)
        return names

    def _matches(self, callback: Callback) -> list[Match]:
        """The table only says where to look. The cases themselves say what matches."""
        stored = sorted(set(self._find_steps(self._tx, callback)), key=lambda each: (not each.step, each.action))
        erased = [each for each in stored if not each.step]
        actions = set(list(dict.fromkeys(each.action for each in stored if each.step))[:_MOST_MATCHES])
        actions.update(*(self._named.get(name, ()) for name in names_asked(callback)))
        self._batch.load(actions)
        cases = [self._batch.action(name).case for name in sorted(actions)]
        return matching.matches_in(cases, callback, erased)[:_MOST_MATCHES]

    def _conclude(self, stored: StoredCallback, matches: Sequence[Match]) -> Outcome:
        header, basis = stored.record.header, self._batch.basis
        chain = self.changed[header.action] = self._batch.action(header.action)
        note = Delivery(to_json(Matched(tuple(matches))), "ledger", header.via)
        chain.record_own(MATCHED, note, basis, basis.now)
        if len(matches) == 1:
            return self._deliver(stored, matches[0])
        why = matching.explain_ambiguity(stored.data, matches)
        if stored.data.result == "reversed":
            # Evidence that cannot be placed is like evidence that cannot be read: it halts even a stopped action.
            delivery = _delivery_of(stored, stored.record.body or b"")
            for action in dict.fromkeys(each.action for each in matches if each.step):
                self._batch.take(_halting(action, delivery, why), delivery)
        return Outcome(RECORDED, None, 1, None, why, waits=chain.id)

    def _deliver(self, stored: StoredCallback, match: Match) -> Outcome:
        header = stored.record.header
        step = self._batch.action(match.action).case.known.plan.steps[match.step or ""]
        data = matching.as_readback(stored.data, step, FromCallback(source=header.source, id=header.id))
        why, time = matching.explain_second_reference(stored.data, step), header.time if stored.timed else None
        envelope = {"id": header.action, "source": OWN_SOURCE, "type": data.TYPE, "subject": match.action}
        body = to_json(envelope | ({"time": time} if time else {}) | {"data": data})
        event = Event(id=header.action, source=OWN_SOURCE, subject=match.action, time=time, data=data)
        return replace(self._batch.take(event, _delivery_of(stored, body)), why=why)

    def _repeat(self, first: StoredCallback, delivery: Delivery) -> Outcome:
        header, is_delivered = first.record.header, len(first.matches) == 1
        action = self._batch.action(first.matches[0].action) if is_delivered else None
        if not same_content(first.record.body or b"", delivery.body):
            why = f"the ID {header.id!r} of {header.source!r} came before with other content, in a callback"
            return self._batch.take(_halting(action.id if action else None, delivery, why), delivery)
        if action and (readback := action.records_by_id.get((OWN_SOURCE, header.action))):
            return Outcome(DUPLICATE, action.id, readback.header.n, action.case.span.verdict, first=RECORDED)
        why = matching.explain_ambiguity(first.data, first.matches) if first.matches else ""
        why = why or matching.explain_waiting(first.data)
        return Outcome(DUPLICATE, None, 1, None, why, first=RECORDED, waits=header.action)


def _delivery_of(stored: StoredCallback, body: bytes) -> Delivery:
    header = stored.record.header
    return Delivery(body, header.origin, header.via, header.principal, time=header.time)


def _halting(action: str | None, delivery: Delivery, why: str) -> DeadLetter:
    dead = dead_letter(delivery, why)
    return DeadLetter(replace(dead.letter, subject=action), dead.kept, action)


def _order_of_arrival(chain: Action) -> tuple[datetime, str]:
    return next(iter(chain.records_by_id.values())).header.received, chain.id
