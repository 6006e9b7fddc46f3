"""Gathers what the rules conclude about health."""

from collections import Counter
from dataclasses import fields
from statistics import fmean

from ..edits import Evidence
from ..log import LogEntry
from ..workspace import Session
from .model import Health, HealthReading, Scores, SkillHealth
from .params import require_sound_params
from .priorities import priorities
from .tables import by_first, grouped, number, rows

_SCORES = tuple(each.name for each in fields(Scores))


def diagnose(session: Session, *, ranked: bool = True) -> Health:
    """The scores and, if `ranked`, what to mend first, which takes a whole check."""
    require_sound_params(session)
    items = priorities(session) if ranked else []
    names = (*_SCORES, "health", "local_risk", "risk")
    values = {}
    for done, name in enumerate(names, 1):
        values[name] = by_first(session, name)
        session.options.progress("Scoring skills", done, len(names))
    parents = {skill: parent for skill, _, parent in rows(session, "inherited_risk")}
    records = {skill: (worked, failed) for skill, worked, failed in rows(session, "track_record")}
    invoked = Counter(row[0] for row in session.store.inputs["run"].rows() if row[1] == "invoked")
    failures = grouped(session, "known_failure")
    scored = {skill for (skill,) in rows(session, "scored")}
    secondary = {skill for (skill,) in rows(session, "secondary_skill")}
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
        for skill in session.graph.skills
    ]
    skills.sort(key=lambda each: (-(each.risk or 0), each.id))
    means = Scores(**{name: fmean(values[name].values()) if values[name] else None for name in _SCORES})
    health, baseline = number(session, "library_health"), number(session, "health_baseline")
    dropped, is_scored = bool(rows(session, "health_dropped")), bool(rows(session, "library_scored"))
    return Health(health, means, skills, trend(session), baseline, dropped, is_scored, items)


def health_entry(health: float | None, skills: int, evidence: Evidence) -> list[LogEntry]:
    """The log entry that records the library's health, or none where that is unknown."""
    return [] if health is None else [evidence.entry("health", details={"health": health, "skills": skills})]


def trend(session: Session) -> list[HealthReading]:
    entries = session.store.history.entries
    logged = [entries[int(row[0]) - 1] for row in sorted(session.store.inputs["health_reading"].rows())]
    return [HealthReading(e.number, e.time, e.details["health"], e.details["skills"], bool(e.task)) for e in logged]
