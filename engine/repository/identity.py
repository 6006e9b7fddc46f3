"""Gives each skill its id: twins within a root, shadowing across roots."""

from dataclasses import replace

from .files import valid_unicode
from .model import Problem, Skill


def qualified_name(plugin: str | None, name: str) -> str:
    return name if plugin is None or name.startswith(f"{plugin}:") else f"{plugin}:{name}"


def assign_ids(skills: list[Skill], problems: list[Problem]) -> tuple[list[Skill], list[Skill]]:
    """Gives final ids and sets the shadowed apart. Skills must come in root order, with qualified names for ids."""
    namesakes: dict[str, list[Skill]] = {}
    kept, shadowed = [], []
    for skill in skills:
        earlier = namesakes.setdefault(skill.id, [])
        if not earlier or earlier[0].root == skill.root:
            earlier.append(skill)
            kept.append(skill)
        else:
            shadowed.append(skill)
            winner = valid_unicode((earlier[0].root / earlier[0].file).as_posix())
            message = f"`{skill.id}` is not loaded from here, because {winner} has the same name in an earlier root"
            problems.append(Problem("shadowed", skill.root, skill.file, 1, message))
    taken = set(namesakes)
    return [skill if len(namesakes[skill.id]) == 1 else _as_twin(skill, taken) for skill in kept], shadowed


def _as_twin(skill: Skill, taken: set[str]) -> Skill:
    twin_id = f"{skill.id}@{skill.path}"
    # Another skill may be named exactly that.
    while twin_id in taken:
        twin_id += "~"
    taken.add(twin_id)
    return replace(skill, id=twin_id)
