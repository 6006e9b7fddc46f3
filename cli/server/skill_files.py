"""Serves a library's files by Skills over MCP (SEP-2640), as they are at each request."""

import base64
import hashlib
import logging
import mimetypes
import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar
from urllib.parse import quote, unquote

import anyio.to_thread
from mcp import types
from mcp.extensions.skills import types as skill_types
from mcp.extensions.skills.catalog import SkillCatalog
from mcp.extensions.skills.server import Skills
from mcp.extensions.skills.types import MAX_RESOURCES_PER_SKILL, MAX_TOTAL_SIZE, Skill, SkillResource
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.types import INTERNAL_ERROR, INVALID_PARAMS, Resource

from skilllog import BadInput, Library
from skilllog.engine import repository
from skilllog.engine.printing import printable
from skilllog.engine.repository import NOT_BUNDLED, list_folder
from skilllog.engine.workspace import Session

from .tools import clipped, error_text

SKILL_FILE = "SKILL.md"

# Hidden files hold secrets as often as not. The rest cannot be spelt in a URI that clients accept.
_UNSERVED_NAME = re.compile(r"^\.|[\\\x00-\x1f\ud800-\udfff]")
# The skills whose instructions are in the log, so that their folders say something else.
_REWRITING = ("repair", "add_adapter")
_SCHEME = "skill://"
# What a URI's path may hold as it is. Clients also build URIs from the links in a SKILL.md, so no more is escaped.
_PLAIN = "!$&'()*+,;="
_PAGE = 100
_MAX_TEXT_LENGTH = 1024
# Python's own table, since the system's differs between machines.
_MIME_TYPES = mimetypes.MimeTypes().types_map[True] | {".md": "text/markdown"}
_Context = ServerRequestContext[Any, Any]
_Answer = TypeVar("_Answer")


def served_files(session: Session, skill: repository.Skill) -> dict[str, Path]:
    """The real path of each file that a client may have, by its path from the skill's folder. None lies outside it."""
    if any(id_ == skill.id and entry.action in _REWRITING for id_, entry in session.graph.amended.in_effect):
        return {}
    folder = Path(os.path.realpath(skill.root / skill.path))
    prefix, own_file = "" if skill.path == "." else f"{skill.path}/", skill.file.rpartition("/")[2]
    store = session.options.store and os.path.realpath(Path(session.options.store).expanduser())

    def is_served(path: str) -> bool:
        is_hidden = any(name in NOT_BUNDLED or _UNSERVED_NAME.search(name) for name in path.split("/"))
        if is_hidden or session.config.excludes(prefix + path, skill.root):
            return False
        return not session.graph.layout.withheld(skill.root / skill.path / path)

    def walk() -> Iterator[tuple[str, Path]]:
        waiting = [""]
        for inner in waiting:
            for name, is_folder in list_folder(f"{folder}/{inner}").items():
                if not is_served(path := inner + name):
                    continue
                if is_folder:
                    waiting.append(f"{path}/")
                else:
                    yield path, Path(os.path.realpath(folder / path))

    return {
        SKILL_FILE if path == own_file else path: real
        for path, real in walk()
        if real.is_relative_to(folder) and is_served(real.relative_to(folder).as_posix())
        if os.path.isfile(real) and not (store and str(real).startswith(store))  # noqa: PTH113 - never raises
    }


class SkillUris:
    """A skill's folder is `skill://name`, or `skill://plugin/name`. Where that is ambiguous, it gets a digest."""

    def __init__(self, skills: Mapping[str, repository.Skill]) -> None:
        self._folders = {skill.id: _folder(skill, skills) for skill in skills.values()}
        self._ids = {folder: skill_id for skill_id, folder in self._folders.items()}

    def of(self, skill_id: str, path: str = "") -> str:
        """The URI of a skill's folder, or of a path in it."""
        folder = "/".join(quote(step, safe=_PLAIN) for step in self._folders[skill_id])
        return _SCHEME + folder + (path and "/" + quote(path, safe=f"{_PLAIN}/:@"))

    def locate(self, uri: str) -> tuple[str, str]:
        """The id of the skill that a URI leads into, and the path there. That is only a name, for looking up."""
        steps = [unquote(step) for step in uri.removeprefix(_SCHEME).split("/")]
        if uri.startswith(_SCHEME) and all(steps):
            for length in (1, 2):
                if skill_id := self._ids.get(tuple(steps[:length])):
                    return skill_id, "/".join(steps[length:])
        raise ValueError("there is no such skill")


