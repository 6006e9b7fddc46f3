"""Spreads a check's work over several cores."""

from __future__ import annotations

import operator
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from .. import repository
from ..files.forking import map_forked, usable_cores
from ..workspace.session import Session

if TYPE_CHECKING:
    from skilllog.dsl import Invariant

# What every check goes on to import.
_MODULES = ("..workspace.store", "..search.matching", "..workspace.facts", "..references.evidence", "re2")
# Above this, reading the cache a second time would cost more than the imports do.
_MOST_SKILLS = 3_000


def warm_up(session: Session) -> None:
    """In a process that has just started, loads the rules and the code while another parses files into the cache."""

    def load() -> None:
        session.program  # noqa: B018
        for name in _MODULES:
            import_module(name, __package__)

    def parse() -> None:
        repository.Repository(session.options.roots, session.snapshot.inventory)

    is_small = len(session.snapshot.inventory.found.skills) <= _MOST_SKILLS
    if is_small and "yaml" not in sys.modules and usable_cores() > 1:
        map_forked(operator.call, [load, parse])


def prefetch(session: Session, invariants: Sequence[Invariant]) -> None:
    """Resolves all references, if these rules read them. It goes first, since DuckDB's threads rule out a fork."""
    program = session.program
    if (guess := program.bundled("guess")).id in program.upstream(each.relation.id for each in invariants):
        session.facts.input(guess).rows()


def share_out(session: Session, invariants: Sequence[Invariant]) -> list[Sequence[Invariant]]:
    """The invariants for each process. Those on references take about as long as the packs' others, and share little.

    A user's own stay in this process, as they may load a model or run into a limit.
    """
    program = session.program
    on_references = program.downstream([program.bundled("guess").id])
    own = [each for each in invariants if each.relation.id in on_references or not each.relation.pack]
    others = [each for each in invariants if each not in own]
    return [own, others] if own and others and "duckdb" not in sys.modules and usable_cores() > 1 else [invariants]
