"""The command, and its narration. Every verdict that it prints comes from the store."""

import shlex
import shutil
import sys
from datetime import UTC, date, datetime, timedelta
from io import BytesIO
from pathlib import Path

import click

from cli.commands.admins.ingest import counts_text, record_file
from cli.commands.auditors.replay import print_story
from cli.commands.operators.lists import print_blockers
from cli.commands.operators.reconciliation import print_reconciliation
from cli.demo.history import history
from cli.demo.month_end import month_end
from cli.demo.open_work import open_work
from cli.output.pasting import command
from cli.output.terminal import Failure, print_wrapped, progress
from cli.settings import Settings, pass_settings
from consumers.files.read import batches
from ledger.application import RecoveryLedger
from ledger.intake import Counts
from projections.case.opening import opening
from projections.case.packet import packet
from projections.case.replay import replay
from projections.queries import lists

_HERE = Path(__file__).parent
_ORIGIN = "rledger-demo"
_EXPIRED = "permission_denied@erp"
_NAME_WIDTH = 16
_DATE_IN_FILE, _LAST_EVENT_BY = b"2026-03-02", timedelta(hours=11)
_SCENES = {
    "R-184": (
        "A return is created, and its confirmation is lost",
        "The retry is refused. A readback finds the return, so only the notification is tried again.",
    ),
    "PAY-1042": (
        "A payment times out, and the timeout is delivered twice",
        "The repeat counts once. The bank's first 'not found' comes too early to prove anything: it was paid.",
    ),
    "PO-7731": (
        "A quality certificate conflicts with the order",
        "No retry can mend this. It goes to its owner, who cannot clear it without a corrected certificate.",
    ),
    "ORD-3310": (
        "An order cannot ship, so its reservation is undone",
        "The compensation is a step of its own, with a key, a permit and a result.",
    ),
    "REF-208": (
        "A script retries a refund without asking",
        "It reports success. The ledger names the blind retry, and holds the case until the refunds are counted.",
    ),
}
_MONTH_END = (
    "Month end: a statement settles what no look-up could",
    "Two of six salaries timed out, and their bank cannot be asked. Its statement has one of them and rules the other "
    "out. It also shows four things that the ledger did not know.",
)


@click.command()
@click.option("--serve", is_flag=True, help="Add four weeks of history, and open the console.")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="The port for --serve.")
@pass_settings
def demo(settings: Settings, serve: bool, port: int) -> None:
    """Walk through sample cases, and leave them in the store to explore. Needs no server.

    It may be run again, and refuses a store that holds anything else.
    """
    ledger = settings.open(create=True)
    if any(each.header.n == 1 and not each.header.origin.startswith(_ORIGIN) for each in ledger.scan()):
        raise Failure(f"{ledger.store.name} holds other data; give the demo its own: rledger --store demo.db demo")
    # The file's events are moved to the latest day that leaves them all in the past, so that their ages look real.
    day = (datetime.now(UTC) - _LAST_EVENT_BY).date()
    counts = _load(ledger, day)
    ledger.record(open_work(day, _ORIGIN))
    statement = month_end(ledger, day, _ORIGIN)
    if serve:
        from cli.commands.admins.serve import run_server

        add_history(ledger, day)
        run_server(ledger, port=port, browse=True)
        return
    _print_what_waits(ledger)
    _heading("How cases get there", f"The demo's event file: {counts_text(counts)}.", then="")
    _walk(ledger)
    _heading(*_MONTH_END)
    print_reconciliation(statement)
    _suggest(ledger)


def _load(ledger: RecoveryLedger, day: date) -> Counts:
    if not ledger.contract_version().number:
        ledger.apply_contract((_HERE / "contract.toml").read_text("utf-8"), "ops", f"{_ORIGIN}/contract.toml")
    events, counts = (_HERE / "events.jsonl").read_bytes().replace(_DATE_IN_FILE, str(day).encode()), Counts()
    record_file(ledger, BytesIO(events), f"{_ORIGIN}/events.jsonl", counts, len(events))
    return counts


def add_history(ledger: RecoveryLedger, before: date) -> Counts:
    counts = Counts()
    with progress("Adding history") as advance:
        for batch in batches(history(before, _ORIGIN)):
            counts.add(ledger.record(batch))
            advance(len(batch))
    return counts


def _heading(title: str, text: str, then: str = "\n") -> None:
    click.secho(f"\n{title}", bold=True)
    print_wrapped("", text)
    click.echo(then, nl=False)


def _print_what_waits(ledger: RecoveryLedger) -> None:
    """The first case of each blocker, in the words with which the console opens it."""
    click.secho("Recovery Ledger says what may safely happen next, and who must act.", bold=True)
    click.echo("In this sample, these wait for a person, the most pressing first:\n")
    now, version = ledger.clock(), ledger.contract_version()
    for blocker in lists.blockers(ledger, now):
        case = ledger.case(lists.queue(ledger, now, limit=1, blocker=blocker.id)[0].action)
        words, _ = opening(case.standing(version, now), packet(case, version, now))
        name = case.action if len(case.action) <= _NAME_WIDTH else f"{case.action[: _NAME_WIDTH - 1]}…"
        more = f" (and {blocker.count - 1:,} like it)" if blocker.count > 1 else ""
        print_wrapped(f"  {name:{_NAME_WIDTH}}  ", words.headline + more)
    click.echo(f"\nTo clear them in a browser: {command(ledger.store, 'demo')} --serve")


def _walk(ledger: RecoveryLedger) -> None:
    for action, (title, text) in _SCENES.items():
        _heading(f"{action}: {title}", text)
        print_story(replay(ledger, action, ledger.clock()).records)
    _heading("One expired credential stops 200 invoices", "They are one blocker, with one owner and one decision.")
    print_blockers([each for each in lists.blockers(ledger, ledger.clock()) if each.id == _EXPIRED])


def _suggest(ledger: RecoveryLedger) -> None:
    store = ledger.store
    _heading("Try next", f"The cases are in {store.name}. Use another store for real work.")
    retry = command(store, "decide", ["retry"], blocker=_EXPIRED, actor="ops", reason="renewed")
    for line in (
        command(store, "show", ["REF-208"]),
        command(store, "replay", ["PAY-1042"], until=5),
        command(store, "queue", limit=5),
        command(store, "provide", ["PO-7731", "corrected_certificate=QC-2210"]),
        f"{retry} --dry-run",
        f"{command(store, 'demo')} --serve",
    ):
        click.echo(f"  {line}")
    if shutil.which("rledger") is None:  # As after `make demo`.
        folder = shlex.quote(str(Path(sys.argv[0]).absolute().parent))
        click.echo(f'\nFirst put rledger on your path:\n  export PATH={folder}:"$PATH"')
