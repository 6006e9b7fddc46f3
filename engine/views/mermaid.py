"""Writes Mermaid flowcharts. A name is only ever a label, so that none can be read as syntax."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping

from ..printing import printable

# Each shape's brackets.
_SHAPES = {
    "box": ("[", "]"),
    "stadium": ("([", "])"),
    "flag": (">", "]"),
    "hexagon": ("{{", "}}"),
    "subroutine": ("[[", "]]"),
    "parallelogram": ("[/", "/]"),
}
# Mermaid reads HTML, Markdown and its own `#...;` codes even between quotes. Inside a word, `_` is no markup.
_SPECIAL = re.compile(r"[^\w .,/@-]|(?<![^\W_])_|_(?![^\W_])")


class Flowchart:
    """A flowchart under construction. `styles` gives the CSS of each class that a node may have."""

    def __init__(self, direction: str, styles: Mapping[str, str] | None = None) -> None:
        self._direction, self._styles = direction, styles or {}
        self._ids: dict[Hashable, str] = {}
        self._nodes: dict[str | None, list[str]] = defaultdict(list)
        self._arrows: list[str] = []

    def node(self, key: Hashable, label: str, shape: str = "box", *, frame: str | None = None, style: str = "") -> None:
        """Adds a node, unless its key has one. Those of one `frame` are drawn together under that title."""
        if key not in self._ids:
            self._ids[key] = f"n{len(self._ids)}"
            opening, closing = _SHAPES[shape]
            self._nodes[frame].append(f"{self._ids[key]}{opening}{_quoted(label)}{closing}{style and f':::{style}'}")

    def arrow(self, source: Hashable, target: Hashable, line: str = "-->", label: str = "") -> None:
        self._arrows.append(f"{self._ids[source]} {line}{label and f'|{_quoted(label)}|'} {self._ids[target]}")

    def __str__(self) -> str:
        lines = []
        for number, (frame, nodes) in enumerate(self._nodes.items()):
            framed = (
                [f"subgraph p{number}[{_quoted(frame)}]", *(f"    {each}" for each in nodes), "end"] if frame else nodes
            )
            lines += framed
        lines += self._arrows
        lines += [f"classDef {name} {style}" for name, style in self._styles.items()]
        return f"flowchart {self._direction}\n" + "".join(f"    {line}\n" for line in lines)


def _quoted(text: str) -> str:
    return '"' + _SPECIAL.sub(lambda found: f"#{ord(found[0])};", printable(text)) + '"'
