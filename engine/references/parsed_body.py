"""A body's Markdown, parsed: the references and the commands in it, with the place and the cues of each."""

import re
from collections.abc import Iterator

from ..repository.markdown.prose import Prose
from .cues import Cues, is_external, is_placeholder
from .extraction import CALL, Reference, find_references
from .mentions import has_extension
from .model import Command, Context
from .variables import PLUGIN, PROJECT, SKILL, split_anchor

_PATH = r"(?:\.\.?/)*+\.?\w[\w.-]*+(?:/[\w.-]++)*+\.?/?"
_END = r"(?![^\s\"'`;),:])"
# A file that a command runs, and a path below a variable that stands for a known folder.
_RUN = re.compile(rf"(?:^|(?<=[\s;&|(]))(?:python3?|bash|sh|node|Rscript|ruby|pwsh|uv run) ++(?P<path>{_PATH}){_END}")
_ANCHORED = re.compile(rf"(?P<path>(?:{SKILL}|{PLUGIN}|{PROJECT})\"?/(?:\.\./)*+[\w.-]++(?:/[\w.-]++)*+/?){_END}")
_VARIABLES = ("SKILL_", "baseDir", "PLUGIN_ROOT", "extensionPath", "PROJECT_DIR")
_SLASH_COMMAND = re.compile(r"^(?:> )?(?P<slash>/[a-z][\w-]*+(?::[\w-]++)?)(?= |$)", re.MULTILINE)
_LONGEST_LINE = 200
_SHELLS = frozenset({"bash", "sh", "shell", "console", "zsh", "powershell"})
_PLAIN = frozenset({"", "text", "txt"})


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
        return [*(self._inline_commands() if _runs_something(self._text) else ()), *self._block_commands()]

    def _inline_commands(self) -> Iterator[Command]:
        for passage in self._prose.passages:
            if "/" not in passage.text:
                continue
            starts = {match.start(): match["path"].rstrip(".") for match in _anchored(passage.text)}
            for code in passage.codes:
                for match in _files_run(code.content) if "/" in code.content else ():
                    starts[passage.start_of(code.piece) + 1 + match.start("path")] = match["path"]
            for start, written in starts.items():
                path = split_anchor(written)[1]
                yield written, "command", self._context(Reference(path, "path", passage, start + written.index(path)))

    def _block_commands(self) -> Iterator[Command]:
        for language, text, offset in self._prose.scripts:
            line, counted = self._prose.line_at(offset), 0
            for start, written, form in sorted(_in_block(language, text)):
                line, counted = line + text.count("\n", counted, start), start
                cues = {"block", "placeholder"} if is_placeholder(split_anchor(written)[1]) else {"block"}
                cues |= {"called"} if form == "agent" else set()
                cues |= {"external"} if is_external(text[start : start + _LONGEST_LINE].partition("\n")[0]) else set()
                yield written, form, (line, None, frozenset(cues))

    def _context(self, reference: Reference) -> Context:
        return *reference.position(self._prose), frozenset(self._cues.of(reference))


def _in_block(language: str, text: str) -> Iterator[tuple[int, str, str]]:
    """Where a code block runs or calls something: the index, what is written, and its form."""
    if language not in _SHELLS and language not in _PLAIN:
        return
    if _runs_something(text):
        yield from ((m.start(), m["path"], "block") for m in (*_files_run(text), *_anchored(text)))
    calls = CALL.finditer(text) if "Skill(" in text or "subagent_type" in text else ()
    slashes = _SLASH_COMMAND.finditer(text) if text[0] in "/>" or "\n/" in text else ()
    yield from ((match.start(), match[match.lastgroup or ""], match.lastgroup or "") for match in (*calls, *slashes))


def _files_run(text: str) -> Iterator[re.Match[str]]:
    return (match for match in _RUN.finditer(text) if has_extension(match["path"]) and "/" in match["path"])


def _anchored(text: str) -> Iterator[re.Match[str]]:
    found = _ANCHORED.finditer(text) if "$" in text or "{baseDir" in text else ()
    return (match for match in found if has_extension(match["path"].rstrip(".")))


def _runs_something(text: str) -> bool:
    return "scripts/" in text or any(each in text for each in _VARIABLES)
