"""`rledger status`."""

from typing import Any

import click

from cli.kafka_settings import cluster_of
from cli.output.evidence import warn_of_waiting_reversals
from cli.output.terminal import Failure, plain, print_json, print_table
from cli.settings import Settings, json_option, pass_settings
from ledger import restore_hold
from ledger.application import RecoveryLedger
from ledger.errors import LedgerError
from ledger.store import callbacks_table
from projections.queries.lists import totals
from projections.tables.reading import reading_tables


@click.command()
@json_option
@pass_settings
def status(settings: Settings, as_json: bool) -> None:
    """The store's format and counts; with --kafka, each partition's lag and the relay's backlog.

    The exit status is 1 if the store or Kafka does not answer, or if Kafka has deleted events that were never read.
    """
    ledger = settings.open()
    report, problem = _of_store(ledger) | {"relay_backlog": None, "partitions": None}, None
    if settings.kafka or settings.kafka_config:
        from consumers.kafka.status import lag_and_backlog

        try:
            report["partitions"], report["relay_backlog"] = lag_and_backlog(ledger, cluster_of(settings))
        except LedgerError as error:
            problem = str(error)
    if lost := sum(each.lost for each in report["partitions"] or ()):
        problem = f"{lost:,} offsets of {settings.topic} were deleted before this store read them"
    if as_json:
        print_json(report)
    else:
        _print(report)
        warn_of_waiting_reversals(report["reversals_waiting"] or 0)
    if problem:
        raise Failure(problem)


def _of_store(ledger: RecoveryLedger) -> dict[str, Any]:
    contract = ledger.contract_version().number
    with reading_tables(ledger) as tx:
        marks, records, counts = tx.marks(), tx.last_seq(), totals(tx)
        callbacks, reversals = callbacks_table.count_undelivered(tx), callbacks_table.count_reversals(tx)
    return {
        "store": ledger.store.name,
        "format": int(marks["format"]),
        "contract": contract,
        "records": records,
        "actions": counts["actions"],
        "open_actions": counts["open_actions"],
        "duplicates": int(marks.get("duplicates", 0)),
        "dead_letters": counts["dead_letters"],
        "callbacks_waiting": callbacks,
        "reversals_waiting": reversals,
        "permits_held_since": restore_hold.held_since(marks),
    }


def _print(report: dict[str, Any]) -> None:
    for name, value in report.items():
        if name != "partitions" and value is not None:
            click.echo(f"{name.replace('_', ' '):<20}{f'{value:,}' if isinstance(value, int) else plain(value)}")
    if partitions := report["partitions"]:
        click.echo()
        headings = partitions[0].__struct_fields__
        print_table(headings, ([getattr(each, name) for name in headings] for each in partitions))
