"""The file that `rledger mcp init` drafts. Nothing that the server says can become a key or a table in it."""

import re
import textwrap
from collections.abc import Iterator

from mcp import types

from cli.gateway.server.connection import UnreachableError
from cli.gateway.server.transports import Child, Remote
from cli.gateway.server.upstream import Upstream
from cli.gateway.toolbox import only_reads
from cli.output.terminal import Failure, plain

_WIDTH = 100
_HEAD = """\
# The tools that an agent may call through `rledger mcp`. Any other is refused.
#
# A tool with effect = "read" passes through unrecorded. That is the server's own word, so check it.
# Every other tool is commented out. To allow one, uncomment its table, and list in `identity` the
# arguments that make two calls the same action. Never list one that a model words afresh each time.

# The name is part of every action's ID. Under another name, the same calls would be made again.
"""


async def draft_from(way: Child | Remote) -> str:
    try:
        async with Upstream(way) as upstream:
            return draft(upstream.info.name if upstream.info else None, list(upstream.tools.values()))
    except UnreachableError as error:
        raise Failure(str(error)) from error


def draft(name: str | None, tools: list[types.Tool]) -> str:
    named = f"name = {_quoted(name.strip())}" if name else '# The server gives none, so choose one.\nname = ""'
    return f"{_HEAD}{named}\n" + "".join("\n" + "\n".join(_lines_of(tool)) + "\n" for tool in tools)


def _lines_of(tool: types.Tool) -> Iterator[str]:
    # A line of the server's begins with two marks, so it stays a comment when a whole block is uncommented.
    if tool.description:
        yield "## " + plain(textwrap.shorten(tool.description, _WIDTH, placeholder=" …"))
    table = f"[tools.{tool.name if re.fullmatch('[A-Za-z0-9_-]+', tool.name) else _quoted(tool.name)}]"
    if tool.execution and tool.execution.task_support == "required":
        yield f"## {table} runs only as a task, which the gateway does not support."
    elif only_reads(tool):
        yield from (table, 'effect = "read"')
    else:
        required = tool.input_schema.get("required") or ()
        arguments = [_quoted(each) + " (optional)" * (each not in required) for each in _arguments_of(tool)]
        yield f"## Arguments: {', '.join(arguments) or 'none, so it cannot be guarded'}"
        yield from (f"# {table}", "# identity = []")


def _arguments_of(tool: types.Tool) -> list[str]:
    return list(tool.input_schema.get("properties") or ())


def _quoted(text: str) -> str:
    return '"' + "".join(c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08X}" for c in text) + '"'
