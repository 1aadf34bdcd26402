"""`rledger erase`."""

import sys
from collections import Counter
from datetime import datetime

import click
from msgspec import Struct

from cli.commands.operators.annotate import actor_option, stated
from cli.output.terminal import plain, plural, print_json, print_wrapped, progress
from cli.settings import Bound, Settings, json_option, only_one, pass_settings, system_user
from ledger.application import RecoveryLedger
from ledger.audit import erasing
from ledger.rules.events.times import stamp
from projections.queries import lists
from projections.queries.waiting_reversals import reversals_among

_LONGEST_REASON = 2_000
_COPIES = "Copies in Kafka, backups, exports and ingested files are not touched."


class Retention(Struct, frozen=True, kw_only=True):
    """Its fields are `erase --closed-before --json`."""

    dry_run: bool
    closed_before: datetime
    workflow: str | None
    actions: int
    """How many were erased, or would be."""
    records: int | None
    """How many lost their bodies, dead letters and callbacks included. Null in a dry run."""
    ids: list[str]
    callbacks: int
    """How many that no step had got were erased, or would be. They belong to no workflow."""
    reversals: int
    """How many of the callbacks that were chosen for that are reversals that match no step."""
    reversals_kept: int
    """How many more such reversals stay, because a step at their destination is in doubt."""


@click.command()
@click.argument("action", required=False)
@click.option("--closed-before", type=Bound(), metavar="DATE", help="Erase every action that closed before this.")
@click.option(
    "--workflow",
    metavar="NAME",
    multiple=True,
    callback=only_one,
    help="With --closed-before: only this workflow's actions.",
)
@click.option("--dry-run", is_flag=True, help="With --closed-before: say what would be erased, and erase nothing.")
@actor_option
@click.option("--reason", metavar="TEXT", help="Why. It is kept for ever, so put no personal data in it.")
@click.option("--yes", is_flag=True, help="At a terminal, do not ask first.")
@click.option(
    "--scrub/--no-scrub",
    default=None,
    help="Rewrite the database's files, which blocks writers. By default it does so for one ACTION only.",
)
@json_option
@pass_settings
def erase(
    settings: Settings,
    action: str | None,
    closed_before: datetime | None,
    workflow: str | None,
    dry_run: bool,
    actor: str | None,
    reason: str | None,
    yes: bool,
    scrub: bool | None,
    as_json: bool,
) -> None:
    """Remove the events of a closed action for good, or of all that closed before a date.

    Without --workflow, a date also takes the callbacks that have waited since before it.
    A date means its midnight in UTC. --actor defaults to the system's user.
    """
    if (action is None) == (closed_before is None):
        raise click.UsageError("Give either an ACTION or --closed-before.")
    if action is not None and (workflow is not None or dry_run):
        raise click.UsageError("--workflow and --dry-run go with --closed-before.")
    ledger, ask = settings.open(), sys.stdin.isatty() and not yes
    if action is not None:
        _erase_one(ledger, action, actor, reason, ask=ask, scrub=scrub is not False, as_json=as_json)
        return
    assert closed_before
    if closed_before > ledger.clock():
        raise click.UsageError(f"--closed-before {stamp(closed_before)} is in the future; check the year.")
    if workflow is not None and not lists.has_workflow(ledger, workflow):
        raise click.UsageError(f"No action has the workflow {workflow!r}; check its spelling and its case.")
    due = _Due(ledger, closed_before, workflow)
    result = due.preview() if dry_run else due.erase(*_who_and_why(actor, reason), ask=ask)
    if scrub and not dry_run:
        erasing.scrub(ledger)
    if as_json:
        print_json(result)
    else:
        _print_retention(result, due.which, Counter(due.actions[name] for name in result.ids), scrubbed=bool(scrub))


