"""Reads JSON, YAML, TOML and front matter into one list of settings, each with its type and line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..kinds import allows_comments
from ..markdown.yaml_tree import Items, Node, Pair, Pairs, Text, YamlError, is_null
from ..model import MAX_JSON_DEPTH, MAX_KEY_CHARACTERS
from .json_file import read_json, without_comments

_PLAIN_TYPES = re.compile(
    r"(?P<boolean>true|True|TRUE|false|False|FALSE)"
    r"|(?P<number>[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?|\.(?:inf|Inf|INF))|\.(?:nan|NaN|NAN)"
    r"|0o[0-7]++|0x[0-9a-fA-F]++)"
    r"|(?P<date>\d{4}-\d\d-\d\d(?:[Tt ]\d\d:\d\d[\d:.Zz+ -]*+)?)"
)
_TOML_KEY = r"""(?:"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+'|[\w-]++|[ \t.]++)++"""
_TOML_HEADER = re.compile(rf"\[\[?{_TOML_KEY}\]\]?")
_TOML_TOKEN = re.compile(
    rf"""\#.*+|(?=\S){_TOML_KEY}=|(?P<open>\[)|(?P<close>\])|(?P<value>
        "{{3}}(?:[^"\\]++|\\[\s\S]|"{{1,2}}+(?!"))*+"{{3,5}}|'{{3}}[\s\S]*?'{{3,5}}|"(?:[^"\\]++|\\.)*+"|'[^']*+'
        |[\w+.:-]++(?:[ ]\d\d:[\w+.:-]++)?)""",
    re.VERBOSE,
)
_LINE_KEY = "\0"


class Setting(NamedTuple):
    """A key, or a plain item of the list under that key. A list or a mapping has a length and no value."""

    key: str
    type: str
    line: int
    value: str | None = None
    length: int | None = None
    is_item: bool = False


class UnparsedError(Exception):
    """A file that has no settings to read. The message says why."""


@dataclass(slots=True)
class _TomlValue(Text):
    type: str = "text"


def read_settings(path: str, text: str) -> list[Setting]:
    """The settings of a file, by its ending. Raises UnparsedError."""
    ending = path.rpartition(".")[2].lower()
    if ending in ("md", "mdc", "mdx"):
        return list(_flatten(_front_matter(text), "", 1, has_places=False))
    if ending in ("json", "jsonc"):
        plain = without_comments(text) if ending == "jsonc" or allows_comments(path) else text
        tree = read_json(plain, _refuse, "invalid_config")
    elif ending in ("yaml", "yml"):
        from ..markdown.yaml_reader import YamlReader

        try:
            tree = YamlReader(text).parse(text)
        except YamlError as error:
            raise UnparsedError(f"at line {error.line}, {error.summary}") from None
    elif ending == "toml":
        tree = _toml(text)
    else:
        raise UnparsedError("only JSON, YAML, TOML and front matter have settings")
    return list(_flatten(tree, "", 1, has_places=True)) if tree else []


def _refuse(kind: str, line: int, message: str) -> None:
    raise UnparsedError(f"at line {line}, {message}")


def _flatten(node: Node, key: str, line: int, *, has_places: bool, is_item: bool = False) -> Iterator[Setting]:
    """In front matter, as in `field`, a mapping in a list has no place in its key."""
    prefix = key and f"{key}."
    if len(key) > MAX_KEY_CHARACTERS:
        return
    if isinstance(node, Text):
        yield Setting(key, _type_of(node), line, node.text if has_places else node.text.strip(), is_item=is_item)
    elif isinstance(node, Items):
        yield Setting(key, "list", line, length=len(node.items), is_item=is_item)
        for place, item in enumerate(node.items):
            is_placed = has_places and not isinstance(item, Text)
            inner = f"{prefix}{place}" if is_placed else key
            yield from _flatten(item, inner, item.line, has_places=has_places, is_item=not is_placed)
    else:
        if key:
            yield Setting(key, "mapping", line, length=len(node.pairs), is_item=is_item)
        for pair in node.pairs.values():
            yield from _flatten(pair.value, prefix + pair.key, pair.line, has_places=has_places)


def _type_of(node: Text) -> str:
    if isinstance(node, _TomlValue):
        return node.type
    if is_null(node):
        return "null"
    match = _PLAIN_TYPES.fullmatch(node.text) if node.plain else None
    return str(match.lastgroup) if match else "text"


def _front_matter(text: str) -> Pairs:
    from ..markdown.front_matter import read_document

    def report(kind: str, line: int, message: str) -> None:
        if kind == "front_matter_limit":  # other faults are read past, as clients do
            _refuse(kind, line, message)

    return Pairs(read_document(text, report).pairs if text.lstrip().startswith("---") else {}, 1)


def _toml(text: str) -> Node:
    """tomllib keeps no positions. So each value is swapped for its number in a list, and the text is parsed again."""
    import tomllib

    try:
        tomllib.loads(text)
        numbered, values = _numbered_toml(text)
        return _from_toml(tomllib.loads(numbered), values, 1, 0)
    except ValueError as error:
        raise UnparsedError(f"it is not valid TOML: {error}") from None
    except RecursionError:
        raise UnparsedError(f"it is over the nesting limit of {MAX_JSON_DEPTH} levels") from None


def _numbered_toml(text: str) -> tuple[str, list[Text]]:
    """Valid TOML with a number for each value. Each array and table starts with one more entry: its line."""
    pieces: list[str] = []
    values: list[Text] = []
    done, depth, line, is_value = 0, 0, 1, False
    while token := _TOML_TOKEN.search(text, done):
        line += text.count("\n", done, token.start())
        header = _TOML_HEADER.match(text, token.start()) if not depth and not is_value else None
        written = swapped = (header or token)[0]
        if header:
            swapped = f'{written}\n"\\u0000" = {line}'
        elif token["open"]:
            swapped, depth = f"[{line},", depth + 1
        elif token["close"]:
            depth -= 1
        elif token["value"]:
            swapped = str(len(values))
            values.append(_toml_value(written, line))
        pieces += text[done : token.start()], swapped
        done, line = token.start() + len(written), line + written.count("\n")
        is_value = written.endswith("=") and text[done : done + 200].lstrip(" \t").startswith("[")
    return "".join(pieces) + text[done:], values


def _toml_value(written: str, line: int) -> Text:
    import tomllib

    value = tomllib.loads(f"value = {written}")["value"]
    if isinstance(value, str):
        return _TomlValue(value, line)
    type_ = "boolean" if isinstance(value, bool) else "number" if isinstance(value, int | float) else "date"
    return _TomlValue(written, line, type=type_)


def _from_toml(value: Any, values: list[Text], line: int, depth: int) -> Node:
    if depth > MAX_JSON_DEPTH:
        raise RecursionError
    if isinstance(value, int):
        return values[value]
    if isinstance(value, list):
        own_line = value.pop(0) if isinstance(value[0], int) else None  # an array of tables has none
        items = [_from_toml(each, values, own_line or line, depth + 1) for each in value]
        return Items(items, own_line or items[0].line)
    own_line = value.pop(_LINE_KEY, None)
    nodes = {key: _from_toml(each, values, own_line or line, depth + 1) for key, each in value.items()}
    pairs = {key: Pair(key, node, node.line) for key, node in nodes.items()}
    return Pairs(pairs, own_line or min((node.line for node in nodes.values()), default=line))
