"""Runs the benchmarks, and prints their figures as a Markdown table."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from bench import beside, console, gateway, group, load, lock, resources, runner, statement, targets
from bench.rig import Rig

BENCHMARKS = {
    each.__name__: each
    for each in (
        *(targets.ingest, lock.lock, targets.consume, group.consumers, targets.guard, targets.long_case),
        *(targets.start_up, targets.million, targets.reads, targets.scans, targets.exports),
        *(load.permits, resources.resources, runner.runner, gateway.gateway, statement.statement, console.console),
        beside.beside,  # Last, since it uses up the large store that the others share.
    )
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--scale", default=1.0, help="Multiplies every size: 0.01 only shows that the benchmarks run.")
def main(names: tuple[str, ...], scale: float) -> None:
    click.echo("| what | measured | against | result | target | holds |\n" + "| --- " * 6 + "|")
    with ExitStack() as stack:
        rig = Rig(Path(stack.enter_context(tempfile.TemporaryDirectory())), stack, scale)
        for name in (name for name in BENCHMARKS if name in names or not names):
            for row in BENCHMARKS[name](rig):
                click.echo(f"| {' | '.join(row)} |")


main()
