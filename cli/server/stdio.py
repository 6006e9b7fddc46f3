"""MCP over standard input and output, with an error for each line that is no message. The SDK passes over most."""

import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import cache
from typing import Any, BinaryIO, TextIO, cast

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import INVALID_REQUEST, PARSE_ERROR, ErrorData, JSONRPCError, jsonrpc_message_adapter
from pydantic import ValidationError


async def serve_stdio(server: Server[Any]) -> None:
    async def refuse(error: JSONRPCError) -> None:
        await replies.send(SessionMessage(error))

    source, sink = take_standard_streams()
    # The SDK only iterates over what it is given as its input.
    lines = cast("anyio.AsyncFile[str]", _sound_lines(source, refuse))
    async with stdio_server(stdin=lines, stdout=anyio.wrap_file(sink)) as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())


@cache
def take_standard_streams() -> tuple[BinaryIO, TextIO]:
    """Keeps standard input and output for the protocol alone, until the process ends.

    No child process can then read a request, and what a library prints goes to standard error. The SDK does this only
    while it serves, but the model is loaded by a thread that starts earlier and may end later.
    """
    source = os.fdopen(os.dup(0), "rb", closefd=False)
    sink = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n", closefd=False)
    os.dup2(empty := os.open(os.devnull, os.O_RDONLY), 0)
    os.close(empty)
    os.dup2(2, 1)
    return source, sink


async def _sound_lines(source: BinaryIO, refuse: Callable[[JSONRPCError], Awaitable[None]]) -> AsyncIterator[str]:
    async for line in anyio.wrap_file(source):
        try:
            jsonrpc_message_adapter.validate_json(text := line.decode("utf-8-sig"), by_name=False)
        except (UnicodeDecodeError, ValidationError):
            if line.strip() and (error := _error_for(line)):
                await refuse(error)
        else:
            yield text


def _error_for(line: bytes) -> JSONRPCError | None:
    """The reply to a faulty line. A notification or a response gets none, as JSON-RPC requires."""
    try:
        message = json.loads(line.decode("utf-8-sig", "surrogateescape"))
    except (ValueError, RecursionError):
        return _error(None, PARSE_ERROR, "the line is not JSON, or is nested too deeply")
    fields = message if isinstance(message, dict) else {}
    is_notification = isinstance(fields.get("method"), str) and "id" not in fields
    if is_notification or ("method" not in fields and fields.keys() & {"result", "error"}):
        return None
    written = fields.get("id")
    request_id = written if type(written) is int or (isinstance(written, str) and _is_unicode(written)) else None
    if not _is_unicode(message):
        return _error(request_id, PARSE_ERROR, "the line holds a lone surrogate, or bytes that are not UTF-8")
    return _error(request_id, INVALID_REQUEST, "the line is no JSON-RPC 2.0 request")


def _is_unicode(value: object) -> bool:
    try:
        json.dumps(value, ensure_ascii=False).encode()
    except (UnicodeEncodeError, RecursionError):
        return False
    return True


def _error(request_id: int | str | None, code: int, message: str) -> JSONRPCError:
    return JSONRPCError(jsonrpc="2.0", id=request_id, error=ErrorData(code=code, message=message))
