"""YAML to a tree of text with line numbers.

The tree is built from the parser's events, because PyYAML's composer recurses in C without a limit.
"""

import re
from typing import Any

import yaml

from ..model import MAX_ALIASED_CHARACTERS, MAX_KEY_CHARACTERS, MAX_YAML_DEPTH
from .yaml_tree import Items, Node, Pair, Pairs, Text, YamlError, YamlLimitError, check_depth, check_size, is_null

# libyaml takes these three for line breaks, as YAML 1.2 and editors do not. Noncharacters stand in while it parses.
_UNICODE_BREAKS = re.compile("[\x85\u2028\u2029]")
_HIDE_BREAKS = str.maketrans("\x85\u2028\u2029", "\ufdd0\ufdd1\ufdd2")
_SHOW_BREAKS = {hidden: shown for shown, hidden in _HIDE_BREAKS.items()}


def _plain_cause(problem: str, lines: list[str]) -> str:
    """Rewords an error for authors: libyaml names the state of its parser, and the commonest slips are invisible."""
    if any("\xa0" in line for line in lines):
        return f"{problem}, near a no-break space"
    if lines[-1].lstrip(" ").startswith("\t"):
        return "a line is indented with a tab"
    if problem.startswith("mapping values are not allowed"):
        return "a value that holds `: ` needs quotes, or a key is indented too far"
    return problem


class YamlReader:
    """Parses one file's YAML, whole or in pieces that share its anchors and its limits."""

    def __init__(self, source: str) -> None:
        self.repeated_keys: list[Pair] = []
        self._alias_names = set(re.findall(r"\*([\w-]+)", source)) if "*" in source else ()
        self._anchors: dict[str, Node] = {}
        self._aliased = 0
        self._first_line = 1
        self._hides_breaks = False

    def parse(self, text: str, first_line: int = 1) -> Node | None:
        """Parses YAML to a tree, or to `None` where the text holds only comments and blank lines."""
        check_size(text, first_line)
        self._first_line = first_line
        self._hides_breaks = not text.isascii() and bool(_UNICODE_BREAKS.search(text))
        loader = yaml.CBaseLoader(text.translate(_HIDE_BREAKS) if self._hides_breaks else text)
        self._next: Any = loader.get_event
        try:
            return self._document()
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            line = min(mark.line if mark else 0, text.rstrip().count("\n"))
            problem = error.problem or "a syntax error"
            if "nesting depth" in problem:
                # Newer versions of libyaml look ahead and stop at a depth of their own.
                check_depth(MAX_YAML_DEPTH + 1, first_line + line)
            raise YamlError(
                _plain_cause(problem, text.split("\n")[max(line - 1, 0) : line + 1]), first_line + line
            ) from None
        except yaml.reader.ReaderError as error:
            line = text.encode().count(b"\n", 0, error.position)
            raise YamlError(error.reason, first_line + line) from None
        except UnicodeDecodeError:
            raise YamlError("a tag with a malformed escape", first_line) from None

    def add(self, pairs: dict[str, Pair], pair: Pair) -> None:
        """Adds a pair and notes a repeated key. The last value counts, as in the clients that accept one."""
        if pair.key in pairs:
            self.repeated_keys.append(pair)
        pairs[pair.key] = pair

    def _document(self) -> Node | None:
        self._next()
        document = None
        while not isinstance(self._next(), yaml.StreamEndEvent):
            node = self._node(self._next(), 0, 0)
            self._next()
            if is_null(node):
                continue
            if document is not None:
                raise YamlError("a second document starts here", node.line)
            document = node
        return document

    def _node(self, event: Any, depth: int, key_length: int) -> Node:
        line = event.start_mark.line + self._first_line
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event.anchor, depth, line)
        # In `!important notes` and `&more text`, YAML would drop the first word without a sign.
        if event.tag and not event.tag.startswith("tag:yaml.org,2002:"):
            raise YamlError("a value that starts with `!` is read as a tag", line)
        node: Node
        if kind is yaml.ScalarEvent:
            if event.anchor and not event.style and event.anchor not in self._alias_names:
                raise YamlError("a value that starts with `&` is read as an anchor", line)
            text = event.value.translate(_SHOW_BREAKS) if self._hides_breaks else event.value
            node = Text(text, line, not event.style, event.end_mark.line + self._first_line)
        elif kind is yaml.MappingStartEvent:
            node = self._pairs(depth + 1, key_length, line)
        else:
            check_depth(depth + 1, line)
            node = Items([], line)
            while type(item := self._next()) is not yaml.SequenceEndEvent:
                node.items.append(self._node(item, depth + 1, key_length))
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _pairs(self, depth: int, key_length: int, line: int) -> Pairs:
        check_depth(depth, line)
        pairs: dict[str, Pair] = {}
        merged: dict[str, Pair] = {}
        while type(event := self._next()) is not yaml.MappingEndEvent:
            key = self._node(event, depth, key_length)
            if not isinstance(key, Text):
                raise YamlError("a value that starts with `{` or `[` needs quotes", key.line)
            length = key_length + len(key.text)
            if length > MAX_KEY_CHARACTERS:
                raise YamlLimitError(f"it is over the key length limit of {MAX_KEY_CHARACTERS:,} characters", key.line)
            value = self._node(self._next(), depth, length)
            if key.text == "<<" and key.plain:
                for source in value.items if isinstance(value, Items) else [value]:
                    if not isinstance(source, Pairs):
                        raise YamlError("`<<` can merge only mappings", key.line)
                    for pair in source.pairs.values():
                        merged.setdefault(pair.key, pair)
            else:
                self.add(pairs, Pair(key.text.strip(), value, key.line))
        return Pairs(merged | pairs if merged else pairs, line)

    def _alias(self, name: str, depth: int, line: int) -> Node:
        if name not in self._anchors:
            raise YamlError("a value that starts with `*` is read as an alias", line)
        self._charge(self._anchors[name], depth, line)
        return self._anchors[name]

    def _charge(self, node: Node, depth: int, line: int) -> None:
        """Counts an alias as the copy that it stands for."""
        check_depth(depth, line)
        self._aliased += 1
        if isinstance(node, Text):
            self._aliased += len(node.text)
        elif isinstance(node, Items):
            for item in node.items:
                self._charge(item, depth + 1, line)
        else:
            for pair in node.pairs.values():
                self._aliased += len(pair.key)
                self._charge(pair.value, depth + 1, line)
        if self._aliased > MAX_ALIASED_CHARACTERS:
            raise YamlLimitError(f"its aliases expand past the limit of {MAX_ALIASED_CHARACTERS:,} characters", line)
