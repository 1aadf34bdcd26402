"""`rledger restore`."""

from functools import partial
from typing import BinaryIO, cast

import click

from cli.kafka_settings import connect
from cli.output.terminal import name_of, print_result, progress, warn
from cli.settings import Settings, default_actor_option, json_option, pass_settings, system_user
from ledger import restore_hold
from ledger.audit.lines import Export
from ledger.audit.restoring import GapError, Restored, restore_export
from ledger.errors import LedgerError
from ledger.writing.batch import Batch

_HELD = (
    "Permits are refused. Stop the workers, read back what they may have done, then run `rledger restore --release`."
)


@click.command()
@click.argument("export", required=False, type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option("--up-to-gap", is_flag=True, help="If the topic lacks a record, keep those that come before it.")
@click.option("--hold", "only_hold", is_flag=True, help="Only refuse permits, as a store from a database backup must.")
@click.option("--release", is_flag=True, help="Only grant permits again.")
@default_actor_option("Who places or releases the hold on permits; by default, the system's user.")
@json_option
@pass_settings
def restore(
    settings: Settings, export: str | None, up_to_gap: bool, only_hold: bool, release: bool, actor: str, as_json: bool
) -> None:
    """Fill an empty store from the ledger topic, or from the file EXPORT. Nothing is judged again.

    The last permits before a loss may be missing, so a restored store refuses all permits. Stop the workers, read
    back what they may have done, and then run `rledger restore --release`.
    """
    if sum([export is not None, up_to_gap, only_hold, release]) > 1:
        raise click.UsageError("give at most one of EXPORT, --up-to-gap, --hold and --release")
    if only_hold or release:
        _set_hold(settings, only_hold, actor, as_json)
        return
    restored = _from_topic(settings, up_to_gap, actor) if export is None else _from_export(settings, export, actor)
    print_result(restored, f"{restored.records:,} records of {restored.actions:,} actions restored", as_json)
    if restored.left_out:
        warn(f"{restored.left_out:,} records after the gap were left out. Relay this store to a new --ledger-topic.")
    warn(_HELD)


def _from_export(settings: Settings, path: str, actor: str) -> Restored:
    with click.open_file(path, "rb") as file, progress(name_of(path)) as advance:
        export = Export(cast(BinaryIO, file), name_of(path))
        return restore_export(export, partial(settings.open, create=True), advance, actor=actor)


def _from_topic(settings: Settings, up_to_gap: bool, actor: str) -> Restored:
    from consumers.kafka.restoring import restore_topic

    topics = connect(settings)
    try:
        with progress(settings.ledger_topic) as advance:
            return restore_topic(topics, partial(settings.open, create=True), advance, up_to_gap=up_to_gap, actor=actor)
    except GapError as gap:
        raise LedgerError(f"{gap}. Nothing was restored; --up-to-gap keeps the records before it") from gap


def _set_hold(settings: Settings, held: bool, actor: str, as_json: bool) -> None:
    ledger = settings.open()

    def change(batch: Batch) -> bool:
        if held:
            changed = restore_hold.place(batch.tx, batch.now, actor=actor, why="restore --hold")
        else:
            changed = restore_hold.release(batch.tx, ledger.store.name, batch.now, actor)
        if changed and batch.store_state.seq:  # An empty store must stay empty, so that it can be restored into.
            batch.record_hold_changes(system_user())
        return changed

    changed = ledger.write_locked(change)
    released = "Permits are granted again." if changed else "Permits were not being held."
    print_result({"held": held, "changed": changed}, _HELD if held else released, as_json)
