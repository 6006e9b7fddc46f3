"""Testing search on a library's own requests."""

from __future__ import annotations

from collections.abc import Iterable

from skilllog.dsl import BadInput
from skilllog.engine import workspace as ws

from .base import LibraryBase, Paths, as_paths
from .searching import MOST_QUERY_CHARACTERS


class Evaluating(LibraryBase):
    def eval(self, files: Paths = (), *, skills: Iterable[str] = (), k: int = 1) -> ws.Evaluation:
        """Runs the test requests in `files`, by default each skill's evals/evals.json, and tells who takes whose.

        `skills` keeps only their requests. One passes where its skill is among the first `k` matches.
        """
        if k < 1:
            raise BadInput("k is at least 1")
        session, paths = self._session, as_paths(files)
        notes: list[str] = []
        with session.current():
            self.require_skills()
            graph = session.graph
            chosen = {each.id: each for each in map(graph.find, [skills] if isinstance(skills, str) else skills)}
            if paths:
                cases = [case for path in paths for case in ws.file_cases(graph, path.expanduser(), notes)]
                cases = [case for case in cases if not chosen or case.skill in chosen]
            else:
                cases = list(ws.own_cases(graph, list((chosen or graph.skills).values()), notes))
            if long := next((case for case in cases if len(case.query) > MOST_QUERY_CHARACTERS), None):
                raise BadInput(f"{long.origin}: the request is over the limit of {MOST_QUERY_CHARACTERS:,} characters")
            if not cases:
                hint = 'write them in a skill\'s evals/evals.json, or name a file with lines of {"query", "skill"}'
                raise BadInput(f"there is no request to run; {notes[0] if notes else hint}")
            return ws.evaluate(session, cases, k, notes)
