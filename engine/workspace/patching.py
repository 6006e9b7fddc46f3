"""Takes a few changed files into an open library, at a cost that hardly grows with the library."""

import os
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ..repository import Skill, reread
from .workspace import Workspace

_MOST_FILES = 50
# Names that a walk of the library, or the rules, would take notice of.
_READ_NAME = re.compile(
    r"(skill\.md|contracts?\.ya?ml|pyvenv\.cfg|(plugin|marketplace)\.json|.*\.(skl|[ct]sv|toml))", re.IGNORECASE
)


def patch(workspace: Workspace, changed: Collection[Path]) -> bool:
    """False, with nothing changed, where only reading everything again will do."""
    if len(changed) > _MOST_FILES:
        return False
    with workspace.current():
        graph = workspace.graph
        skills: dict[str, Skill] = {}
        problems = list(workspace.reading.problems)
        for file in changed:
            root = next((root for root in graph.roots if file.is_relative_to(root.resolve())), None)
            path = file.relative_to(root.resolve()).as_posix() if root else ""
            if not root or not (owner := graph.owner_of(root, path)):
                return False
            if _READ_NAME.fullmatch(file.name):
                if not (found := reread(skills.get(owner.id, owner), path)):
                    return False
                skills[owner.id] = found[0]
                problems = [each for each in problems if (each.root, each.file) != (root, path)] + found[1]
            elif not _is_bundled_file(workspace, file, root, path):
                return False
        problems.sort(key=lambda each: (graph.roots.index(each.root), each.file, each.line))
        if not workspace.store.replace_skills(skills, problems):
            return False
        filed = tuple(graph.filed.values())
        workspace.take_in(
            replace(workspace.reading, skills=filed, problems=tuple(problems), digest=""), skills.values()
        )
    return True


def _is_bundled_file(workspace: Workspace, file: Path, root: Path, path: str) -> bool:
    """A plain file, or one that is gone and hid no skill and no problem. An editor's scratch file is one."""
    if os.path.lexists(file) and (file.is_symlink() or not file.is_file()):
        return False
    if file.name.startswith(".claude-plugin") or any(read.is_relative_to(file) for read in workspace.files.read):
        return False
    reading, below = workspace.reading, f"{path}/"
    known = [each.file for each in reading.problems if each.root == root]
    if not file.exists():
        known += [place for skill in (*reading.skills, *reading.shadowed) for place in (skill.path, *skill.aliases)]
    return not any(place == path or place.startswith(below) for place in known)
