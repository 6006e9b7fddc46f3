"""Asks a running MCP server for its tools. No tool is called."""

import asyncio
import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

from skilllog.dsl import BadInput

from .mcp_tools import read_mcp_tools
from .model import MOST_TOOLS, ToolSet, one_line

_SECONDS = 60
_MOST_PAGES = 1_000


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
        raise BadInput(
            f"{label} gave no list of tools: {said.replace(server, label)[:300] or type(cause).__name__}"
        ) from None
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
            for _ in range(_MOST_PAGES):
                page = await client.list_tools(cursor=cursor)
                listed = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in page.tools]
                # A cursor is opaque, so an empty one asks for a page too. Some servers mean the end by it, and answer
                # with their first page again.
                is_repeated = cursor == "" and seen.issuperset(tool["name"] for tool in listed)
                tools += [] if is_repeated else listed
                seen.update(tool["name"] for tool in listed)
                if (cursor := page.next_cursor) is None or is_repeated or len(tools) > MOST_TOOLS:
                    return client.server_info.name if client.server_info else None, tools
    raise ValueError(f"its list is over the limit of {_MOST_PAGES:,} pages")
