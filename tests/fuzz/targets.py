"""What must hold for any bytes. Each target raises only if it has met a fault."""

import io
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from consumers.files.read import Deliveries
from consumers.importers.facts import Options
from consumers.importers.files import read_runs
from consumers.importers.importing import Importer
from consumers.statements.read import columns_of, read_statement
from ledger import intake, records
from ledger.audit.checkpoint import read_checkpoints
from ledger.audit.lines import Export, encode_line, line_of
from ledger.audit.restoring import restore_export
from ledger.errors import LedgerError
from ledger.rules.contract.parse import ContractError, read_contract, tables
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.events.values import to_json
from ledger.rules.statements.rows import StatementError
from projections.case.replay import replay
from projections.metrics.measures import measure
from projections.opening import open_ledger
from projections.queries.lists import blockers, dead_letters, list_actions
from projections.render.case_file import case_file
from projections.verifying import verify_export, verify_store
from tests.cli.running import Shell, failed, planned
from tests.forging import sealed

DEMO = Path(__file__).parents[2] / "cli/demo"
NOW = datetime(2027, 1, 1, tzinfo=UTC)


@contextmanager
def new_ledger():
    with TemporaryDirectory() as folder, closing(open_ledger(f"{folder}/a.db", create=True, clock=lambda: NOW)) as made:
        yield made


def split(data):
    with suppress(LedgerError):  # UTF-16 and compressed files are refused whole.
        return list(Deliveries(io.BytesIO(data), "fuzz"))
    return []


def look_at(ledger):
    """All that a user can ask of a store is answered, and its projections are what a rebuild would make."""
    for row in list_actions(ledger, NOW):
        told = replay(ledger, row.action, NOW)
        to_json([told.packet, told.records])
        case_file(told, ledger.contract_version).encode()
    to_json([blockers(ledger, NOW), dead_letters(ledger), measure(ledger, NOW)])
    verified = verify_store(ledger, [], lambda _: None)
    assert verified.passed, verified


def reading(data):
    for delivery in split(data):
        assert delivery.body in data
        to_json(intake.read(delivery))


def events(data):
    found = split(data)
    with new_ledger() as ledger:
        ledger.apply_contract((DEMO / "contract.toml").read_text(), "ops", "fuzz")
        ledger.record(found[: len(found) // 2])
        ledger.record(found[len(found) // 2 :])
        assert not any(outcome.permit for outcome in ledger.record(found))
        look_at(ledger)


def contract(data):
    """One that is accepted can judge a case, and is printed as TOML that means the same."""
    try:
        read = read_contract(text := data.decode(errors="replace"))
    except ContractError:
        return
    with new_ledger() as ledger:
        ledger.apply_contract(text, "ops", "fuzz")
        shell = Shell(ledger.store.name)
        shell.tell("A", planned(), *failed(error="timeout"))
        look_at(ledger)
        assert tables(read_contract(shell("contracts", "show").stdout)) == tables(read)


def history(engine, data):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "history.json")).write_bytes(data)
        runs, errors = read_runs(engine, [path])
    assert runs or errors
    if runs:
        with new_ledger() as ledger:
            summary = Importer(ledger, Options()).run(runs)
            assert not summary.counts.dead_letters, dead_letters(ledger)
            to_json(summary)


def export(data):
    """As it is, and with its hashes made good again, so that `restore` meets the damage too."""
    for text in (data, resealed(data)):
        with suppress(LedgerError), TemporaryDirectory() as folder:
            result = verify_export(Export(io.BytesIO(text), "fuzz"), [], lambda _: None)
            to_json(result)
            if result.passed:
                with closing(open_ledger(f"{folder}/a.db", create=True, clock=lambda: NOW)) as ledger:
                    assert restore_export(Export(io.BytesIO(text), "fuzz"), lambda: ledger).records == result.records


def resealed(data):
    heads, lines = {}, []
    for line in data.splitlines():
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            fields = msgspec.json.decode(line)
            header = records.decode_header(fields["header"])
            record = sealed(heads.get(header.action, records.NO_HASH), header, fields["body"].encode())
            heads[header.action] = record.hash
            lines.append(encode_line(line_of(record)))
    return b"\n".join(lines)


def checkpoint(data):
    try:
        found = read_checkpoints(io.BytesIO(data), "fuzz")
    except LedgerError:
        return
    assert read_checkpoints(io.BytesIO("\n".join(map(str, found)).encode()), "again") == found


def statement(data):
    """What is read, and what is said of it, can be stored and printed."""
    with suppress(StatementError):
        to_json(columns_of(data, "fuzz", StatementOptions()))
    try:
        found = read_statement(data, "fuzz", StatementOptions(key="Key", compare={"amount": "Amount"}))
    except StatementError as error:
        str(error).encode()
        return
    msgspec.json.encode(found)
    for row in found.rows:
        assert row.amount is None or (row.amount.is_finite() and row.amount >= 0)
        assert row.key != "" and len(row.texts) == len(row.numbers) == 1


TARGETS = {
    "reading": reading,
    "events": events,
    "contract": contract,
    "temporal": partial(history, "temporal"),
    "stepfunctions": partial(history, "stepfunctions"),
    "export": export,
    "checkpoint": checkpoint,
    "statement": statement,
}
