"""The process that does one job: it reads a statement, and previews or records it as `rledger reconcile` does."""

import pickle
import sys
from contextlib import closing, suppress
from datetime import timedelta
from itertools import groupby, islice
from operator import attrgetter

from msgspec import msgpack
from msgspec.structs import replace

from consumers.console.statements.jobs import Job, Layout, Outcome, Report
from consumers.reconciling import recording
from consumers.reconciling.results import Reconciliation
from consumers.reconciling.survey import Survey
from consumers.reconciling.wording import items_csv, what_follows
from consumers.statements.camt.columns import COLUMNS
from consumers.statements.read import columns_of, read_statement
from ledger.application import RecoveryLedger, system_clock
from ledger.rules.statements.rows import StatementError
from projections.opening import open_ledger
from projections.queries import steps
from projections.tables.reading import reading_tables

Change = tuple[str | None, str | None, str, bool]

_MOST_OF_AN_OUTCOME = 25
_SAMPLE, _LATELY = 20, timedelta(days=100)
_LONGEST_NAME, _MOST_NAMES = 200, 100


def work(ledger: RecoveryLedger, job: Job) -> Report:
    layout = Layout()
    try:
        columns = columns_of(job.data, job.file, job.options)
        layout = Layout(_offered(columns or list(COLUMNS)), not columns, _payload_fields(ledger, job.destination))
        if job.claim is None:
            return Report(layout)
        statement = read_statement(job.data, job.file, job.options)
        survey = Survey(ledger, statement, job.destination, job.options, job.claim, job.actor)
        survey.run()
    except StatementError as error:
        return Report(layout, refusal=str(error))
    recording.rehearse(survey, job.principal)
    result = survey.result(dry_run=True)
    if job.previewed is not None and _changes(result) <= msgpack.decode(job.previewed, type=set[Change]):
        recording.record(survey, job.principal)
        result = survey.result(dry_run=False)
    return Report(layout, _outcome(result))


def _changes(result: Reconciliation) -> set[Change]:
    """All that recording would do. A step that becomes ready counts twice, so that ceasing to be ready is no news."""
    new = [item for item in result.items if item.recorded]
    return {(item.action, item.step, item.outcome, ready) for item in new for ready in (False, item.ready)}


def _outcome(result: Reconciliation) -> Outcome:
    first = [
        item
        for _, same in groupby(result.items, attrgetter("outcome"))
        for item in sorted(same, key=lambda item: (not item.ready, not item.note))[:_MOST_OF_AN_OUTCOME]
    ]
    follows, csv = list(what_follows(result)), items_csv(result).encode()
    return Outcome(replace(result, items=first), follows, csv, msgpack.encode(_changes(result)))


def _payload_fields(ledger: RecoveryLedger, destination: str) -> list[str]:
    """Those of a few recent steps, as suggestions."""
    now, fields = ledger.clock(), set[str]()
    with reading_tables(ledger) as tx:
        sample = list(islice(steps.steps_to_account_for(tx, destination, now - _LATELY, now), _SAMPLE))
    for action, name in sample:
        with suppress(KeyError):
            fields.update(ledger.case(action).known.plan.steps[name].payload)
    return _offered(sorted(fields))


def _offered(names: list[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if len(name) <= _LONGEST_NAME][:_MOST_NAMES]


if __name__ == "__main__":
    given: Job = pickle.load(sys.stdin.buffer)
    with closing(open_ledger(given.location, clock=lambda: system_clock() + given.clock_offset)) as opened:
        pickle.dump(work(opened, given), sys.stdout.buffer)
