"""Joins Skills over MCP (SEP-2640) to a library that follows its files."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import anyio.to_thread
from mcp.extensions.skills import types
from mcp.extensions.skills.server import Skills
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.types import INTERNAL_ERROR, ReadResourceRequestParams, ReadResourceResult, Resource

from skilllog import BadInput, Library

from .skill_files import SkillFiles
from .tools import error_text

_Context = ServerRequestContext[Any, Any]
_Answer = TypeVar("_Answer")


class LibrarySkills(Skills):
    """The SDK's own catalogue would hold every file in memory, and refuse a whole library for one faulty skill."""

    def __init__(self, library: Library, turn: threading.Lock) -> None:
        super().__init__(list_skills=self._list, get_skill=self._get, read_directory=self._directory)
        self._library, self._turn = library, turn

    async def list_resources(self, ctx: _Context) -> Sequence[Resource]:
        return await self._ask(SkillFiles.resources)

    async def read_resource(self, ctx: _Context, params: ReadResourceRequestParams) -> ReadResourceResult:
        return ReadResourceResult(contents=[await self._ask(lambda files: files.contents(params.uri))])

    async def _list(self, ctx: _Context, params: types.ListSkillsRequestParams) -> types.ListSkillsResult:
        return await self._ask(lambda files: files.page(params.cursor))

    async def _get(self, ctx: _Context, params: types.GetSkillRequestParams) -> types.GetSkillResult:
        return types.GetSkillResult(skill=await self._ask(lambda files: files.entry(params.uri)))

    async def _directory(
        self, ctx: _Context, params: types.ReadResourceDirectoryRequestParams
    ) -> types.ReadResourceDirectoryResult:
        return types.ReadResourceDirectoryResult(resources=await self._ask(lambda files: files.directory(params.uri)))

    async def _ask(self, question: Callable[[SkillFiles], _Answer]) -> _Answer:
        def ask() -> _Answer:
            with self._turn:
                self._library.refresh()
                with self._library.session.current():
                    return question(SkillFiles(self._library))

        try:
            return await anyio.to_thread.run_sync(ask)
        except BadInput as fault:
            raise MCPError(code=INTERNAL_ERROR, message=error_text(fault)) from None
