"""Reads the tools of an MCP server, from a saved answer to `tools/list` or by asking it. No tool is called."""

import asyncio
import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

from skilllog.dsl import BadInput

from .model import MAX_TOOLS, Data, Tool, ToolSet, is_true, mapping, one_line, prose
from .references import Node, References
from .schemas import Schemas, wanted_words

_SECONDS = 60
_MAX_PAGES = 1_000


def listed_tools(data: object) -> list[Any] | None:
    """The tools in `{"tools": [...]}`, in a whole JSON-RPC answer or in a bare list, or None for other data."""
    if isinstance(data, list):
        return data if data and "inputSchema" in mapping(data[0]) else None
    tools = mapping(mapping(data).get("result", data)).get("tools")
    return tools if isinstance(tools, list) else None


def read_mcp_tools(listed: list[Any], server: str) -> ToolSet:
    if len(listed) > MAX_TOOLS:
        raise BadInput(f"{server} is over the limit of {MAX_TOOLS:,} tools")
    notes: list[str] = []
    tools = []
    results = []
    for number, data in enumerate(map(mapping, listed), 1):
        if not (name := one_line(data.get("name"))):
            notes.append(f"tool {number} of {server} is left out: it has no `name`")
            continue
        hints, description = mapping(data.get("annotations")), data.get("description")
        inputs = Schemas().inputs(_schema(data.get("inputSchema", data.get("input_schema")), notes))
        title = prose(data.get("title") or hints.get("title"), 200)
        tools.append(Tool(name, name, title, description, _effect(hints), inputs))
        results.append(mapping(data.get("outputSchema")))
    if listed and not tools:
        raise BadInput(f"no tool of {server} has a `name`")
    wanted = wanted_words(tool.inputs for tool in tools)
    for tool, schema in zip(tools, results, strict=True):
        tool.outputs = Schemas().outputs(_schema(schema, notes), wanted) if schema else None
    return ToolSet("mcp", server, tools, notes)


def _schema(data: object, notes: list[str]) -> Node:
    return References(mapping(data), notes).root.resolved(data)


def _effect(hints: Data) -> str | None:
    """The effect that annotations declare. By the protocol, a tool that writes is destructive unless it says not."""
    read_only, destructive = hints.get("readOnlyHint"), hints.get("destructiveHint")
    if is_true(read_only):
        return "read-only"
    if read_only is None and destructive is None:
        return None
    return "destructive" if destructive is None or is_true(destructive) else "writing"


def read_server(server: str, seconds: float = _SECONDS) -> ToolSet:
    """The tools of the server at an HTTP URL, or of the one that a command line starts. No shell is used."""
    from mcp import StdioServerParameters

    try:
        if server.startswith(("http://", "https://")):
            # A URL may hold a key, which must not reach a message or a file.
            target: Any = server
            label = urlsplit(server).hostname or "the server"
        else:
            label, *arguments = split_command(server) or [""]
            target = StdioServerParameters(command=label, args=arguments)
    except ValueError as fault:
        raise BadInput(f"the server is neither a URL nor a command: {fault}") from None
    if not label:
        raise BadInput("the server is neither a URL nor a command: it is empty")
    try:
        # In a thread of its own, since the caller may be inside an event loop.
        with ThreadPoolExecutor(1) as pool:
            name, tools = pool.submit(lambda: asyncio.run(_listed(target, seconds))).result()
    except Exception as fault:
        cause: BaseException = fault
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        said = f"it did not answer in {seconds:g} seconds" if isinstance(cause, TimeoutError) else one_line(str(cause))
        said = said.replace(server, label)[:300] or type(cause).__name__
        raise BadInput(f"{label} gave no list of tools: {said}") from None
    return read_mcp_tools(tools, one_line(name) or label)


def split_command(command: str) -> list[str]:
    """A command's words. On Windows a backslash separates folders, and escapes nothing."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = "" if os.sep == "\\" else "\\"
    return list(words)


async def _listed(target: Any, seconds: float) -> tuple[str | None, list[Any]]:
    import anyio
    from mcp import Client

    tools: list[Any] = []
    with anyio.fail_after(seconds):
        async with Client(target) as client:
            cursor, seen = None, set[str]()
            for _ in range(_MAX_PAGES):
                page = await client.list_tools(cursor=cursor)
                listed = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in page.tools]
                # A cursor is opaque, so an empty one asks for a page too. Some servers mean the end by it, and answer
                # with their first page again.
                is_repeated = cursor == "" and seen.issuperset(tool["name"] for tool in listed)
                tools += [] if is_repeated else listed
                seen.update(tool["name"] for tool in listed)
                if (cursor := page.next_cursor) is None or is_repeated or len(tools) > MAX_TOOLS:
                    return client.server_info.name if client.server_info else None, tools
    raise ValueError(f"its list is over the limit of {_MAX_PAGES:,} pages")
