"""MCP's streamable HTTP. It keeps no sessions, so any server of a fleet can answer any request."""

import ipaddress
import socket
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

import uvicorn
from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend, RequireAuthMiddleware
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skilllog import BadInput

from ..output import MAX_REQUEST_BYTES, TOO_LARGE
from .access import Tokens

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


def listen(host: str, port: int, tokens: Tokens) -> socket.socket:
    if not tokens and not _is_loopback(host):
        ways = "--tokens, SKILLLOG_READ_TOKEN or SKILLLOG_WRITE_TOKEN"
        raise BadInput(f"`{host}` is not a loopback address, so it needs a token: {ways}")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as fault:
        raise BadInput(f"cannot listen on {host}:{port}: {getattr(fault, 'strerror', fault)}") from None


def authority_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def serve_http(server: MCPServer[Any], listener: socket.socket, tokens: Tokens, origins: Sequence[str]) -> None:
    origins = [origin.rstrip("/").lower() for origin in origins]
    security = TransportSecuritySettings(
        # With no token, the Host header is what stops a web page that points its own name at loopback.
        validate_host=not tokens,
        allowed_hosts=[authority_of(listener), *_LOOPBACK_NAMES, *(f"{name}:*" for name in _LOOPBACK_NAMES)],
        allowed_origins=origins,
    )
    routes = server.streamable_http_app(
        stateless_http=True, json_response=True, max_request_body_size=MAX_REQUEST_BYTES, transport_security=security
    )
    app = _with_limit_message(_authenticated(routes, tokens) if tokens else routes)
    if origins:  # outermost, since a browser asks for leave without the token
        app = CORSMiddleware(app, allow_origins=origins, allow_methods=["POST"], allow_headers=["*"])
    uvicorn.Server(uvicorn.Config(app, interface="asgi3", log_level="warning", ws="none", proxy_headers=False)).run(
        [listener]
    )


def _authenticated(routes: ASGIApp, tokens: Tokens) -> ASGIApp:
    guarded = AuthenticationMiddleware(RequireAuthMiddleware(routes, []), BearerAuthBackend(tokens))
    return lambda scope, receive, send: (routes if scope["type"] == "lifespan" else guarded)(scope, receive, send)


def _with_limit_message(app: ASGIApp) -> ASGIApp:
    """Wraps the app so that its refusal of a large request states the limit, which the SDK's own does not."""

    async def named(scope: Scope, receive: Receive, send: Send) -> None:
        is_too_large = False

        async def pass_on(message: Message) -> None:
            nonlocal is_too_large
            is_too_large |= message.get("status") == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            if not is_too_large:
                await send(message)

        await app(scope, receive, pass_on)
        if is_too_large:
            await PlainTextResponse(TOO_LARGE, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)(scope, receive, send)

    return named


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
