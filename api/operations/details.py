"""All that is known of one skill."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from skilllog.engine import edits, graph as graphs, log as logs, repository, views, workspace as ws

_FROM_THE_SKILL = ("id", "name", "root", "path", "file", "plugin", "description", "fields", "contract", "body")


@dataclass(frozen=True)
class FileUse:
    """A path that a skill "reads" or "writes", by its text at `origin`."""

    use: str
    path: str
    origin: str
    confirmed: bool


@dataclass(frozen=True)
class SkillDetails:
    """All that is known of a skill. `overridden` are edges that the files declare and the log has removed.

    `named_by` are the lines outside any SKILL.md that name it, and `namesakes` the other parts that go by its name.
    """

    id: str
    name: str
    root: Path
    path: str
    file: str
    plugin: str | None
    description: str | None
    fields: tuple[repository.Field, ...]
    contract: repository.Contract | None
    edges: list[edits.ShownEdge]
    overridden: list[edits.ShownEdge]
    mentions: list[str]
    mentioned_by: list[str]
    history: list[logs.LogEntry]
    body: str
    prose_edges: list[edits.ProseEdge] = field(default_factory=list)
    named_by: list[views.Reference] = field(default_factory=list)
    namesakes: list[str] = field(default_factory=list)
    kind: str = "skill"
    file_uses: list[FileUse] = field(default_factory=list)


def skill_details(session: ws.Session, found: repository.Skill) -> SkillDetails:
    with session.current():
        named_by = views.named_outside_skills(session, found.id)  # first, since its scan finds the mentions too
        edges, overridden = edits.edges_of(session, found.id)
        answered = {row[2] for row in session.rows("answered", "file", found.id)}
        uses = sorted(session.rows("file_use", found.id))
        return SkillDetails(
            **{name: getattr(found, name) for name in _FROM_THE_SKILL},
            edges=edges,
            overridden=overridden,
            mentions=sorted(row[1] for row in session.rows("mentions", found.id)),
            mentioned_by=sorted(row[0] for row in session.rows("mentions", None, found.id)),
            history=list(session.store.history.about(found.id)),
            prose_edges=edits.prose_edges(session, found.id),
            named_by=named_by,
            namesakes=graphs.namesakes(session.graph.layout, found),
            file_uses=[FileUse(use, path, f"{file}:{line:.0f}", path in answered) for _, use, path, file, line in uses],
        )
