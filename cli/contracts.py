"""`rledger contracts`."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import click

from cli.contract_impact import impact_json, print_preview, print_summary, warn_of_preview
from cli.saving import save
from cli.settings import Settings, default_actor_option, json_option, pass_settings, system_user
from cli.terminal import Failure, plain, print_json, warn
from ledger.errors import MissingStoreError
from ledger.rules.contract import DEFAULTS, Contract, Edition
from ledger.rules.contract_impact import Impact
from ledger.rules.contract_text import MAX_CONTRACT_BYTES, ContractError, is_blank, read_contract, tables
from ledger.rules.values import to_json

NO_ROLES = "The contract has no roles, so anyone may decide anything."
_STARTER = Path(__file__).with_name("starter.toml")
file_argument = click.argument("file", type=click.File("rb"))


@click.group()
def contracts() -> None:
    """Write, check and apply the operator's rules."""


@contracts.command()
@file_argument
@default_actor_option("Who applies it; by default, the system's user.")
@click.option("--dry-run", is_flag=True, help="List the verdicts that would change, and apply nothing.")
@click.option("--confirm", is_flag=True, help="List them, and ask before applying.")
@json_option
@pass_settings
def apply(settings: Settings, file: BinaryIO, actor: str, dry_run: bool, confirm: bool, as_json: bool) -> None:
    """Put a contract in force. Open actions answer under it at once.

    It says how many verdicts change, and which steps become ready to send. Blank input replaces no contract.
    """
    if confirm and not dry_run and _name(file) == "<stdin>":
        raise click.UsageError("--confirm reads your answer from standard input, so give the contract as a file.")
    text, contract = read_contract_file(file)
    if is_blank(text):
        _refuse_to_replace(settings, _name(file))
    if dry_run:
        _preview(settings, text, contract, as_json)
    else:
        agreed = _ask_first(settings, text, as_json) if confirm else None
        _apply(settings, text, actor, _name(file), agreed, as_json)
    if not contract.roles:
        warn(NO_ROLES)


def _refuse_to_replace(settings: Settings, name: str) -> None:
    """Blank text means the defaults, which would lift every pause, approval and role."""
    with suppress(MissingStoreError):
        if (edition := settings.open().edition()).contract != Contract():
            raise Failure(
                f"{name} is blank, so contract {edition.number} stays in force; "
                "to go back to the defaults, apply what `rledger contracts init` prints"
            )
    warn(f"{name} is blank, which means the defaults.")


def _foresee(settings: Settings, text: str) -> tuple[Edition, Impact]:
    """The contract in force, and what this one would change. A missing store stays missing."""
    try:
        ledger = settings.open()
    except MissingStoreError:
        warn("There is no store there yet. Applying a contract would create one.")
        return DEFAULTS, Impact()
    return ledger.edition(), ledger.foresee_contract(text)


def _preview(settings: Settings, text: str, contract: Contract, as_json: bool) -> None:
    edition, impact = _foresee(settings, text)
    if as_json:
        changed = not edition.number or edition.contract != contract
        print_json(_version(edition) | {"changed": changed, "dry_run": True} | impact_json(impact))
    else:
        print_preview(impact)
        click.echo("Nothing was applied.")


def _ask_first(settings: Settings, text: str, as_json: bool) -> Impact:
    _, impact = _foresee(settings, text)
    (warn_of_preview if as_json else print_preview)(impact)
    click.confirm("Apply this contract?", abort=True, err=True)
    return impact


def _apply(settings: Settings, text: str, actor: str, origin: str, agreed: Impact | None, as_json: bool) -> None:
    impact = Impact()

    def review(actual: Impact) -> None:
        nonlocal impact
        impact = actual
        if agreed is not None and (unseen := set(actual.ready) - set(agreed.ready)):
            raise Failure(f"nothing was applied: {len(unseen):,} more steps would now become ready; run this again")

    edition, applied = settings.open(create=True).apply_contract(text, actor, origin, system_user(), review)
    if as_json:
        print_json(_version(edition) | {"changed": applied, "dry_run": False} | impact_json(impact))
    elif applied:
        click.echo(f"Contract {edition.number} is in force.")
        print_summary(impact)
    else:
        click.echo(f"Nothing changed: contract {edition.number} says the same.")


