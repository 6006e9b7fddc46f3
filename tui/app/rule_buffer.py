"""The text in the rule editor, and the file that it stands in for."""

from dataclasses import dataclass
from pathlib import Path

from skilllog import BadInput, Finding, Source, operations
from skilllog.cli.commands.command import path_of
from skilllog.engine.datalog import Step

from ..interpreter import Scratchpad, Vocabulary
from ..interpreter.scratchpad import with_added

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

    def checked(self, scratchpad: Scratchpad) -> BufferCheck:
        source = self._source()
        with scratchpad.trying(source) as library:
            own = [each.name for each in library.rules() if each.kind == "invariant" and each.file == source.name]
            warnings = [each for each in library.warnings if each.startswith(f"{source.name}:")]
            return BufferCheck(self, library.check(only=own).findings, bool(own), warnings, Vocabulary.of(library))

    def why(self, scratchpad: Scratchpad, fact: str) -> Step:
        with scratchpad.trying(self._source()) as library:
            return library.why(fact)

    def saved(self, scratchpad: Scratchpad, file: str) -> tuple["RuleBuffer", str]:
        """Saves the text and has the config load it, and says how that went. A new rule is added to what a file has."""
        path, session = path_of(file), scratchpad.opened.session
        on_disk = operations.read_rules(path)
        if self.file and on_disk not in (None, self.original):
            raise BadInput(f"{file} has changed since it was opened, so nothing was written")
        text = self.text if self.file or on_disk is None else with_added(path, self.text)
        stands_alone = operations.compiles_under_config(session, path, text)
        saved = RuleBuffer(text, text, path)
        scratchpad.library.with_rules(saved._source())  # a file that does not compile would stop every command
        if not stands_alone and operations.is_configured(session, path):
            raise BadInput("the rule reads what skilllog.toml does not load, so nothing was written")
        operations.write_rules(path, text)
        scratchpad.load(path)
        if not stands_alone:
            return saved, "`skilllog check` enforces it only with --rules for each file that it reads"
        try:
            if not operations.is_configured(session, path):
                operations.add_to_config(session, path)
        except BadInput as fault:
            return saved, str(fault)
        return saved, "`skilllog check` enforces it"

    def _source(self) -> Source:
        return Source(self.name, self.text, self.file)
