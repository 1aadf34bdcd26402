"""What the ledger answered when it made a record, worked out again from the records before it."""

from msgspec.structs import asdict

from consumers.submitting import answer
from ledger.aggregate import Action, outcome_of
from ledger.application import RecoveryLedger
from ledger.audit.lines import fields_of
from ledger.intake import KAFKA, Outcome
from ledger.mapper import read_entry
from ledger.records import Record, is_erasure
from ledger.rules.entry import DEAD_LETTER
from ledger.rules.events.types import Unreadable
from ledger.rules.events.values import to_json
from ledger.writing.cache import ActionCache


def message_value(record: Record, outcome: Outcome) -> bytes:
    """The record as an export has it, and the answer to it."""
    return to_json(asdict(answer(outcome)) | fields_of(record))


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
