"""The MCP server that clients see. Tools go to the toolbox, and resources and prompts pass through."""

from collections.abc import Callable
from typing import Any

from mcp import ClientSession, MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from cli.gateway.server.connection import UnreachableError
from cli.gateway.server.upstream import Upstream
from cli.gateway.toolbox import Toolbox
from cli.gateway.tools_file import DEFAULT_TIMEOUT

Context = ServerRequestContext[Any]
Request = Callable[[ClientSession, Any], Any]


def _page(params: types.PaginatedRequestParams) -> types.PaginatedRequestParams:
    """Without the client's `_meta`, which describes its own connection."""
    return types.PaginatedRequestParams(cursor=params.cursor)


# By the capability that the server must have declared.
_PASSED_THROUGH: dict[str, dict[str, Request]] = {
    "resources": {
        "on_list_resources": lambda session, asked: session.list_resources(params=_page(asked)),
        "on_list_resource_templates": lambda session, asked: session.list_resource_templates(params=_page(asked)),
        "on_read_resource": lambda session, asked: session.read_resource(asked.uri),
    },
    "prompts": {
        "on_list_prompts": lambda session, asked: session.list_prompts(params=_page(asked)),
        "on_get_prompt": lambda session, asked: session.get_prompt(asked.name, asked.arguments),
    },
}


def build_front(toolbox: Toolbox, upstream: Upstream) -> Server[Any]:
    async def list_tools(context: Context, _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed_for(context, each.shown) for each in toolbox.tools.values()])

    async def call_tool(context: Context, asked: types.CallToolRequestParams) -> types.CallToolResult:
        return _result_for(context, await toolbox.call(asked.name, asked.arguments or {}))

    passed_through: dict[str, Any] = {
        name: _passing(upstream, request)
        for capability, requests in _PASSED_THROUGH.items()
        for name, request in requests.items()
        if getattr(upstream.capabilities, capability) is not None
    }
    return Server(
        toolbox.name,
        version=upstream.info.version if upstream.info else "",
        instructions=upstream.instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        **passed_through,
    )


def _passing(upstream: Upstream, request: Request) -> Callable[[Context, Any], Any]:
    async def handle(_: Context, asked: Any) -> Any:
        try:
            return await upstream.ask(lambda session: request(session, asked), DEFAULT_TIMEOUT)
        except (UnreachableError, TimeoutError) as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None

    return handle


def _listed_for(context: Context, tool: types.Tool) -> types.Tool:
    """Before the protocol's version 2026-07-28, structured output has to be an object."""
    fits = context.protocol_version in MODERN_PROTOCOL_VERSIONS or (tool.output_schema or {}).get("type") == "object"
    return tool if fits else tool.model_copy(update={"output_schema": None})


def _result_for(context: Context, result: types.CallToolResult) -> types.CallToolResult:
    fits = context.protocol_version in MODERN_PROTOCOL_VERSIONS or isinstance(result.structured_content, dict | None)
    return result if fits else types.CallToolResult(content=result.content, is_error=result.is_error)
