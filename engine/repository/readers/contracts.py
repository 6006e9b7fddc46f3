"""Parses a contract.yaml to a `Contract`. What is unsound is reported and the rest is kept."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from skilllog.dsl import did_you_mean

from ..markdown.fences import KEY
from ..markdown.loose_yaml import LooseReader
from ..markdown.yaml_reader import YamlReader
from ..markdown.yaml_tree import Items, Node, Pair, Pairs, YamlError, check_size, is_null, items_in
from ..model import Contract, Entry, Operation, Report
from .slots import ShapeError, read_slots, text_in

_EFFECTS = {"readonly": "read-only", "writing": "writing", "destructive": "destructive"}
_FENCE = re.compile(r"(?:(?P<markdown>```|~~~)[`~]*+[ \t]*+\w*+|-{3,}+|\.\.\.)[ \t]*+")


def read_contract(text: str, file: str, report: Report) -> Contract | None:
    pairs = _parse(text, report)
    if pairs is None:
        return None
    values: dict[str, Any] = {}
    key_lines: dict[str, int] = {}
    for pair in pairs.values():
        key = pair.key.lower().replace("-", "_")
        if key not in _READERS:
            hint = did_you_mean(key, _READERS) or f"the keys are {', '.join(_READERS)}"
            report("invalid_contract", pair.line, f"`{pair.key}` is not a key of a contract and is not read; {hint}")
        elif not is_null(pair.value):
            if key in values:
                _report_repeat(pair, report)
            try:
                values[key] = _READERS[key](pair.value)
                key_lines[key] = pair.line
            except ShapeError as error:
                # Half a list would pass for the whole, so the key becomes unknown.
                report("invalid_contract", error.line, f"`{pair.key}` is not read, because it {error}")
    details = []
    for side in ("inputs", "outputs"):
        if side in values:
            values[side], more = values[side]
            details += more
    return Contract(file, key_lines, **values, details=tuple(details))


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


def _goal(node: Node) -> str:
    return text_in(node, "text")


def _effect(node: Node) -> str:
    expected = "`read-only`, `writing` or `destructive`"
    written = text_in(node, expected)
    if (effect := re.sub(r"[ _-]", "", written.lower())) not in _EFFECTS:
        raise ShapeError(f"must be {expected}, not `{written}`", node.line)
    return _EFFECTS[effect]


def _entries(node: Node) -> tuple[Entry, ...]:
    return tuple(Entry(text_in(item, "a list of text"), item.line) for item in items_in(node))


def _state(node: Node) -> tuple[Entry, ...]:
    entries = _entries(node)
    for entry in entries:
        if entry.text.count("(") != entry.text.count(")"):
            cause = f"has unbalanced brackets in `{entry.text}`; inside `[...]`, text that holds a comma needs quotes"
            raise ShapeError(cause, entry.line)
    return entries


def _operations(node: Node) -> tuple[Operation, ...]:
    expected = "a list of steps, each a list of words, as in `[[Open, door]]`"
    if not isinstance(node, Items):
        raise ShapeError(f"must be {expected}", node.line)
    operations = []
    for step in node.items:
        if not isinstance(step, Items) or not step.items:
            raise ShapeError(f"must be {expected}", step.line)
        operations.append(Operation(tuple(text_in(word, expected) for word in step.items), step.line))
    return tuple(operations)


_READERS: dict[str, Callable[[Node], object]] = {
    "goal": _goal,
    "inputs": lambda node: read_slots(node, "inputs"),
    "outputs": lambda node: read_slots(node, "outputs"),
    "params": _entries,
    "requires": _state,
    "adds": _state,
    "removes": _state,
    "operation": _operations,
    "validators": _entries,
    "failure_modes": _entries,
    "effect": _effect,
    "wants": _entries,
}
