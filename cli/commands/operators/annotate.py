"""`rledger note`, `review` and `provide`: what a person adds to a case without deciding it."""

import sys
from collections.abc import Iterable
from math import isfinite
from typing import Any

import click

from cli.output.terminal import Failure, print_json, print_wrapped, sentence
from cli.settings import Settings, env_option, json_option, pass_settings, system_user
from consumers.form_values import json_value, typed
from consumers.submitting import compose, submit
from ledger.rules.entry import DROPPED
from ledger.rules.events.types import Note, Provided, Review
from ledger.rules.events.values import Fields
from projections.case.packet import packet

actor_option = env_option("--actor", metavar="NAME", help="Who you are.")


def _finite(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and not isfinite(value):  # "nan" and "inf" would be recorded as null.
        raise click.BadParameter("give a number, such as 7.5")
    return value


minutes_option = click.option(
    "--minutes", type=click.FloatRange(0), callback=_finite, metavar="N", help="The time that it took you."
)


def stated(value: str | None, option: str, question: str) -> str:
    """The value of a required option. If it was left out and there is a terminal, the person is asked for it."""
    if value is None and not sys.stdin.isatty():
        raise click.UsageError(f"Missing option '--{option}'.")
    text: str = click.prompt(f"{question} (--{option})", err=True) if value is None else value
    if not text.strip():
        raise click.UsageError(f"--{option} may not be blank.")
    return text


def read_fields(pairs: Iterable[str], old: Fields) -> Fields:
    """With FIELD=VALUE, a field keeps the JSON type that it has in `old`. FIELD:=JSON can give it any type."""
    fields = {}
    for pair in pairs:
        name, _, text = pair.partition("=")
        if not name.removesuffix(":") or not text:
            raise click.UsageError(f"{pair!r} needs a name and a value: write FIELD=VALUE, or FIELD:=JSON.")
        is_json = name.endswith(":")
        try:
            fields[name.removesuffix(":")] = json_value(text) if is_json else typed(name, text, old.get(name))
        except ValueError as error:
            remedy = f"for text, write {name[:-1]}=TEXT" if is_json else f"to change that, write {name}:=JSON"
            raise click.UsageError(f"{error}; {remedy}.") from None
    return fields


@click.command()
@click.argument("action")
@click.argument("text")
@actor_option
@json_option
@pass_settings
def note(settings: Settings, action: str, text: str, actor: str | None, as_json: bool) -> None:
    """Add a remark to a case. --actor defaults to the system's user."""
    if not text.strip():
        raise click.UsageError("A note may not be blank.")
    _record(settings, action, Note.TYPE, {"actor": actor or system_user(), "text": text}, as_json)


@click.command()
@click.argument("action")
@actor_option
@click.option("--expected/--not-expected", default=None, help="This kind of failure had been foreseen.")
@click.option("--detectable/--not-detectable", default=None, help="The system noticed it by itself.")
@click.option("--contained/--not-contained", default=None, help="The harm did not spread.")
@click.option("--classified-correctly/--not-classified-correctly", default=None, help="It got the right reason.")
@click.option("--work-preserved/--not-work-preserved", default=None, help="What was done was kept.")
@click.option("--evidence-visible/--not-evidence-visible", default=None, help="The decider saw what was needed.")
@click.option("--target-met/--not-target-met", default=None, help="It was answered in time.")
@click.option("--follow-up", metavar="TEXT", help="What should change.")
@minutes_option
@json_option
@pass_settings
def review(settings: Settings, /, action: str, actor: str | None, as_json: bool, **findings: Any) -> None:
    """Record an incident review. --actor defaults to the system's user."""
    if all(value is None for value in findings.values()):
        raise click.UsageError("Give at least one finding, such as --contained or --follow-up.")
    _record(settings, action, Review.TYPE, {"actor": actor or system_user(), **findings}, as_json)


@click.command()
@click.argument("action")
@click.argument("fields", nargs=-1, required=True, metavar="FIELD=VALUE…")
@actor_option
@json_option
@pass_settings
def provide(settings: Settings, action: str, fields: tuple[str, ...], actor: str | None, as_json: bool) -> None:
    """Supply information that a case is waiting for. A VALUE that is JSON is read as JSON, any other as text."""
    _record(settings, action, Provided.TYPE, {"fields": read_fields(fields, {}), "actor": actor}, as_json)


def _record(settings: Settings, action: str, kind: str, data: Fields, as_json: bool) -> None:
    ledger = settings.open()
    ledger.case(action)  # A mistyped ID must not open a new case.
    result = submit(ledger, compose(action, kind, data, via="cli", principal=system_user()))
    if result.ruling == DROPPED:
        raise Failure(f"nothing was recorded: {result.why}")
    if as_json:
        print_json(result)
        return
    after = packet(ledger.case(action), ledger.contract_version(), ledger.clock())
    print_wrapped("", f"Recorded, as record {result.n}. {action} is {after.state}.")
    if kind == Provided.TYPE:
        print_wrapped("", sentence(after.why))
