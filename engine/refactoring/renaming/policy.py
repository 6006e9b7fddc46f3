"""Asks the rules which files a rename spares, and which wordings it trusts."""

from collections.abc import Collection, Iterable, Mapping

from skilllog.dsl import Row

from ...datalog import Change
from ...workspace import Session
from ..front_matter import is_marked_generated


def spared_files(session: Session, files: Mapping[str, bytes]) -> dict[str, str]:
    """The reason for each file that stays as it is."""
    marked = [(file,) for file, data in files.items() if is_marked_generated(data)]
    rows = _rows(session, "spared_by_rename", holds_old_name=[(file,) for file in files], marked_generated=marked)
    return {str(file): str(reason) for file, reason in sorted(rows, reverse=True)}


def trusted_cues(session: Session, wordings: Iterable[frozenset[str]]) -> set[frozenset[str]]:
    """The sets of cues with which a name changes."""
    keyed = {" ".join(sorted(cues)): cues for cues in wordings}
    rows = _rows(session, "follows_rename", rename_cue=[(key, cue) for key in keyed for cue in keyed[key]])
    return {keyed[str(key)] for (key,) in rows if key in keyed}


def _rows(session: Session, wanted: str, **given: Iterable[Row]) -> Collection[Row]:
    bundled = session.program.bundled
    changes = {bundled(name).id: Change(dict.fromkeys(rows, "the rename")) for name, rows in given.items()}
    return session.ask(lambda answers: list(answers.rows(bundled(wanted))), assuming=changes)
