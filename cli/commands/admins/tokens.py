"""`rledger tokens`."""

import click
from msgspec.structs import asdict

from cli.output.terminal import print_json, print_table, warn
from cli.settings import Settings, json_option, pass_settings
from ledger.store import tokens as stored


@click.group()
def tokens() -> None:
    """Create, list and revoke the server's tokens."""


@tokens.command()
@click.argument("actor")
@click.option(
    "--scope",
    "scopes",
    type=click.Choice(stored.SCOPES, case_sensitive=False),
    multiple=True,
    required=True,
    help="What the token may do. Repeat it for more than one.",
)
@json_option
@pass_settings
def create(settings: Settings, actor: str, scopes: tuple[str, ...], as_json: bool) -> None:
    """Make a token that acts as ACTOR, and print it once.

    From the first token on, the server answers nobody without one. The console needs the scope read.
    """
    ledger = settings.open()
    token, secret = stored.create(ledger.store, actor, scopes, ledger.clock())
    if as_json:
        print_json(asdict(token) | {"token": secret})
    else:
        click.echo(secret)
        warn(f"Created the token {token.id} for {actor} ({', '.join(token.scopes)}). It cannot be shown again.")
    contract = ledger.contract_version().contract
    if "decide" in scopes and not contract.roles:
        warn("The contract has no roles, so this token may decide anything.")
    elif "decide" in scopes and not contract.roles_of(actor):
        warn(f"{actor} is in none of the contract's roles, so every decision with this token will be refused.")


@tokens.command("list")
@json_option
@pass_settings
def list_tokens(settings: Settings, as_json: bool) -> None:
    """List the tokens, revoked ones included, without their secrets."""
    found = stored.listed(settings.open().store)
    if as_json:
        print_json(found)
    else:
        rows = ((each.id, each.actor, " ".join(each.scopes), each.created, each.revoked) for each in found)
        print_table(["id", "actor", "scopes", "created", "revoked"], rows)


@tokens.command()
@click.argument("token_id", metavar="ID")
@json_option
@pass_settings
def revoke(settings: Settings, token_id: str, as_json: bool) -> None:
    """End a token, and its sign-ins, at once. The server stays closed when the last one is revoked."""
    ledger = settings.open()
    token = stored.revoke(ledger.store, token_id, ledger.clock())
    if as_json:
        print_json(token)
    else:
        warn(f"Revoked the token {token.id} of {token.actor}.")
