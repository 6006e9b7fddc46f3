"""What is known of the parts that are no skills, and of where they name skills."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from skilllog.dsl import Row

from ..check.findings import Finding
from ..graph import namesakes
from ..repository import Field, Part
from ..workspace.session import Session


@dataclass(frozen=True, order=True)
class Reference:
    """A line on which the part `source` names the part `target`, or a file of it. `kind` is that of the line's file."""

    source: str
    target: str
    file: str
    line: int
    kind: str


@dataclass(frozen=True)
class FileCopy:
    """A file that repeats another, as a "mirror", a "translation", a "link" or "generated" from it."""

    file: str
    original: str
    why: str


@dataclass(frozen=True)
class PartDetails:
    """All that is known of a part that is no skill. `namesakes` are the other parts that go by its name."""

    id: str
    kind: str
    name: str
    root: Path
    file: str
    line: int
    plugin: str | None
    description: str | None
    fields: tuple[Field, ...]
    ships: list[str]
    refers_to: list[Reference]
    named_by: list[Reference]
    copies: list[FileCopy]
    namesakes: list[str]
    findings: list[Finding]
    body: str


def references(session: Session, rows: Iterable[Row]) -> list[Reference]:
    """Rows in the shape of `refers`, in order."""
    graph = session.graph
    kinds = {graph.file_fact(each.root, each.file): each.kind for each in graph.layout.documents.values()}
    return sorted(
        Reference(str(source), str(target), str(file), int(line), kinds.get(str(file), "bundled"))
        for source, target, file, line in rows
    )


def named_outside_skills(session: Session, skill_id: str) -> list[Reference]:
    """Where a skill is named in any file but a SKILL.md."""
    found = references(session, session.rows("refers", None, skill_id, None, None))
    return [each for each in found if each.kind != "skill"]


def part_details(session: Session, part: Part, findings: Iterable[Finding]) -> PartDetails:
    """`findings` are those of the whole library."""
    layout = session.graph.layout
    document, file = layout.documents.get(part.id), layout.file_id(part.root, part.file)
    skills = (each.id for each in layout.named(part.name) if each.id in session.graph.skills)
    owned = {each.file for each in layout.documents.values() if (each.root, each.owner) == (part.root, part.id)}
    # Where a file defines several parts, each has the lines up to the next.
    starts = (each.line for each in layout.parts.values() if (each.root, each.file) == (part.root, part.file))
    end = min((start for start in starts if start > part.line), default=math.inf)

    def is_in_part(finding: Finding) -> bool:
        is_in_entry = finding.path == part.file and part.line <= (finding.line or 1) < end
        return finding.root == part.root and (is_in_entry or finding.path in owned)

    return PartDetails(
        **part._asdict(),
        fields=document.fields if document else (),
        ships=sorted(str(id_) for plugin, id_ in session.rows("ships", None, None) if f"plugin/{plugin}" == part.id),
        refers_to=references(session, session.rows("refers", part.id, None, None, None)),
        named_by=references(session, session.rows("refers", None, part.id, None, None)),
        copies=[
            FileCopy(*map(str, row)) for row in sorted(session.rows("file_copy", None, None, None)) if file in row[:2]
        ],
        namesakes=[*skills, *namesakes(layout, part)],
        findings=list(filter(is_in_part, findings)),
        body=document.body if document else "",
    )
