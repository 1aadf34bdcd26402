"""`rledger contracts`."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import click

from cli.commands.admins.contract_impact import impact_json, print_preview, print_summary, warn_of_preview
from cli.output.saving import save
from cli.output.terminal import Failure, name_of, plain, print_json, warn
from cli.settings import Settings, default_actor_option, json_option, pass_settings, system_user
from ledger.errors import MissingStoreError
from ledger.rules.contract.model import DEFAULTS, Contract, ContractVersion
from ledger.rules.contract.parse import MAX_CONTRACT_BYTES, ContractError, is_blank, read_contract, tables
from ledger.rules.contract.toml import NotUtf8Error, text_of_file
from ledger.rules.contract_impact import Impact
from ledger.rules.events.values import to_json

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
    if confirm and not dry_run and name_of(file) == "<stdin>":
        raise click.UsageError("--confirm reads your answer from standard input, so give the contract as a file.")
    text, contract = read_contract_file(file)
    if is_blank(text):
        _refuse_to_replace(settings, name_of(file))
    if dry_run:
        _preview(settings, text, contract, as_json)
    else:
        agreed = _ask_first(settings, text, as_json) if confirm else None
        _apply(settings, text, actor, name_of(file), agreed, as_json)
    if not contract.roles:
        warn(NO_ROLES)


def _refuse_to_replace(settings: Settings, name: str) -> None:
    """Blank text means the defaults, which would lift every pause, approval and role."""
    with suppress(MissingStoreError):
        if (version := settings.open().contract_version()).contract != Contract():
            raise Failure(
                f"{name} is blank, so contract {version.number} stays in force; "
                "to go back to the defaults, apply what `rledger contracts init` prints"
            )
    warn(f"{name} is blank, which means the defaults.")


def _impact_of(settings: Settings, text: str) -> tuple[ContractVersion, Impact]:
    """The contract in force, and what this one would change. A missing store stays missing."""
    try:
        ledger = settings.open()
    except MissingStoreError:
        warn("There is no store there yet. Applying a contract would create one.")
        return DEFAULTS, Impact()
    return ledger.contract_version(), ledger.preview_contract(text)


def _preview(settings: Settings, text: str, contract: Contract, as_json: bool) -> None:
    version, impact = _impact_of(settings, text)
    if as_json:
        changed = not version.number or version.contract != contract
        print_json(_version(version) | {"changed": changed, "dry_run": True} | impact_json(impact))
    else:
        print_preview(impact)
        click.echo("Nothing was applied.")


def _ask_first(settings: Settings, text: str, as_json: bool) -> Impact:
    _, impact = _impact_of(settings, text)
    (warn_of_preview if as_json else print_preview)(impact)
    click.confirm("Apply this contract?", abort=True, err=True)
    return impact


def _apply(settings: Settings, text: str, actor: str, origin: str, agreed: Impact | None, as_json: bool) -> None:
    impact = Impact()

    def review(actual: Impact) -> None:
        assert agreed is not None
        if extra := set(actual.ready) - set(agreed.ready):
            raise Failure(f"nothing was applied: {len(extra):,} more steps would now become ready; run this again")

    def report(actual: Impact) -> None:
        nonlocal impact
        impact = actual

    ledger = settings.open(create=True)
    try:
        version, applied = ledger.apply_contract(
            text, actor, origin, system_user(), review=None if agreed is None else review, report=report
        )
    except KeyboardInterrupt:
        if (version := ledger.contract_version()).contract != read_contract(text):
            raise
        raise Failure(
            f"interrupted, but it is in force as contract {version.number}, and workers follow it; run this again to "
            "bring the lists up to date, or apply another contract to take it back"
        ) from None
    if as_json:
        print_json(_version(version) | {"changed": applied, "dry_run": False} | impact_json(impact))
    elif applied:
        click.echo(f"Contract {version.number} is in force.")
        print_summary(impact)
    else:
        click.echo(f"Nothing changed: contract {version.number} says the same.")


@contracts.command()
@file_argument
@json_option
def check(file: BinaryIO, as_json: bool) -> None:
    """Check a contract without applying it. Needs no store."""
    text, contract = read_contract_file(file)
    if is_blank(text):
        warn(f"{name_of(file)} is blank, so `contracts apply` will replace no contract with it.")
    if as_json:
        print_json({"rules": tables(contract)})
        return
    click.echo(plain(f"{name_of(file)} is a valid contract."))
    if not contract.roles:
        warn(NO_ROLES)


@contracts.command()
@click.argument("number", required=False, type=click.IntRange(0))
@json_option
@pass_settings
def show(settings: Settings, number: int | None, as_json: bool) -> None:
    """Print the contract in force, or an earlier one, with every default that applies."""
    ledger = settings.open()
    if number is not None and number > (latest := ledger.contract_version().number):
        raise Failure(f"there is no contract {number} in {ledger.store.name}; the latest is {latest}")
    version = ledger.contract_version(number)
    if as_json:
        print_json(_version(version) | {"rules": tables(version.contract), "text": version.text})
        return
    click.echo(f"# {_heading(version)}" if version.number else "# The defaults: no contract had been applied")
    for name, table in _tables(version.contract):
        click.echo(f"\n[{name}]")
        for key, value in table.items():
            click.echo(f"{key} = {_toml(value)}")


@contracts.command()
@json_option
@pass_settings
def history(settings: Settings, as_json: bool) -> None:
    """Show who changed which rule, and when."""
    ledger = settings.open()
    versions = ledger.contract_version().since(ledger.contract_version(0))
    if as_json:
        print_json([_version(version) | {"changes": _changes(version)} for version in versions])
        return
    if not versions:
        click.echo("No contract has been applied, so the defaults are in force.")
    for version in versions:
        click.secho(_heading(version), bold=True)
        for change in _changes(version):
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
        text = text_of_file(content)
        return text, read_contract(text)
    except (ContractError, NotUtf8Error) as error:
        raise Failure(f"{name_of(file)}: {error}") from None


def _version(version: ContractVersion) -> dict[str, Any]:
    applied = version.applied if version.number else None
    return {"contract": version.number, "applied": applied, "actor": version.actor or None}


def _heading(version: ContractVersion) -> str:
    return f"Contract {version.number}, applied by {plain(version.actor)} at {plain(version.applied)}"


def _tables(contract: Contract) -> Iterator[tuple[str, dict[str, Any]]]:
    for section, content in tables(contract).items():
        if section == "operations":
            yield section, content
            continue
        for name, table in content.items():
            yield f"{section}.{_key(name)}", {key: value for key, value in table.items() if key != "statement"}
            if "statement" in table:
                yield f"{section}.{_key(name)}.statement", table["statement"]


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _toml(value: Any) -> str:
    if not isinstance(value, dict):
        return plain(to_json(value).decode())
    pairs = ", ".join(f"{_key(key)} = {_toml(each)}" for key, each in value.items())
    return f"{{ {pairs} }}" if pairs else "{}"


def _changes(version: ContractVersion) -> list[dict[str, Any]]:
    assert version.previous
    old, new = (dict(_tables(each.contract)) for each in (version.previous, version))
    changes = []
    for name in old | new:
        # A destination or workflow without a table of its own is under the default one.
        inherited = f"{name.partition('.')[0]}.default" if name.startswith(("destinations.", "workflows.")) else ""
        if name.startswith("destinations.") and name.endswith(".statement") and name != "destinations.statement":
            inherited += ".statement"
        before, after = (side.get(name, side.get(inherited, {})) for side in (old, new))
        changes += [
            {"rule": f"{name}.{key}", "old": before.get(key), "new": after.get(key)}
            for key in before | after
            if before.get(key) != after.get(key)
        ]
    return changes
