"""Edits inside YAML, which are read back to prove that they changed only what was meant."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from skilllog.dsl import BadInput

from ..repository import DeclaredEdge, FrontMatter, Skill, is_generated, read_document, read_edges
from .edits import Edit, edited, is_text, split_lines

_KEY = re.compile(r"""\s*+["']?[\w.-]++["']?\s*+:(?=\s|$)""")


def name_pattern(name: str, flags: re.RegexFlag = re.NOFLAG) -> re.Pattern[str]:
    """A pattern for the name where it is not part of a longer one."""
    return re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])", flags)


def value_edits(lines: list[str], line: int, last_line: int, old: str, new: str) -> list[Edit]:
    """Replaces a YAML value that starts on or below a line."""
    pattern = re.compile(rf"(?<![\w/@.-])(?<!\w:){re.escape(old)}(?![\w/@-]|[.:]\w)")
    for number in range(line, min(last_line, len(lines)) + 1):
        key = _KEY.match(lines[number - 1])
        if found := pattern.search(lines[number - 1], key.end() if key else 0):
            return [Edit(number, found.start(), old, new)]
    return []


def edge_edits(skill: Skill, lines: list[str], changes: Mapping[DeclaredEdge, str]) -> Iterator[Edit]:
    """Renames edges. Each place is tried, since one line of JSON may give a name as a tool, a key and a skill."""
    head = lines[: skill.body_line - 1]
    for edge, new in changes.items():
        pattern = name_pattern(edge.written)
        places = (
            Edit(number, match.start(), edge.written, new)
            for number, line in enumerate(head[edge.line - 1 :], edge.line)
            for match in pattern.finditer(line)
        )
        yield from islice((each for each in places if _renames(each, edge, skill, head)), skill.edges.count(edge))


def _renames(edit: Edit, edge: DeclaredEdge, skill: Skill, head: list[str]) -> bool:
    after = edited("".join(head).encode("utf-8", "surrogateescape"), [edit], skill.file)
    edges = read_edges(read_back(after).pairs, ignore_problem)
    return any(old == edge and new.written == edit.new for old, new in zip(skill.edges, edges, strict=False))


def require_read_back(skill: Skill, after: bytes, changes: Mapping[DeclaredEdge, str]) -> None:
    edges = [edge.written for edge in read_edges(read_back(after).pairs, ignore_problem)]
    if edges != [changes.get(edge, edge.written) for edge in skill.edges]:
        raise BadInput(
            f"the front matter of {skill.file} is written in a way that cannot be changed safely; edit it by hand"
        )


def as_read(lines: Iterable[str]) -> str:
    """The text as the reader of skills sees it."""
    return "".join(lines).replace("\r\n", "\n").replace("\r", "\n")


def read_back(data: bytes) -> FrontMatter:
    """Parses a SKILL.md's bytes as the reader would, leaving its faults for `check` to report."""
    return read_document(as_read(split_lines(data)), ignore_problem)


def is_marked_generated(data: bytes) -> bool:
    """Whether a file says that it is generated: at its top, or below its front matter."""
    text = data.decode("utf-8-sig", "replace")
    return is_generated(text) or (text.startswith("---") and is_text(data) and is_generated(read_back(data).body))


def ignore_problem(*problem: object) -> None:
    """The callback for a parse whose faults are not wanted."""
