"""Health, maintenance and drafted contracts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar

from skilllog.dsl import BadInput
from skilllog.engine import edits, llm, upkeep, workspace as ws

from .base import LibraryBase, PathLike
from .editing import Proposal, Refused

MOST_QUESTIONS = 25


class Upkeep(LibraryBase):
    def health(self, *, record: bool = False) -> upkeep.Health:
        """What to mend first, and each skill's five scores and risk. `record` logs the library's health too."""
        return self._health(record=record, ranked=True)

    def health_id(self, name: str) -> str:
        """The id under which `health` lists the part that a name or a path means, or a file or folder of no part."""
        try:
            return self._session.graph.find_part(name).id
        except BadInput:
            listed = (each.id for each in self.health().priorities if each.id.rstrip("/") == name.rstrip("/"))
            if found := next(listed, None):
                return found
            raise

    def _health(self, *, record: bool, ranked: bool) -> upkeep.Health:
        session = self._session
        with session.current():
            self.require_skills()
            health = upkeep.diagnose(session, ranked=ranked)
            if record:
                edits.observe(
                    session, lambda: upkeep.health_entry(health.health, len(health.skills), self._evidence(""))
                )
                health = replace(health, trend=upkeep.trend(session))
            return health

    def maintain(
        self,
        *,
        apply: bool = False,
        out: PathLike | None = None,
        if_dropped: bool = False,
        endpoint: llm.Endpoint | None = None,
        most_questions: int = MOST_QUESTIONS,
    ) -> upkeep.Maintenance:
        """Proposes actions. `apply` logs them as one task, and `out` is a new folder for the maintained library.

        With `if_dropped`, it logs a reading of health and goes on only after a drop. With an endpoint, a language model
        is asked for what the library has no material for. The skills' own files are never changed.
        """
        session, folder = self._session, None if out is None else Path(out).expanduser()
        if folder:
            upkeep.require_usable_folder(folder, self.roots)
        with session.current():
            self.require_skills()
            if apply:
                session.store.require_writable()
            if if_dropped and not (health := self._health(record=True, ranked=False)).dropped:
                size, note = len(health.skills), _why_not_now(health)
                same = health.health, health.health, size, size
                return upkeep.Maintenance([], [], [], *same, notes=(note,), scored=health.scored)
            session.drop_stale_rows()
            result, after = upkeep.propose(session, llm.Client(endpoint) if endpoint else None, most_questions)
            after.close()
            if folder:
                result = replace(result, out=folder, notes=(*result.notes, *upkeep.write_library(after, folder)))
            del after  # applying makes its own fork
            return replace(result, task=self.apply_actions(result.actions)) if apply else result

    def apply_actions(self, actions: Sequence[upkeep.Action]) -> str | None:
        """Logs some of `maintain`'s actions through the gate. Gives their task, or None if none still applies."""
        task, verdict = upkeep.apply(self._session, actions, self.actor)
        self._require_accepted(verdict)
        return task

    def maintained(self, *, endpoint: llm.Endpoint | None = None, most_questions: int = MOST_QUESTIONS) -> Self:
        """A new library, as maintenance would leave this one. It lives in memory, its log included, until `reload`."""
        session = self._session
        with session.current():
            self.require_skills()
            _, after = upkeep.propose(session, llm.Client(endpoint) if endpoint else None, most_questions)
            return type(self)(ws.fork(after, []) if after is session else after)

    def draft(
        self,
        skill: str,
        *,
        endpoint: llm.Endpoint | None = None,
        contract: str | Mapping[str, Any] | None = None,
        apply: bool = False,
        write: bool = False,
        task: str | None = None,
    ) -> upkeep.Draft:
        """A checked contract: the one given, else the endpoint's model's, else the draft that the log holds.

        `apply` logs it through the gate, and `write` puts it in the skill's contract.yaml.
        """
        session = self._session
        with session.current():
            found = session.graph.find(skill)
            logged = upkeep.drafted_contracts(session.graph).get(found.id)
            if contract is not None:
                draft = upkeep.given_draft(session, found, contract, self.actor or "the caller")
            elif endpoint:
                draft = upkeep.draft_contract(session, found, llm.Client(endpoint), endpoint.model)
            elif logged:
                draft = logged
            else:
                raise BadInput(f"the log has no draft for {found.id}; name a language model to write one")
            if apply and logged and logged.contract == draft.contract:
                draft = logged
            elif apply:
                entry = upkeep.draft_entry(found, draft, self._evidence(f"drafted by {draft.drafted_by}", task))
                self._require_accepted(verdict := edits.commit(session, lambda: [entry]))
                draft = replace(draft, entry=verdict.entries[0].number)
            return replace(draft, file=upkeep.write_contract(session.graph, draft)) if write else draft

    def type_names(self) -> dict[str, list[str]]:
        """The types that contracts use most, each with its formats."""
        with self._session.current():
            return upkeep.type_names(self._session.graph)

    @staticmethod
    def _require_accepted(verdict: edits.Verdict) -> None:
        if verdict.breaches:
            raise Refused(Proposal(False, verdict.breaches, [], [], verdict.entries))


AnyLibrary = TypeVar("AnyLibrary", bound=Upkeep)


def run_maintenance(library: AnyLibrary, *, endpoint: llm.Endpoint | None = None) -> AnyLibrary:
    """A new, maintained library. The one given, its files and its log stay as they are."""
    return library.maintained(endpoint=endpoint)


def _why_not_now(health: upkeep.Health) -> str:
    if health.health is None:
        return "health is unknown, since no score that has a weight is known"
    if health.baseline is None:
        return "this is the first reading of health, so there is no drop to act on"
    return f"health is {health.health:.3f} against a baseline of {health.baseline:.3f}, which calls for no maintenance"
