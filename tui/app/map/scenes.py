"""One screen of the map: rows, and the links between them. A group, a path, a query's rows and a diff each give one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from skilllog import SYMMETRIC_TYPES, Table
from skilllog.dsl import as_text, plural
from skilllog.engine.changes import Diff
from skilllog.engine.views import MENTIONS, LibraryMap, MapEdge, MapGroup, other_end


class Row(NamedTuple):
    """A group, a part or a plain value. `members` are the parts that it stands for."""

    key: str
    name: str
    members: Sequence[str]
    group: MapGroup | None = None


class Link(NamedTuple):
    """A line from one row to another, by their positions."""

    source: int
    target: int
    label: str
    weight: int = 1
    is_dashed: bool = False
    is_mutual: bool = False


@dataclass(frozen=True)
class Scene:
    rows: Sequence[Row] = ()
    links: Sequence[Link] = ()
    is_about_edges: bool = False

    @property
    def members(self) -> list[str]:
        return [part for row in self.rows for part in row.members]


def group_scene(map_: LibraryMap, names: Sequence[str]) -> Scene | None:
    """The group that these names lead to from the top, or None where it is gone."""
    group = map_.top
    for name in names:
        if not (inner := next((each for each in group.groups if each.name == name), None)):
            return None
        group = inner
    if not group.groups:
        return _of_edges(map_, map_.ranked(group.members), map_.edges_among(group.members))
    rows = [Row(each.name, each.name, each.members, each) for each in group.groups]
    counts = map_.links_between(group.groups)
    return Scene(rows, [Link(*ends, "", count) for ends, count in counts.items()])


def path_scene(map_: LibraryMap, start: str, goal: str) -> Scene | None:
    chain, parts = map_.path(start, goal), [start]
    for edge in chain:
        parts.append(other_end(edge, parts[-1]))
    return replace(_of_edges(map_, parts, chain), is_about_edges=True) if chain else None


def table_scene(map_: LibraryMap, table: Table) -> Scene:
    """A query's rows. The parts in a row are linked in turn, and its other values label the links.

    Where a row has fewer than two parts, its first two values are the ends. One column gets the library's own edges.
    """
    if len(table.columns) == 1:
        values = list(dict.fromkeys(as_text(row[0]) for row in table.rows))
        return _of_edges(map_, values, map_.edges_among(values))
    position: dict[str, int] = {}
    links: dict[Link, None] = {}
    for row in table.rows:
        values = list(map(as_text, row))
        ends = [n for n, value in enumerate(values) if value in map_.nodes]
        if len(ends) < 2:
            ends = sorted([*ends, *(n for n in range(len(values)) if n not in ends)][:2])
        label = " ".join(value for n, value in enumerate(values) if n not in ends)
        for source, target in pairwise([position.setdefault(values[n], len(position)) for n in ends]):
            links[Link(source, target, label)] = None
    return Scene([_row(map_, value) for value in position], list(links))


def diff_scene(map_: LibraryMap, diff: Diff) -> Scene:
    """The parts that changed and those that they reach, with the edges that came or went and the way to each."""
    ends = (end for edge in diff.edges for end in (edge.source, edge.target))
    ids = dict.fromkeys([*(part.id for part in diff.parts), *ends, *(each.id for each in diff.reached)])
    position = {id_: n for n, id_ in enumerate(ids)}
    links = [
        Link(position[e.source], position[e.target], f"{'+' if e.change == 'added' else '-'} {e.type}", 2, e.in_prose)
        for e in diff.edges
    ]
    ways = dict.fromkeys((each.id, each.via) for each in diff.reached if each.via in position)
    links += [Link(position[id_], position[via], "reached") for id_, via in ways]
    return Scene([_row(map_, id_) for id_ in ids], links)


def changes_of(diff: Diff) -> dict[str, str]:
    """What a diff says of each part: its change, or that one reaches it."""
    return {each.id: "reached" for each in diff.reached} | {part.id: part.change for part in diff.parts}


def size_of(map_: LibraryMap, parts: Sequence[str]) -> str:
    kinds = [map_.nodes[part].kind for part in parts]
    counts = [plural(kinds.count(kind), kind) for kind in ("skill", "agent", "command") if kind in kinds]
    if others := sum(kind not in ("skill", "agent", "command") for kind in kinds):
        counts.append(plural(others, "other part" if counts else "part"))
    return ", ".join(counts) or "no parts"


def _of_edges(map_: LibraryMap, parts: Sequence[str], edges: Iterable[MapEdge]) -> Scene:
    position = {part: n for n, part in enumerate(parts)}

    def link(edge: MapEdge) -> Link:
        weight = 1 if edge.type == MENTIONS else 2 if edge.type in SYMMETRIC_TYPES else 3
        ends = position[edge.source], position[edge.target]
        return Link(*ends, edge.type, weight, edge.basis.is_in_text, edge.type in SYMMETRIC_TYPES)

    return Scene([_row(map_, part) for part in parts], list(map(link, edges)))


def _row(map_: LibraryMap, key: str) -> Row:
    if not (node := map_.nodes.get(key)):
        return Row(key, key, ())
    return Row(key, key if node.is_copy else node.name, (key,))
