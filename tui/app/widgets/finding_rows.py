"""A finding in two lines of any width: what is wrong, and below it the place with its source line."""

import re
from collections.abc import Mapping

from rich.cells import cell_len
from rich.text import Text

from skilllog import Finding
from skilllog.engine.views import shortened
from skilllog.render import SEVERITY_STYLES, line, with_short_names

SEVERITY_MARKS = {"error": "✗", "warning": "!", "note": "·"}

_MAX_MESSAGE_LENGTH = 400
# What may be shortened: a quoted phrase, a path or a hyphenated name. The plain words are what says something.
_NAME = re.compile(r""""[^"]*"|`[^`]*`|\S*[/-]\S*""")
_CLAUSE_END = re.compile(r"; |`: |, and ")
_NAME_LENGTHS = (60, 48, 40, 32, 26, 20)


def finding_row(finding: Finding, width: int, names: Mapping[str, str], indent: str = "") -> Text:
    room, place = width - len(indent) - 2, finding.path or "".join(finding.skills[:1])
    place = place.removesuffix("/SKILL.md")
    place = shortened(f"{place}:{finding.line}" if finding.line else place, max(room // 2, 8))
    message = with_short_names(finding.message[:_MAX_MESSAGE_LENGTH], names)
    source = line(f"{indent}  ", (place, "cyan"), (finding.excerpt and f" │ {finding.excerpt.strip()}", "dim"))
    return line(indent, severity_mark(finding.severity), " ", _fitted(message, room)) + "\n" + source


def severity_mark(severity: str) -> tuple[str, str]:
    return SEVERITY_MARKS[severity], SEVERITY_STYLES[severity]


def _fitted(message: str, room: int) -> str:
    """The message, with its names shortened until its first clause fits."""

    def with_names_of(most: int) -> str:
        return _NAME.sub(lambda name: shortened(name[0], most), message)

    fitting = (each for each in map(with_names_of, _NAME_LENGTHS) if cell_len(_CLAUSE_END.split(each)[0]) < room)
    return message if cell_len(message) <= room else next(fitting, with_names_of(_NAME_LENGTHS[-1]))
