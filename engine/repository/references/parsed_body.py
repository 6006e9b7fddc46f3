"""A body's Markdown, parsed: the references and the commands in it, with the place and the cues of each."""

import re
from collections.abc import Iterator

from ..markdown.prose import Prose
from .cues import Cues, is_placeholder
from .extraction import Reference, find_references
from .mentions import has_extension
from .model import Command, Context

_PATH = r"(?:\./)?\w[\w.-]*+(?:/[\w.-]++)*+\.?/?"
_OWN_FOLDER = r"(?:\{baseDir\}|\$\{?(?:CLAUDE_)?SKILL_(?:DIR|ROOT|PATH)\}?)/"
# A file that a command runs, or one below a variable that stands for the skill's folder.
_RUN = re.compile(
    rf"(?:(?P<own>{_OWN_FOLDER})|(?:^|(?<=[\s;&|(]))(?:python3?|bash|sh|node|Rscript|ruby|pwsh|uv run) ++)"
    rf"(?P<path>{_PATH})(?![^\s\"'`;)])"
)
_SHELLS = frozenset({"bash", "sh", "shell", "console", "zsh", "powershell"})


class ParsedBody:
    def __init__(self, text: str) -> None:
        self._text, self._prose = text, Prose(text, 0)
        self._references, self._cues = list(find_references(self._prose)), Cues(self._prose)

    def candidates(self) -> list[tuple[str, str, int, int, int]]:
        """The fields of each `Candidate`. A passage's key is negative, and a list's is its place in the text."""
        keys: dict[object, int] = {}
        found = []
        for number, (written, form, passage, _, _) in enumerate(self._references):
            key = keys.setdefault(passage, -1 - len(keys))
            found.append((written, str(form), key, key if passage.group is None else passage.group, number))
        return found

    def line(self, number: int) -> int:
        return self._references[number].line(self._prose)

    def context(self, number: int) -> Context:
        return self._context(self._references[number])

    def commands(self) -> list[Command]:
        return [*self._inline_commands(), *self._block_commands()] if _runs_something(self._text) else []

    def _inline_commands(self) -> Iterator[Command]:
        for passage in self._prose.passages:
            for code in passage.codes:
                for match in _files_run(code.content) if "/" in code.content else ():
                    start = passage.start_of(code.piece) + 1 + match.start("path")
                    context = self._context(Reference(match["path"], "path", passage, start))
                    yield match["path"], "command", bool(match["own"]), context

    def _block_commands(self) -> Iterator[Command]:
        for language, text, offset in self._prose.scripts:
            line, counted = self._prose.line_at(offset), 0
            for match in _files_run(text) if language in _SHELLS and _runs_something(text) else ():
                line, counted = line + text.count("\n", counted, match.start()), match.start()
                cues = frozenset({"placeholder"} if is_placeholder(match["path"]) else ())
                yield match["path"], "block", bool(match["own"]), (line, None, cues)

    def _context(self, reference: Reference) -> Context:
        return *reference.position(self._prose), frozenset(self._cues.of(reference))


def _files_run(text: str) -> Iterator[re.Match[str]]:
    return (m for m in _RUN.finditer(text) if has_extension(m["path"]) and ("/" in m["path"] or m["own"]))


def _runs_something(text: str) -> bool:
    return "scripts/" in text or "SKILL_" in text or "baseDir" in text
