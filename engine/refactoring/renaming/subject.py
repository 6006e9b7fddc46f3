"""Settles which skills a rename changes, and what they become: the one that was named, and its copies."""

import os
import posixpath
import unicodedata
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import yaml

from skilllog.dsl import BadInput

from ...files import is_inside, read_file
from ...graph import SkillGraph, original_of
from ...repository import Skill, assign_ids, qualified_name
from ..edits import Move, after_moves, is_text

_MAX_NAME_LENGTH = 64


@dataclass(frozen=True)
class Subject:
    """The skills that a rename changes.

    `skills` are by today's id, the named one last. `becomes` has every skill of the library as it will be.
    """

    skill: Skill
    skills: dict[str, Skill]
    moves: tuple[Move, ...]
    becomes: dict[str, Skill]

    @property
    def renamed(self) -> Skill:
        return self.becomes[self.skill.id]

    @cached_property
    def folders(self) -> tuple[str, str]:
        """The old and the new name of the skill's folder."""
        return posixpath.basename(self.skill.path), posixpath.basename(self.renamed.path)

    @cached_property
    def stale_words(self) -> set[str]:
        """The name and the folder's name, where they will no longer lead to the skill."""
        return {self.skill.name, self.folders[0]} - {self.renamed.name, self.folders[1]}


def subject_of(graph: SkillGraph, old: str, new: str) -> Subject:
    skill = _half_renamed(graph, old, new) or _named(graph, old, new)
    name = new.removeprefix(f"{skill.plugin}:") if skill.plugin else new
    _require_valid(name)
    if not _is_own(graph, skill):
        raise BadInput(f"{skill.path} is reached through a link; rename it in the library that holds its files")
    skills = {each.id: each for each in (*_copies(graph, skill, name), skill)}
    for each in skills.values():
        if not is_text(read_file(each.root / each.file)):
            raise BadInput(f"the name in {each.file} cannot be read; save the file as UTF-8 first")
    if skill.name != name:  # a skill that has the name already takes it from no other
        _require_free(graph, skill, name, skills)
    moving = skills.values() if _folder_follows(skill, old, name) else ()
    moves = tuple(free_move(each.root, each.path, name) for each in moving)
    later = (_as_it_will_be(each, skill, name if each.id in skills else None, moves) for each in graph.skills.values())
    return Subject(skill, skills, moves, dict(zip(graph.skills, assign_ids(list(later), [])[0], strict=True)))


def _named(graph: SkillGraph, old: str, new: str) -> Skill:
    try:
        return graph.find(old)
    except BadInput as fault:
        if graph.resolver.resolve(old) or not graph.resolver.resolve(new):
            raise
        raise BadInput(f"{fault}; there is a skill `{new}`, so if this rename was run before, it is complete") from None


def _half_renamed(graph: SkillGraph, old: str, new: str) -> Skill | None:
    """The skill that has the new name in its old folder. Its id has changed, so `old` may no longer lead to it."""
    written, _, path = old.partition("@")
    plugin = written.rpartition(":")[0]
    ending = f"/{path or _folder_in(written, whole=True)}"
    found = [
        each
        for each in graph.skills.values()
        if new in (each.name, qualified_name(each.plugin, each.name))
        and f"/{each.root.resolve().name}/{each.path}".endswith(ending)
        and plugin in ("", each.plugin)
    ]
    # While a copy alone has the new name, the original still answers to the old one.
    originals = [each for each in found if not graph.layout.copy_of(graph.layout.document_of(each))]
    return originals[0] if len(originals) == 1 and originals[0].name != _folder_in(old) else None


def _folder_in(written: str, *, whole: bool = False) -> str:
    """The folder that an id, a name or a path may stand for: its name, or with `whole` all the steps given."""
    path = written.rpartition(":")[2].replace("\\", "/").removesuffix("/SKILL.md").removeprefix("./").rstrip("/")
    return path if whole else posixpath.basename(path.rpartition("@")[2])


