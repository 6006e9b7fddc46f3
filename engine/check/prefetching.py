"""Spreads the work that comes before a check's rules over several cores."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Collection
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from .. import repository
from ..files.forking import map_forked, usable_cores
from ..workspace.session import Session

if TYPE_CHECKING:
    from ..facts import BulkInput

_SIMILARITY_INPUTS = ("body_similarity", "description_similarity", "distinguishing_word")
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


def prefetch(session: Session, needed: Collection[str]) -> None:
    """Works out the two costly kinds of input side by side. It goes first, since DuckDB's threads rule out a fork."""
    relations = map(session.program.bundled, _SIMILARITY_INPUTS)
    alike = [cast("BulkInput", session.facts.input(each)) for each in relations if each.id in needed]
    alike = [each for each in alike if not each.is_computed]
    if (guess := session.program.bundled("guess")).id in needed:
        jobs: list[Callable[[], Any]] = [session.facts.input(guess).rows]
        if alike and usable_cores() > 1:
            jobs.append(lambda: [each.origins for each in alike])
        for found in map_forked(operator.call, jobs)[1:]:
            for each, origins in zip(alike, found, strict=True):
                each.origins = origins
