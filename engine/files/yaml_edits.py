"""Changes YAML in the author's own style. Only the spans whose values differ are touched, so comments stay.

Every change is read back, and refused unless it says exactly what was wanted.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

_LINE_END = re.compile(r"\r\n?|\n")
_NO_WRAPPING = 2**20


class YamlEditError(Exception):
    """Raised where YAML cannot be changed safely. The message says why."""


class _Span(NamedTuple):
    start: int
    end: int
    new: str


class _Loader(yaml.SafeLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise YamlEditError("it has an alias, so that one change would show in two places")
        return super().compose_node(parent, index)


def load_yaml(text: str) -> dict[Any, Any]:
    """The mapping that a text holds, to be changed and given to `edit_yaml`."""
    try:
        data = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError):
        raise YamlEditError("it is not valid YAML") from None
    if not isinstance(data, dict | None):
        raise YamlEditError("it is not made of `key: value` lines")
    return data or {}


def edit_yaml(text: str, wanted: Mapping[Any, Any]) -> str:
    """The text, changed to hold `wanted`. New keys and items go last, written as their neighbours are."""
    if (present := load_yaml(text)) == wanted:
        return text
    editor = _Editor(text)
    pieces, position = [], 0
    for start, end, new in sorted(editor.spans(present, wanted), key=lambda span: span[:2]):
        pieces += [editor.text[position:start], new]
        position = end
    after = "".join([*pieces, editor.text[position:]])
    with suppress(YamlEditError):
        if load_yaml(after) == wanted:
            return after
    raise YamlEditError("it is written in a way that cannot be changed safely")


class _Editor:
    """Works out the spans to replace, by walking the nodes beside the present and the wanted values."""

    def __init__(self, text: str) -> None:
        self._newline = found[0] if (found := _LINE_END.search(text)) else "\n"
        self.text = text if not text or text.endswith(("\n", "\r")) else text + self._newline
        self._top = yaml.compose(self.text, _Loader)
        values = [value for _, value in self._top.value] if isinstance(self._top, MappingNode) else []
        nested = (each for each in values if isinstance(each, MappingNode) and not each.flow_style)
        self._step = " " * next((each.start_mark.column for each in nested), 2)

    def spans(self, present: Any, wanted: Any) -> Iterator[_Span]:
        if isinstance(self._top, MappingNode):
            return self._mapping(self._top, present, wanted)
        lines = "".join(self._entry("", key, value, []) for key, value in wanted.items())
        return iter([_Span(len(self.text), len(self.text), lines)])

    def _mapping(self, node: MappingNode, present: Any, wanted: Any) -> Iterator[_Span]:
        if len(present) != len(node.value):
            raise YamlEditError("it gives a key twice, or merges keys with `<<`")
        if node.flow_style and present.keys() - wanted.keys():
            yield _Span(node.start_mark.index, node.end_mark.index, _inline(wanted))
            return
        for name, (key, value) in zip(present, node.value, strict=True):
            if name not in wanted:
                yield _Span(_line_start(key), self._next_line(value), "")
            elif present[name] != wanted[name]:
                write = _in_flow if node.flow_style else _inline
                yield from self._value(key, value, present[name], wanted[name], write)
        added = [(name, value) for name, value in wanted.items() if name not in present]
        if node.flow_style:
            styles = [_style(each) for each in node.value[-1]] if node.value else [None, None]
            entries = [f"{_in_flow(name, styles[0])}: {_in_flow(value, styles[1])}" for name, value in added]
            yield self._after_flow_items(node, node.value[-1][1] if node.value else None, entries)
        else:
            indent, siblings = " " * node.value[0][0].start_mark.column, [value for _, value in node.value]
            lines = "".join(self._entry(indent, name, value, siblings) for name, value in added)
            yield _Span(self._next_line(node), self._next_line(node), lines)

    def _value(self, key: Node, node: Node, present: Any, wanted: Any, write: Callable[..., str]) -> Iterator[_Span]:
        if isinstance(node, MappingNode) and isinstance(wanted, dict) and wanted:
            yield from self._mapping(node, present, wanted)
        elif isinstance(node, SequenceNode) and isinstance(wanted, list) and wanted:
            yield from self._sequence(node, present, wanted)
        elif present is None and isinstance(wanted, dict) and wanted and not node.value:
            indent = " " * key.start_mark.column + self._step
            lines = "".join(self._entry(indent, name, value, []) for name, value in wanted.items())
            yield _Span(self._next_line(key), self._next_line(key), lines)
        elif isinstance(wanted, str) and (span := self._inside_block_scalar(node, wanted)):
            yield span
        else:
            colon, end = self.text.index(":", key.end_mark.index) + 1, self._end(node)
            is_on_keys_line = node.start_mark.line == key.start_mark.line and node.start_mark.index < end
            start = node.start_mark.index if is_on_keys_line else colon
            yield _Span(start, max(start, end), ("" if is_on_keys_line else " ") + write(wanted, _style(node)))

    def _inside_block_scalar(self, node: Node, wanted: str) -> _Span | None:
        """Replaces the one line of a `|` or `>` scalar, which keeps its indicator."""
        if _style(node) not in ("|", ">") or "\n" in node.value.strip() + wanted.strip():
            return None
        return _Span(self._end(node) - len(node.value.strip()), self._end(node), wanted.strip())

    def _sequence(self, node: SequenceNode, present: list[Any], wanted: list[Any]) -> Iterator[_Span]:
        added, dropped = list(wanted), []
        for item, value in zip(node.value, present, strict=True):
            if added and added[0] == value:
                del added[0]
            else:
                dropped.append(item)
        last = node.value[-1] if node.value else None
        if node.flow_style and dropped:
            items = ", ".join(_in_flow(each, _style(last)) for each in wanted)
            yield _Span(node.start_mark.index, node.end_mark.index, f"[{items}]")
        elif node.flow_style:
            yield self._after_flow_items(node, last, [_in_flow(each, _style(last)) for each in added])
        else:
            yield from (_Span(_line_start(item), self._next_line(item), "") for item in dropped)
            yield _Span(self._next_line(node), self._next_line(node), self._items(added, node))

    def _after_flow_items(self, node: Node, last: Node | None, items: list[str]) -> _Span:
        end = self._end(last) if last else node.start_mark.index + 1
        return _Span(end, end, ", ".join(["", *items] if last else items))

    def _entry(self, indent: str, key: Any, value: Any, siblings: list[Node]) -> str:
        """The lines of a new key. A list or a mapping is laid out as the last such among its siblings is."""
        head = f"{indent}{_inline(key)}:"
        kind = MappingNode if isinstance(value, dict) else SequenceNode
        model: Any = next((each for each in reversed(siblings) if isinstance(each, kind)), None)
        if value and isinstance(value, dict) and not (model and model.flow_style):
            inner = (self._entry(indent + self._step, *each, []) for each in value.items())
            return head + self._newline + "".join(inner)
        if value and isinstance(value, list) and model and not model.flow_style:
            return head + self._newline + self._items(value, model)
        return f"{head} {_inline(value)}{self._newline}"

    def _items(self, values: list[Any], model: SequenceNode) -> str:
        dash = self.text[_line_start(model.value[0]) : model.value[0].start_mark.index]
        return "".join(dash + _inline(each, _style(model.value[-1])) + self._newline for each in values)

    def _next_line(self, node: Node) -> int:
        """Where the line below a node starts, which is after any comment beside it."""
        return next(_LINE_END.finditer(self.text, self._end(node))).end()

    def _end(self, node: Node) -> int:
        """Where a node's own text ends. That of a block would take in the blank lines and comments below it."""
        while isinstance(node, MappingNode | SequenceNode) and not node.flow_style:
            node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
        return len(self.text[: node.end_mark.index].rstrip())


def _line_start(node: Node) -> int:
    return int(node.start_mark.index - node.start_mark.column)


def _style(node: Node | None) -> str | None:
    return node.style if isinstance(node, ScalarNode) else None


def _inline(value: Any, style: str | None = None) -> str:
    """A value on one line. Text is quoted in the style given, or else only where it must be."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_in_flow(key)}: {_in_flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_in_flow, value)) + "]"
    is_text = isinstance(value, str)
    quote = '"' if is_text and not value.isprintable() else style if is_text and style in ("'", '"') else None
    text = yaml.safe_dump(value, default_style=quote, allow_unicode=True, width=_NO_WRAPPING)
    return text.removesuffix("\n...\n").rstrip("\n")


def _in_flow(value: Any, style: str | None = None) -> str:
    """The same between brackets or braces, where more characters have a meaning."""
    needs_quotes = isinstance(value, str) and not style and re.search(r"[,?\[\]{}]", value)
    return _inline(value, '"' if needs_quotes else style)
