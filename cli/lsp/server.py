"""Connects the protocol to the analysis. The library is used on one other thread, so typing never waits for it."""

import asyncio
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from skilllog import BadInput, Library, RuleError
from skilllog.dsl import format_rules
from skilllog.operations import wait_for_changes

from .analysis import Analysis
from .part_file import PartFile
from .protocol import Buffer
from .rule_file import RuleFile

Result = TypeVar("Result")
OpenLibrary = Callable[[list[Path]], Library]

_PAUSE_SECONDS = 0.15
_PROSE_TRIGGERS = ("`", "/", "@")
_OPTIONS = {types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(trigger_characters=['"', "$", *_PROSE_TRIGGERS])}


class EditorServer(LanguageServer):
    """Keeps the open files' texts, publishes their diagnostics once typing pauses, and answers the editor."""

    def __init__(self, open_library: OpenLibrary) -> None:
        # Whole texts are asked for, since pygls would apply a change by its own idea of a line.
        super().__init__("skilllog", version("skilllog"), types.TextDocumentSyncKind.Full)
        self._open_library: Callable[[], Library] = lambda: open_library(self._folders())
        self._buffers: dict[str, Buffer] = {}
        self._analysis = Analysis(self._open_library, self._buffers)
        self._worker = ThreadPoolExecutor(1)
        self._watcher = ThreadPoolExecutor(1)
        self._stop = threading.Event()
        self._was_shut_down = False
        self._checks: dict[str, asyncio.Task[None]] = {}
        handlers: dict[str, Callable[..., object]] = {
            types.INITIALIZED: lambda _: self._watcher.submit(self._watch, asyncio.get_running_loop()),
            types.SHUTDOWN: self._note_shutdown,
            types.TEXT_DOCUMENT_DID_OPEN: self._take,
            types.TEXT_DOCUMENT_DID_CHANGE: self._take,
            types.TEXT_DOCUMENT_DID_SAVE: lambda _: self._read_again(),
            types.TEXT_DOCUMENT_DID_CLOSE: self._drop,
            types.TEXT_DOCUMENT_HOVER: partial(self._ask, lambda file, offset: file.hover(offset)),
            types.TEXT_DOCUMENT_DEFINITION: partial(self._ask, lambda file, offset: file.definitions(offset)),
            types.TEXT_DOCUMENT_COMPLETION: self._complete,
            types.TEXT_DOCUMENT_FORMATTING: self._format,
        }
        for method, handler in handlers.items():
            # pygls sets attributes on a handler, which a bound method cannot take.
            self.feature(method, _OPTIONS.get(method))(partial(handler))

    def serve(self) -> int:
        """Serves until the editor leaves. The exit status is 1 if it did not ask for a shutdown first."""
        try:
            # pygls closes the stream that it is given.
            with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
                self.start_io(stdout=stdout)
        finally:
            self._stop.set()
            self._worker.shutdown(cancel_futures=True)
            self._watcher.shutdown()
        return 0 if self._was_shut_down else 1

    def _note_shutdown(self, _: None) -> None:
        self._was_shut_down = True

    def _take(self, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
        """Takes in a file's text. Findings are about saved files, so only rule files are checked as they change."""
        if path := to_fs_path(uri := params.text_document.uri):
            document, is_new = self.workspace.get_text_document(uri), uri not in self._buffers
            self._buffers[uri] = Buffer(Path(path), document.source, self.workspace.position_codec, document.version)
            if self._buffers[uri].is_rules:
                self._check_soon([uri, *self._rule_files()])
            elif is_new:
                self._check_soon([uri])

    def _drop(self, params: types.DidCloseTextDocumentParams) -> None:
        if buffer := self._buffers.pop(uri := params.text_document.uri, None):
            self._checks.pop(uri).cancel()
            self._worker.submit(self._analysis.close_file, buffer.path)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            self._check_soon(self._rule_files() if buffer.is_rules else [])

    async def _ask(
        self, question: Callable[[RuleFile | PartFile, int], Result], params: types.HoverParams | types.DefinitionParams
    ) -> Result | None:
        if buffer := self._buffers.get(params.text_document.uri):
            with suppress(BadInput):  # the diagnostics say what is wrong
                return await self._work(lambda: question(self._analysis.file(buffer), buffer.offset(params.position)))
        return None

    async def _complete(self, params: types.CompletionParams) -> types.CompletionList | None:
        if not (buffer := self._buffers.get(params.text_document.uri)):
            return None
        if buffer.path not in self._analysis.completers:
            await self._work(lambda: self._analysis.learn_names(buffer))
        completer = self._analysis.completers.get(buffer.path)
        is_for_prose = params.context and params.context.trigger_character in _PROSE_TRIGGERS
        if not completer or (is_for_prose and buffer.is_rules):
            return types.CompletionList(is_incomplete=True, items=[])
        return types.CompletionList(is_incomplete=True, items=completer(buffer, buffer.offset(params.position)))

    def _format(self, params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
        if not (buffer := self._buffers.get(params.text_document.uri)) or not buffer.is_rules:
            return None
        with suppress(RuleError):  # which is shown already
            return buffer.replaced_by(format_rules(buffer.source))
        return []

    def _watch(self, loop: asyncio.AbstractEventLoop) -> None:
        """Follows what other programs change. Where that cannot be done, saving a file still reads all again."""
        with suppress(BadInput, RuntimeError):
            session = self._open_library().session
            for _ in wait_for_changes(lambda: session, self._stop):
                loop.call_soon_threadsafe(self._read_again)

    def _read_again(self) -> None:
        self._worker.submit(self._analysis.forget_files)
        self._check_soon(list(self._buffers))

    def _check_soon(self, uris: list[str]) -> None:
        for uri in dict.fromkeys(uris):
            if earlier := self._checks.get(uri):
                earlier.cancel()
            self._checks[uri] = asyncio.ensure_future(self._check(uri))

    async def _check(self, uri: str) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        analysis, buffer = self._analysis, self._buffers[uri]
        found = await self._work(lambda: analysis.diagnostics(buffer))
        self._publish(uri, buffer, found)
        await self._work(lambda: analysis.learn_names(buffer))
        with suppress(BadInput):  # it was published above
            if isinstance(file := await self._work(lambda: analysis.file(buffer)), RuleFile):
                tests = file.test_diagnostics()
                while (more := await self._work(lambda: next(tests, None))) is not None:
                    if more := [each for each in more if each not in found]:
                        self._publish(uri, buffer, found := [*found, *more])

    def _publish(self, uri: str, buffer: Buffer, found: list[types.Diagnostic]) -> None:
        # An editor drops what is marked with an old version, and findings hold until the next save.
        version = buffer.version if buffer.is_rules else None
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))

    async def _work(self, function: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._worker.submit(function))

    def _rule_files(self) -> list[str]:
        return [uri for uri, buffer in self._buffers.items() if buffer.is_rules]

    def _folders(self) -> list[Path]:
        paths = [to_fs_path(each.uri) for each in self.workspace.folders.values()] or [self.workspace.root_path]
        return [Path(path) for path in paths if path]
