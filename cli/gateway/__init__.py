"""The MCP gateway. `command` and `tools_file` import without the extra `mcp`, and the rest needs it."""
