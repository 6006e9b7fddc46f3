"""Looking at one skill or other part, and at what is near it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from skilllog.engine import check as checks, edits, graph as graphs, log as logs, repository, views, workspace as ws

from .checking import Checking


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


class Browsing(Checking):
    @property
    def skills(self) -> Mapping[str, repository.Skill]:
        """Every skill as its files have it, by id."""
        return self._session.graph.skills

    def skill(self, skill: str) -> repository.Skill:
        """The one skill that an id, a name or a path means."""
        return self._session.graph.find(skill)

    def files(self, skill: str) -> dict[str, Path]:
        """The files that a server offers for a skill, by their paths in its folder. None is hidden or lies outside."""
        return ws.served_files(self._session, self.skill(skill))

    @property
    def parts(self) -> Mapping[str, repository.Part]:
        """Every agent, command, plugin and other part that is no skill, by id."""
        return graphs.other_parts(self._session.graph.layout)

    def part(self, part: str) -> repository.Skill | repository.Part:
        """The one skill, or else the one other part, that an id, a name or a path means."""
        return self._session.graph.find_part(part)

    def part_index(self, report: checks.Report | None = None) -> views.PartIndex:
        """The details of all parts that are no skills, with the findings of this report or of a new check."""
        findings = (report or self.check()).findings
        with self._session.current():
            return views.PartIndex(self._session, findings)

    def edges(self, skill: str) -> list[edits.ShownEdge]:
        """The typed edges to and from a skill. A symmetric one is given once, starting at the skill."""
        with self._session.current():
            return edits.edges_of(self._session, self.skill(skill).id)[0]

    def prose_edges(self, skill: str | None = None) -> list[edits.ProseEdge]:
        """The edges read from a skill's words, or from every skill's, for the pairs that have no typed edge."""
        with self._session.current():
            return edits.prose_edges(self._session, None if skill is None else self.skill(skill).id)

    def path_between(self, source: str, target: str) -> list[edits.ShownEdge]:
        """A shortest chain of typed edges, followed in either direction. It is empty where there is none."""
        with self._session.current():
            return edits.path_between(self._session, self.skill(source).id, self.skill(target).id)

    def show(self, skill: str) -> SkillDetails | views.PartDetails:
        """All that is known of a skill, or else of the other part that is meant."""
        session, found = self._session, self.part(skill)
        if isinstance(found, repository.Part):
            return self.part_index().details(found.id)
        with session.current():
            named_by = views.named_outside_skills(session, found.id)  # first, since its scan finds the mentions too
            edges, overridden = edits.edges_of(session, found.id)
            return SkillDetails(
                id=found.id,
                name=found.name,
                root=found.root,
                path=found.path,
                file=found.file,
                plugin=found.plugin,
                description=found.description,
                fields=found.fields,
                contract=found.contract,
                edges=edges,
                overridden=overridden,
                mentions=sorted(str(row[1]) for row in session.rows("mentions", found.id, None)),
                mentioned_by=sorted(str(row[0]) for row in session.rows("mentions", None, found.id)),
                history=list(session.store.history.about(found.id)),
                body=found.body,
                prose_edges=edits.prose_edges(session, found.id),
                named_by=named_by,
                namesakes=graphs.namesakes(session.graph.layout, found),
            )
