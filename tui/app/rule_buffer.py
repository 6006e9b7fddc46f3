"""The text in the rule editor, and the file that it stands in for."""

import re
from dataclasses import dataclass
from pathlib import Path

from skilllog import BadInput, Finding, Library, Source, operations
from skilllog.cli.commands.command import path_of
from skilllog.engine.datalog import Step

from ..interpreter import Scratchpad, Vocabulary

_STARTER = """\
# Change the 80, or anything else.
invariant brief_description(S)
    warning if description(S, Text)
        and N = length(Text) and N < 80
    message "{S} is described in only {N} characters".
"""


@dataclass(frozen=True)
class BufferCheck:
    buffer: "RuleBuffer"
    findings: tuple[Finding, ...]
    has_invariant: bool
    warnings: list[str]
    vocabulary: Vocabulary


@dataclass(frozen=True)
class RuleBuffer:
    """Rule text under edit. `original` is as last read or saved. Methods that take a scratchpad belong in a job."""

    text: str = _STARTER
    original: str = _STARTER
    file: Path | None = None

    @classmethod
    def of_file(cls, file: str) -> "RuleBuffer":
        if (text := operations.read_rules(Path(file))) is None:
            raise BadInput(f"there is no file {file}")
        return cls(text, text, Path(file))

    @property
    def name(self) -> str:
        return self.file.as_posix() if self.file else "new rule"

    @property
    def is_changed(self) -> bool:
        return self.text != self.original

    def suggested_file(self, root: Path) -> str:
        named = re.search(r"^invariant\s+([a-z]\w*)", self.text, re.MULTILINE)
        return str(root / f"{named[1] if named else 'rules'}.skl")

    def checked(self, scratchpad: Scratchpad) -> BufferCheck:
        source = self._source()
        with scratchpad.trying(source) as library:
            own = [each.name for each in library.rules() if each.kind == "invariant" and each.file == source.name]
            warnings = [each for each in library.warnings if each.startswith(f"{source.name}:")]
            return BufferCheck(self, library.check(only=own).findings, bool(own), warnings, Vocabulary.of(library))

    def why(self, scratchpad: Scratchpad, fact: str) -> Step:
        with scratchpad.trying(self._source()) as library:
            return library.why(fact)

    def saved(self, scratchpad: Scratchpad, file: str) -> tuple["RuleBuffer", bool]:
        """Saves the text, overwriting only what it has read. Also says whether the library loads the file by itself."""
        saved = RuleBuffer(self.text, self.text, path := path_of(file))
        if (on_disk := operations.read_rules(path)) is not None and (path, on_disk) != (self.file, self.original):
            problem = "has changed since it was opened" if path == self.file else "exists already"
            raise BadInput(f"{file} {problem}, so nothing was written")
        scratchpad.library.with_rules(saved._source())  # a file that does not compile would stop every command
        operations.write_rules(path, self.text)
        is_in_use = path.resolve() in operations.rule_files_in_use(scratchpad.opened.with_rules().session)
        scratchpad.load(path)
        return saved, is_in_use

    def _source(self) -> Source:
        return Source(self.name, self.text, self.file)


def rule_files(library: Library) -> list[str]:
    here = Path.cwd()
    return [
        str(file.relative_to(here) if file.is_relative_to(here) else file)
        for file in operations.rule_files_in_use(library.session)
    ]
