"""A small graph in a dialog: the path between two parts, or a query's rows. The answer is the part to open."""

from collections.abc import Sequence
from itertools import pairwise

from skilllog import Table
from skilllog.dsl import as_text, plural
from skilllog.engine.views import Arrow, Box, Drawing, LibraryMap, MapEdge, other_end
from skilllog.render import edge_arrow, link_lines

from ..widgets.graph import GraphView
from ..widgets.lines import TextPane
from .dialog import Dialog

_MAX_ROWS = 300


def path_dialog(map_: LibraryMap, start: str, chain: Sequence[MapEdge]) -> Dialog[str]:
    """A chain from left to right, where each arrow points as its edge does, above the words behind each."""
    parts, arrows = [start], []
    for edge in chain:
        parts.append(other_end(edge, parts[-1]))
        arrows.append(edge_arrow(parts[-2:], edge, is_turned=edge.source != parts[-2]))
    drawing = Drawing([[Box(part, map_.name_of(part), part)] for part in parts], arrows)
    heading = f"Path to {map_.name_of(parts[-1])}: {plural(len(chain), 'step')}"
    said = link_lines(chain, map_.name_of)
    return Dialog(heading, "enter opens", GraphView(drawing), TextPane(said, id="preview"), classes="large")


def table_dialog(map_: LibraryMap, table: Table) -> Dialog[str]:
    """The parts in a row are linked in turn, and its other values label the links.

    Where a row has fewer than two parts, its first two values are the ends. One column gets the library's own edges.
    """
    names, links = dict[str, None](), dict[tuple[str, str, str], None]()
    for values in (list(map(as_text, row)) for row in table.rows[:_MAX_ROWS]):
        ends = [n for n, value in enumerate(values) if value in map_.nodes]
        if len(ends) < 2:
            ends = sorted([*ends, *(n for n in range(len(values)) if n not in ends)][:2])
        label = " ".join(value for n, value in enumerate(values) if n not in ends)
        names.update({values[n]: None for n in ends})
        links.update({(values[a], values[b], label): None for a, b in pairwise(ends)})
    edges = map_.edges_among(names)[:_MAX_ROWS] if len(table.columns) == 1 else []
    arrows = [*(Arrow(*link) for link in links), *(edge_arrow((edge.source, edge.target), edge) for edge in edges)]
    cut = f"The first {_MAX_ROWS} rows of " if len(table.rows) > _MAX_ROWS else ""
    drawing = Drawing.layered((Box(name, map_.name_of(name), name) for name in names), arrows)
    return Dialog(cut + table.query, "enter opens", GraphView(drawing), classes="large")
