"""Health, maintenance and drafted contracts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from skilllog.dsl import BadInput
from skilllog.engine import edits, llm, upkeep, workspace as ws

from .editing import require_accepted


def health_of(session: ws.Session, actor: str | None, *, record: bool, ranked: bool) -> upkeep.Health:
    with session.current():
        session.graph.require_skills()
        health = upkeep.diagnose(session, ranked=ranked)
        if record:
            edits.observe(
                session, lambda: upkeep.health_entry(health.health, len(health.skills), edits.Evidence("", actor=actor))
            )
            health = replace(health, trend=upkeep.trend(session))
        return health


def health_id(session: ws.Session, name: str) -> str:
    """The id under which `health` lists the part that a name or a path means, or a file or folder of no part."""
    try:
        return session.graph.find_part(name).id
    except BadInput:
        listed = (
            each.id
            for each in health_of(session, None, record=False, ranked=True).priorities
            if each.id.rstrip("/") == name.rstrip("/")
        )
        if found := next(listed, None):
            return found
        raise


def maintain(
    session: ws.Session,
    actor: str | None,
    *,
    apply: bool,
    folder: Path | None,
    if_dropped: bool,
    endpoint: llm.Endpoint | None,
    most_questions: int,
) -> upkeep.Maintenance:
    """Proposes actions, and carries them out in the log with `apply` and in a copy with `folder`."""
    if folder:
        upkeep.require_usable_folder(folder, session.options.roots)
    with session.current():
        session.graph.require_skills()
        if apply:
            session.store.require_writable()
        if if_dropped and not (health := health_of(session, actor, record=True, ranked=False)).dropped:
            size, note = len(health.skills), _why_not_now(health)
            same = health.health, health.health, size, size
            return upkeep.Maintenance([], [], [], *same, notes=(note,), scored=health.scored)
        session.drop_stale_rows()
        result, after = upkeep.propose(session, llm.Client(endpoint) if endpoint else None, most_questions)
        after.close()
        if folder:
            result = replace(result, out=folder, notes=(*result.notes, *upkeep.write_library(after, folder)))
        del after  # applying makes its own fork
        return replace(result, task=apply_actions(session, result.actions, actor)) if apply else result


def apply_actions(session: ws.Session, actions: Sequence[upkeep.Action], actor: str | None) -> str | None:
    """Logs some of `maintain`'s actions through the gate. Gives their task, or None if none still applies."""
    task, verdict = upkeep.apply(session, actions, actor)
    require_accepted(verdict)
    return task


def draft(
    session: ws.Session,
    skill: str,
    actor: str | None,
    *,
    endpoint: llm.Endpoint | None,
    contract: str | Mapping[str, Any] | None,
    apply: bool,
    write: bool,
    task: str | None,
) -> upkeep.Draft:
    """A checked contract for a skill, which `apply` logs and `write` puts in its folder."""
    with session.current():
        found = session.graph.find(skill)
        logged = upkeep.drafted_contracts(session.graph).get(found.id)
        if contract is not None:
            draft = upkeep.given_draft(session, found, contract, actor or "the caller")
        elif endpoint:
            draft = upkeep.draft_contract(session, found, llm.Client(endpoint), endpoint.model)
        elif logged:
            draft = logged
        else:
            raise BadInput(f"the log has no draft for {found.id}; name a language model to write one")
        if apply and logged and logged.contract == draft.contract:
            draft = logged
        elif apply:
            entry = upkeep.draft_entry(
                found, draft, edits.Evidence(f"drafted by {draft.drafted_by}", task, None, actor)
            )
            require_accepted(verdict := edits.commit(session, lambda: [entry]))
            draft = replace(draft, entry=verdict.entries[0].number)
        return replace(draft, file=upkeep.write_contract(session.graph, draft)) if write else draft


def _why_not_now(health: upkeep.Health) -> str:
    if health.health is None:
        return "health is unknown, since no score that has a weight is known"
    if health.baseline is None:
        return "this is the first reading of health, so there is no drop to act on"
    return f"health is {health.health:.3f} against a baseline of {health.baseline:.3f}, which calls for no maintenance"
