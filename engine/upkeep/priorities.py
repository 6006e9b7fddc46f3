"""Gathers what the rules conclude should be mended first."""

from ..workspace import Session
from .model import Concern, Priority
from .tables import by_first, grouped, rows


def priorities(session: Session) -> list[Priority]:
    # Checked before the rules start, so that it may fork and is not charged to a rule's time limit.
    session.finding_input.rows()
    concerns, reliance, kinds = (
        grouped(session, "concern"),
        grouped(session, "reliance"),
        by_first(session, "part"),
    )
    found = []
    for part, value in rows(session, "priority"):
        own = [_concern(*row) for row in concerns.get(part, ()) if row[-1] > 0]
        own.sort(key=lambda each: (-each.weight, each.path or "", each.line or 0, each.message))
        dependents, uses = reliance.get(part, [(0, 0)])[0]
        found.append(Priority(part, kinds.get(part), float(value), int(dependents), int(uses), tuple(own)))
    # Rounded, since back ends add in different orders.
    return sorted(found, key=lambda each: (-round(each.priority, 9), each.id))


def _concern(kind: str, message: str, file: str, line: float, weight: float) -> Concern:
    return Concern(kind, message, file or None, int(line) or None, float(weight))
