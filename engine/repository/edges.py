"""The edges that a skill declares in its front matter."""

import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache

from .identity import split_dependency
from .markdown.yaml_reader import YamlReader
from .markdown.yaml_tree import Items, Node, Pair, Pairs, Text, YamlError, is_null
from .model import EDGE_TYPES, DeclaredEdge, EdgeType, Report

# By key, less its separators: the edge's type, and whether the key may also list tools.
_KEYS: dict[str, tuple[EdgeType, bool]] = {
    **{edge_type.replace("_", ""): (edge_type, False) for edge_type in EDGE_TYPES},
    "prerequisiteskills": ("depends_on", False),
    "requires": ("depends_on", True),
    "dependencies": ("depends_on", True),
}
# The keys under `metadata` that hold a registry's own `requires`. OpenClaw was once called Clawdbot.
_REGISTRY_KEYS = ("openclaw", "clawdbot")
# A comma within a range of versions, as in `a@>=1,<2`, separates nothing.
_SEPARATOR = re.compile(r",(?! *[<>=!])|\n")
_JSON_OBJECTS = re.compile(r"\s*+\[?\s*+\{")


def read_edges(pairs: dict[str, Pair], report: Report) -> tuple[DeclaredEdge, ...]:
    edges: list[DeclaredEdge] = []
    for pair in _portable_pairs(pairs):
        if meaning := _meaning(pair.key):
            edges += _edges(pair, *meaning, report)
        elif intended := _misspelt(pair.key):
            report("invalid_edge", pair.line, f"`{pair.key}` declares no edge; did you mean `{intended}`?")
    return tuple(edges)


def edge_type_of(key: str) -> EdgeType | None:
    """The type of edge that a key declares, where all that it lists are skills."""
    meaning = _meaning(key)
    return meaning[0] if meaning and not meaning[1] else None


def _portable_pairs(pairs: dict[str, Pair]) -> Iterator[Pair]:
    for pair in pairs.values():
        if pair.key.lower() != "metadata":
            yield pair
            continue
        for inner in _pairs_of(pair.value).values():
            if inner.key not in _REGISTRY_KEYS:
                yield inner
            elif (requires := _pairs_of(inner.value).get("requires")) and "skills" in _pairs_of(requires.value):
                yield requires


def _edges(pair: Pair, edge_type: EdgeType, may_list_tools: bool, report: Report) -> Iterator[DeclaredEdge]:
    value = _parsed(pair.value)
    # Where a key covers tools too, some libraries sort its entries by kind.
    skills = _pairs_of(value).get("skills") if may_list_tools else None
    if skills:
        pair, value = skills, _parsed(skills.value)
    for item in value.items if isinstance(value, Items) else [value]:
        named = (item.pairs.get("skill") or item.pairs.get("name")) if isinstance(item, Pairs) else None
        text = named.value if named else item
        is_skill = bool(skills or (named and named.key == "skill"))
        if isinstance(text, Text):
            for name in _names(text):
                if may_list_tools and is_skill and split_dependency(name.removeprefix("@")).owner:
                    yield DeclaredEdge(edge_type, name.removeprefix("@"), text.line, optional=True)  # a registry's
                else:
                    yield DeclaredEdge(edge_type, name, text.line, optional=may_list_tools and not is_skill)
        elif is_skill or not may_list_tools:
            shapes = "a list of skills' names, or of objects with a `name`, or a comma-separated string"
            report("invalid_edge", item.line, f"`{pair.key}` takes {shapes}, so this value is not read")


@lru_cache(maxsize=1024)
def _meaning(key: str) -> tuple[EdgeType, bool] | None:
    return _KEYS.get(re.sub(r"[-_ ]", "", key.lower()))


@lru_cache(maxsize=1024)
def _misspelt(key: str) -> str | None:
    spellings = [edge_type.replace("_", "-") for edge_type in EDGE_TYPES]
    return next(iter(get_close_matches(key.lower().replace("_", "-"), spellings, n=1, cutoff=0.92)), None)


def _pairs_of(node: Node) -> dict[str, Pair]:
    return parsed.pairs if isinstance(parsed := _parsed(node), Pairs) else {}


def _parsed(node: Node) -> Node:
    """The objects that a text spells as JSON, since `metadata` holds only text. They take the text's line."""
    if isinstance(node, Text) and _JSON_OBJECTS.match(node.text):
        with suppress(YamlError):
            return YamlReader(node.text).parse(" ".join(node.text.split()), node.line) or node
    return node


def _names(item: Text) -> list[str]:
    if is_null(item):
        return []
    # `metadata` holds only text, so a list is often written out inside a string.
    names = (part.strip().removeprefix("- ").strip("[]\"' \t") for part in _SEPARATOR.split(item.text))
    return [name for name in names if name]
