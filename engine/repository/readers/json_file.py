"""Parses a JSON file, and finds the line of each of its values."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ..files import valid_unicode
from ..model import MAX_JSON_DEPTH, Entry, ProblemKind, Report

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s,:\[\]{}"]++')
_TEXT_OR_COMMENT = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)|//.*+|/\*[\s\S]*?(?:\*/|\Z)')


class Scalar(str):
    """A JSON value as text, with its line. `is_text` is false for a number, a boolean and null."""

    line: int
    is_text: bool


class Object(dict[str, Any]):
    """A JSON object, with the line of each key."""

    lines: dict[str, int]


class JsonFile:
    """A JSON file whose leaves are all `Scalar`. `value` is None where it cannot be read, which is reported."""

    def __init__(self, text: str, report: Report, kind: ProblemKind) -> None:
        self._text, self.value = text, None
        try:
            # Objects come as tuples of pairs, so that a repeated key's values are still counted.
            self.value = self._placed(json.loads(text, object_pairs_hook=tuple, parse_int=str, parse_float=str), 0)
        except json.JSONDecodeError as error:
            report(kind, error.lineno, f"the file is not valid JSON ({error.msg})")
        except RecursionError:
            report(kind, 1, f"the file is over the nesting limit of {MAX_JSON_DEPTH} levels")
        self._report, self._kind = report, kind

    def as_object(self) -> dict[str, Any] | None:
        if self.value is not None and not isinstance(self.value, dict):
            self._report(self._kind, 1, "the file does not hold a JSON object")
        return self.value if isinstance(self.value, dict) else None

    def _placed(self, value: object, depth: int) -> Any:
        if depth > MAX_JSON_DEPTH:
            raise RecursionError
        if isinstance(value, tuple):
            found = Object()
            found.lines = {}
            for key, each in value:
                found.lines[valid_unicode(key)] = next(self._tokens)[0]
                found[valid_unicode(key)] = self._placed(each, depth + 1)
            return found
        if isinstance(value, list):
            return [self._placed(each, depth + 1) for each in value]
        line, token = next(self._tokens)
        scalar = Scalar(valid_unicode(str(value)) if token[0] == '"' else token)
        scalar.line, scalar.is_text = line, token[0] == '"'
        return scalar

    @cached_property
    def _tokens(self) -> Iterator[tuple[int, str]]:
        """The keys and values as written, in the order in which the parser gives them, which keeps no positions."""
        line, counted = 1, 0
        for match in _TOKEN.finditer(self._text):
            line, counted = line + self._text.count("\n", counted, match.start()), match.start()
            yield line, match[0]


def without_comments(text: str) -> str:
    """JSON less its comments, with each value still on its line."""
    return _TEXT_OR_COMMENT.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)


def text_entry(value: object) -> Entry | None:
    """A value that is text and not blank, with its line."""
    return Entry(str(value), value.line) if isinstance(value, Scalar) and value.is_text and value.strip() else None


def text_entries(value: object) -> list[Entry]:
    """The texts of a list, or a lone one."""
    return list(filter(None, map(text_entry, value if isinstance(value, list) else [value])))
