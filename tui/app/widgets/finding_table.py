"""Findings as rows that keep, at any width, what tells them apart: the place, and the words that are their own."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from skilllog import Finding
from skilllog.engine.repository import Skill
from skilllog.render import line

from ..graph.canvas import shortened

_LONGEST_MESSAGE = 400
_PLACE_SHARE = 0.42
_LEAST_ROOM = 8
# A quoted phrase counts as one word.
_WORD = re.compile(r""""[^"]*"\S*|`[^`]*`\S*|\S+""")
_QUOTES = ("`", '"')


class FindingTable:
    """Findings that are listed together. `name_of` gives what to call a skill."""

    def __init__(self, findings: Sequence[Finding], name_of: Callable[[str], str]) -> None:
        self._findings, self._name_of = findings, name_of

    def row(self, finding: Finding, width: int) -> Text:
        place_width = min(self._longest_place, int(width * _PLACE_SHARE))
        place = set_cell_size(shortened(self._place(finding), max(place_width, 2)), place_width)
        return line("    ", (place, "cyan"), "  ", self.message(finding, width - place_width - 6, has_subject=True))

    def message(self, finding: Finding, room: int, *, has_subject: bool = False) -> str:
        """The message, or as much as fits around its most telling word. A subject that the row has goes first."""
        words, room = self._words(finding), max(room, _LEAST_ROOM)
        subjects = (*map(self._name_of, finding.skills[:1]), finding.path)
        if has_subject and _width(words) > room and len(words) > 1 and words[0].strip("`:") in subjects:
            del words[0]
        if _width(words) <= room:
            return " ".join(words)
        nearby = self._counts_in_file[finding.path]
        key = min(words, key=lambda word: (word in self._common, nearby[word], not word.startswith(_QUOTES)))
        index = words.index(key)
        # Its neighbours are worth more than a path's first folders, and its last folders more than they.
        spare = room - _width(_window(words, 0, index + 1)) + cell_len(key)
        words[index] = _path_end(key, spare, nearby)
        return self._around(words, index, room)

    def _around(self, words: list[str], index: int, room: int) -> str:
        """One word, then what fits of the rest of its clause that is its own, of the words before, and of all after."""

        def fits(first: int, last: int) -> bool:
            return _width(_window(words, first, last)) <= room

        start, end = index, index + 1
        if not fits(start, end):
            return shortened(words[index].rstrip(";,"), room)
        while end < len(words) and words[end] not in self._common and not words[end - 1].endswith(";"):
            if not fits(start, end + 1):
                break
            end += 1
        start = next(first for first in range(start + 1) if fits(first, end))
        while end < len(words) and fits(start, end + 1):
            end += 1
        return " ".join(_window(words, start, end))

    def _words(self, finding: Finding) -> list[str]:
        message = finding.message[:_LONGEST_MESSAGE]
        for skill in sorted(finding.skills, key=len, reverse=True):
            message = message.replace(skill, self._name_of(skill))
        return _WORD.findall(message)

    def _place(self, finding: Finding) -> str:
        place = self._file_names[finding.path] if finding.path else "".join(map(self._name_of, finding.skills[:1]))
        return f"{place}:{finding.line}" if finding.line else place

    @cached_property
    def _longest_place(self) -> int:
        return max(cell_len(self._place(finding)) for finding in self._findings)

    @cached_property
    def _file_names(self) -> dict[str, str]:
        """Each path's last two names, or its skill's folder, and more where another path ends the same."""
        paths = {finding.path for finding in self._findings if finding.path}
        counts = Counter(end for path in paths for end in _ends(path))
        names = {}
        for path in paths:
            end = next((end for end in _ends(path)[1:] if counts[end] == 1), path)
            folder, _, file = end.rpartition("/")
            names[path] = folder if folder and file.lower() == "skill.md" else end
        return names

    @cached_property
    def _counts_in_file(self) -> dict[str | None, Counter[str]]:
        """By file, how many different messages have each word."""
        counts: dict[str | None, Counter[str]] = defaultdict(Counter)
        for finding in {(each.path, each.message): each for each in self._findings}.values():
            counts[finding.path].update(set(self._words(finding)))
        return counts

    @cached_property
    def _common(self) -> set[str]:
        """The words that most messages have."""
        counts = Counter(word for finding in self._findings for word in set(self._words(finding)))
        return {word for word, count in counts.items() if count > max(1, len(self._findings) / 2)}


def source_lines(skill: Skill, number: int) -> Iterator[Text]:
    """The line of a skill's body that a finding is on."""
    lines, index = skill.body.split("\n"), number - skill.body_line
    if 0 <= index < len(lines) and (text := lines[index].strip()):
        yield line((f"    {number} │ ", "dim"), text[:_LONGEST_MESSAGE])


def _width(words: Sequence[str]) -> int:
    return cell_len(" ".join(words))


def _window(words: Sequence[str], start: int, end: int) -> list[str]:
    """Some of the words, with `…` on each side where others are left out."""
    kept = list(words[start:end])
    if start:
        kept.insert(0, "…")
    if end < len(words):
        kept[-1] = kept[-1].rstrip(";,") + "…"
    return kept


def _ends(path: str) -> list[str]:
    """The last name of a path, then the last two, and so on to the whole."""
    names = path.split("/")
    return ["/".join(names[start:]) for start in reversed(range(len(names)))]


def _path_end(word: str, room: int, others: Iterable[str]) -> str:
    """Drops a path's first folders until it fits, but none that tells it from a path of another folder."""
    if cell_len(word) <= room or "/" not in word or word.startswith('"'):
        return word
    # A path in a question is a suggested correction, which ends as the wrong path does.
    rivals = [other.rstrip("`;,?") for other in others if other != word and not other.endswith("?")]
    quote = "`" if word.startswith("`") else ""
    kept = word
    for end in reversed(_ends(word)[:-1]):
        bare = end.rstrip("`;,?")
        if bare.lower() in ("", "skill.md") or any(other.endswith(f"/{bare}") for other in rivals):
            break
        kept = f"{quote}…/{end}"
        if cell_len(kept) <= room:
            break
    return kept
