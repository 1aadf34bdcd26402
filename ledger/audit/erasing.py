"""Erases the bodies of closed actions and of callbacks, and records that it did."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial

from msgspec import Struct

from ledger import records
from ledger.application import RecoveryLedger
from ledger.callbacks import stored_callback
from ledger.errors import ConflictError, LedgerError, StoreError, UnknownActionError
from ledger.intake import Delivery
from ledger.records import DEAD_LETTERS, Record
from ledger.rules.claims import reference_claims, resource_use
from ledger.rules.entry import Ruling
from ledger.rules.erasure import judge_erasure
from ledger.rules.events.decode import action_id
from ledger.rules.events.times import micros
from ledger.rules.events.types import Erased
from ledger.rules.events.values import to_json
from ledger.store import callbacks_table, claims_tables, records_table
from ledger.store.base import Transaction
from ledger.writing.batch import Batch
from ledger.writing.turns import Pace

_MOST_A_TURN, _FIRST_TURN = 500, 100


class Erasure(Struct, frozen=True):
    action: str
    state: str
    reason: str
    records: int
    """How many lost their bodies, dead letters and callbacks included. It is 0 if the action had been erased before."""


def erase(ledger: RecoveryLedger, action: str, *, actor: str, why: str, principal: str = "") -> Erasure:
    """The bytes may lie in the database's files until `scrub` has run."""
    eraser = _Eraser(ledger, principal)

    def work(_: Sequence[str], batch: Batch) -> Erasure:
        if not action_id(action) or not (aggregate := batch.action(action)).version:
            raise UnknownActionError(action, ledger.store.name)
        if before := aggregate.case.erased:
            return Erasure(action, before.data.state, before.data.reason, 0)
        data = judge_erasure(aggregate.case, batch.contract_version, batch.now, actor, why, eraser.key)
        if isinstance(data, Ruling):
            raise LedgerError(f"{action!r} was not erased: {data.why}")
        return eraser.erase(batch, {action: data})[0]

    ledger.refresh_projections()
    # Not in a shared commit, where another thread's new record of the action would keep its body.
    return next(ledger.write_in_turns([action], work, Pace()))


def erase_closed_before(
    ledger: RecoveryLedger,
    candidates: Sequence[str],
    before: datetime,
    *,
    actor: str,
    why: str,
    principal: str = "",
    progress: Callable[[int], None] = lambda _: None,
) -> Iterator[Erasure]:
    """Erases in short turns. A candidate that has been reopened, closed anew or erased meanwhile is left alone."""
    eraser = _Eraser(ledger, principal)

    def turn(names: Sequence[str], batch: Batch) -> tuple[int, list[Erasure]]:
        batch.load(names)
        cases = [case for name in names if (case := batch.action(name).case).entries and not case.erased]
        judged_by = (batch.contract_version, batch.now, actor, why, eraser.key)
        rulings = {case.action: judge_erasure(case, *judged_by) for case in cases}
        due = {name: data for name, data in rulings.items() if isinstance(data, Erased) and data.closed < before}
        return len(names), eraser.erase(batch, due)

    for count, erasures in ledger.write_in_turns(candidates, turn, Pace(_MOST_A_TURN, _FIRST_TURN)):
        progress(count)
        yield from erasures


def callbacks_waiting_since(ledger: RecoveryLedger, before: datetime) -> list[str]:
    """The chains of the callbacks that came before this time, and that no step has got."""
    with ledger.store.reading() as tx:
        return callbacks_table.undelivered(tx, micros(before))


def erase_waiting_callbacks(
    ledger: RecoveryLedger, streams: Sequence[str], *, actor: str, why: str, principal: str = ""
) -> tuple[int, int]:
    """Returns how many callbacks were erased, and how many records. One that has been delivered since is left alone."""
    delivery = Delivery(to_json({"actor": actor, "why": why}), "erase", "cli", principal)

    def turn(names: Sequence[str], batch: Batch) -> tuple[int, int]:
        batch.load(names)
        kept = {name: stored_callback(batch.action(name)) for name in names}
        due = [name for name, each in kept.items() if each and each.state != callbacks_table.DELIVERED]
        stripped = _stripped(ledger, batch, due)
        batch.at_commit.append(lambda tx: records_table.overwrite(tx, stripped))
        batch.at_commit.append(partial(_forget_callbacks, due))
        for name in due:
            batch.action(name).record_own(Erased.TYPE, delivery, batch.basis, batch.now)
        return len(due), len(stripped)

    done = list(ledger.write_in_turns(streams, turn, Pace(_MOST_A_TURN, _FIRST_TURN)))
    return sum(callbacks for callbacks, _ in done), sum(count for _, count in done)


