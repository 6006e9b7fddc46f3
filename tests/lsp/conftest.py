import asyncio
import sys
from collections import defaultdict

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

PATIENCE_SECONDS = 60


class Editor:
    """A real client of `skilllog lsp`, over standard input and output. Positions are in UTF-16."""

    def __init__(self, root):
        self.root, self.client = root, LanguageClient("test", "1")
        self.texts, self._version = {}, 0
        self._published = defaultdict(asyncio.Queue)

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self._published[params.uri].put_nowait(params)

    async def start(self):
        await self.client.start_io(sys.executable, "-m", "skilllog", "lsp")
        params = types.InitializeParams(types.ClientCapabilities(), root_uri=self.root.as_uri())
        await self.client.initialize_async(params)
        self.client.initialized(types.InitializedParams())

    async def leave(self):
        await self.client.shutdown_async(None)
        self.client.exit(None)
        status = await self.client._server.wait()
        await self.client.stop()
        return status

    def uri(self, file):
        return (self.root / file).as_uri()

    def type(self, file, text=None):
        """Opens a file, or replaces its text."""
        text = (self.root / file).read_bytes().decode() if text is None else text
        self._version += 1
        self._published.pop(self.uri(file), None)
        if file in self.texts:
            document = types.VersionedTextDocumentIdentifier(version=self._version, uri=self.uri(file))
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            item = types.TextDocumentItem(self.uri(file), "any", self._version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[file] = text

    def save(self, file):
        (self.root / file).write_bytes(self.texts[file].encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self._document(file)))

    async def diagnostics(self, file, count):
        """Waits until the file has so many."""
        while len(found := (await self._published[self.uri(file)].get()).diagnostics) != count:
            pass
        return found

    def covered(self, file, where):
        line = self.texts[file].split("\n")[where.start.line].encode("utf-16-le")
        return line[2 * where.start.character : 2 * where.end.character].decode("utf-16-le")

    async def complete(self, file, after):
        """Each completion's text, with what it replaces."""
        found = await self.client.text_document_completion_async(types.CompletionParams(*self._at(file, after)))
        return {each.text_edit.new_text: self.covered(file, each.text_edit.range) for each in found.items}

    async def hover(self, file, after):
        found = await self.client.text_document_hover_async(types.HoverParams(*self._at(file, after)))
        return found and found.contents.value

    async def follow(self, file, after):
        found = await self.client.text_document_definition_async(types.DefinitionParams(*self._at(file, after)))
        return [(each.uri.removeprefix(f"{self.root.as_uri()}/"), each.range.start.line + 1) for each in found or ()]

    async def format(self, file):
        params = types.DocumentFormattingParams(self._document(file), types.FormattingOptions(4, True))
        return list(await self.client.text_document_formatting_async(params) or ())

    def _document(self, file):
        return types.TextDocumentIdentifier(self.uri(file))

    def _at(self, file, after):
        text = self.texts[file]
        lines = text[: text.index(after) + len(after)].split("\n")
        return self._document(file), types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


@pytest.fixture
def in_editor():
    """Runs a coroutine function with an editor on a root, and checks that the server then leaves cleanly."""

    async def session(root, steps):
        editor = Editor(root)
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await editor.start()
                await steps(editor)
        finally:
            status = await asyncio.wait_for(editor.leave(), PATIENCE_SECONDS)
        assert status == 0

    return lambda root, steps: asyncio.run(session(root, steps))
