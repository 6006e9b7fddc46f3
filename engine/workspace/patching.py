"""Takes a few changed files into an open library, without reading the others again."""

import re
from collections.abc import Collection
from pathlib import Path

from .session import Session

_MOST_FILES = 200
# Names that the rules, the config or the plugins come from.
_CONFIGURATION_NAME = re.compile(
    r"\.claude-plugin.*|\.gitignore|(plugin|marketplace)\.json|.*\.(skl|[ct]sv|toml)", re.IGNORECASE
)


def patch(session: Session, changed: Collection[Path]) -> Session | None:
    """The session after the change, which is another where skills came or went. None where all must be read again."""
    if len(changed) > _MOST_FILES or "parsed" not in vars(session) or any(_is_config(session, e) for e in changed):
        return None
    with session.current():
        if not (parsed := session.parsed.updated(changed)):
            return None
        if not session.store.replace_skills(parsed.reading):
            return session.with_files(parsed)
        session.use_files(parsed)
    return session


def _is_config(session: Session, path: Path) -> bool:
    read = session.files.read
    return bool(_CONFIGURATION_NAME.fullmatch(path.name)) or any(
        each.is_relative_to(path) or path.is_relative_to(each) for each in read
    )