def _require_valid(name: str) -> None:
    if not all(map(_is_word, name.split("-"))) or name != name.lower() or len(name) > _MAX_NAME_LENGTH:
        raise BadInput(
            f"`{name}` is no name: write up to {_MAX_NAME_LENGTH} lower-case letters, digits and single hyphens"
        )
    if (node := yaml.compose(name)) and node.tag != yaml.resolver.Resolver.DEFAULT_SCALAR_TAG:
        raise BadInput(f"YAML reads `{name}` as {node.tag.rpartition(':')[2]} and not as text; choose another name")


def _require_free(graph: SkillGraph, skill: Skill, name: str, renamed: Container[str]) -> None:
    """Refuses a name that another part answers to. Each plugin's skills have names of their own."""
    for other in graph.skills.values():
        if other.id not in renamed and other.plugin == skill.plugin and name == other.name:
            raise BadInput(f"the name `{name}` is taken by {other.path}")
    for part in graph.layout.named(name):
        is_apart = part.plugin and skill.plugin and part.plugin != skill.plugin
        if part.kind != "skill" and not is_apart:
            raise BadInput(f"the name `{name}` is taken by the {part.kind} in {part.file}")


def _is_word(word: str) -> bool:
    """Whether it is all letters and digits, of any script, or marks that combine with them, as Hindi's vowels do."""
    return word[:1].isalnum() and all(each.isalnum() or unicodedata.category(each)[0] == "M" for each in word)


def _is_own(graph: SkillGraph, skill: Skill) -> bool:
    is_linked = (skill.root / skill.path).resolve() != skill.root.resolve() / skill.path
    return is_inside(skill.root / skill.file, graph.roots) and not is_linked


def _copies(graph: SkillGraph, skill: Skill, name: str) -> Iterator[Skill]:
    """The skill's mirrors, translations and links. A generated copy is left to what generates it."""
    layout, folder = graph.layout, posixpath.basename(skill.path)
    for each in graph.skills.values():
        if each is skill or each.root != skill.root or posixpath.basename(each.path) != folder:
            continue
        copy = layout.copy_of(layout.document_of(each))
        is_copy = copy and copy.why != "generated" and original_of(layout, each.id) == skill.id
        # A rename that was cut short has changed this one's text, so that it no longer looks like a copy.
        is_begun = not copy and each.name == name != folder and each.plugin != skill.plugin
        if (is_copy or is_begun) and _is_own(graph, each):
            yield each


def _folder_follows(skill: Skill, old: str, name: str) -> bool:
    """Whether the folder is renamed too. One that is unlike the name on purpose stays, unless the user named it."""
    last = posixpath.basename(skill.path)
    if last != name and skill.path != "." and last in (skill.name, _folder_in(old)):
        return True
    if name == skill.name:
        raise BadInput(f"{skill.path} is named `{name}` already")
    if not any(field.key == "name" and field.value for field in skill.fields):
        raise BadInput(f"{skill.file} has no `name`, and its folder is the library's root; add a `name` first")
    return False


def free_move(root: Path, path: str, name: str) -> Move:
    """The move that gives a folder or a link another name, which nothing beside it may have."""
    move = Move(root, path, posixpath.join(posixpath.dirname(path), name))
    # Where letter case is ignored, the folder is in its own way.
    if os.path.lexists(target := root / move.target) and not os.path.samestat(target.lstat(), (root / path).lstat()):
        raise BadInput(f"{move.target} exists already")
    return move


def _as_it_will_be(skill: Skill, named: Skill, name: str | None, moves: tuple[Move, ...]) -> Skill:
    """A skill after the rename.

    Skills inside a folder move with it, and a translation that has a name of its own keeps it.
    """
    path = after_moves(skill.root, skill.path, moves)
    name = name if name and skill.name in (named.name, posixpath.basename(named.path)) else skill.name
    return replace(skill, id=qualified_name(skill.plugin, name), name=name, path=path)
