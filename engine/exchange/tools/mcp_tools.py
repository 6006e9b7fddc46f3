"""Reads the tools of an MCP server, as its answer to `tools/list` gives them."""

from typing import Any

from skilllog.dsl import BadInput

from .model import MOST_TOOLS, Data, Tool, ToolSet, is_true, mapping, one_line, prose
from .references import References
from .schemas import Schemas, wanted_words


def listed_tools(data: object) -> list[Any] | None:
    """The tools in `{"tools": [...]}`, in a whole JSON-RPC answer or in a bare list, or None for other data."""
    if isinstance(data, list):
        return data if data and "inputSchema" in mapping(data[0]) else None
    tools = mapping(mapping(data).get("result", data)).get("tools")
    return tools if isinstance(tools, list) else None


def read_mcp_tools(listed: list[Any], server: str) -> ToolSet:
    if len(listed) > MOST_TOOLS:
        raise BadInput(f"{server} is over the limit of {MOST_TOOLS:,} tools")
    notes, tools, results = [], [], []
    for number, data in enumerate(map(mapping, listed), 1):
        if not (name := one_line(data.get("name"))):
            notes.append(f"tool {number} of {server} is left out: it has no `name`")
            continue
        hints, description = mapping(data.get("annotations")), data.get("description")
        references = References(mapping(data.get("inputSchema", data.get("input_schema"))))
        inputs = Schemas(references).inputs(references.resolved(references.root.data, references.root.base))
        title = prose(data.get("title") or hints.get("title"), 200)
        tools.append(Tool(name, name, title, description if isinstance(description, str) else "", _effect(hints), inputs, None))
        results.append(mapping(data.get("outputSchema")))
        notes += references.notes
    if listed and not tools:
        raise BadInput(f"no tool of {server} has a `name`")
    wanted = wanted_words(tool.inputs for tool in tools)
    for tool, schema in zip(tools, results, strict=True):
        if schema:
            references = References(schema)
            tool.outputs = Schemas(references).outputs(references.resolved(schema, references.root.base), wanted)
            notes += references.notes
    return ToolSet("mcp", server, tools, notes)


def _effect(hints: Data) -> str | None:
    """The effect that annotations declare. By the protocol, a tool that writes is destructive unless it says not."""
    read_only, destructive = hints.get("readOnlyHint"), hints.get("destructiveHint")
    if is_true(read_only):
        return "read-only"
    if read_only is None and destructive is None:
        return None
    return "destructive" if destructive is None or is_true(destructive) else "writing"
