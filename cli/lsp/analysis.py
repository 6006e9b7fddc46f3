"""The library behind the open files. One thread runs these methods, and any may read the names for completion."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from skilllog import BadInput, Finding, Library, RuleError, operations
from skilllog.engine.repository import Part
from skilllog.engine.views import names_from
from skilllog.tui.interpreter import Vocabulary

from . import part_file, protocol
from .protocol import Buffer
from .rule_file import RuleFile


class Analysis:
    """What is known of the open files: the library, its findings, each rule file compiled, and the names to offer."""

    def __init__(self, open_library: Callable[[], Library]) -> None:
        self._open_library = open_library
        self._library: Library | None = None
        self._findings: tuple[Finding, ...] | None = None
        self._rule_files: dict[Path, RuleFile] = {}
        self.vocabularies: dict[Path, Vocabulary] = {}
        self.names: dict[Path, Mapping[str, Part]] = {}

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
        self.vocabularies.pop(path, None)
        self.names.pop(path, None)

    def rule_file(self, buffer: Buffer, open_files: list[Buffer]) -> RuleFile:
        """The buffer compiled, which is done anew only when it or another open rule file has changed."""
        others = [each.source for each in open_files if each.is_rules and each.path != buffer.path]
        known = self._rule_files.get(buffer.path)
        if known and known.buffer is buffer and known.others == others:
            return known
        if known:
            known.close()
        self._rule_files[buffer.path] = RuleFile(self.library, buffer, others)
        return self._rule_files[buffer.path]

    def diagnostics(self, buffer: Buffer, open_files: list[Buffer]) -> list[types.Diagnostic]:
        try:
            if buffer.is_rules:
                return self.rule_file(buffer, open_files).diagnostics()
            return part_file.diagnostics(buffer, self._checked()) if self._is_inside(buffer.path) else []
        except BadInput as fault:
            first = fault.diagnostics[0] if isinstance(fault, RuleError) else None
            cause = f"{first.span.location}: {first.message}" if first else str(fault)
            return [protocol.diagnostic(protocol.START, "error", "file", f"the library cannot be checked: {cause}")]

    def learn_names(self, buffer: Buffer, open_files: list[Buffer]) -> None:
        """Copies what completion offers. A rule file with errors keeps the names that it had."""
        with suppress(BadInput):
            if not buffer.is_rules:
                self.names[buffer.path] = (
                    names_from(self.library.session, buffer.path) if self._is_inside(buffer.path) else {}
                )
            elif (compiled := self.rule_file(buffer, open_files)).compiles or buffer.path not in self.vocabularies:
                self.vocabularies[buffer.path] = Vocabulary.of(compiled.library)

    def _is_inside(self, path: Path) -> bool:
        folders = [*self.library.roots, operations.config_folder(self.library.session)]
        return any(
            path.is_relative_to(root.absolute()) or path.resolve().is_relative_to(root.resolve()) for root in folders
        )

    def _checked(self) -> tuple[Finding, ...]:
        if self._findings is None:
            # An editor starts the server in any project that has Markdown.
            library = self.library
            self._findings = library.check().findings if library.skills or library.parts else ()
        return self._findings
