"""`rledger contracts`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import click

from cli.saving import save
from cli.settings import Settings, json_option, pass_settings, system_user
from cli.terminal import Failure, plain, print_json, warn
from ledger.rules.contract import Contract, Edition
from ledger.rules.contract_text import MAX_CONTRACT_BYTES, ContractError, read_contract, tables
from ledger.rules.reading import action_id
from ledger.rules.values import to_json

NO_ROLES = "The contract has no roles, so anyone may decide anything."
_STARTER = Path(__file__).with_name("starter.toml")
file_argument = click.argument("file", type=click.File("rb"))


@click.group()
def contracts() -> None:
    """Write, check and apply the operator's rules."""


@contracts.command()
@file_argument
@click.option(
    "--actor",
    envvar="RLEDGER_ACTOR",
    show_envvar=True,
    default=system_user,
    metavar="NAME",
    help="Who applies it; by default, the system's user.",
)
@json_option
@pass_settings
def apply(settings: Settings, file: BinaryIO, actor: str, as_json: bool) -> None:
    """Put a contract in force. Open actions answer under it at once."""
    if not action_id(actor.strip()):
        raise click.BadParameter("give a name of at most 255 characters", param_hint="--actor")
    text, _ = read_contract_file(file)
    ledger = settings.open(create=True)
    edition, applied = ledger.apply_contract(text, actor, _name(file), system_user())
    if as_json:
        print_json(_version(edition) | {"changed": applied})
    elif applied:
        click.echo(f"Contract {edition.number} is in force.")
    else:
        click.echo(f"Nothing changed: contract {edition.number} says the same.")
    if not edition.contract.roles:
        warn(NO_ROLES)


@contracts.command()
@file_argument
@json_option
def check(file: BinaryIO, as_json: bool) -> None:
    """Check a contract without applying it. Needs no store."""
    _, contract = read_contract_file(file)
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
