"""Connects the protocol to the analysis. The library is used on one other thread, so typing never waits for it."""

import asyncio
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from skilllog import BadInput, Library
from skilllog.operations import wait_for_changes
from skilllog.tui.interpreter import Vocabulary

from . import part_file, rule_file
from .analysis import Analysis
from .protocol import Buffer

Result = TypeVar("Result")
OpenLibrary = Callable[[list[Path]], Library]

_PAUSE_SECONDS = 0.15
_COMPLETION = types.CompletionOptions(trigger_characters=['"', "$", "`", "/", "@"])


class EditorServer(LanguageServer):
    """Keeps the open files' texts, and publishes their diagnostics once typing pauses."""

    def __init__(self, open_library: OpenLibrary) -> None:
        # Whole texts are asked for, since pygls would apply a change by its own idea of a line.
        super().__init__("skilllog", version("skilllog"), types.TextDocumentSyncKind.Full)
        self.open_library: Callable[[], Library] = lambda: open_library(self._folders())
        self.analysis = Analysis(self.open_library)
        self.buffers: dict[str, Buffer] = {}
        self.worker, self.stop = ThreadPoolExecutor(1), threading.Event()
        self.was_shut_down = False
        self._checks: dict[str, asyncio.Task[None]] = {}

    async def work(self, function: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self.worker.submit(function))

    def take(self, uri: str, *, is_new: bool) -> None:
        """Takes in a file's text. Findings are about saved files, so only rule files are checked as they change."""
        if path := to_fs_path(uri):
            document = self.workspace.get_text_document(uri)
            buffer = Buffer(Path(path), document.source, self.workspace.position_codec, document.version)
            self.buffers[uri] = buffer
            if buffer.is_rules:
                self.check_soon([uri, *(other for other, each in self.buffers.items() if each.is_rules)])
            elif is_new:
                self.check_soon([uri])

    def drop(self, uri: str) -> None:
        if buffer := self.buffers.pop(uri, None):
            self._checks.pop(uri).cancel()
            self.worker.submit(self.analysis.close_file, buffer.path)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            self.check_soon([other for other, each in self.buffers.items() if each.is_rules and buffer.is_rules])

    def read_again(self) -> None:
        self.worker.submit(self.analysis.forget_files)
        self.check_soon(list(self.buffers))

    def check_soon(self, uris: list[str]) -> None:
        for uri in dict.fromkeys(uris):
            if earlier := self._checks.get(uri):
                earlier.cancel()
            self._checks[uri] = asyncio.ensure_future(self._check(uri))

    def watch(self, loop: asyncio.AbstractEventLoop) -> None:
        """Follows what other programs change. Where that cannot be done, saving a file still reads all again."""
        with suppress(BadInput, RuntimeError):
            session = self.open_library().session
            for _ in wait_for_changes(lambda: session, self.stop):
                loop.call_soon_threadsafe(self.read_again)

    async def _check(self, uri: str) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        analysis, buffer, open_files = self.analysis, self.buffers[uri], list(self.buffers.values())
        found = await self.work(lambda: analysis.diagnostics(buffer, open_files))
        self._publish(uri, buffer, found)
        await self.work(lambda: analysis.learn_names(buffer, open_files))
        if buffer.is_rules:
            with suppress(BadInput):  # it was published above
                tests = await self.work(lambda: analysis.rule_file(buffer, open_files).test_diagnostics())
                while (more := await self.work(lambda: next(tests, None))) is not None:
                    if more := [each for each in more if each not in found]:
                        self._publish(uri, buffer, found := [*found, *more])

    def _publish(self, uri: str, buffer: Buffer, found: list[types.Diagnostic]) -> None:
        # An editor drops what is marked with an old version, and findings hold until the next save.
        version = buffer.version if buffer.is_rules else None
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))

    def _folders(self) -> list[Path]:
        paths = [to_fs_path(each.uri) for each in self.workspace.folders.values()] or [self.workspace.root_path]
        return [Path(path) for path in paths if path]


def serve_editor(open_library: OpenLibrary) -> int:
    """Serves until the editor leaves. The exit status is 1 if it did not ask for a shutdown first."""
    server = EditorServer(open_library)
    watchers: list[threading.Thread] = []

    @server.feature(types.INITIALIZED)
    def start_watching(_: types.InitializedParams) -> None:
        watchers.append(threading.Thread(target=server.watch, args=[asyncio.get_running_loop()]))
        watchers[-1].start()

    @server.feature(types.SHUTDOWN)
    def shut_down(_: None) -> None:
        server.was_shut_down = True

    _follow_files(server)
    _answer_questions(server)
    try:
        # pygls closes the stream that it is given.
        with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
            server.start_io(stdout=stdout)
    finally:
        server.stop.set()
        server.worker.shutdown(cancel_futures=True)
        for watcher in watchers:
            watcher.join()
    return 0 if server.was_shut_down else 1


def _follow_files(server: EditorServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.take(params.text_document.uri, is_new=True)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        server.take(params.text_document.uri, is_new=False)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(_: types.DidSaveTextDocumentParams) -> None:
        server.read_again()

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.drop(params.text_document.uri)


def _answer_questions(server: EditorServer) -> None:
    analysis = server.analysis

    async def ask(
        params: types.HoverParams | types.DefinitionParams,
        of_rules: Callable[[rule_file.RuleFile, int], Result],
        of_part: Callable[[Library, Buffer, int], Result],
    ) -> Result | None:
        if not (buffer := server.buffers.get(params.text_document.uri)):
            return None
        offset, open_files = buffer.offset(params.position), list(server.buffers.values())
        with suppress(BadInput):  # the diagnostics say what is wrong
            if buffer.is_rules:
                return await server.work(lambda: of_rules(analysis.rule_file(buffer, open_files), offset))
            return await server.work(lambda: of_part(analysis.library, buffer, offset))
        return None

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        return await ask(params, rule_file.RuleFile.hover, part_file.hover)

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
        return await ask(params, rule_file.RuleFile.definitions, part_file.definitions)

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, _COMPLETION)
    async def completion(params: types.CompletionParams) -> types.CompletionList | None:
        if not (buffer := server.buffers.get(params.text_document.uri)):
            return None
        offset, open_files = buffer.offset(params.position), list(server.buffers.values())
        if buffer.path not in (analysis.vocabularies if buffer.is_rules else analysis.names):
            await server.work(lambda: analysis.learn_names(buffer, open_files))
        if not buffer.is_rules:
            items = part_file.completions(buffer, offset, analysis.names.get(buffer.path, {}))
        elif params.context and params.context.trigger_character in ("`", "/", "@"):
            items = []
        else:
            items = rule_file.completions(buffer, offset, analysis.vocabularies.get(buffer.path, Vocabulary()))
        return types.CompletionList(is_incomplete=True, items=items)

    @server.feature(types.TEXT_DOCUMENT_FORMATTING)
    async def formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
        buffer = server.buffers.get(params.text_document.uri)
        return rule_file.formatting(buffer) if buffer and buffer.is_rules else None
