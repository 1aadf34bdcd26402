"""What the global options say, and the options that many commands share."""

from __future__ import annotations

import getpass
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, TypeVar

import click

from cli.output.terminal import warn
from ledger.rules.events.decode import action_id
from ledger.rules.events.times import parse_bound, parse_time

if TYPE_CHECKING:
    from ledger.application import RecoveryLedger

Command = TypeVar("Command", bound=Callable[..., Any])


@dataclass(frozen=True)
class Settings:
    store: str
    kafka: str | None
    topic: str
    ledger_topic: str
    kafka_config: str | None

    def open(self, *, create: bool = False) -> RecoveryLedger:
        """The ledger, which closes with the command."""
        from projections.opening import open_ledger

        ledger = open_ledger(self.store, create=create)
        click.get_current_context().call_on_close(ledger.close)
        if ledger.store.created:
            warn(f"Created a new store at {ledger.store.name}.")
        return ledger


def system_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a user ID that has no name.
        return "unknown"


class Time(click.ParamType[datetime]):
    name = "time"

    def convert(self, value: str | datetime, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        try:
            return value if isinstance(value, datetime) else parse_time(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


class Bound(Time):
    """One end of a period. A date means its midnight in UTC, the zone in which all times are printed."""

    def convert(self, value: str | datetime, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        try:
            return value if isinstance(value, datetime) else parse_bound(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


def checked_period(
    start: datetime | None, end: datetime | None, prefix: str = "--"
) -> tuple[datetime | None, datetime | None]:
    if start and end and start >= end:
        raise click.UsageError(f"{prefix}from must be before {prefix}to.")
    return start, end


class Duration(click.ParamType[timedelta]):
    name = "duration"

    def convert(self, value: str | timedelta, param: click.Parameter | None, ctx: click.Context | None) -> timedelta:
        from ledger.rules.contract.parse import parse_duration

        try:
            return value if isinstance(value, timedelta) else parse_duration(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


def only_one(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Click would keep only the last. Two references, say, would then be recorded as one effect, and close a case."""
    if len(set(values)) > 1:
        raise click.BadParameter("it takes only one; run the command once for each")
    return values[0] if values else None


def env_option(name: str, **settings: Any) -> Callable[[Command], Command]:
    """An option that a variable can give too: --ledger-topic is RLEDGER_LEDGER_TOPIC."""
    variable = "RLEDGER_" + name.removeprefix("--").replace("-", "_").upper()
    plain_default = isinstance(settings.get("default"), str | int)
    return click.option(name, envvar=variable, show_envvar=True, show_default=plain_default, **settings)


def default_actor_option(help_text: str) -> Callable[[Command], Command]:
    """--actor for a command that also works without it."""

    def checked(ctx: click.Context, param: click.Parameter, actor: str) -> str:
        if not action_id(actor.strip()):
            raise click.BadParameter("give a name of at most 255 characters")
        return actor

    return env_option("--actor", default=system_user, callback=checked, metavar="NAME", help=help_text)


pass_settings = click.make_pass_decorator(Settings)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV that is safe in a spreadsheet.")
now_option = click.option("--now", type=Time(), help="Answer as of this time (RFC 3339) instead of the clock's.")
limit_option = click.option("--limit", type=click.IntRange(0, 2**62), metavar="N", help="Give at most N rows.")
