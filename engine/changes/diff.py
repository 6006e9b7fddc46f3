"""Gathers what the rules know of a change into one result."""

from contextlib import closing
from dataclasses import dataclass

from skilllog.dsl import plural

from ..repository import Edge
from ..workspace import Session
from .comparison import Comparison
from .pairing import Pairing


@dataclass(frozen=True)
class PartChange:
    """A part that differs between the versions.

    `change` is added, removed, renamed, moved or edited. A removed part has its old id and path.
    """

    change: str
    kind: str
    id: str
    path: str
    old_id: str | None = None
    old_path: str | None = None
    is_copy: bool = False
    old_name: str | None = None


@dataclass(frozen=True)
class EdgeChange:
    """An edge that only one version has.

    `change` is added or removed. The type is "refers" where one part only names the other.

    An edge `in_prose` is one that only the text gives, and no front matter or log.
    """

    change: str
    source: str
    type: str
    target: str
    in_prose: bool = False

    @property
    def is_typed_by_prose(self) -> bool:
        """Whether its type was read from prose. One that only refers has no type, and may come from a manifest."""
        return self.in_prose and self.type != "refers"


@dataclass(frozen=True)
class Reached:
    """A part that the change to `cause` bears on, since it names or needs `via`."""

    id: str
    cause: str
    via: str


@dataclass(frozen=True)
class Diff:
    """What has changed since a commit. The catalogue is the skills' names and descriptions, in characters."""

    ref: str
    commit: str | None
    parts: tuple[PartChange, ...]
    edges: tuple[EdgeChange, ...]
    reached: tuple[Reached, ...]
    catalogue_before: int
    catalogue_after: int

    @property
    def change_by_part(self) -> dict[str, str]:
        """Each part's change, or else "reached" by one, or "relinked" by an edge that came or went."""
        changes = {part.id: part.change for part in self.parts}
        changes |= {each.id: "reached" for each in self.reached if each.id not in changes}
        return changes | {end: "relinked" for e in self.edges for end in (e.source, e.target) if end not in changes}

    @property
    def summary(self) -> str:
        sizes = f"{self.catalogue_after:,} characters ({self.catalogue_after - self.catalogue_before:+,})"
        changed = f"{plural(len(self.parts), 'part')} and {plural(len(self.edges), 'edge')} changed"
        return f"{changed}, {len({each.id for each in self.reached}):,} reached; the catalogue takes {sizes}"


def diff_since(given: Session, ref: str) -> Diff:
    comparison = Comparison(given, ref)
    with closing(comparison.session) as session:
        pairing, _ = comparison.read()
        old, new = pairing.old, pairing.new
        parts = _parts(pairing, {id_ for (id_,) in session.all_rows("edited_part")})
        sides = ("removed", "dropped_edge", pairing.old_edges), ("added", "gained_edge", new.edges)
        edges = [
            EdgeChange(change, a, type_, b, in_prose.get(Edge(a, type_, b), True))
            for change, relation, in_prose in sides
            for a, type_, b in sorted(session.all_rows(relation))
        ]
        # One way for each pair, and the direct one where there is one.
        ways = sorted(session.all_rows("reached_part"), key=lambda row: (row[:2], row[1] == row[2], row))
        reached = {row[:2]: Reached(*row) for row in ways}
    return Diff(ref, comparison.commit, parts, tuple(edges), tuple(reached.values()), old.catalogue, new.catalogue)


def _parts(pairing: Pairing, edited: set[str]) -> tuple[PartChange, ...]:
    old, new = pairing.old, pairing.new
    removed = (part for id_, part in old.parts.items() if id_ not in pairing.parts)
    found = [
        PartChange("removed", part.kind, part.id, part.file, is_copy=part.file in old.secondary) for part in removed
    ]
    for id_, part in new.parts.items():
        before, is_copy = pairing.old_part(id_), part.file in new.secondary
        if before and ((is_renamed := pairing.is_renamed(before.id)) or before.file != part.file):
            change, old_name = ("renamed", old.full_name(before.id)) if is_renamed else ("moved", None)
            found.append(PartChange(change, part.kind, id_, part.file, before.id, before.file, is_copy, old_name))
        elif not before or id_ in edited:
            found.append(PartChange("edited" if before else "added", part.kind, id_, part.file, is_copy=is_copy))
    order = ("removed", "renamed", "moved", "added", "edited")
    return tuple(sorted(found, key=lambda each: (each.is_copy, order.index(each.change), each.id)))
