"""`rledger replay`."""

from collections.abc import Sequence
from datetime import datetime

import click

from cli.commands.operators.show import packet_lines
from cli.output.terminal import colour_of, plain, print_json, print_wrapped, sentence
from cli.settings import Settings, Time, json_option, now_option, pass_settings
from ledger.rules.entry import GRANTED, RECORDED
from projections.case.replay import Replayed, Shift
from projections.case.replay import replay as replay_case


class Until(click.ParamType[int | datetime]):
    name = "n|time"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> int | datetime:
        return int(value) if value.isdecimal() and len(value) < 20 else Time().convert(value, param, ctx)


@click.command()
@click.argument("action")
@click.option("--until", type=Until(), help="Stop at this record or time, and show the case as it stood then.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "html"], case_sensitive=False),
    help="html is one self-contained case file, for a browser or for print.",
)
@now_option
@json_option
@pass_settings
def replay(
    settings: Settings, action: str, until: int | datetime | None, form: str | None, now: datetime | None, as_json: bool
) -> None:
    """Tell a case record by record, with each ruling and each change of verdict."""
    if form and as_json:
        raise click.UsageError("Give --format or --json, not both.")
    ledger = settings.open()
    replayed = replay_case(ledger, action, now or ledger.clock(), until)
    if as_json:
        print_json(replayed.records)
        return
    if form == "html":
        from projections.render.case_file import case_file

        click.echo(case_file(replayed, ledger.contract_version).encode(), nl=False)
        return
    shown = replayed.packet
    click.secho(f"{plain(action)}: {len(replayed.records):,} of {replayed.total:,} records", bold=True)
    print_story(replayed.records)
    click.echo()
    if until is None:
        print_wrapped(click.style("Now: ", bold=True), f"{shown.state}. {sentence(shown.why)}")
        return
    click.secho(f"As it stood at {plain(shown.now)}, under contract {shown.contract}:\n", bold=True)
    click.echo("\n".join(packet_lines(shown)))
    print_wrapped(click.style("Choices   ", bold=True), ", ".join(shown.choices) or "none")


def print_story(records: Sequence[Replayed]) -> None:
    width = len(str(records[-1].n)) + 1
    margin = " " * (width + 24)
    for record in records:
        lead = f"{record.n:>{width}}  {click.style(plain(record.time), dim=True)}  "
        print_wrapped(lead, record.summary + (": granted" if record.ruling == GRANTED else ""))
        if record.late:
            print_wrapped(margin, f"LATE: received at {plain(record.received)}", fg="yellow")
        if record.ruling not in (RECORDED, GRANTED):
            print_wrapped(margin, f"REFUSED, {record.ruling}" + (f": {record.why}" if record.why else ""), fg="red")
        for breach in record.breaches:
            print_wrapped(margin, f"BREACH, {breach}: the ledger would not have permitted it", fg="red")
        if record.changed:
            _print_verdict(margin, record)
        for shift in record.then:
            cause = "time passes" if shift.by == "clock" else f"contract {shift.contract} comes into force"
            lead = f"{'':>{width}}  {click.style(plain(shift.time), dim=True)}  "
            print_wrapped(lead, cause + ", and the case is stalled" * shift.stalled)
            _print_verdict(margin, shift)


def _print_verdict(margin: str, after: Replayed | Shift) -> None:
    reason = f" ({after.reason})" if after.reason != after.state else ""
    step = f" at {after.step}" if after.step not in (None, "main") else ""
    print_wrapped(margin, f"-> {after.state}{reason}{step}", fg=colour_of(after.state))
