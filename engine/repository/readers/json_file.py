"""Parses JSON to the tree that YAML has. A number, a boolean and null are `plain`, and a string is not."""

import json
import re
from collections.abc import Iterator

from ..files import valid_unicode
from ..markdown.yaml_tree import Items, Node, Pair, Pairs, Text, items_in, value_of
from ..model import MAX_JSON_DEPTH, Entry, ProblemKind, Report

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s,:\[\]{}"]++')
_TEXT_OR_COMMENT = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)|//.*+|/\*[\s\S]*?(?:\*/|\Z)')


def read_json(text: str, report: Report, kind: ProblemKind) -> Node | None:
    """None where the text cannot be read, which is reported."""
    try:
        # Objects come as tuples of pairs, so that a repeated key's values are still counted.
        return _placed(json.loads(text, object_pairs_hook=tuple, parse_int=str, parse_float=str), _tokens(text), 1, 0)
    except json.JSONDecodeError as error:
        report(kind, error.lineno, f"the file is not valid JSON ({error.msg})")
    except RecursionError:
        report(kind, 1, f"the file is over the nesting limit of {MAX_JSON_DEPTH} levels")
    return None


def read_object(text: str, report: Report, kind: ProblemKind) -> Pairs | None:
    if (node := read_json(text, report, kind)) is None or isinstance(node, Pairs):
        return node
    report(kind, 1, "the file does not hold a JSON object")
    return None


def _placed(value: object, tokens: Iterator[tuple[int, str]], line: int, depth: int) -> Node:
    if depth > MAX_JSON_DEPTH:
        raise RecursionError
    if isinstance(value, tuple):
        pairs = {}
        for (key, each), (at, _) in zip(value, tokens, strict=False):
            pairs[valid_unicode(key)] = Pair(valid_unicode(key), _placed(each, tokens, at, depth + 1), at)
        return Pairs(pairs, min((pair.line for pair in pairs.values()), default=line))
    if isinstance(value, list):
        return Items([_placed(each, tokens, line, depth + 1) for each in value], line)
    line, token = next(tokens)
    return Text(valid_unicode(str(value)), line) if token[0] == '"' else Text(token, line, plain=True)


def _tokens(text: str) -> Iterator[tuple[int, str]]:
    """The keys and values as written, in the order in which the parser gives them, which keeps no positions."""
    line, counted = 1, 0
    for match in _TOKEN.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        yield line, match[0]


def without_comments(text: str) -> str:
    """JSON less its comments, with each value still on its line."""
    return _TEXT_OR_COMMENT.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)


def text_entry(node: Node | None) -> Entry | None:
    """A string that is not blank, with its line."""
    return Entry(node.text, node.line) if isinstance(node, Text) and not node.plain and node.text.strip() else None


def text_at(node: Node | None, *keys: str) -> Entry | None:
    """The string under the first of these keys that has one."""
    return next(filter(None, (text_entry(value_of(node, key)) for key in keys)), None)


def text_entries(node: Node | None) -> list[Entry]:
    """The strings of a list, or a lone one."""
    return list(filter(None, map(text_entry, items_in(node))))
