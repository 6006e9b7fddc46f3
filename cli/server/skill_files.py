"""Answers the questions of Skills over MCP (SEP-2640) from a library's files, which are read at each request."""

import base64
import hashlib
import logging
import mimetypes
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from mcp.extensions.skills.catalog import SkillCatalog
from mcp.extensions.skills.types import MAX_RESOURCES_PER_SKILL, MAX_TOTAL_SIZE, ListSkillsResult, Skill, SkillResource
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_PARAMS, BlobResourceContents, Resource, TextResourceContents

from skilllog import Library
from skilllog.engine import repository
from skilllog.engine.printing import printable

from .served_files import served_files
from .tools import clipped

SKILL_FILE = "SKILL.md"

_SCHEME = "skill://"
# What a URI's path may hold as it is. Clients also build URIs from the links in a SKILL.md, so no more is escaped.
_PLAIN = "!$&'()*+,;="
_PAGE = 100
_LONGEST_TEXT = 1024
# Python's own table, since the system's differs between machines.
_MIME_TYPES = mimetypes.MimeTypes().types_map[True] | {".md": "text/markdown"}


class SkillUris:
    """A skill's folder is `skill://name`, or `skill://plugin/name`. Where that is ambiguous, it gets a digest."""

    def __init__(self, skills: Mapping[str, repository.Skill]) -> None:
        self._folders = {skill.id: _folder(skill, skills) for skill in skills.values()}
        self._ids = {folder: skill_id for skill_id, folder in self._folders.items()}

    def of(self, skill_id: str, path: str = "") -> str:
        """The URI of a skill's folder, or of a path in it."""
        folder = "/".join(quote(step, safe=_PLAIN) for step in self._folders[skill_id])
        return _SCHEME + folder + (path and "/" + quote(path, safe=f"{_PLAIN}/:@"))

    def locate(self, uri: str) -> tuple[str, str] | None:
        """The id of the skill that a URI leads into, and the path there. That is only a name, for looking up."""
        steps = [unquote(step) for step in uri.removeprefix(_SCHEME).split("/")]
        if uri.startswith(_SCHEME) and all(steps):
            for length in (1, 2):
                if skill_id := self._ids.get(tuple(steps[:length])):
                    return skill_id, "/".join(steps[length:])
        return None


class SkillFiles:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._uris = SkillUris(library.skills)

    def page(self, cursor: str | None) -> ListSkillsResult:
        """The skills that conform, in the order of their URIs. A cursor is the last URI that was looked at."""
        if cursor is not None and not cursor.startswith(_SCHEME):
            raise MCPError(code=INVALID_PARAMS, message="the cursor is not one that this server gave")
        left = sorted((uri, each) for each in self._library.skills if (uri := self._uris.of(each)) > (cursor or ""))
        entries = []
        for _, skill_id in left[:_PAGE]:
            try:
                entries.append(self._entry(skill_id))
            except ValueError as fault:
                _warn_once(f"warning: skills/list leaves out {skill_id}: {fault}")
        return ListSkillsResult(skills=entries, next_cursor=left[_PAGE - 1][0] if left[_PAGE:] else None)

    def entry(self, uri: str) -> Skill:
        skill_id, _ = self._located(uri)
        if uri != self._uris.of(skill_id, SKILL_FILE):
            raise _refusal(uri, "it is no skill's own SKILL.md")
        try:
            return self._entry(skill_id)
        except ValueError as fault:
            raise _refusal(uri, str(fault)) from None

    def resources(self) -> list[Resource]:
        """Each skill's SKILL.md. The files beside it are listed by directory."""
        return [self._resource(each, SKILL_FILE) for each in self._library.skills if SKILL_FILE in self._files(each)]

    def directory(self, uri: str) -> list[Resource]:
        skill_id, folder = self._located(uri)
        prefix = folder and f"{folder}/"
        below = [path.removeprefix(prefix).partition("/") for path in self._files(skill_id) if path.startswith(prefix)]
        if not below:
            raise _refusal(uri, "there is no such directory")
        return [
            Resource(uri=self._uris.of(skill_id, prefix + name), name=name, mime_type="inode/directory")
            if is_folder
            else self._resource(skill_id, prefix + name)
            for name, is_folder in sorted({each[:2] for each in below})
        ]

    def contents(self, uri: str) -> TextResourceContents | BlobResourceContents:
        skill_id, path = self._located(uri)
        if not (file := self._files(skill_id).get(path)):
            raise _refusal(uri, "there is no such file")
        try:
            content = _read(file, MAX_TOTAL_SIZE)
        except ValueError as fault:
            raise _refusal(uri, str(fault)) from None
        if b"\0" not in content:
            with suppress(UnicodeDecodeError):
                return TextResourceContents(uri=uri, mime_type=_mime_type(path) or "text/plain", text=content.decode())
        mime_type = _mime_type(path) or "application/octet-stream"
        return BlobResourceContents(uri=uri, mime_type=mime_type, blob=base64.b64encode(content).decode())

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

    def _resource(self, skill_id: str, path: str) -> Resource:
        uri, skill = self._uris.of(skill_id, path), self._library.skills[skill_id]
        if path != SKILL_FILE:
            return Resource(uri=uri, name=PurePosixPath(path).name, mime_type=_mime_type(path))
        return Resource(
            uri=uri,
            name=_sendable(skill.name),
            description=_sendable(skill.description or ""),
            mime_type=_mime_type(path),
        )

    def _files(self, skill_id: str) -> dict[str, Path]:
        return served_files(self._library.session, self._library.skills[skill_id])

    def _located(self, uri: str) -> tuple[str, str]:
        if not (found := self._uris.locate(uri)):
            raise _refusal(uri, "there is no such skill")
        return found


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
    return clipped(text, _LONGEST_TEXT).encode(errors="replace").decode()


def _refusal(uri: str, cause: str) -> MCPError:
    uri = _sendable(uri)
    return MCPError(code=INVALID_PARAMS, message=f"{uri} is not served: {_sendable(cause)}", data={"uri": uri})


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning("%s", printable(_sendable(" ".join(message.split()))))
