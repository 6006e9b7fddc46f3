"""Gathers what the rules conclude should be mended first."""

from ..workspace import Workspace
from .model import Concern, Priority
from .tables import by_first, grouped, rows


def priorities(workspace: Workspace) -> list[Priority]:
    # Checked before the rules start, so that it may fork and is not charged to a rule's time limit.
    workspace.finding_input.rows()
    concerns, reliance, kinds = (
        grouped(workspace, "concern"),
        grouped(workspace, "reliance"),
        by_first(workspace, "part"),
    )
    found = []
    for part, value in rows(workspace, "priority"):
        own = [_concern(*row) for row in concerns.get(part, ()) if row[-1] > 0]
        own.sort(key=lambda each: (-each.weight, each.path or "", each.line or 0, each.message))
        dependents, uses = reliance.get(part, [(0, 0)])[0]
        found.append(Priority(part, kinds.get(part), float(value), int(dependents), int(uses), tuple(own)))
    # Rounded, since back ends add in different orders.
    return sorted(found, key=lambda each: (-round(each.priority, 9), each.id))


def _concern(kind: str, message: str, file: str, line: float, weight: float) -> Concern:
    return Concern(kind, message, file or None, int(line) or None, float(weight))
