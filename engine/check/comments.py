"""Finds the comments that hide a finding: `<!-- skilllog: ignore RULE -->`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..workspace.config import rule_name

COMMENT = re.compile(r"<!--\s*+skilllog\s*+:\s*+ignore\b\s*+((?:\w[\w-]*?(?:\s*,\s*|(?=-->|[^\w-])))*)", re.IGNORECASE)
_ONLY_COMMENTS = re.compile(r"[\s#>]*+(?:<!--(?:(?!-->).)*+-->\s*+)++")


class IgnoreComment(NamedTuple):
    """One rule that a comment names. It stands at `line`, and hides the rule's findings at `hidden_line`."""

    rule: str
    root: Path
    path: str
    line: int
    hidden_line: int


def comments_in(text: str, root: Path, path: str) -> Iterator[IgnoreComment]:
    """A file's comments. One in a code span or a code block only shows how they are written."""
    if not COMMENT.search(text):
        return
    from ..references.markdown import Walk

    lines, line, counted = text.split("\n"), 1, 0
    # Each line maps to the first one, from there on, that holds more than comments.
    content = {len(lines) + 1: len(lines) + 1}
    for number in range(len(lines), 0, -1):
        content[number] = content[number + 1] if _ONLY_COMMENTS.fullmatch(lines[number - 1]) else number
    for found in (each for span in Walk(text).comments for each in COMMENT.finditer(text, *span)):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        for rule in found[1].split(","):
            yield IgnoreComment(rule_name(rule.strip()), root, path, line, content[line])
