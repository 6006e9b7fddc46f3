"""Derives actions, tries them on a fork, and derives again until nothing is left to do."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

from ..edits import Breach, Evidence, breaches_between, commit
from ..llm import Client
from ..log import LogEntry
from ..workspace import Session
from .actions import Actions
from .diagnosis import health_entry, number, require_sound_params
from .llm_actions import LlmActions
from .model import Action, Health, Maintenance, OpenWork

_MAX_ROUNDS = 50
# Each trial evaluates the whole library, so only this many are spent on finding which action broke an invariant.
_MAX_RETRIES = 24


def propose(session: Session, client: Client | None, most_questions: int) -> tuple[Maintenance, Session]:
    """What maintenance would do, and the library as it would be then. Call it inside `session.current()`."""
    require_sound_params(session)
    before, gate = number(session, "library_health"), _ActionGate(session)
    scored = bool(session.all_rows("library_scored"))
    llm = LlmActions(client, most_questions) if client else None
    tried: set[object] = set()
    notes = []
    for round_ in range(_MAX_ROUNDS):
        session.options.progress("Rounds of maintenance", round_, None)
        found = [each for each in Actions(gate.current).concluded() if _key(each) not in tried]
        if not (found := llm.with_answers(gate.current, found) if llm else found):
            break
        tried.update(map(_key, found))
        gate.admit(found)
    else:
        notes.append(f"the rules still call for actions after {_MAX_ROUNDS} rounds")
    after = gate.current
    health = before, number(after, "library_health")
    sizes = len(session.graph.skills), len(after.graph.skills)
    notes += llm.notes if llm else []
    work = [OpenWork(action, (skill,), reason) for _, action, skill, reason in sorted(after.all_rows("open_work"))]
    return Maintenance(gate.accepted, work, gate.refused, *health, *sizes, notes=tuple(notes), scored=scored), after


def not_now(health: Health) -> Maintenance:
    """The result where health has not dropped, which says why nothing is done."""
    if health.health is None:
        note = "health is unknown, since no score that has a weight is known"
    elif health.baseline is None:
        note = "this is the first reading of health, so there is no drop to act on"
    else:
        against = f"{health.health:.3f} against a baseline of {health.baseline:.3f}"
        note = f"health is {against}, which calls for no maintenance"
    size = len(health.skills)
    return Maintenance([], [], [], health.health, health.health, size, size, notes=(note,), scored=health.scored)


def apply(session: Session, actions: Sequence[Action], actor: str | None) -> str | None:
    """Logs actions as one task, with the health that results. Gives the task, or None if no action applies."""
    task = f"maintain-{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{os.urandom(2).hex()}"

    def make_entries() -> list[LogEntry]:
        """The entries, less those that another process has made pointless or that rest on a skipped one."""
        now = Evidence().entry("health").time
        unnumbered = [replace(each.entry, task=task, actor=actor, time=now) for each in actions]
        with closing(session.fork(entries := session.store.numbered(unnumbered))) as after:
            in_effect = {entry.number for _, entry in after.graph.amended.in_effect}
            kept = [entry for entry in entries if entry.number in in_effect]
            health = number(after, "library_health") if kept else None
            return kept + health_entry(health, len(after.graph.skills), Evidence(task=task, actor=actor))

    return task if actions and commit(session, make_entries) else None


def _key(action: Action) -> object:
    return action.action, action.skills, action.entry.details.get("version")


class _ActionGate:
    """Tries actions on a fork, bisecting to find those that break an invariant. `current` has all that passed."""

    def __init__(self, session: Session) -> None:
        self.current = session
        self.accepted: list[Action] = []
        self.refused: list[OpenWork] = []
        self._retries = _MAX_RETRIES

    def admit(self, actions: list[Action]) -> None:
        waiting: list[tuple[list[Action], Breach | None]] = [(actions, None)]
        while waiting:
            batch, cause = waiting.pop()
            if cause and self._retries <= 0:
                self._refuse(batch, f"left for a later run, since a related action was refused: {cause.message}")
                continue
            self._retries -= bool(cause)
            if not (breaches := self._breaches(batch)):
                continue
            named = {skill for breach in breaches for skill in breach.skills}
            suspects = [each for each in batch if not named.isdisjoint(each.skills)]
            if len(batch) == 1:
                self._refuse(batch, f"{breaches[0].message} [{breaches[0].rule}]")
            elif 0 < len(suspects) < len(batch):
                others = [each for each in batch if named.isdisjoint(each.skills)]
                waiting += [(suspects, breaches[0]), (others, cause)]
            else:
                waiting += [(batch[len(batch) // 2 :], breaches[0]), (batch[: len(batch) // 2], breaches[0])]

    def _breaches(self, batch: list[Action]) -> list[Breach]:
        """Tries a batch and gives its breaches. Where there are none, the batch is accepted."""
        entries = self.current.store.numbered([each.entry for each in batch])
        self.current.close()  # two sets of tables would double the memory
        after = self.current.fork(entries)
        breaches = breaches_between(self.current, after, limit=None)
        (after if breaches else self.current).close()
        if not breaches:
            in_effect = {entry.number for _, entry in after.graph.amended.in_effect}
            self.accepted += [each for each, entry in zip(batch, entries, strict=True) if entry.number in in_effect]
            self.current = after
        return breaches

    def _refuse(self, batch: list[Action], reason: str) -> None:
        self.refused += [OpenWork(each.action, each.skills, reason) for each in batch]
