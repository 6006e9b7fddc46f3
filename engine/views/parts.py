"""What is known of the parts that are no skills, and of where they name skills."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from skilllog.dsl import Row

from ..check.findings import Finding
from ..graph import is_copy, namesakes, other_parts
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


class PartIndex:
    """The details of every part. Once it is made it asks nothing of the library, so any thread may read it."""

    def __init__(self, session: Session, findings: Iterable[Finding]) -> None:
        graph = session.graph
        self._layout, self._skills = graph.layout, graph.skills
        self.parts = other_parts(self._layout)
        self.copies = {part.id for part in self.parts.values() if is_copy(self._layout, part)}
        self._documents = {(each.root, each.file): each for each in self._layout.documents.values()}
        self._defined_in: dict[tuple[Path, str], list[Part]] = defaultdict(list)
        for part in sorted(self.parts.values(), key=lambda part: part.line):
            self._defined_in[part.root, part.file].append(part)
        self._from: dict[str, list[Reference]] = defaultdict(list)
        self._to: dict[str, list[Reference]] = defaultdict(list)
        for reference in references(session, session.rows("refers", None, None, None, None)):
            self._from[reference.source].append(reference)
            self._to[reference.target].append(reference)
        self._shipped: dict[str, list[str]] = defaultdict(list)
        for plugin, shipped in sorted(session.rows("ships", None, None)):
            self._shipped[f"plugin/{plugin}"].append(str(shipped))
        self._copies: dict[str, list[FileCopy]] = defaultdict(list)
        for row in sorted(session.rows("file_copy", None, None, None)):
            for file in row[:2]:
                self._copies[str(file)].append(FileCopy(*map(str, row)))
        self._findings: dict[str, list[Finding]] = defaultdict(list)
        for finding in findings:
            for owner in self._owners_of(finding):
                self._findings[owner].append(finding)

    def details(self, part_id: str) -> PartDetails:
        part, document = self.parts[part_id], self._layout.documents.get(part_id)
        skills = (each.id for each in self._layout.named(part.name) if each.id in self._skills)
        return PartDetails(
            **part._asdict(),
            fields=document.fields if document else (),
            ships=self._shipped.get(part_id, []),
            refers_to=sorted(self._from.get(part_id, []), key=lambda each: (each.target, each.file, each.line)),
            named_by=self._to.get(part_id, []),
            copies=self._copies.get(self._layout.file_id(part.root, part.file), []),
            namesakes=[*skills, *namesakes(self._layout, part)],
            findings=self._findings.get(part_id, []),
            body=document.body if document else "",
        )

    def _owners_of(self, finding: Finding) -> list[str]:
        """The parts that a finding is in: the entry that its line is in, where a file has several, then the file's."""
        place = finding.root, finding.path or ""
        entries = [part.id for part in self._defined_in.get(place, ()) if part.line <= (finding.line or 1)]
        owner = [self._documents[place].owner] if place in self._documents else []
        return [each for each in dict.fromkeys([*entries[-1:], *owner]) if each in self.parts]
