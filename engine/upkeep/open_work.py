"""What the rules call for, and the library has no material for."""

from ..workspace import Session
from .actions import Actions
from .model import OpenWork
from .tables import by_first, rows


def open_work(session: Session) -> list[OpenWork]:
    actions, needs, found = Actions(session), by_first(session, "still_needed"), []
    kept, refused = {skill for (skill,) in rows(session, "keep")}, by_first(session, "repair")
    for (skill,) in rows(session, "wants_repair"):
        if skill not in refused:
            why = "`keep` leaves it to its author" if skill in kept else "no sibling or earlier version can replace it"
            stays = f"; it stays, since {needs[skill]}" if skill in needs else ""
            found.append(OpenWork("repair", (skill,), f"{actions.record_of(skill)}, and {why}{stays}"))
    obsolete = by_first(session, "obsolete")
    for (skill,) in rows(session, "wants_retirement"):
        found.append(OpenWork("retire", (skill,), f"{obsolete.get(skill, 'it should go')}, but {needs[skill]}"))
    for skill, risk in sorted(rows(session, "wants_validator"), key=lambda row: -row[1]):
        reason = f"its risk is {risk:.2f}, nothing checks its result, and the library has no validator for it"
        found.append(OpenWork("add_validator", (skill,), reason))
    for type_, have, want, producer in rows(session, "wants_adapter"):
        reason = f"{type_} is given as {have} and taken as {want}, and no skill converts between those formats"
        found.append(OpenWork("add_adapter", (producer,), reason))
    return found
