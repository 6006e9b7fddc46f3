"""Gathers a map's nodes and edges from an open library."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import pairwise

from ..edits import ShownEdge, all_edges, prose_edges
from ..graph import is_copy
from ..repository import SENTENCE_END, Document, Edge, Layout, Part, bundled_files, excerpt
from ..workspace import Session
from .grouping import grouped
from .library_map import MENTIONS, SHIPS, EdgeBasis, LibraryMap, MapEdge

_MAX_SENTENCE_LENGTH = 240


def map_of(session: Session, *, is_brief: bool = False) -> LibraryMap:
    """The graph, with its parts in groups."""
    graph, name = graph_of(session, is_brief=is_brief), ", ".join(root.resolve().name for root in session.options.roots)
    # What is read from prose is left out, so that a brief map has the groups that the whole one will have.
    return replace(graph, top=grouped(name, graph.without({EdgeBasis.FROM_PROSE})))


def graph_of(session: Session, *, is_brief: bool = False) -> LibraryMap:
    """Every part, and every link between two: stated, read from prose, or a mention.

    One that `is_brief` needs only the scan for names. Its mentions have no types, and its skills no other files.
    """
    layout = session.graph.layout
    nodes = dict(sorted(layout.parts.items()))
    mentions = list(_mentions(session, nodes))  # first, since its scan serves the prose too
    typed = stated_edges(session)
    typed += [
        MapEdge(f"plugin/{plugin}", "depends_on", f"plugin/{other}", nodes[f"plugin/{plugin}"].file, EdgeBasis.DECLARED)
        for plugin, other in sorted(session.rows("plugin_needs", None, None))
        if f"plugin/{plugin}" in nodes
    ]
    read = () if is_brief else prose_edges(session)
    typed += [MapEdge(e.source, e.type, e.target, e.origin, EdgeBasis.FROM_PROSE, e.sentence) for e in read]
    typed += () if is_brief else _handoff_edges(session)
    said = {(edge.source, edge.target): edge.sentence for edge in mentions}
    typed = [replace(e, sentence=e.sentence or said.get((e.source, e.target), "")) for e in typed]
    # The line that declares an edge is no mention as well.
    stated = {(e.source, e.target) for e in typed if not e.is_from_prose}
    stated |= {(e.target, e.source) for e in typed if not e.is_from_prose and e.type in session.rules.symmetric_types}
    mentions = [edge for edge in mentions if (edge.source, edge.target) not in stated]
    links = [edge for edge in (*typed, *mentions) if edge.source in nodes and edge.target in nodes]
    ships = () if is_brief else sorted(session.rows("ships", None, None))
    shipped = [MapEdge(f"plugin/{plugin}", SHIPS, str(part), "", EdgeBasis.DECLARED) for plugin, part in ships]
    copies = {part.id for part in nodes.values() if is_copy(layout, part)}
    return LibraryMap(nodes, links, session.rules.symmetric_types, shipped, copies, _files(layout, is_brief))


def _handoff_edges(session: Session) -> list[MapEdge]:
    """An edge from each skill to one whose file it takes, where that is read from their texts."""
    paths = defaultdict(list)
    for producer, consumer, path in sorted(session.rows("read_handoff", None, None, None)):
        paths[str(consumer), str(producer)].append(str(path))
    return [
        MapEdge(a, "takes_from", b, session.graph.skills[a].file, EdgeBasis.FROM_PROSE, ", ".join(handed))
        for (a, b), handed in paths.items()
    ]


def stated_edges(session: Session) -> list[MapEdge]:
    """The typed edges between skills. No text is scanned for them."""
    return [MapEdge(e.source, e.type, e.target, e.origin, _basis(session, e)) for e in all_edges(session)]


def _files(layout: Layout, is_brief: bool) -> dict[str, list[str]]:
    files = defaultdict(set)
    for document in layout.documents.values():
        files[document.owner].add(document.file)
    folders = {(skill.root, skill.path) for skill in layout.skills}
    for skill in () if is_brief else layout.skills:
        tree = layout.trees[skill.root]
        paths = (posixpath.normpath(f"{skill.path}/{inner}") for inner in bundled_files(skill, folders))
        files[skill.id].update(path for path in paths if not tree.ignore_rules.ignores(tree.from_top(path)))
    return {part.id: sorted(files[part.id] - {part.file}) for part in layout.parts.values()}


def _basis(session: Session, edge: ShownEdge) -> EdgeBasis:
    graph, stated = session.graph, Edge(edge.source, edge.type, edge.target)
    if not session.store.history.is_present(stated):
        return EdgeBasis.BY_RULE
    return EdgeBasis.DECLARED if graph.declared_spellings(stated) else EdgeBasis.LOGGED


def _mentions(session: Session, nodes: Mapping[str, Part]) -> Iterator[MapEdge]:
    """One edge for each part that another names, at the first line that does, in the source's own file if it can."""
    graph = session.graph
    documents = {graph.file_fact(each.root, each.file): each for each in graph.layout.documents.values()}
    lines_of = cache(lambda file: _numbered_lines(documents[file]) if file in documents else {})
    places = defaultdict(list)
    for source, target, file, line in session.rows("refers", None, None, None, None):
        if source != target and (node := nodes.get(str(source))) and target in nodes:
            places[node.id, str(target)].append((file != graph.file_fact(node.root, node.file), str(file), int(line)))
    for (source, target), found in sorted(places.items()):
        _, file, line = min(found)
        sentence = _sentence(lines_of(file).get(line, ""), nodes[target].name)
        yield MapEdge(source, MENTIONS, target, f"{file}:{line}", EdgeBasis.NAMED, sentence)


def _numbered_lines(document: Document) -> dict[int, str]:
    front: dict[int, str] = {}
    for key, value, line in document.fields:  # a list may have all of its items on one line
        front[line] = f"{front[line]}, {value}" if line in front else f"{key}: {value}"
    return front | dict(enumerate(document.body.split("\n"), document.body_line))


def _sentence(line: str, name: str) -> str:
    """The sentence of a line that holds a name, cut around the name where it is long."""
    ends = [each.end() for each in SENTENCE_END.finditer(line)] if len(line) > _MAX_SENTENCE_LENGTH // 2 else []
    sentences = (line[start:end] for start, end in pairwise([0, *ends, len(line)]))
    text = " ".join(next((each for each in sentences if name in each), line).split())
    start = max(0, min(text.find(name) - _MAX_SENTENCE_LENGTH // 2, len(text) - _MAX_SENTENCE_LENGTH))
    return excerpt(text, start, start + _MAX_SENTENCE_LENGTH)