class LibrarySkills(Skills):
    """The SDK's own catalogue would hold every file in memory, and refuse a whole library for one faulty skill."""

    def __init__(self, library: Library, turn: threading.Lock) -> None:
        super().__init__(
            list_skills=partial(self._ask, self._page),
            get_skill=partial(self._ask, self._get),
            read_directory=partial(self._ask, self._directory),
        )
        self._library, self._turn = library, turn

    async def list_resources(self, ctx: _Context) -> Sequence[Resource]:
        return await self._ask(self._skill_files, ctx, None)

    async def read_resource(self, ctx: _Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        return await self._ask(self._contents, ctx, params)

    async def _ask(self, question: Callable[[Any], _Answer], ctx: _Context, params: Any) -> _Answer:
        """Answers from the files as they are now. A question raises ValueError with the cause of a refusal."""

        def ask() -> _Answer:
            with self._turn:
                self._library.refresh()
                with self._library.session.current():
                    self._uris = SkillUris(self._library.skills)
                    return question(params)

        try:
            return await anyio.to_thread.run_sync(ask)
        except BadInput as fault:
            raise MCPError(code=INTERNAL_ERROR, message=error_text(fault)) from None
        except ValueError as fault:
            uri = _sendable(getattr(params, "uri", "the list"))
            raise MCPError(INVALID_PARAMS, f"{uri} is not served: {_sendable(str(fault))}", {"uri": uri}) from None

    def _page(self, params: skill_types.ListSkillsRequestParams) -> skill_types.ListSkillsResult:
        """The skills that conform, in the order of their URIs. A cursor is the last URI that was looked at."""
        if (cursor := params.cursor) is not None and not cursor.startswith(_SCHEME):
            raise MCPError(code=INVALID_PARAMS, message="the cursor is not one that this server gave")
        left = sorted((uri, each) for each in self._library.skills if (uri := self._uris.of(each)) > (cursor or ""))
        entries = []
        for _, skill_id in left[:_PAGE]:
            try:
                entries.append(self._entry(skill_id))
            except ValueError as fault:
                _warn_once(f"warning: skills/list leaves out {skill_id}: {fault}")
        return skill_types.ListSkillsResult(skills=entries, next_cursor=left[_PAGE - 1][0] if left[_PAGE:] else None)

    def _get(self, params: skill_types.GetSkillRequestParams) -> skill_types.GetSkillResult:
        skill_id, _ = self._uris.locate(params.uri)
        if params.uri != self._uris.of(skill_id, SKILL_FILE):
            raise ValueError("it is no skill's own SKILL.md")
        return skill_types.GetSkillResult(skill=self._entry(skill_id))

    def _skill_files(self, _: None) -> list[Resource]:
        """Each skill's SKILL.md. The files beside it are listed by directory."""
        return [self._resource(each, SKILL_FILE) for each in self._library.skills if SKILL_FILE in self._files(each)]

    def _directory(self, params: types.ReadResourceRequestParams) -> skill_types.ReadResourceDirectoryResult:
        skill_id, folder = self._uris.locate(params.uri)
        prefix = folder and f"{folder}/"
        below = [path.removeprefix(prefix).partition("/") for path in self._files(skill_id) if path.startswith(prefix)]
        if not below:
            raise ValueError("there is no such directory")
        names = sorted({(name, bool(slash)) for name, slash, _ in below})
        found = [self._resource(skill_id, prefix + name, is_folder) for name, is_folder in names]
        return skill_types.ReadResourceDirectoryResult(resources=found)

    def _contents(self, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        skill_id, path = self._uris.locate(uri := params.uri)
        if not (file := self._files(skill_id).get(path)):
            raise ValueError("there is no such file")
        content, mime_type = _read(file, MAX_TOTAL_SIZE), _mime_type(path)
        if b"\0" not in content:
            with suppress(UnicodeDecodeError):
                text = types.TextResourceContents(uri=uri, mime_type=mime_type or "text/plain", text=content.decode())
                return types.ReadResourceResult(contents=[text])
        blob, mime_type = base64.b64encode(content).decode(), mime_type or "application/octet-stream"
        return types.ReadResourceResult(contents=[types.BlobResourceContents(uri=uri, mime_type=mime_type, blob=blob)])

    def _entry(self, skill_id: str) -> Skill:
        """A skill's front matter and manifest. Raises ValueError, with the cause, where it does not conform."""
        files, name = self._files(skill_id), self._library.skills[skill_id].name
        if SKILL_FILE not in files:
            raise ValueError("its SKILL.md is a link that leaves its folder, or maintenance has replaced its text")
        if len(files) > MAX_RESOURCES_PER_SKILL:
            raise ValueError(f"it has over {MAX_RESOURCES_PER_SKILL} files")
        # The SDK reads the front matter as strictly as a client will.
        (checked,) = SkillCatalog({f"{name}/{SKILL_FILE}": _read(files[SKILL_FILE], MAX_TOTAL_SIZE)}).skills.values()
        manifest, room = [], MAX_TOTAL_SIZE
        for path, file in files.items():
            room -= len(content := _read(file, room))
            digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
            manifest.append(SkillResource(uri=self._uris.of(skill_id, path), digest=digest, size=len(content)))
        return Skill(uri=self._uris.of(skill_id, SKILL_FILE), frontmatter=checked.frontmatter, resources=manifest)

    def _resource(self, skill_id: str, path: str, is_folder: bool = False) -> Resource:
        uri, skill = self._uris.of(skill_id, path), self._library.skills[skill_id]
        mime_type = "inode/directory" if is_folder else _mime_type(path)
        if path != SKILL_FILE:
            return Resource(uri=uri, name=PurePosixPath(path).name, mime_type=mime_type)
        name, description = _sendable(skill.name), _sendable(skill.description or "")
        return Resource(uri=uri, name=name, description=description, mime_type=mime_type)

    def _files(self, skill_id: str) -> dict[str, Path]:
        return served_files(self._library.session, self._library.skills[skill_id])


def _folder(skill: repository.Skill, skills: Mapping[str, repository.Skill]) -> tuple[str, ...]:
    if skill.id == skill.name:
        steps: tuple[str, ...] = (skill.name,)
    elif skill.plugin and skill.id == f"{skill.plugin}:{skill.name}" and skill.plugin not in skills:
        steps = skill.plugin, skill.name
    else:
        digest = hashlib.blake2b(ascii(skill.id).encode(), digest_size=4).hexdigest()
        steps = f"{skill.plugin or 'skills'}~{digest}", skill.name
    return tuple(step.encode(errors="replace").decode() for step in steps)


def _read(file: Path, most: int) -> bytes:
    try:
        with file.open("rb") as opened:
            content = opened.read(min(most, file.stat().st_size) + 1)
    except OSError as fault:
        raise ValueError(f"{file.name} cannot be read: {fault.strerror}") from None
    if len(content) > most:
        raise ValueError(f"it is over the size limit of {MAX_TOTAL_SIZE // 2**20} MiB")
    return content


def _mime_type(path: str) -> str | None:
    return _MIME_TYPES.get(PurePosixPath(path).suffix.lower())


def _sendable(text: str) -> str:
    return clipped(text, _MAX_TEXT_LENGTH).encode(errors="replace").decode()


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning("%s", printable(_sendable(" ".join(message.split()))))
