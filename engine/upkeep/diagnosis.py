"""Gathers what the rules conclude about health."""

from collections import Counter
from dataclasses import fields
from statistics import fmean

from ..edits import Evidence
from ..log import LogEntry
from ..workspace import Workspace
from .model import Health, HealthReading, Scores, SkillHealth
from .params import require_sound_params
from .priorities import priorities
from .tables import by_first, grouped, number, rows

_SCORES = tuple(each.name for each in fields(Scores))


def diagnose(workspace: Workspace, *, ranked: bool = True) -> Health:
    """The scores and, if `ranked`, what to mend first, which takes a whole check."""
    require_sound_params(workspace)
    items = priorities(workspace) if ranked else []
    names = (*_SCORES, "health", "local_risk", "risk")
    values = {}
    for done, name in enumerate(names, 1):
        values[name] = by_first(workspace, name)
        workspace.options.progress("Scoring skills", done, len(names))
    parents = {skill: parent for skill, _, parent in rows(workspace, "inherited_risk")}
    records = {skill: (worked, failed) for skill, worked, failed in rows(workspace, "track_record")}
    invoked = Counter(row[0] for row in workspace.store.inputs["run"].rows() if row[1] == "invoked")
    failures = grouped(workspace, "known_failure")
    scored = {skill for (skill,) in rows(workspace, "scored")}
    secondary = {skill for (skill,) in rows(workspace, "secondary_skill")}
    skills = [
        SkillHealth(
            id=skill,
            **{name: values[name].get(skill) for name in names},
            risk_parent=parents.get(skill),
            worked=int(records.get(skill, (0, 0))[0]),
            failed=int(records.get(skill, (0, 0))[1]),
            invoked=invoked[skill],
            failure_modes=tuple(text for (text,) in failures.get(skill, ())),
            scored=skill in scored,
            secondary=skill in secondary,
        )
        for skill in workspace.graph.skills
    ]
    skills.sort(key=lambda each: (-(each.risk or 0), each.id))
    means = Scores(**{name: fmean(values[name].values()) if values[name] else None for name in _SCORES})
    health, baseline = number(workspace, "library_health"), number(workspace, "health_baseline")
    dropped, is_scored = bool(rows(workspace, "health_dropped")), bool(rows(workspace, "library_scored"))
    return Health(health, means, skills, trend(workspace), baseline, dropped, is_scored, items)


def health_entry(health: float | None, skills: int, evidence: Evidence) -> list[LogEntry]:
    """The log entry that records the library's health, or none where that is unknown."""
    return [] if health is None else [evidence.entry("health", details={"health": health, "skills": skills})]


def trend(workspace: Workspace) -> list[HealthReading]:
    entries = workspace.store.history.entries
    logged = [entries[int(row[0]) - 1] for row in sorted(workspace.store.inputs["health_reading"].rows())]
    return [HealthReading(e.number, e.time, e.details["health"], e.details["skills"], bool(e.task)) for e in logged]
