"""Tool results: as the ledger records them, and as the client gets them."""

from typing import Any

from mcp import types

from cli.gateway.arguments import with_floats
from rledger._tools import texts
from rledger._values import Payload

_PROTOCOLS_OWN = "io.modelcontextprotocol/"


def text_of(result: types.CallToolResult) -> str:
    return "\n".join(each.text for each in result.content if isinstance(each, types.TextContent))


def failed(text: str, *more: types.ContentBlock) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text), *more], is_error=True)


def as_recorded(result: types.CallToolResult) -> Payload:
    """Without what the protocol adds for one connection. A repeat may come over another, in another version."""
    recorded = result.model_dump(
        mode="json", by_alias=True, exclude_none=True, include={"content", "structured_content"}
    )
    meta = {name: value for name, value in (result.meta or {}).items() if not name.startswith(_PROTOCOLS_OWN)}
    return recorded | ({"_meta": meta} if meta else {})


def from_recorded(recorded: Any) -> types.CallToolResult:
    """If a readback or a person confirmed the effect, the ledger has only its reference, or nothing."""
    if isinstance(recorded, dict) and "content" in recorded:
        return types.CallToolResult.model_validate(with_floats(recorded))
    text = texts.DONE if recorded is None else f"Done. Its reference is {recorded}"
    return types.CallToolResult(content=[types.TextContent(text=text)])
