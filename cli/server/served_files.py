"""The files of a skill that may be handed to a client. None lies outside the skill's folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from skilllog.engine.repository import NOT_BUNDLED, Skill, list_folder
from skilllog.engine.workspace import Session

SKILL_FILE = "SKILL.md"

# Hidden files hold secrets as often as not. The rest cannot be spelt in a URI that clients accept.
_UNSERVED_NAME = re.compile(r"^\.|[\\\x00-\x1f\ud800-\udfff]")
# The skills whose instructions are in the log, so that their folders say something else.
_REWRITING = ("repair", "add_adapter")


def served_files(session: Session, skill: Skill) -> dict[str, Path]:
    """Each file's real path, by its path from the skill's folder. A nested skill's files are among them."""
    if any(id_ == skill.id and entry.action in _REWRITING for id_, entry in session.graph.amended.in_effect):
        return {}
    folder = Path(os.path.realpath(skill.root / skill.path))
    prefix, own_file = "" if skill.path == "." else f"{skill.path}/", skill.file.rpartition("/")[2]
    store = session.options.store and os.path.realpath(Path(session.options.store).expanduser())

    def is_served(path: str) -> bool:
        is_hidden = any(name in NOT_BUNDLED or _UNSERVED_NAME.search(name) for name in path.split("/"))
        if is_hidden or session.config.excludes(prefix + path, skill.root):
            return False
        return not session.graph.layout.withheld(skill.root / skill.path / path)

    def walk() -> Iterator[tuple[str, Path]]:
        waiting = [""]
        for inner in waiting:
            for name, is_folder in list_folder(f"{folder}/{inner}").items():
                if not is_served(path := inner + name):
                    continue
                if is_folder:
                    waiting.append(f"{path}/")
                else:
                    yield path, Path(os.path.realpath(folder / path))

    return {
        SKILL_FILE if path == own_file else path: real
        for path, real in walk()
        if real.is_relative_to(folder) and is_served(real.relative_to(folder).as_posix())
        if os.path.isfile(real) and not (store and str(real).startswith(store))  # noqa: PTH113 - never raises
    }
