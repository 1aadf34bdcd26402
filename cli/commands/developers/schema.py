"""`rledger schema`."""

import click
import msgspec

from cli.settings import json_option
from projections.render.schemas import contract_schema, event_schema


@click.command()
@click.argument("of", type=click.Choice(["events", "contract"]), default="events", metavar="[events|contract]")
@json_option
def schema(of: str, as_json: bool) -> None:
    """Print the JSON Schema of an event, or of the contract. It is always JSON, and needs no store."""
    click.echo(msgspec.json.format(msgspec.json.encode(event_schema() if of == "events" else contract_schema())))
