"""Puts a drawing on a grid of characters, which a terminal and the web page both show.

survey ─roof.md─┬▶ estimate        survey       ┌▶ estimate
                └▶ insure          └─roof.md────┴▶ insure
"""

from collections import defaultdict
from collections.abc import Iterator
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from ..printing import printable
from .drawing import Arrow, Box, Drawing, Stem

Point = tuple[int, int]
# A box or a stem in its layer. Each has a row.
Slot = tuple[int, Box | Stem]

_TEXT_WIDTHS = (48, 36, 30, 26, 23, 20, 17, 14)
_MAX_STACKED_WIDTH = 28


class Placed(NamedTuple):
    """The name of a box or the label of a stem, as it is shown."""

    x: int
    y: int
    text: str
    layer: int
    item: Box | Stem

    @property
    def part(self) -> str:
        return self.item.part if isinstance(self.item, Box) else ""


class Layout:
    """Where each text is, and the corners of each arrow. `is_stacked` puts all labels below their names."""

    def __init__(self, drawing: Drawing, longest: int = _TEXT_WIDTHS[0], *, is_stacked: bool = False) -> None:
        self._longest = longest
        self._is_stacked = [
            is_stacked or any(isinstance(item, Box) and item.is_stacked for item in layer) for layer in drawing.layers
        ]
        self._slot_of: dict[str, Slot] = {
            item.key: (n, item) for n, layer in enumerate(drawing.layers) for item in layer if isinstance(item, Box)
        }
        # The slots in the next layer that each stem leads to.
        self._targets: dict[Slot, set[Slot]] = defaultdict(set)
        for arrow in drawing.arrows:
            way = self._way(arrow)
            for slot, following in pairwise(way):
                self._targets[slot].add(following)
        self._layers = self._with_stems(drawing)
        self._rows = self._assign_rows()
        self.texts: dict[Slot, Placed] = {}
        self.starts, self._trunks, self._tracks = [0], list[int](), dict[Slot, int]()
        for layer in self._layers:
            self.starts.append(self._place(layer, self.starts[-1]))
        self.boxes = {key: self.texts[slot] for key, slot in self._slot_of.items()}
        self.routes = {arrow: list(self._route(arrow)) for arrow in drawing.arrows}
        self.width = max((each.x + cell_len(each.text) for each in self.texts.values()), default=0)
        self.height = max(self._rows.values(), default=-1) + 1

    @classmethod
    def squeezed(cls, drawing: Drawing, width: int) -> "Layout":
        """The layout with the longest texts that fit the width, or with the shortest that can be read."""
        layouts = (cls(drawing, longest) for longest in _TEXT_WIDTHS)
        return next((each for each in layouts if each.width <= width), None) or cls(drawing, _TEXT_WIDTHS[-1])

    @classmethod
    def fitted(cls, drawing: Drawing, width: int) -> "Layout":
        """Labels beside names where that fits the width, and otherwise below them."""
        wide = cls(drawing)
        return wide if wide.width <= width else cls(drawing, _MAX_STACKED_WIDTH, is_stacked=True)

    def _way(self, arrow: Arrow) -> list[Slot]:
        first, last = self._slot_of[arrow.source], self._slot_of[arrow.target]
        return [*((layer, arrow.stem) for layer in range(first[0], last[0])), last]

    def _with_stems(self, drawing: Drawing) -> list[list[Slot]]:
        """Each layer's slots, where a box is followed by its own stems in the order of their targets."""
        order = {(n, item): place for n, layer in enumerate(drawing.layers) for place, item in enumerate(layer)}
        own: dict[Slot, list[Slot]] = defaultdict(list)
        for slot in sorted(self._targets, key=lambda slot: min(map(order.__getitem__, self._targets[slot]))):
            if slot not in order and isinstance(stem := slot[1], Stem):
                own[self._slot_of[stem.source]].append(slot)
        return [
            [slot for item in layer for slot in ((n, item), *own[n, item])] for n, layer in enumerate(drawing.layers)
        ]

    def _ties(self) -> dict[Slot, tuple[Slot, int]]:
        """The slots that lie a fixed way below another. Lines run straight where they cross none that does."""
        ties, feeders = {}, defaultdict[Slot, list[tuple[int, Slot]]](list)
        for layer in self._layers:
            last = -1
            for place, slot in enumerate(layer):
                above = layer[place - 1][1] if place else None
                if free := next((each for each in feeders[slot] if each[0] > last), None):
                    last, ties[slot] = free[0], (free[1], 0)
                elif isinstance(above, Box) and isinstance(slot[1], Stem) and slot[1].source == above.key:
                    ties[slot] = layer[place - 1], int(self._is_stacked[slot[0]])
                for target in self._targets.get(slot, ()):
                    feeders[target].append((place, slot))
        return ties

    def _packed_rows(self, ties: dict[Slot, tuple[Slot, int]]) -> dict[Slot, int]:
        """The highest rows that keep the ties and each layer's order. Tied slots move as one block."""
        blocks: dict[Slot, tuple[Slot, int]] = {}
        gaps: dict[Slot, dict[Slot, int]] = defaultdict(dict)
        for layer in self._layers:
            for place, slot in enumerate(layer):
                tied_to, drop = ties.get(slot, (slot, 0))
                block, offset = blocks.get(tied_to, (slot, 0))
                blocks[slot] = block, offset + drop
                upper, upper_offset = blocks[layer[max(place - 1, 0)]]
                if upper != block:
                    gap = upper_offset + 1 - offset - drop
                    gaps[block][upper] = max(gap, gaps[block].get(upper, gap))
        tops = defaultdict[Slot, int](int)
        for block in TopologicalSorter(gaps).static_order():
            tops[block] = max([0, *(tops[upper] + gap for upper, gap in gaps.get(block, {}).items())])
        return {slot: tops[block] + offset for slot, (block, offset) in blocks.items()}

    def _assign_rows(self) -> dict[Slot, int]:
        """A slot moves down where the line that leads to it would run on from one that does not."""
        ties = self._ties()
        rows, leaving = self._packed_rows(ties), dict[int, frozenset[Slot]]()
        for layer in self._layers:
            entering, floor = defaultdict(set), 0
            for targets in set(leaving.values()):
                for target in targets:
                    entering[target].add(targets)
            for slot in layer:
                tied_to, drop = ties.get(slot, (slot, 0))
                is_first_stem = tied_to != slot and tied_to[0] == slot[0]
                row = max(rows[slot], rows[tied_to] + drop, 0 if is_first_stem else floor)
                while entering[slot] and row in leaving and leaving[row] != {slot} and entering[slot] != {leaving[row]}:
                    row += 1
                rows[slot], floor = row, row + 1
            leaving = {rows[slot]: frozenset(self._targets[slot]) for slot in layer if slot in self._targets}
        return rows

    def _place(self, layer: list[Slot], x: int) -> int:
        """Places a layer's texts and the upright lines after it, and gives where the next layer starts."""
        texts = {
            slot: shortened(slot[1].text if isinstance(slot[1], Box) else slot[1].label, self._longest)
            for slot in layer
        }
        sources = {item.source for _, item in layer if isinstance(item, Stem)}
        named = (cell_len(texts[n, item]) + 1 for n, item in layer if isinstance(item, Box) and item.key in sources)
        trunk = x if self._is_stacked[len(self._trunks)] else x + max(named, default=0)
        self._trunks.append(trunk)
        for slot, text in texts.items():
            self.texts[slot] = Placed(x if isinstance(slot[1], Box) else trunk + 2, self._rows[slot], text, *slot)
        gutter = max((self.texts[slot].x + cell_len(text) + 1 for slot, text in texts.items()), default=x)

        # Stems with the same targets share an upright line, and lines that do not overlap share a column.
        bundles = defaultdict(list)
        for slot in filter(self._targets.__contains__, layer):
            bundles[frozenset(self._targets[slot])].append(slot)
        tracks: list[set[int]] = []
        for targets, stems in reversed(bundles.items()):
            rows = [self._rows[slot] for slot in (*targets, *stems)]
            span = set(range(min(rows), max(rows) + 1))
            track = next((n for n, taken in enumerate(tracks) if taken.isdisjoint(span)), len(tracks))
            if len(span) > 1:
                tracks[track : track + 1] = [span.union(*tracks[track : track + 1])]
            self._tracks.update(dict.fromkeys(stems, gutter + 2 * track * (len(span) > 1)))
        return gutter + max(2 * len(tracks) - 1, 0) + 2

    def _route(self, arrow: Arrow) -> Iterator[Point]:
        source, way = self.boxes[arrow.source], self._way(arrow)
        if not self._is_stacked[source.layer]:
            yield source.x + cell_len(source.text) + 1, source.y
        yield from ((self._trunks[source.layer], y) for y in (source.y, self._rows[way[0]]))
        for slot, following in pairwise(way):
            yield from ((self._tracks[slot], self._rows[each]) for each in (slot, following))
        yield self.texts[way[-1]].x - 2, self._rows[way[-1]]


def shortened(name: str, most: int) -> str:
    """Shortens a name in the middle, since ids that share a start differ at the end."""
    name = printable(name)
    if cell_len(name) <= most:
        return name
    tail = set_cell_size(name[::-1], (most - 1) // 2)[::-1]
    return f"{set_cell_size(name, most - 1 - cell_len(tail))}…{tail}"
