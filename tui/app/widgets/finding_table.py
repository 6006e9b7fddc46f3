"""One rule's findings as rows that differ where they start: the place, and then the words that are their own."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from skilllog import Finding, Skill
from skilllog.render import line

from ..graph.canvas import shortened

_LONGEST_MESSAGE = 400
_PLACE_SHARE = 0.42
_FEWEST_DROPPED = 3


class FindingTable:
    def __init__(self, findings: Sequence[Finding]) -> None:
        self._longest_place = max(cell_len(_place(finding)) for finding in findings)
        counts = Counter(word for finding in findings for word in set(_words(finding)))
        self._common = {word for word, count in counts.items() if count > max(1, len(findings) / 2)}

    def row(self, finding: Finding, width: int) -> Text:
        """A message that does not fit loses first its own subject, and then the runs of words that most others have."""
        place_width = min(self._longest_place, int(width * _PLACE_SHARE))
        room, words = width - place_width - 6, _words(finding)
        if cell_len(" ".join(words)) > room and words[0].strip("`:") in (*finding.skills[:1], finding.path):
            words = words[1:]
        if cell_len(" ".join(words)) > room:
            words = self._abridged(words)
        place = set_cell_size(shortened(_place(finding), max(place_width, 2)), place_width)
        return line("    ", (place, "cyan"), "  ", " ".join(words))

    def _abridged(self, words: list[str]) -> list[str]:
        kept: list[str] = []
        run: list[str] = []
        for word in words:
            if word in self._common:
                run.append(word)
            else:
                kept += [*(["…", run[-1]] if len(run) >= _FEWEST_DROPPED else run), word]
                run = []
        return kept + run


def source_lines(skill: Skill, number: int) -> Iterator[Text]:
    """The line of a skill's body that a finding is on."""
    lines, index = skill.body.split("\n"), number - skill.body_line
    if 0 <= index < len(lines) and (text := lines[index].strip()):
        yield line((f"    {number} │ ", "dim"), text[:_LONGEST_MESSAGE])


def _words(finding: Finding) -> list[str]:
    return finding.message[:_LONGEST_MESSAGE].split() or [""]


def _place(finding: Finding) -> str:
    """The last two names of the path, of which a skill's own file needs only the folder's."""
    names = (finding.path or "".join(finding.skills[:1])).split("/")
    names = names[-2:-1] if len(names) > 1 and names[-1].lower() == "skill.md" else names[-2:]
    return "/".join(names) + (f":{finding.line}" if finding.line else "")
