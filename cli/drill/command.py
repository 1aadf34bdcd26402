"""`rledger drill`."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING, BinaryIO

import click

from cli.commands.admins.contracts import read_contract_file
from cli.output.terminal import Failure, plain, print_json, print_table, progress, warn
from cli.settings import Settings, json_option, pass_settings
from ledger.errors import MissingStoreError
from ledger.rules.contract.model import Contract
from ledger.rules.contract.parse import parse_duration

if TYPE_CHECKING:
    from cli.drill.play import CallCounts, DrillResult, FaultResult


@click.command()
@click.argument("file", metavar="[CONTRACT]", required=False, type=click.File("rb"))
@click.option("--destination", "names", multiple=True, metavar="NAME", help="Drill only this one. May be repeated.")
@click.option(
    "--commit-delay",
    type=parse_duration,
    metavar="TIME",
    help="How long after an attempt's end the real destination may still commit, such as 90s.",
)
@click.option("--lookup-lag", type=parse_duration, metavar="TIME", help="How long its look-ups may miss a commit.")
@click.option("--key-memory", type=parse_duration, metavar="TIME", help="How long it remembers an idempotency key.")
@json_option
@pass_settings
def drill(
    settings: Settings,
    file: BinaryIO | None,
    names: tuple[str, ...],
    commit_delay: timedelta | None,
    lookup_lag: timedelta | None,
    key_memory: timedelta | None,
    as_json: bool,
) -> None:
    """Test a contract against injected faults, beside a blind retry.

    Guarded workers run against a loopback destination that counts its own effects, on a clock that skips the waits.
    The destination is as bad as the contract allows, or as the options say yours is. Without CONTRACT, the store's is
    used. Nothing is written to the store.

    It fails if an effect happens twice, an action is lost, or the contract is untrue of the destination.
    """
    from cli.drill import play
    from cli.drill.claims import worst_case_of
    from cli.drill.faults import FAULTS

    text, contract = read_contract_file(file) if file else _in_force(settings)
    chosen, results = _chosen(contract, names), []
    with play.guarded_runner(text) as runner, progress("Drilling", len(chosen) * len(FAULTS)) as advance:
        for name, workflow in chosen.items():
            worst = worst_case_of(contract.destination(name), commit_delay, lookup_lag, key_memory)
            results.append(play.drill(runner, name, workflow, worst, advance))
    failed = [result.destination for result in results if not result.passed]
    if as_json:
        print_json({"passed": not failed, "destinations": results})
    else:
        for result in results:
            _print(result)
    if failed:
        raise Failure(f"the drill failed for {', '.join(failed)}")


def _in_force(settings: Settings) -> tuple[str, Contract]:
    try:
        version = settings.open().contract_version()
    except MissingStoreError:
        warn("No contract is named and there is no store, so this drills the defaults.")
        return "", Contract()
    return version.text, version.contract


def _chosen(contract: Contract, names: tuple[str, ...]) -> dict[str, str]:
    """The destinations that can be called, each with a workflow that may call it."""
    from cli.drill.play import workflow_for

    known, chosen = list(contract.destinations) or ["default"], {}
    for name in names or known:
        if name not in (*known, "default"):
            raise click.BadParameter(plain(f"the contract has {', '.join(known)}"), param_hint="--destination")
        workflow = workflow_for(contract, name)
        if contract.destination(name).paused:
            warn(f"Skipped {name}: it is paused.")
        elif workflow is None:
            warn(f"Skipped {name}: no workflow has it among its allowed_destinations.")
        else:
            chosen[name] = workflow
    if not chosen:
        raise Failure("there is no destination to drill")
    return chosen


def _print(result: DrillResult) -> None:
    click.secho(plain(f"Destination {result.destination}"), bold=True)
    click.echo(
        f"It commits up to {result.commit_delay} late, its look-ups lag {result.lookup_lag}, "
        f"and it remembers keys for {result.key_memory}."
    )
    rows = result.faults
    print_table(
        ["Fault", "Safe action", "Evidence required", "What happened", "Blind retry"],
        [(row.fault, row.safe_action, row.evidence, _happened(row), _blindly(row.blind)) for row in rows],
    )
    queued = sum(row.state != "completed" and not row.problem for row in rows)
    click.echo(
        f"\nGuarded: {sum(row.guarded.effects > 1 for row in rows)} duplicated, "
        f"{sum(row.state == 'completed' and not row.problem for row in rows)} completed, {queued} held for a person. "
        f"Blind retry: {sum(row.blind.effects > 1 for row in rows)} duplicated, "
        f"{sum(not row.blind.effects for row in rows)} lost."
    )
    for claim in result.untrue:
        click.secho(f"The contract is untrue: {claim}.", fg="red")
    for claim in result.assumed:
        click.secho(f"Taken on trust: {claim}.", fg="yellow")
    passed = "Passed, if what was taken on trust is true of the real destination." if result.assumed else "Passed."
    click.secho(f"{passed if result.passed else 'Failed.'}\n", fg="green" if result.passed else "red", bold=True)


def _happened(row: FaultResult) -> str:
    if row.problem:
        return f"FAILED: {row.problem} ({_effects(row.guarded)}, {row.state})"
    ending = "completed" if row.state == "completed" else f"held for {row.owner}: {row.reason}"
    return f"{_effects(row.guarded)}, {ending}"


def _blindly(counts: CallCounts) -> str:
    if counts.unplanned_effects:
        return "ran it"
    if not counts.effects:
        return f"lost after {counts.calls} calls"
    return _effects(counts) + (", DUPLICATED" if counts.effects > 1 else "")


def _effects(counts: CallCounts) -> str:
    return f"{counts.effects} effect{'' if counts.effects == 1 else 's'}"