@dataclass
class _Eraser:
    ledger: RecoveryLedger
    principal: str
    _letters: dict[str, set[str]] = field(default_factory=dict)
    """A dead letter with another system's event type is kept in a stream of its own, even if it names an action."""
    _letters_read: int = 0

    @cached_property
    def key(self) -> bytes:
        with self.ledger.store.reading() as tx:
            return records_table.digest_key(tx) or b""

    def erase(self, batch: Batch, due: dict[str, Erased]) -> list[Erasure]:
        with batch.reading(self.ledger.store) as tx:
            last = tx.last_seq()
            for subject, stream in _letters_after(tx, self._letters_read):
                self._letters.setdefault(subject, set()).add(stream)
            self._letters_read = last
            callbacks = callbacks_table.naming(tx, due)
        owners = {stream: name for name in due for stream in (name, *sorted(self._letters.get(name, ())))}
        owners |= callbacks
        batch.load(owners)
        stripped, counts = _stripped(self.ledger, batch, owners), dict.fromkeys(due, 0)
        for record in stripped:
            counts[owners[record.header.action]] += 1
        batch.at_commit.append(partial(self._remove, owners, stripped, last))
        if callbacks:
            batch.at_commit.append(partial(_forget_callbacks, list(callbacks)))
        for stream, name in owners.items():
            delivery = Delivery(to_json(due[name]), "erase", "cli", self.principal)
            batch.action(stream).erase(due[name], delivery, batch.basis)
        batch.at_commit.append(partial(_keep_only_keyed_claims, batch, list(due)))
        return [Erasure(name, data.state, data.reason, counts[name]) for name, data in due.items()]

    def _remove(self, owners: dict[str, str], stripped: list[Record], letters_read: int, tx: Transaction) -> None:
        if any(subject in owners for subject, _ in _letters_after(tx, letters_read)):
            raise ConflictError("a new dead letter names it")
        if callbacks_table.naming(tx, owners).keys() - owners.keys():
            raise ConflictError("a new callback names it")
        records_table.overwrite(tx, stripped)
        self.ledger.projector.forget(tx, list(owners))


def _stripped(ledger: RecoveryLedger, batch: Batch, streams: Iterable[str]) -> list[Record]:
    with batch.reading(ledger.store) as tx:  # Not from the cache, which would hide a changed body.
        stored = [records.unpack(packed) for _, _, packed in records_table.whole_streams(tx, streams)]
    if any(record.body is None for record in stored) and not batch.is_locked:
        raise ConflictError("another process has erased it")
    return list(map(_without_body, stored))


def _forget_callbacks(streams: list[str], tx: Transaction) -> None:
    callbacks_table.replace(tx, streams, [])
    callbacks_table.mark_waiting(tx)


def _keep_only_keyed_claims(batch: Batch, names: list[str], tx: Transaction) -> None:
    cases, contract = [batch.action(name).case for name in names], batch.contract_version.contract
    claims_tables.replace_uses(tx, names, [use for case in cases if (use := resource_use(case))])
    claims_tables.replace_claims(tx, names, (each for case in cases for each in reference_claims(case, contract)))


def _letters_after(tx: Transaction, seq: int) -> Iterator[tuple[str, str]]:
    """The action that each names, and its stream."""
    for record in records_table.first_records(tx, DEAD_LETTERS, seq):
        with records.reading_body(record.header):
            subject = record.body and records.read_dead_letter(record.body)[0].subject
        if subject:
            yield subject, record.header.action


def _without_body(record: Record) -> Record:
    if records.body_digest(record.salt or b"", record.body or b"") != record.digest:
        problem = "its body does not match its digest, and erasing would hide that; run `rledger verify`"
        raise records.damage(record.header, problem)
    return records.stripped(record)


def scrub(ledger: RecoveryLedger) -> None:
    """Rewrites the database's files, in which deleted rows would otherwise linger."""
    try:
        ledger.store.scrub()
    except StoreError as error:
        raise LedgerError(
            f"the records are erased, but their bytes may remain in the database's files: {error}. "
            "Run the same command again to finish"
        ) from error
