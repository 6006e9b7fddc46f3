"""MCP's streamable HTTP, and who may call it. It keeps no sessions, so any server of a fleet can answer any request."""

import hashlib
import ipaddress
import os
import re
import socket
from collections.abc import Iterator, Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Any

import uvicorn
from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend, RequireAuthMiddleware
from mcp.server.auth.provider import AccessToken
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skilllog import BadInput
from skilllog.engine.repository import withhold

from ..output import MAX_REQUEST_BYTES, TOO_LARGE

WRITE = "write"

_ROLES = ("read", WRITE)
_MIN_TOKEN_LENGTH = 16
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


class Tokens:
    """The bearer tokens: a file's `NAME read|write TOKEN` lines, SKILLLOG_READ_TOKEN and SKILLLOG_WRITE_TOKEN."""

    def __init__(self, file: Path | None) -> None:
        # Looked up by digest, so that the time that a look-up takes says nothing of a token.
        self._by_digest: dict[bytes, AccessToken] = {}
        for place, name, role, token in (*_from_environment(), *(_from_file(file) if file else ())):
            if len(token) < _MIN_TOKEN_LENGTH or not re.fullmatch(r"[!-~]+", token):
                raise BadInput(f"{place}: a token is at least {_MIN_TOKEN_LENGTH} ASCII characters, with no space")
            if _digest(token) in self._by_digest:
                raise BadInput(f"{place}: this token is given twice, so the log could not tell who used it")
            self._by_digest[_digest(token)] = AccessToken(token="", client_id=name, scopes=[role])

    def __bool__(self) -> bool:
        return bool(self._by_digest)

    async def verify_token(self, token: str) -> AccessToken | None:
        return self._by_digest.get(_digest(token))


def _from_environment() -> Iterator[tuple[str, str, str, str]]:
    for role in _ROLES:
        variable = f"SKILLLOG_{role.upper()}_TOKEN"
        if variable in os.environ:  # an empty one is refused: it is most often a secret that failed to load
            yield variable, f"{role}-token", role, os.environ[variable]


def _from_file(file: Path) -> Iterator[tuple[str, str, str, str]]:
    withhold(file)  # or a read token could fetch the write token
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as fault:
        raise BadInput(f"{file} cannot be read: {getattr(fault, 'strerror', 'it is not UTF-8')}") from None
    rows = [(number, line.split()) for number, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#")]
    if not rows:
        raise BadInput(f"{file} has no token")
    for number, words in rows:
        if len(words) != 3 or words[1].lower() not in _ROLES:
            raise BadInput(f"{file}:{number}: write a name, then `read` or `write`, then the token")
        yield f"{file}:{number}", words[0], words[1].lower(), words[2]


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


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
