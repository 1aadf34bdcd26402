"""How `contracts apply` tells what a contract does to the open actions."""

from typing import Any

import click

from cli.output.terminal import plain, print_table, warn
from ledger.rules.contract_impact import FreedStep, Impact
from ledger.rules.verdict import BriefVerdict

_MOST_NAMED = 20


def impact_json(impact: Impact) -> dict[str, Any]:
    return {"verdicts_changed": len(impact.verdicts), "verdicts": impact.verdicts, "ready": impact.ready}


def print_summary(impact: Impact) -> None:
    """After the contract is in force."""
    click.echo(f"Verdicts changed: {len(impact.verdicts):,}. Steps now ready to send: {len(impact.ready):,}.")
    _print_ready(impact.ready[:_MOST_NAMED])
    if len(impact.ready) > _MOST_NAMED:
        click.echo(f"These are the first {_MOST_NAMED}; `rledger list --state ready` gives the actions that are ready.")


def print_preview(impact: Impact) -> None:
    click.echo(f"Verdicts that would change: {len(impact.verdicts):,}.")
    if impact.verdicts:
        rows = ((each.action, _words(each.old), _words(each.new)) for each in impact.verdicts)
        print_table(("action", "now", "would be"), rows)
    click.echo(f"Steps that would become ready to send: {len(impact.ready):,}.")
    _print_ready(impact.ready)


def warn_of_preview(impact: Impact) -> None:
    """As `print_preview`, where standard output is kept for JSON."""
    warn(f"Verdicts that would change: {len(impact.verdicts):,}.")
    for each in impact.ready:
        warn(f"Would become ready to send: the step {each.step!r} of {each.action}, to {each.destination}.")


def _print_ready(ready: list[FreedStep]) -> None:
    if ready:
        rows = ((each.action, each.step, each.effect, each.destination, each.was) for each in ready)
        print_table(("action", "step", "effect", "destination", "held by"), rows)


def _words(verdict: BriefVerdict) -> str:
    return plain(f"{verdict.state} ({verdict.reason})")
