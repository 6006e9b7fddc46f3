"""Turns the files that a skill is confirmed to read and write into the inputs and outputs of its contract."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from skilllog.dsl import BadInput

from ..files import YamlEditError, as_saved, edit_yaml, is_inside, load_yaml, read_file
from ..repository import CONTRACT_NAME, Skill
from ..workspace import Session
from .edits import FileChange, as_read, changed_file

_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class AdoptedFile:
    """A path to state under `side`, "inputs" or "outputs". For one that is not stated, `message` says why."""

    skill: str
    side: str
    path: str
    optional: bool = False
    message: str | None = None

    def __str__(self) -> str:
        return f"{self.skill} {'reads' if self.side == 'inputs' else 'writes'} {self.path}"


@dataclass(frozen=True)
class FileAdoption:
    """The paths to state in contracts. The `displaced` stop counting, since their side is then stated without them."""

    adopted: tuple[AdoptedFile, ...] = ()
    refused: tuple[AdoptedFile, ...] = ()
    displaced: tuple[AdoptedFile, ...] = ()


def plan_files(
    session: Session, skills: Collection[str], named: Collection[tuple[str, str]]
) -> tuple[list[FileChange], FileAdoption]:
    """States the `named` paths of skills or, with none, the confirmed ones of `skills`, or of every skill."""
    rows = sorted(session.all_rows("adoptable_file"))
    for skill, written in set(named) - {(row[0], row[2]) for row in rows}:
        raise BadInput(f"{skill} is not read to take or give `{written}`; `skilllog show {skill}` lists its files")
    chosen, others = defaultdict[str, list[AdoptedFile]](list), set[AdoptedFile]()
    for skill, side, written, path, need, grade in rows:
        each = AdoptedFile(skill, side, path, need == "optional")
        is_chosen = (skill, written) in named if named else grade == "confirmed" and (not skills or skill in skills)
        if not is_chosen:
            others.add(each)
        elif each not in chosen[each.skill]:
            chosen[each.skill].append(each)
    changes, adopted, refused = [], list[AdoptedFile](), list[AdoptedFile]()
    for id_, files in chosen.items():
        try:
            changes.append(_contract_change(session, session.graph.skills[id_], files))
            adopted += files
        except YamlEditError as fault:
            refused += (replace(each, message=f"its {CONTRACT_NAME} cannot take it: {fault}") for each in files)
    stated = {(each.skill, each.side) for each in adopted}
    displaced = sorted((each for each in others - {*adopted} if (each.skill, each.side) in stated), key=str)
    return changes, FileAdoption(tuple(adopted), tuple(refused), tuple(displaced))


def _contract_change(session: Session, skill: Skill, files: Collection[AdoptedFile]) -> FileChange:
    path = skill.contract_file
    if skill.id not in session.graph.on_disk or skill.contract != session.graph.on_disk[skill.id].contract:
        raise YamlEditError("the log has changed the skill, and its files do not show that yet")
    if not is_inside(skill.root / path, session.graph.roots):
        raise YamlEditError("it is reached through a link that leaves the library")
    before = read_file(skill.root / path) if (skill.root / path).exists() else None
    tree = session.graph.layout.trees[skill.root]
    if before is not None and (reason := tree.withheld(tree.from_top(path))):
        raise YamlEditError(f"it is not read, because {reason}")
    text = as_read(before or b"")
    wanted = load_yaml(text)
    for side in sorted({each.side for each in files}):
        if any(str(key).lower() == side for key in wanted):
            raise YamlEditError(f"it has `{side}` already, with a fault")
        wanted[side] = dict(_slots(each for each in files if each.side == side))
    return changed_file(skill.root, path, before, as_saved(edit_yaml(text, wanted), before or b""))


def _slots(files: Iterable[AdoptedFile]) -> Iterator[tuple[str, Any]]:
    """Each is named for the last word-bearing step of its path, with a number where that is taken."""
    taken = Counter[str]()
    for each in files:
        steps = (_WORD.findall(step.lower()) for step in reversed(each.path.rpartition(".")[0].split("/")))
        name = "_".join(next(filter(None, steps), ["file"]))
        taken[name] += 1
        slot = name if taken[name] == 1 else f"{name}_{taken[name]}"
        yield slot, {"type": each.path, "optional": True} if each.optional else each.path
