"""What the ledger answered when it made a record, worked out again from the records before it."""

from datetime import datetime

from msgspec import Struct

from consumers.submitting import answer
from ledger.aggregate import Action, outcome_of
from ledger.application import RecoveryLedger
from ledger.audit.lines import as_text
from ledger.intake import KAFKA, Outcome
from ledger.mapper import read_entry
from ledger.records import Record, is_erasure
from ledger.rules.entry import DEAD_LETTER
from ledger.rules.events.types import Unreadable
from ledger.rules.events.values import Fields, to_json
from ledger.rules.verdict import PublicVerdict
from ledger.writing.cache import ActionCache


class _Value(Struct, omit_defaults=True, gc=False):
    """The members of an `Answer`, and then the rest of an `ExportLine`. Merging those two is several times as slow."""

    ruling: str
    action: str
    n: int
    why: str | None
    first: str | None
    verdict: PublicVerdict | None
    key: str | None
    payload: Fields | None
    expires: datetime | None
    format: int
    seq: int
    source: str
    id: str
    type: str
    time: datetime
    body: str | None = None
    body_base64: bytes | None = None
    header: str = ""
    salt: str | None = None
    digest: str = ""
    hash: str = ""


def message_value(record: Record, outcome: Outcome) -> bytes:
    """The record as an export has it, and the answer to it."""
    header, said, text = record.header, answer(outcome), as_text(record.body)
    value = _Value(
        header.ruling,
        header.action,
        header.n,
        said.why,
        said.first,
        said.verdict,
        said.key,
        said.payload,
        said.expires,
        header.format,
        header.seq,
        header.source,
        header.id,
        header.type,
        header.time,
        text,
        record.body if text is None else None,
        record.header_bytes.decode(),
        None if record.salt is None else record.salt.hex(),
        record.digest.hex(),
        record.hash.hex(),
    )
    return to_json(value)


class OutcomeReplay:
    """Keeps its own cases, each as of the last record that it was asked about, so that none is folded twice."""

    def __init__(self, ledger: RecoveryLedger) -> None:
        self._ledger, self._cache = ledger, ActionCache()

    def outcome(self, record: Record) -> Outcome:
        header = record.header
        entry = read_entry(record, self._ledger.contract_version)
        if entry is None:  # The record is in one of the ledger's own streams, or has been erased.
            self._cache.take([header.action])
            return Outcome(header.ruling, header.action, header.n, None)
        action, data = self._before(record), entry.data
        case = action.case
        why = case.why_refused(entry, header.via == KAFKA) if entry.refused else ""
        action.replay([record], [entry])
        self._cache.put([action])
        if isinstance(data, Unreadable):
            return Outcome(DEAD_LETTER, action.id, header.n, case.span.verdict, data.error)
        return outcome_of(action, header, why)

    def _before(self, record: Record) -> Action:
        header = record.header
        action = self._cache.take([header.action]).get(header.action)
        if action is None or action.version >= header.n or is_erasure(header):
            action = Action.blank(header.action, header.received)
        if action.version < header.n - 1:
            for event in self._ledger.events.get(header.action, gt=action.version, lte=header.n - 1):
                assert isinstance(event, Action.Event)
                event.mutate(action)
        return action
