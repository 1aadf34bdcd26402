"""`rledger work`: runs a program's workflows and tools."""

import asyncio
import logging
import os
import sys
from importlib import import_module
from traceback import extract_tb

import click

import rledger
from cli.output.logs import start_logging
from cli.output.terminal import Failure, can_show_and_ask, plain, plural, print_table
from ledger.rules.events.times import stamp
from rledger._drivers.threads import drive
from rledger._running.workflows import Workflows

log = logging.getLogger("rledger.runner")

_MOST_SHOWN = 50
_OUR_PACKAGES = ("ledger", "projections", "consumers", "cli")


@click.command()
@click.argument("target", metavar="MODULE:NAME")
@click.option(
    "--concurrency", type=click.IntRange(1, 1_000), default=8, show_default=True, help="How many actions run at once."
)
@click.option("--until-idle", is_flag=True, help="End once nothing is due or running.")
@click.option("--adopt", is_flag=True, help="First list the open actions that no runner takes, and ask to take them.")
@click.option("--yes", is_flag=True, help="With --adopt: take them without asking.")
def work(target: str, concurrency: int, until_idle: bool, adopt: bool, yes: bool) -> None:
    """Run a program's workflows and tools whenever their actions can go on.

    MODULE:NAME is the program's `rledger.Ledger` or `AsyncLedger`, as in shop.refunds:ledger. That says where the store
    is, so --store has no effect here. SIGTERM or Ctrl-C lets the calls that have begun finish.
    """
    if yes and not adopt:
        raise click.UsageError("--yes goes with --adopt.")
    ledger = _load(target)
    try:
        names = ledger._workflows.names()
        if adopt and not _adopt(ledger._workflows, yes):
            return
        start_logging()
        log.info("working", extra={"workflows": names, "concurrency": concurrency})
        if isinstance(ledger, rledger.AsyncLedger):
            asyncio.run(ledger.work(concurrency=concurrency, until_idle=until_idle))
        else:
            ledger.work(concurrency=concurrency, until_idle=until_idle)
    except rledger.Error as error:
        raise Failure(str(error)) from error


def _load(target: str) -> rledger.Ledger | rledger.AsyncLedger:
    module_name, _, name = target.partition(":")
    parts = (*module_name.split("."), *name.split("."))
    if module_name.endswith(".py") or not all(map(str.isidentifier, parts)):
        raise click.UsageError(
            plain(f"{target!r} is not MODULE:NAME. For `ledger` in shop/refunds.py, give shop.refunds:ledger.")
        )
    if (package := module_name.partition(".")[0]) in _OUR_PACKAGES:
        raise Failure(f"{package!r} is a package of Recovery Ledger's; rename yours, or call ledger.work() in it")
    sys.path.insert(0, os.getcwd())  # As `python -m` does.
    try:
        module = import_module(module_name)
    except Exception as error:
        own = [each for each in extract_tb(error.__traceback__) if each.name == "<module>"]
        place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
        raise Failure(f"{module_name} cannot be imported: {type(error).__name__}: {error}{place}") from error
    ledger: object = module
    for part in name.split("."):
        ledger = getattr(ledger, part, None)
    if not isinstance(ledger, rledger.Ledger | rledger.AsyncLedger):
        raise Failure(f"{module_name} has no rledger.Ledger or AsyncLedger named {name!r}")
    return ledger


def _adopt(workflows: Workflows, yes: bool) -> bool:
    """Only the actions that were counted here are taken. Returns whether to go on and work."""
    older = drive(workflows.connection, workflows.adoptable())
    if not older:
        click.echo("There is nothing to adopt.")
        return yes or can_show_and_ask()
    rows = ((each.action, each.workflow, stamp(each.opened), each.state, each.reason) for each in older[:_MOST_SHOWN])
    print_table(("action", "workflow", "opened", "state", "reason"), rows)
    if len(older) > _MOST_SHOWN:
        click.echo(f"… and {len(older) - _MOST_SHOWN:,} newer ones.")
    count = plural(len(older), "open action")
    click.echo(f"No runner takes {count}. Once adopted, they go on by themselves; cancel first any that must not.")
    if not (yes or can_show_and_ask()):
        click.echo("Nothing was adopted, and nothing was run. To take them, add --yes.")
        return False
    if not yes:
        click.confirm("Adopt them?", abort=True)
    for each in older:
        drive(workflows.connection, workflows.adopt(each.action))
    click.echo(f"Adopted {count}.")
    return True
