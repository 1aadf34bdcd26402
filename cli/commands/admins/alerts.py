"""`rledger alerts`, and the webhook's options, which `serve` takes too."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from cli.output.terminal import Failure, plain, print_json, warn
from cli.settings import Settings, env_option, json_option, now_option, pass_settings
from cli.signals import stop_on_signal

if TYPE_CHECKING:
    from consumers.alerts.news import Alert
    from consumers.alerts.webhook import Format, Webhook
    from ledger.application import RecoveryLedger


def alert_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command one argument, `webhook`, which is None unless a URL is set."""

    @env_option("--webhook", metavar="URL", help="Where alerts go. It is a secret, so prefer the variable.")
    @env_option(
        "--webhook-format",
        type=click.Choice(["json", "slack"], case_sensitive=False),
        default="json",
        help="json is signed with RLEDGER_WEBHOOK_SECRET.",
    )
    @env_option("--console-url", metavar="URL", help="The console's address, for the links in alerts.")
    @wraps(command)
    def with_webhook(
        *args: Any, webhook: str | None, webhook_format: Format, console_url: str | None, **rest: Any
    ) -> None:
        from consumers.alerts.webhook import Webhook

        secret = os.environ.get("RLEDGER_WEBHOOK_SECRET")
        made = Webhook(webhook, style=webhook_format, secret=secret, console=console_url) if webhook else None
        command(*args, webhook=made, **rest)

    return with_webhook


@click.command()
@alert_options
@click.option("--once", is_flag=True, help="Send what is due, and end.")
@click.option("--dry-run", is_flag=True, help="Print what would be sent, and change nothing. It needs no webhook.")
@now_option
@json_option
@pass_settings
def alerts(
    settings: Settings, webhook: Webhook | None, once: bool, dry_run: bool, now: datetime | None, as_json: bool
) -> None:
    """Tell a webhook when a blocker opens, changes hands or closes."""
    if dry_run:
        _preview(settings.open(), webhook, now, as_json)
    elif now:
        raise click.UsageError("--now goes with --dry-run; alerts that are sent follow the clock")
    elif webhook is None:
        raise click.UsageError("set RLEDGER_WEBHOOK or --webhook, or see what would be sent with --dry-run")
    elif once:
        _send_once(settings.open(), webhook, as_json)
    else:
        _keep_sending(settings.open(), webhook)


def _keep_sending(ledger: RecoveryLedger, webhook: Webhook) -> None:
    from cli.output.logs import start_logging
    from consumers.alerts.loop import alerting

    start_logging()
    stopped = stop_on_signal()
    with alerting(ledger, webhook):
        warn(f"Watching the blockers of {ledger.store.name}.")
        while not stopped():
            time.sleep(0.2)


def _preview(ledger: RecoveryLedger, webhook: Webhook | None, now: datetime | None, as_json: bool) -> None:
    from consumers.alerts import outbox

    found = outbox.find_new(ledger, now or ledger.clock(), capacity=True)
    _report([*outbox.unsent(ledger.store), *found.alerts], webhook, as_json)


def _send_once(ledger: RecoveryLedger, webhook: Webhook, as_json: bool) -> None:
    from consumers.alerts import outbox
    from consumers.alerts.loop import Alerter

    tried = Alerter(ledger, webhook).once()
    _report([each.alert for each in tried if not each.error], webhook, as_json)
    if waiting := len(outbox.unsent(ledger.store)):
        why = next((each.error for each in tried if each.error), "an earlier try failed, or is under way")
        raise Failure(f"{why}; {waiting:,} not delivered yet, and kept for a later run")


def _report(sent: list[Alert], webhook: Webhook | None, as_json: bool) -> None:
    from consumers.alerts import messages

    if as_json:
        print_json([messages.as_json(alert, webhook.console if webhook else None) for alert in sent])
        return
    for alert in sent:
        click.echo(plain(" ".join(messages.lines(alert))))
