"""Gathers what the rules conclude about health, and about what to mend first."""

from collections import Counter, defaultdict
from dataclasses import fields, replace
from statistics import fmean
from typing import Any, get_args

from skilllog.dsl import BadInput

from ..edits import Evidence, observe
from ..log import LogEntry
from ..workspace import Session
from .model import ActionName, Concern, Health, HealthReading, Priority, Scores, SkillHealth

_ACTIONS: tuple[str, ...] = get_args(ActionName)
_SHARES = ("health_drop", "merge_likeness", "failing_rate", "healthy_rate", "retire_rate", "validate_from", "high_risk")
_WEIGHTS = ("utility_weight", "redundancy_weight", "compatibility_weight", "failure_weight", "validation_weight")
_AMOUNTS = ("recent_days", "reworded_words", "least_failures", "retire_failures", "most_tokens", "most_lines")
_SCORES = tuple(each.name for each in fields(Scores))


def diagnose(session: Session, *, ranked: bool = True) -> Health:
    """The scores and, if `ranked`, what to mend first, which takes a whole check."""
    require_sound_params(session)
    items = _priorities(session) if ranked else []
    names = (*_SCORES, "health", "local_risk", "risk")
    values = {}
    for done, name in enumerate(names, 1):
        values[name] = by_first(session, name)
        session.options.progress("Scoring skills", done, len(names))
    parents = {skill: parent for skill, _, parent in session.all_rows("inherited_risk")}
    records = {skill: (worked, failed) for skill, worked, failed in session.all_rows("track_record")}
    invoked = Counter(row[0] for row in session.store.inputs["run"].rows() if row[1] == "invoked")
    failures = grouped(session, "known_failure")
    scored = {skill for (skill,) in session.all_rows("scored")}
    secondary = {skill for (skill,) in session.all_rows("secondary_skill")}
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
    dropped, is_scored = bool(session.all_rows("health_dropped")), bool(session.all_rows("library_scored"))
    return Health(health, means, skills, trend(session), baseline, dropped, is_scored, items)


def recorded(session: Session, health: Health, actor: str | None) -> Health:
    """Logs a reading of health, and gives it with the trend that it now ends."""
    observe(session, lambda: health_entry(health.health, len(health.skills), Evidence(actor=actor)))
    return replace(health, trend=trend(session))


def health_entry(health: float | None, skills: int, evidence: Evidence) -> list[LogEntry]:
    """The log entry that records the library's health, or none where that is unknown."""
    return [] if health is None else [evidence.entry("health", details={"health": health, "skills": skills})]


def trend(session: Session) -> list[HealthReading]:
    entries = session.store.history.entries
    logged = [entries[int(row[0]) - 1] for row in sorted(session.store.inputs["health_reading"].rows())]
    return [HealthReading(e.number, e.time, e.details["health"], e.details["skills"], bool(e.task)) for e in logged]


def _priorities(session: Session) -> list[Priority]:
    # Checked before the rules start, so that it may fork and is not charged to a rule's time limit.
    session.finding_input.rows()
    concerns, reliance = grouped(session, "concern"), grouped(session, "reliance")
    kinds, found = by_first(session, "part"), []
    for part, value in session.all_rows("priority"):
        own = [_concern(*row) for row in concerns.get(part, ()) if row[-1] > 0]
        own.sort(key=lambda each: (-each.weight, each.path or "", each.line or 0, each.message))
        dependents, uses = reliance.get(part, [(0, 0)])[0]
        found.append(Priority(part, kinds.get(part), float(value), int(dependents), int(uses), tuple(own)))
    # Rounded, since back ends add in different orders.
    return sorted(found, key=lambda each: (-round(each.priority, 9), each.id))


def _concern(kind: str, message: str, file: str, line: float, weight: float) -> Concern:
    return Concern(kind, message, file or None, int(line) or None, float(weight))


def require_sound_params(session: Session) -> None:
    """Refuses params under which the rules would quietly conclude nonsense, such as a rate given in percent."""
    params = {name: param.value for name, param in session.program.params.items()}
    if not 0 <= float(params["alpha"]) < 1:
        raise BadInput("the param alpha must be 0 or more, and below 1")
    for name in (*_SHARES, "resemblance_floor", "least_scored", "bundled_share"):
        if not 0 <= float(params[name]) <= 1:
            raise BadInput(f"the param {name} is a share, from 0 to 1")
    for name in (*_WEIGHTS, *_AMOUNTS):
        if float(params[name]) < 0:
            raise BadInput(f"the param {name} cannot be negative")
    for name in map(str, session.program.params["skip"].items or ()):
        if name not in _ACTIONS:
            raise BadInput(f"there is no action `{name}` to skip; there are {', '.join(_ACTIONS)}")


def by_first(session: Session, name: str) -> dict[str, Any]:
    """A relation as a dict from its first column to its second."""
    return {row[0]: row[1] for row in session.all_rows(name)}


def grouped(session: Session, name: str) -> dict[str, list[Any]]:
    """A relation as a dict from its first column to the rest of each row."""
    found = defaultdict(list)
    for row in session.all_rows(name):
        found[row[0]].append(row[1:])
    return dict(found)


def number(session: Session, name: str) -> float | None:
    """The value of a relation with one column and at most one row."""
    return next((float(row[0]) for row in session.all_rows(name)), None)
