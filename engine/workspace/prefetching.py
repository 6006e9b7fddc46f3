"""Works out a check's costly inputs ahead of the rules, on several cores."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, cast

from .. import repository
from .workspace import Workspace

if TYPE_CHECKING:
    from ..facts import BulkInput

_LIKENESS_INPUTS = ("alike_body", "alike_description", "telling_word")


def prefetch(workspace: Workspace, needed: Collection[str]) -> None:
    """Works out the two costly kinds of input side by side. It goes first, since DuckDB's threads rule out a fork."""
    relations = map(workspace.program.bundled, _LIKENESS_INPUTS)
    alike = [cast("BulkInput", workspace.facts.input(each)) for each in relations if each.id in needed]
    alike = [each for each in alike if "origins" not in vars(each)]
    if workspace.program.bundled("cue").id in needed:
        jobs: list[Callable[[], Any]] = [workspace.graph.scanner.scan_all]
        if alike and repository.usable_cores() > 1:
            jobs.append(lambda: [each.origins for each in alike])
        for found in repository.map_forked(operator.call, jobs)[1:]:
            for each, origins in zip(alike, found, strict=True):
                each.origins = origins
