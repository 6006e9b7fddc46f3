"""MCP over standard input and output, with an error for each line that is no message. The SDK passes over most."""

import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, BinaryIO, cast

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import INVALID_REQUEST, PARSE_ERROR, ErrorData, JSONRPCError, jsonrpc_message_adapter
from pydantic import ValidationError


async def serve_stdio(server: Server[Any]) -> None:
    async def refuse(error: JSONRPCError) -> None:
        await replies.send(SessionMessage(error))

    # The SDK only iterates over what it is given as its input.
    lines = cast("anyio.AsyncFile[str]", _sound_lines(_own_input(), refuse))
    async with stdio_server(stdin=lines) as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())


def _own_input() -> BinaryIO:
    """Takes standard input for the protocol alone, so that no child process can read a request."""
    own = os.fdopen(os.dup(0), "rb", closefd=False)
    os.dup2(empty := os.open(os.devnull, os.O_RDONLY), 0)
    os.close(empty)
    return own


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
