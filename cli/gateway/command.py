"""`rledger mcp` and `rledger mcp init`."""

import asyncio
import os
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from cli.gateway.tools_file import ToolsFileError, read_tools_file
from cli.output.terminal import Failure, name_of, warn
from cli.settings import Settings, pass_settings

_server_argument = click.argument("server", metavar="-- COMMAND…|URL", nargs=-1, required=True)


class CommandWithSubcommands(click.Group):
    """A group takes its first argument for a subcommand. Here that is the server's command, unless it is `init`."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        if args and args[0] in self.commands:
            return self.commands[args[0]].make_context(f"{info_name} {args[0]}", args[1:], parent, **extra)
        return super().make_context(info_name, args, parent, **extra)

    parse_args = click.Command.parse_args
    invoke = click.Command.invoke
    collect_usage_pieces = click.Command.collect_usage_pieces


@click.group(cls=CommandWithSubcommands)
@click.option("--tools", required=True, type=click.Path(dir_okay=False), help="The TOML file that lists the tools.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="Serve Streamable HTTP on this port of 127.0.0.1, and not stdio. 0 takes a free one.",
)
@_server_argument
@pass_settings
def mcp(settings: Settings, tools: str, port: int | None, server: tuple[str, ...]) -> None:
    """Stand between an MCP client and a server, and guard the server's tools.

    COMMAND starts the server. A URL reaches one over Streamable HTTP, with the bearer token in
    RLEDGER_MCP_SERVER_TOKEN if that is set. Here --store may also be the URL of `rledger serve`, with its token in
    RLEDGER_TOKEN. SIGTERM or Ctrl-C lets the calls that have begun finish.
    """
    if server[0] == "init":
        raise click.UsageError("init goes before the options: rledger mcp init --tools FILE -- COMMAND…")
    _require_the_extra()
    from cli.gateway.running import run_gateway
    from cli.gateway.server.transports import way_to
    from cli.output.logs import start_logging

    try:
        file = read_tools_file(Path(tools))
        start_logging()
        asyncio.run(run_gateway(file, way_to(server, settings.store), settings.store, port))
    except ToolsFileError as error:
        raise Failure(f"{name_of(tools)}: {error}") from None


@mcp.command(context_settings={"allow_interspersed_args": False})
@click.option("--tools", type=click.Path(dir_okay=False), help="Write this new file, instead of printing the draft.")
@_server_argument
@pass_settings
def init(settings: Settings, tools: str | None, server: tuple[str, ...]) -> None:
    """Draft the tools file from the server's own list.

    Tools that the server marks as read-only are listed. The others are commented out until you give them an identity.
    """
    _require_the_extra()
    from cli.gateway.draft import draft_from
    from cli.gateway.server.transports import way_to

    if tools and os.path.lexists(tools):
        raise Failure(f"{name_of(tools)}: File exists")
    content = asyncio.run(draft_from(way_to(server, settings.store))).encode()
    if not tools:
        click.echo(content, nl=False)
        return
    with open(tools, "xb") as file:  # The file may have appeared while the server started.
        file.write(content)
    warn(f"Wrote {name_of(tools)}. Give an identity to each tool that the agent may use to change something.")


def _require_the_extra() -> None:
    try:
        import_module("mcp.types.version")  # The SDK's first major version does not have it.
    except ImportError:
        raise Failure("the gateway needs the extra `mcp`; run pip install '.[mcp]' in a clone") from None
