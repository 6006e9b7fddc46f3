"""Divides parts into groups, and those again, until each fits a screen.

The authors' own division comes first: by plugin, or by folder. Where there is none, links decide, and then names.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain

from ..repository import Part
from .library_map import LibraryMap, MapGroup

_MAX_UNDIVIDED_AT_TOP, _MAX_UNDIVIDED = 10, 45
_MAX_GROUPS = 40
_MIN_MEMBERS = 3
# A division that leaves more than this share in one group tells little.
_LARGEST_SHARE = 0.7
_MAX_FOLDER_DEPTH = 4
# Folders that say what kind a part is, and not what it is about.
_KIND_FOLDERS = frozenset({"skills", "agents", "commands", "plugins", ".claude", ".agents", ".github"})
_OTHER_GROUPS = ("Instructions and rules", "Manifests and configs", "Other documents", "Copies and fixtures")
_WORD = re.compile(r"[^\W_]{2,}")

Nodes = Sequence[Part]
Division = list[tuple[str, str, Nodes]]


def grouped(name: str, graph: LibraryMap) -> MapGroup:
    """The group of the whole library."""
    grouper, nodes = _Grouper(graph.linked_pairs), graph.nodes
    runnable = [node for node in nodes.values() if node.id in graph.runnable]
    if len(nodes) <= _MAX_UNDIVIDED_AT_TOP:
        return MapGroup(name, "library", tuple(nodes))
    division = grouper.divide(runnable) if len(runnable) > _MAX_UNDIVIDED_AT_TOP else []
    division = division or [("Skills, agents and commands", "kind", runnable)]
    rest = [node for node in nodes.values() if node.id not in graph.runnable]
    others = _bucketed(rest, lambda node: _other_group(node, is_copy=node.id in graph.copies))
    division += [(title, "kind", others[title]) for title in _OTHER_GROUPS if title in others]
    return MapGroup(name, "library", tuple(nodes), grouper.groups([each for each in division if each[2]]))


def _other_group(node: Part, *, is_copy: bool) -> str:
    instructions, configs, documents, copies = _OTHER_GROUPS
    by_kind = {"instructions": instructions, "rule": instructions, "bundled": documents}
    return copies if is_copy else by_kind.get(node.kind, configs)


class _Grouper:
    def __init__(self, pairs: Collection[tuple[str, str]]) -> None:
        self._named_by = Counter(target for _, target in pairs)
        self._neighbours: dict[str, list[str]] = defaultdict(list)
        for a, b in sorted({(min(pair), max(pair)) for pair in pairs}):
            self._neighbours[a].append(b)
            self._neighbours[b].append(a)

    def groups(self, division: Division) -> tuple[MapGroup, ...]:
        seen, found = Counter[str](), []
        for name, grouped_by, nodes in division:
            seen[name] += 1
            inner = self.groups(self.divide(nodes)) if len(nodes) > _MAX_UNDIVIDED else ()
            numbered = f"{name} ({seen[name]})" if seen[name] > 1 else name
            found.append(MapGroup(numbered, grouped_by, tuple(node.id for node in nodes), inner))
        return tuple(found)

    def divide(self, nodes: Nodes) -> Division:
        """The first division that tells the parts apart, or none."""
        return next((each for each in self._divisions(nodes) if len(each) > 1), [])

    def _divisions(self, nodes: Nodes) -> Iterator[Division]:
        yield _by_key(nodes, lambda node: node.plugin or "", "plugin", "In no plugin")
        for depth in range(1, _MAX_FOLDER_DEPTH + 1):
            yield _by_folder(nodes, depth)
        yield self._by_links(nodes)
        yield _by_name(nodes)

    def _by_links(self, nodes: Nodes) -> Division:
        import igraph

        by_id = {node.id: node for node in nodes}
        pairs = [(a, b) for a in by_id for b in self._neighbours.get(a, ()) if a < b and b in by_id]
        if not pairs:
            return []
        graph = igraph.Graph.TupleList(pairs)
        ids = graph.vs["name"]
        # Unlike Leiden's, this method has no randomness, so a library always gives the same map.
        communities = [[by_id[ids[n]] for n in each] for each in graph.community_fastgreedy().as_clustering()]
        named = [(self._name(each), each) for each in communities]
        unlinked = [by_id[id_] for id_ in sorted(by_id.keys() - ids)]
        orphans = [node for node in unlinked if node.id not in self._neighbours]
        outward = [node for node in unlinked if node.id in self._neighbours]
        rest: Division = [("Linked only to other groups", "links", outward), ("Orphans", "links", orphans)]
        return _largest_first(named, "community", "Small communities") + [each for each in rest if each[2]]

    def _name(self, nodes: Nodes) -> str:
        """Names a community for the word that most of its names start with, or else for its two most named members."""
        word, count = Counter(map(_first_word, nodes)).most_common(1)[0]
        if word and count > len(nodes) * 2 / 3:
            return f"{word}…"
        ranked = sorted(nodes, key=lambda node: (-self._named_by[node.id], node.id))
        return f"{ranked[0].name}, {ranked[1].name}…"


def _by_key(nodes: Nodes, key: Callable[[Part], str], grouped_by: str, rest_name: str) -> Division:
    buckets = _bucketed(nodes, key)
    rest = buckets.pop("", [])
    sizes = list(map(len, buckets.values()))
    if len(rest) > len(nodes) / 2 or max(sizes) > _LARGEST_SHARE * len(nodes) or len(sizes) > len(nodes) / 2:
        return []
    named = sorted(buckets.items(), key=lambda each: (-len(each[1]), each[0]))
    if rest:
        named.append((rest_name, rest))
    return [(name, grouped_by, each) for name, each in named]


def _by_folder(nodes: Nodes, depth: int) -> Division:
    def folders(node: Part) -> list[str]:
        above = node.file.split("/")[: -2 if node.kind == "skill" else -1]
        return [each for each in above if each not in _KIND_FOLDERS]

    return _by_key(nodes, lambda node: "".join(folders(node)[depth - 1 : depth]), "folder", "Elsewhere")


def _by_name(nodes: Nodes) -> Division:
    buckets = _bucketed(nodes, _first_word)
    return _largest_first([(f"{word}…", each) for word, each in buckets.items()], "name", "Other names")


def _largest_first(named: Collection[tuple[str, Nodes]], grouped_by: str, rest_name: str) -> Division:
    """The largest groups, and then one that holds the others."""
    ordered = sorted(named, key=lambda each: (-len(each[1]), each[0]))
    kept: Division = [(name, grouped_by, nodes) for name, nodes in ordered[:_MAX_GROUPS] if len(nodes) >= _MIN_MEMBERS]
    if rest := list(chain.from_iterable(nodes for _, nodes in ordered[len(kept) :])):
        kept.append((rest_name, grouped_by, rest))
    return kept


def _bucketed(nodes: Nodes, key: Callable[[Part], str]) -> dict[str, list[Part]]:
    buckets = defaultdict(list)
    for node in nodes:
        buckets[key(node)].append(node)
    return dict(buckets)


def _first_word(node: Part) -> str:
    return "".join(_WORD.findall(node.name.lower())[:1])
