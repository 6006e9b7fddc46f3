"""Parses a contract.yaml to a `Contract`. What is unsound is reported and the rest is kept."""

import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import Any

from ..markdown.loose_yaml import KEY, LooseReader
from ..markdown.yaml_tree import Items, Node, Pair, Pairs, Text, YamlError, YamlReader, check_size, is_null
from ..model import ANY_FORMAT, Contract, Entry, Operation, Report, Slot

_FENCE = re.compile(r"(?:(?P<markdown>```|~~~)[`~]*+[ \t]*+\w*+|-{3,}+|\.\.\.)[ \t]*+")


class _ShapeError(Exception):
    """A value's shape is wrong. The message completes "the key is not read, because it ..."."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def read_contract(text: str, file: str, report: Report) -> Contract | None:
    pairs = _parse(text, report)
    if pairs is None:
        return None
    values: dict[str, Any] = {}
    key_lines: dict[str, int] = {}
    for pair in pairs.values():
        key = pair.key.lower().replace("-", "_")
        if key not in _READERS:
            guess = get_close_matches(key, _READERS, n=1)
            hint = f"did you mean `{guess[0]}`?" if guess else f"the keys are {', '.join(_READERS)}"
            report("invalid_contract", pair.line, f"`{pair.key}` is not a key of a contract and is not read; {hint}")
        elif not is_null(pair.value):
            if key in values:
                _report_repeat(pair, report)
            try:
                values[key] = _READERS[key](pair.value)
                key_lines[key] = pair.line
            except _ShapeError as error:
                # Half a list would pass for the whole, so the key becomes unknown.
                report("invalid_contract", error.line, f"`{pair.key}` is not read, because it {error}")
    return Contract(file, key_lines, **values)


def _parse(text: str, report: Report) -> dict[str, Pair] | None:
    reader = YamlReader(text)
    try:
        tree = reader.parse(text) or Pairs({}, 1)
    except YamlError as error:
        try:
            check_size(text, 1)
        except YamlError:
            report("invalid_contract", 1, f"the contract is not read: {error.cause}")
            return None
        lines = text.split("\n")
        fences = ((number, _FENCE.fullmatch(line)) for number, line in enumerate(lines, 1))
        if fenced := next((number for number, fence in fences if fence and fence["markdown"]), None):
            line, cause = fenced, "it is not valid YAML (it has a Markdown code fence; delete the fence's lines)"
        else:
            line, cause = error.line, error.summary
        report("invalid_contract", line, f"only the sound keys of the contract are read: {cause}")
        loose = LooseReader("\n".join(_without_fences(lines)), 1, as_text=False)
        tree, reader = loose.read(), loose.yaml
    if not isinstance(tree, Pairs):
        report("invalid_contract", tree.line, "the contract is not read: it is not made of `key: value` lines")
        return None
    for pair in reader.repeated_keys:
        _report_repeat(pair, report)
    return tree.pairs


def _without_fences(lines: list[str]) -> Iterator[str]:
    """Blanks each fence and the text from there to the next key, which would pass for more of the last value."""
    is_outside = False
    for line in lines:
        is_outside = bool(_FENCE.fullmatch(line)) or (is_outside and not KEY.match(line.lstrip()))
        yield "" if is_outside else line


def _report_repeat(pair: Pair, report: Report) -> None:
    report("invalid_contract", pair.line, f"`{pair.key}` is given twice and only the last counts")


def _text(node: Node, expected: str) -> str:
    if not isinstance(node, Text):
        raise _ShapeError(
            f"must be {expected}; text that holds `: ` or starts with `{{` or `[` needs quotes", node.line
        )
    if is_null(node) or not node.text.strip():
        raise _ShapeError(f"must be {expected}, and a value is empty", node.line)
    return node.text.strip()


def _goal(node: Node) -> str:
    return _text(node, "text")


def _slots(node: Node) -> tuple[Slot, ...]:
    if isinstance(node, Items) and not node.items:
        return ()
    if not isinstance(node, Pairs):
        raise _ShapeError("must map each slot to a type, as in `{page: html/bytes}`", node.line)
    return tuple(_slot(pair) for pair in node.pairs.values())


def _slot(pair: Pair) -> Slot:
    written = _text(pair.value, "a mapping of slots to `type` or `type/format`")
    type_name, slash, format_name = (part.strip() for part in written.lower().partition("/"))
    if not type_name or (slash and not format_name) or "," in written:
        raise _ShapeError(f"has `{written}` for `{pair.key}`, which is not one `type` or `type/format`", pair.line)
    return Slot(pair.key, type_name, format_name or ANY_FORMAT, pair.line)


def _list(node: Node) -> list[Node]:
    """A node's items. A lone value is a list of one."""
    return node.items if isinstance(node, Items) else [node]


def _entries(node: Node) -> tuple[Entry, ...]:
    return tuple(Entry(_text(item, "a list of text"), item.line) for item in _list(node))


def _state(node: Node) -> tuple[Entry, ...]:
    entries = _entries(node)
    for entry in entries:
        if entry.text.count("(") != entry.text.count(")"):
            cause = f"has unbalanced brackets in `{entry.text}`; inside `[...]`, text that holds a comma needs quotes"
            raise _ShapeError(cause, entry.line)
    return entries


def _operations(node: Node) -> tuple[Operation, ...]:
    expected = "a list of steps, each a list of words, as in `[[Open, door]]`"
    if not isinstance(node, Items):
        raise _ShapeError(f"must be {expected}", node.line)
    operations = []
    for step in node.items:
        if not isinstance(step, Items) or not step.items:
            raise _ShapeError(f"must be {expected}", step.line)
        operations.append(Operation(tuple(_text(word, expected) for word in step.items), step.line))
    return tuple(operations)


_READERS: dict[str, Callable[[Node], object]] = {
    "goal": _goal,
    "inputs": _slots,
    "outputs": _slots,
    "params": _entries,
    "requires": _state,
    "adds": _state,
    "removes": _state,
    "operation": _operations,
    "validators": _entries,
    "failure_modes": _entries,
}