class _Due:
    """What a date, and perhaps a workflow, selects for erasure."""

    def __init__(self, ledger: RecoveryLedger, before: datetime, workflow: str | None) -> None:
        self._ledger, self._before, self._workflow = ledger, before, workflow
        self.actions = dict(lists.closed_before(ledger, before, workflow))
        waiting = erasing.callbacks_waiting_since(ledger, before) if workflow is None else []
        is_kept = reversals_among(ledger, waiting)
        self._callbacks = [stream for stream in waiting if not is_kept.get(stream)]
        self._kept = sum(is_kept.values())
        self._reversals = len(is_kept) - self._kept
        self.which = f"closed before {stamp(before)}" + ("" if workflow is None else f" in the workflow {workflow!r}")

    def preview(self) -> Retention:
        return self._result(list(self.actions), len(self._callbacks), None)

    def erase(self, actor: str, why: str, *, ask: bool) -> Retention:
        if ask and (self.actions or self._callbacks):
            also = f", and {plural(len(self._callbacks), 'waiting callback')}" if self._callbacks else ""
            also += f" ({plural(self._reversals, 'reversal')} among them)" if self._reversals else ""
            what = f"{plural(len(self.actions), 'action')} {plain(self.which)}{also}"
            click.confirm(f"Erase the events of {what}? It cannot be undone.", abort=True, err=True)
        ledger, ids, by = self._ledger, list(self.actions), {"actor": actor, "why": why, "principal": system_user()}
        # Callbacks first, or an ambiguous one would go with one of its actions, and not be counted.
        callbacks, records = erasing.erase_waiting_callbacks(ledger, self._callbacks, **by)
        with progress("Erasing", len(ids)) as advance:
            done = list(erasing.erase_closed_before(ledger, ids, self._before, progress=advance, **by))
        return self._result([each.action for each in done], callbacks, records + sum(each.records for each in done))

    def _result(self, ids: list[str], callbacks: int, records: int | None) -> Retention:
        return Retention(
            dry_run=records is None,
            closed_before=self._before,
            workflow=self._workflow,
            actions=len(ids),
            records=records,
            ids=ids,
            callbacks=callbacks,
            reversals=self._reversals,
            reversals_kept=self._kept,
        )


def _erase_one(
    ledger: RecoveryLedger, action: str, actor: str | None, reason: str | None, *, ask: bool, scrub: bool, as_json: bool
) -> None:
    ledger.case(action)  # A mistyped ID is refused before any question.
    actor, why = _who_and_why(actor, reason)
    if ask:
        click.confirm(f"Erase the events of {plain(action)}? It cannot be undone.", abort=True, err=True)
    done = erasing.erase(ledger, action, actor=actor, why=why, principal=system_user())
    if scrub:
        erasing.scrub(ledger)
    if as_json:
        print_json(done)
        return
    what = f"Erased {plural(done.records, 'record')} of {action}" if done.records else f"{action} was already erased"
    print_wrapped("", f"{what}. It stays {done.state} ({done.reason}), and its ID stays used.")
    if not scrub:
        print_wrapped("", "The bytes remain in the database's files until an erase runs without --no-scrub.")
    print_wrapped("", _COPIES)


def _who_and_why(actor: str | None, reason: str | None) -> tuple[str, str]:
    actor, why = stated(actor or system_user(), "actor", "Who are you?"), stated(reason, "reason", "Why?")
    if max(len(actor), len(why)) > _LONGEST_REASON:
        raise click.UsageError(f"--actor and --reason may have at most {_LONGEST_REASON:,} characters.")
    return click.format_filename(actor), click.format_filename(why)  # An argument need not be valid Unicode.


def _print_retention(result: Retention, which: str, by_workflow: Counter[str], *, scrubbed: bool) -> None:
    actions = f"{plural(result.actions, 'action')} {which}"
    if not result.actions:
        print_wrapped("", f"No action that {which} is left to erase.")
    elif result.records is None:
        print_wrapped("", f"This would erase {actions}. --json lists their IDs.")
    else:
        print_wrapped("", f"Erased {plural(result.records, 'record')} of {actions}. Their IDs stay used.")
    for name, count in sorted(by_workflow.items()):
        click.echo(f"  {count:>9,}  {plain(name)}")
    if result.callbacks:
        callbacks = f"{plural(result.callbacks, 'callback')} that had waited since before {stamp(result.closed_before)}"
        print_wrapped("", f"{'This would erase' if result.dry_run else 'Erased'} {callbacks}.")
    if result.reversals:
        what = f"They include {plural(result.reversals, 'reversal')} that no step has got"
        look = " See `rledger callbacks` first." if result.dry_run else ""
        print_wrapped("", f"{what}, so a payment that counts as done may have come back.{look}", fg="yellow")
    if result.reversals_kept:
        what = f"Kept: {plural(result.reversals_kept, 'reversal')} that no step has got"
        print_wrapped("", f"{what}, because a step at the same destination is in doubt.")
    if result.dry_run:
        click.echo("Nothing was erased.")
    elif scrubbed:
        print_wrapped("", f"The database's files have been rewritten. {_COPIES}")
    elif result.actions or result.callbacks:
        print_wrapped("", f"The bytes remain in the database's files until an erase runs with --scrub. {_COPIES}")
