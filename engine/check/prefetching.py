"""Spreads a check's work over several cores."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from .. import repository
from ..files.forking import Result, forked, tickets, usable_cores
from ..workspace.session import Session

if TYPE_CHECKING:
    from skilllog.dsl import Invariant

# What every check goes on to import.
_MODULES = ("..workspace.store", "..search.matching", "..workspace.facts", "..references.evidence", "re2")
# Above this, reading the skills a second time would cost more than it saves.
_MAX_SKILLS = 3_000
_DOCUMENTS_PER_BATCH = 12


def warm_up(session: Session, prepare: Callable[[Session], None] = lambda _: None) -> None:
    """In a process that has just started, loads the rules and reads the library, while another fills the cache.

    `prepare` is called in any case, before a path is looked up.
    """

    def fill_cache() -> None:
        from ..graph import SkillGraph
        from ..references.history import GitHistory

        reading = repository.Repository(session.options.roots, session.snapshot.inventory).reading
        graph = SkillGraph(session.options.roots, reading, (), {})
        for tree in graph.layout.trees.values():
            GitHistory(tree).of_path(".")

        def scan(documents: Sequence[repository.Skill | repository.Document]) -> None:
            # This process may be stopped at any time, so the cache gets the scans a few at a time.
            for first in range(0, len(documents), _DOCUMENTS_PER_BATCH):
                graph.scanner.scan_together(documents[first : first + _DOCUMENTS_PER_BATCH])

        scan(reading.skills)
        scan(list(graph.scanner.scanned.values()))

    is_fresh = not session.snapshot.is_parsed and "yaml" not in sys.modules
    if not is_fresh or len(session.snapshot.inventory.found.skills) > _MAX_SKILLS:
        prepare(session)
        return
    with forked(fill_cache):
        session.program  # noqa: B018
        for name in _MODULES:
            import_module(name, __package__)
        prepare(session)
        session.graph.scanner.scanned  # noqa: B018


def prefetch(session: Session, invariants: Sequence[Invariant]) -> None:
    """Resolves all references, if these rules read them. It goes first, since DuckDB's threads rule out a fork."""
    program = session.program
    if (guess := program.bundled("guess")).id in program.upstream(each.relation.id for each in invariants):
        session.facts.input(guess).rows()


def map_invariants(
    work: Callable[[Invariant], Result], invariants: Sequence[Invariant], session: Session
) -> dict[Invariant, Result]:
    """Does the work for as many invariants as two processes can share. The rest is left to the caller.

    This one starts with those on references, which have most of their rules in common. Then the two take the packs'
    others from opposite ends. A user's own are left, as they may load a model or run into a limit.
    """

    def work_through(share: Iterable[Invariant]) -> dict[int, Result]:
        return {invariants.index(each): work(each) for each in share if each in first or take()}

    on_references = session.program.downstream([session.program.bundled("guess").id])
    first = [each for each in invariants if each.relation.pack and each.relation.id in on_references]
    others = [each for each in invariants if each.relation.pack and each not in first]
    if not others or "duckdb" in sys.modules or usable_cores() < 2:
        return {}
    with tickets(len(others)) as take:
        done = session.graph.layout.map_forked(work_through, [first + others[::-1], others])
    return {invariants[number]: result for share in done for number, result in share.items()}
