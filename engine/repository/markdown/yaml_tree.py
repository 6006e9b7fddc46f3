"""The tree that YAML, JSON and TOML are read into: text with line numbers."""

from dataclasses import dataclass

from ..model import MAX_YAML_CHARACTERS, MAX_YAML_DEPTH

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


@dataclass(slots=True)
class Text:
    text: str
    line: int
    plain: bool = False
    end_line: int = 0


@dataclass(slots=True)
class Items:
    items: list["Node"]
    line: int


@dataclass(slots=True)
class Pair:
    key: str
    value: "Node"
    line: int


@dataclass(slots=True)
class Pairs:
    pairs: dict[str, Pair]
    line: int


Node = Text | Items | Pairs


class YamlError(Exception):
    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line

    @property
    def summary(self) -> str:
        return f"it is not valid YAML ({self.cause})"


class YamlLimitError(YamlError):
    """Raised where the text, well-formed or not, is over a limit on its cost."""

    @property
    def summary(self) -> str:
        return self.cause


def is_null(node: Node) -> bool:
    return isinstance(node, Text) and node.plain and node.text in _NULLS


def value_of(node: Node | None, key: str) -> Node | None:
    """What a mapping has under a key. None for a null, and for anything but a mapping."""
    pair = node.pairs.get(key) if isinstance(node, Pairs) else None
    return pair.value if pair and not is_null(pair.value) else None


def items_in(node: Node | None) -> list[Node]:
    """A node's items. A lone value is a list of one."""
    return node.items if isinstance(node, Items) else [node] if node else []


def check_size(text: str, line: int) -> None:
    if len(text) > MAX_YAML_CHARACTERS:
        raise YamlLimitError(f"it is over the YAML size limit of {MAX_YAML_CHARACTERS:,} characters", line)


def check_depth(depth: int, line: int) -> None:
    if depth > MAX_YAML_DEPTH:
        raise YamlLimitError(f"it is over the nesting limit of {MAX_YAML_DEPTH} levels", line)
