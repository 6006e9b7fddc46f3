"""Parses a contract's `inputs` or `outputs`. A slot is a type, or a mapping that says more."""

from collections.abc import Callable
from typing import Any, Literal

from skilllog.dsl import did_you_mean

from ..markdown.yaml_tree import Items, Node, Pair, Pairs, Text, is_null, items_in
from ..model import ANY_FORMAT, Slot, SlotDetail
from ..path_patterns import is_data_file, type_and_format

Side = Literal["inputs", "outputs"]

_JSON_TYPES = ("string", "integer", "number", "boolean", "object")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


class ShapeError(Exception):
    """A value's shape is wrong. The message completes "the key is not read, because it ..."."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def text_in(node: Node, expected: str) -> str:
    if not isinstance(node, Text):
        raise ShapeError(f"must be {expected}; text that holds `: ` or starts with `{{` or `[` needs quotes", node.line)
    if is_null(node) or not node.text.strip():
        raise ShapeError(f"must be {expected}, and a value is empty", node.line)
    return node.text.strip()


def read_slots(node: Node, side: Side) -> tuple[tuple[Slot, ...], list[SlotDetail]]:
    if isinstance(node, Items) and not node.items:
        return (), []
    if not isinstance(node, Pairs):
        raise ShapeError("must map each slot to a type, as in `{page: html/bytes}`", node.line)
    slots, details = [], []
    for pair in node.pairs.values():
        if not isinstance(pair.value, Pairs):
            slots.append(_typed(pair, pair.value))
            continue
        keys = {each.key.lower(): each.value for each in pair.value.pairs.values() if not is_null(each.value)}
        declared = keys.pop("type", None)
        detail = SlotDetail(side, pair.key, pair.line, declared is not None, **_details(pair, keys))
        untyped = Slot(pair.key, detail.json or "string", ANY_FORMAT, pair.line)
        slots.append(_typed(pair, declared) if declared else untyped)
        # `{type: text}` is `text`, so that equal contracts have equal data.
        if detail != SlotDetail(side, pair.key, pair.line):
            details.append(detail)
    return tuple(slots), details


def _typed(pair: Pair, node: Node) -> Slot:
    written = text_in(node, "a mapping of slots to `type` or `type/format`")
    if is_data_file(written) and "," not in written and (path := type_and_format(written))[0]:
        return Slot(pair.key, *path, pair.line)
    type_name, slash, format_name = (part.strip() for part in written.lower().partition("/"))
    if not type_name or (slash and not format_name) or "," in written:
        raise ShapeError(f"has `{written}` for `{pair.key}`, which is not one `type` or `type/format`", pair.line)
    return Slot(pair.key, type_name, format_name or ANY_FORMAT, pair.line)


def _details(pair: Pair, keys: dict[str, Node]) -> dict[str, Any]:
    details = {}
    for key, node in keys.items():
        if key not in _READERS:
            known = ["type", *_READERS]
            hint = did_you_mean(key, known) or f"a slot's keys are {', '.join(known)}"
            raise ShapeError(f"has the unknown key `{key}` under `{pair.key}`; {hint}", node.line)
        details[key] = _READERS[key](node, f"`{key}` of `{pair.key}`")
    return details


def _literal(node: Node, place: str) -> str:
    if not isinstance(node, Text):
        raise ShapeError(f"has a list or a mapping for {place}; put it in quotes", node.line)
    return node.text


def _literals(node: Node, place: str) -> tuple[str, ...]:
    return tuple(_literal(item, f"an item in {place}") for item in items_in(node))


def _flag(node: Node, place: str) -> bool:
    if (flag := _FLAGS.get(_literal(node, place).lower())) is None:
        raise ShapeError(f"has neither `true` nor `false` for {place}", node.line)
    return flag


def _json_type(node: Node, place: str) -> str:
    if (name := _literal(node, place).lower()) not in _JSON_TYPES:
        raise ShapeError(f"has `{name}` for {place}, which is none of {', '.join(_JSON_TYPES)}", node.line)
    return name


_READERS: dict[str, Callable[[Node, str], object]] = {
    "json": _json_type,
    "description": _literal,
    "optional": _flag,
    "list": _flag,
    "default": _literal,
    "value": _literal,
    "enum": _literals,
    "of": _literals,
    "beside": _literals,
    "links": _literals,
}
