"""The edges that a skill declares in its front matter."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from .markdown.yaml_tree import Items, Node, Pair, Pairs, Text, is_null
from .model import EDGE_TYPES, DeclaredEdge, EdgeType, Report

# By key, less its separators: the edge's type, and whether the key may also list tools.
_KEYS: dict[str, tuple[EdgeType, bool]] = {
    **{edge_type.replace("_", ""): (edge_type, False) for edge_type in EDGE_TYPES},
    "prerequisiteskills": ("depends_on", False),
    "requires": ("depends_on", True),
    "dependencies": ("depends_on", True),
}
_SEPARATOR = re.compile(r"[,\n]")


def read_edges(pairs: dict[str, Pair], report: Report) -> tuple[DeclaredEdge, ...]:
    edges: list[DeclaredEdge] = []
    for pair in _portable_pairs(pairs):
        if meaning := _meaning(pair.key):
            edge_type, optional = meaning
            for item in _items(pair.value, optional):
                if isinstance(item, Text):
                    edges.extend(DeclaredEdge(edge_type, name, item.line, optional) for name in _names(item))
                elif not optional:
                    message = f"`{pair.key}` takes a list of skills' names or a comma-separated string of them"
                    report("invalid_edge", item.line, f"{message}, so this value is not read")
        elif intended := _misspelt(pair.key):
            report("invalid_edge", pair.line, f"`{pair.key}` declares no edge; did you mean `{intended}`?")
    return tuple(edges)


def _portable_pairs(pairs: dict[str, Pair]) -> Iterator[Pair]:
    for pair in pairs.values():
        if isinstance(pair.value, Pairs) and pair.key.lower() == "metadata":
            yield from pair.value.pairs.values()
        else:
            yield pair


@lru_cache(maxsize=1024)
def _meaning(key: str) -> tuple[EdgeType, bool] | None:
    return _KEYS.get(re.sub(r"[-_ ]", "", key.lower()))


@lru_cache(maxsize=1024)
def _misspelt(key: str) -> str | None:
    spellings = [edge_type.replace("_", "-") for edge_type in EDGE_TYPES]
    return next(iter(get_close_matches(key.lower().replace("_", "-"), spellings, n=1, cutoff=0.92)), None)


def _items(value: Node, optional: bool) -> list[Node]:
    # Where a key covers tools too, some libraries sort its entries by kind.
    if optional and isinstance(value, Pairs) and "skills" in value.pairs:
        value = value.pairs["skills"].value
    return value.items if isinstance(value, Items) else [value]


def _names(item: Text) -> list[str]:
    if is_null(item):
        return []
    # `metadata` holds only text, so a list is often written out inside a string.
    names = (part.strip().removeprefix("- ").strip("[]\"' \t") for part in _SEPARATOR.split(item.text))
    return [name for name in names if name]
