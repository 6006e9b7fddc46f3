"""The library behind the open files."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from skilllog import BadInput, Finding, Library, RuleError

from . import protocol
from .part_file import PartFile
from .protocol import Buffer, Completer
from .rule_file import RuleFile


class Analysis:
    """What is known of the open files: the library, its findings, each rule file compiled, and the names to offer.

    One thread runs these methods, and any may call a file's completer.
    """

    def __init__(self, open_library: Callable[[], Library], buffers: Mapping[str, Buffer]) -> None:
        self._open_library, self._buffers = open_library, buffers
        self._library: Library | None = None
        self._findings: tuple[Finding, ...] | None = None
        self._rule_files: dict[Path, RuleFile] = {}
        self.completers: dict[Path, Completer] = {}

    @property
    def library(self) -> Library:
        self._library = self._library or self._open_library()
        return self._library

    def forget_files(self) -> None:
        """Makes the next question read the disk again. Completion keeps its names until then."""
        for each in self._rule_files.values():
            each.close()
        if self._library:
            self._library.close()
        self._library, self._findings, self._rule_files = None, None, {}

    def close_file(self, path: Path) -> None:
        if rule_file := self._rule_files.pop(path, None):
            rule_file.close()
        self.completers.pop(path, None)

    def file(self, buffer: Buffer) -> RuleFile | PartFile:
        """What answers for a buffer. Rules are compiled anew only when they or another open rule file have changed."""
        if not buffer.is_rules:
            return PartFile(self.library, buffer, self._checked)
        others = [each.source for each in list(self._buffers.values()) if each.is_rules and each.path != buffer.path]
        known = self._rule_files.get(buffer.path)
        if not known or known.buffer is not buffer or known.others != others:
            if known:
                known.close()
            self._rule_files[buffer.path] = RuleFile(self.library, buffer, others)
        return self._rule_files[buffer.path]

    def diagnostics(self, buffer: Buffer) -> list[types.Diagnostic]:
        try:
            return self.file(buffer).diagnostics()
        except BadInput as fault:
            first = fault.diagnostics[0] if isinstance(fault, RuleError) else None
            cause = f"{first.span.location}: {first.message}" if first else str(fault)
            return [protocol.diagnostic(protocol.START, "error", "file", f"the library cannot be checked: {cause}")]

    def learn_names(self, buffer: Buffer) -> None:
        """Copies what completion offers. A rule file with errors keeps the names that it had."""
        with suppress(BadInput):
            file = self.file(buffer)
            if isinstance(file, PartFile) or file.compiles or buffer.path not in self.completers:
                self.completers[buffer.path] = file.completer()

    def _checked(self) -> tuple[Finding, ...]:
        if self._findings is None:
            # An editor starts the server in any project that has Markdown.
            library = self.library
            self._findings = library.check().findings if library.skills or library.parts else ()
        return self._findings
