"""Who may call the HTTP server, and whether they may write."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from mcp.server.auth.provider import AccessToken

from skilllog import BadInput
from skilllog.engine.repository import withhold

WRITE = "write"

_ROLES = ("read", WRITE)
_SHORTEST_TOKEN = 16


class Tokens:
    """The bearer tokens: a file's `NAME read|write TOKEN` lines, SKILLLOG_READ_TOKEN and SKILLLOG_WRITE_TOKEN."""

    def __init__(self, file: Path | None) -> None:
        # Looked up by digest, so that the time that a look-up takes says nothing of a token.
        self._by_digest: dict[bytes, AccessToken] = {}
        for place, name, role, token in (*_from_environment(), *(_from_file(file) if file else ())):
            if len(token) < _SHORTEST_TOKEN or not re.fullmatch(r"[!-~]+", token):
                raise BadInput(f"{place}: a token is at least {_SHORTEST_TOKEN} ASCII characters, with no space")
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
