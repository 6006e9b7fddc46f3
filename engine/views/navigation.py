"""What a name or a path means in one file, for an editor to complete or to follow."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..graph import SkillGraph, is_copy, other_parts
from ..repository import Document, Part
from ..workspace import Session


class Target(NamedTuple):
    """Where a reference leads: a file, and the part that it defines there, if any."""

    file: Path
    line: int = 1
    part: Part | None = None


def names_from(session: Session, file: Path) -> dict[str, Part]:
    """The skills, agents and commands that a file can name, each by the shortest name that means it there."""
    graph = session.graph
    source, layout = _document_at(graph, file), graph.layout
    names: dict[str, Part] = {}
    for skill in layout.originals:
        spellings = (skill.name, skill.id, skill.path)
        name = next((each for each in spellings if graph.resolver.resolve(each, source) == (skill.id,)), None)
        if name and skill.id in layout.parts:
            names[name] = layout.parts[skill.id]
    for part in other_parts(layout).values():
        if part.kind in ("agent", "command") and not is_copy(layout, part):
            names.setdefault(part.name, part)
    return {name: part for name, part in sorted(names.items()) if not source or part.id != source.owner}


def targets_of(session: Session, file: Path, written: str) -> list[Target]:
    """What a name or a path in a file leads to. Text that is not saved yet is resolved as a name, then as a path."""
    graph = session.graph
    source = _document_at(graph, file)
    found = list(_scanned(graph, source, written)) if source else []
    return list(dict.fromkeys(found or _named(graph, source, written) or _beside(graph, file, written)))


def _scanned(graph: SkillGraph, source: Document, written: str) -> Iterator[Target]:
    facts, tree = graph.scanner.of(source), graph.layout.trees[source.root]
    paths = (Path(tree.on_disk(each.target)) for each in facts.files if each.written == written)
    if files := [Target(path) for path in paths if path.is_file()]:
        yield from files
    else:
        yield from _of_parts(graph, [each.target for each in facts.referrals if each.written == written])


def _named(graph: SkillGraph, source: Document | None, written: str) -> list[Target]:
    if ids := graph.resolver.resolve(written.lstrip("/@$"), source):
        return _of_parts(graph, list(ids))
    part = source and graph.scanner.names.part(written, "slash" if written.startswith("/") else "", source)
    return _of_parts(graph, [part.id] if part else [])


def _beside(graph: SkillGraph, file: Path, written: str) -> list[Target]:
    path = Path(os.path.realpath(file.parent / written.replace("\0", "")))
    is_inside = any(path.is_relative_to(root.resolve()) for root in graph.roots)
    return [Target(path)] if is_inside and os.path.isfile(path) else []  # noqa: PTH113 - Path.is_file raises on an overlong name


def _of_parts(graph: SkillGraph, ids: list[str]) -> list[Target]:
    return [Target(part.root / part.file, part.line, part) for part in filter(None, map(graph.layout.parts.get, ids))]


def _document_at(graph: SkillGraph, file: Path) -> Document | None:
    namesakes = [each for each in graph.layout.documents.values() if each.file.rpartition("/")[2] == file.name]
    real = os.path.realpath(file)
    return next((each for each in namesakes if os.path.realpath(each.root / each.file) == real), None)
