"""The agents, commands, plugins and other parts that are no skills."""

from collections.abc import Mapping
from dataclasses import replace

from skilllog.engine.repository import Part
from skilllog.engine.views import LibraryMap

from .explorer import ExplorerView


class PartsView(ExplorerView):
    ABOUT = "Agents, commands, plugins and the rest. What a part names or ships is on its right, and Enter follows it."
    NOUN = "part"
    NO_PARTS = "There are only skills. Files in agents/ or commands/, a plugin.json or a CLAUDE.md would show here."
    NO_EDGES = "It names no other part, and none names it."
    BINDINGS = ExplorerView.BINDINGS

    def contents(self) -> tuple[Mapping[str, Part] | None, LibraryMap]:
        graph, is_known = self.state.graph, self.state.map and self.state.is_loaded
        parts = {id_: part for id_, part in graph.nodes.items() if id_ in self.state.snapshot.parts}
        return parts if is_known else None, replace(graph, links=[*graph.shipped, *graph.links])