@contracts.command()
@file_argument
@json_option
def check(file: BinaryIO, as_json: bool) -> None:
    """Check a contract without applying it. Needs no store."""
    text, contract = read_contract_file(file)
    if is_blank(text):
        warn(f"{_name(file)} is blank, so `contracts apply` will replace no contract with it.")
    if as_json:
        print_json({"rules": tables(contract)})
        return
    click.echo(plain(f"{_name(file)} is a valid contract."))
    if not contract.roles:
        warn(NO_ROLES)


@contracts.command()
@click.argument("number", required=False, type=click.IntRange(0))
@json_option
@pass_settings
def show(settings: Settings, number: int | None, as_json: bool) -> None:
    """Print the contract in force, or an earlier one, with every default that applies."""
    ledger = settings.open()
    if number is not None and number > (latest := ledger.edition().number):
        raise Failure(f"there is no contract {number} in {ledger.store.name}; the latest is {latest}")
    edition = ledger.edition(number)
    if as_json:
        print_json(_version(edition) | {"rules": tables(edition.contract), "text": edition.text})
        return
    click.echo(f"# {_heading(edition)}" if edition.number else "# The defaults: no contract had been applied")
    for name, table in _tables(edition.contract):
        click.echo(f"\n[{name}]")
        for key, value in table.items():
            click.echo(f"{key} = {plain(to_json(value).decode())}")


@contracts.command()
@json_option
@pass_settings
def history(settings: Settings, as_json: bool) -> None:
    """Show who changed which rule, and when."""
    ledger = settings.open()
    editions = ledger.edition().since(ledger.edition(0))
    if as_json:
        print_json([_version(edition) | {"changes": _changes(edition)} for edition in editions])
        return
    if not editions:
        click.echo("No contract has been applied, so the defaults are in force.")
    for edition in editions:
        click.secho(_heading(edition), bold=True)
        for change in _changes(edition):
            old, new = ("not set" if change[side] is None else plain(change[side]) for side in ("old", "new"))
            click.echo(f"  {change['rule']}: {old} -> {new}")


@contracts.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True), default="-")
def init(file: str) -> None:
    """Write a commented contract to start from, to FILE or standard output. Needs no store."""
    text = _STARTER.read_text("utf-8")
    if file == "-":
        click.echo(text, nl=False)
        return
    if os.path.lexists(file):
        raise Failure(f"{file}: File exists")
    save(file, text.encode())
    warn(f"Wrote {file}. Edit it, then put it in force with `rledger contracts apply`.")


def read_contract_file(file: BinaryIO) -> tuple[str, Contract]:
    content = file.read(MAX_CONTRACT_BYTES + 1)
    try:
        if len(content) > MAX_CONTRACT_BYTES:
            raise ContractError(f"a contract may have at most {MAX_CONTRACT_BYTES:,} bytes")
        text = content.decode("utf-8-sig")
        return text, read_contract(text)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Failure(f"{_name(file)}: line {line} is not UTF-8; save the file as UTF-8, not UTF-16 or ANSI") from None
    except ContractError as error:
        raise Failure(f"{_name(file)}: {error}") from None


def _name(file: BinaryIO) -> str:
    return click.format_filename(getattr(file, "name", "<stdin>"))


def _version(edition: Edition) -> dict[str, Any]:
    applied = edition.applied if edition.number else None
    return {"contract": edition.number, "applied": applied, "actor": edition.actor or None}


def _heading(edition: Edition) -> str:
    return f"Contract {edition.number}, applied by {plain(edition.actor)} at {plain(edition.applied)}"


def _tables(contract: Contract) -> Iterator[tuple[str, dict[str, Any]]]:
    for section, content in tables(contract).items():
        if section == "operations":
            yield section, content
            continue
        for name, table in content.items():
            key = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else plain(to_json(name).decode())
            yield f"{section}.{key}", table


def _changes(edition: Edition) -> list[dict[str, Any]]:
    assert edition.previous
    old, new = (dict(_tables(each.contract)) for each in (edition.previous, edition))
    changes = []
    for name in old | new:
        # A destination or workflow without a table of its own is under the default one.
        inherited = f"{name.partition('.')[0]}.default" if name.startswith(("destinations.", "workflows.")) else ""
        before, after = (side.get(name, side.get(inherited, {})) for side in (old, new))
        changes += [
            {"rule": f"{name}.{key}", "old": before.get(key), "new": after.get(key)}
            for key in before | after
            if before.get(key) != after.get(key)
        ]
    return changes
