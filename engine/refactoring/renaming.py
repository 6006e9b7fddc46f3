"""Plans a skill's new name: its front matter, its folder, the links to that, and every reference."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import yaml

from skilllog.dsl import BadInput

from ..graph import SkillGraph
from ..repository import SKIPPED_FOLDERS, Skill, assign_ids, lineage, qualified_name
from .edits import Edit, FileChange, Move, Rewrite, changed_file, edited, is_inside, is_utf8, read_file, split_lines
from .front_matter import name_pattern, read_back, value_edits
from .references import ReferenceRewriter

_LONGEST_NAME = 64
_LARGEST_FILE_SEARCHED = 2**20
_MANIFESTS = (".claude-plugin/marketplace.json", ".claude-plugin/plugin.json")

# A root, a path in it, and a line.
_Place = tuple[Path, str, int]


def plan_rename(graph: SkillGraph, old: str, new: str) -> tuple[Skill, Skill, Rewrite]:
    """Plans a rename, and writes nothing. Gives the skill, what it will be, and the changes."""
    skill = graph.find(old)
    name = new.removeprefix(f"{skill.plugin}:") if skill.plugin else new
    _require_valid(name)
    path = _new_path(graph, skill, old, name)
    becomes = _after_renaming(graph, skill, name, path)
    changed = {id_: each for id_, each in becomes.items() if each != graph.skills[id_]}
    rewriter = ReferenceRewriter(graph.resolver, changed, becomes.values())
    files, places = _RenamePlanner(graph, skill, becomes[skill.id], rewriter).changes()
    move = Move(skill.root, skill.path, path) if path != skill.path else None
    links = tuple(_links_through(graph, move)) if move else ()
    now, later = (tuple(_shown(graph, each, moved) for each in places) for moved in (None, move))
    return skill, becomes[skill.id], Rewrite(tuple(files), move, links, now, _leftovers_once_moved=later)


def _shown(graph: SkillGraph, place: _Place, move: Move | None) -> str:
    root, path, line = place
    path = move.applied_to(root, path) if move else path
    return f"{path if root == graph.roots[0] else (root / path).as_posix()}:{line}"


def _require_valid(name: str) -> None:
    if not all(map(_is_word, name.split("-"))) or name != name.lower() or len(name) > _LONGEST_NAME:
        raise BadInput(
            f"`{name}` is no name: write up to {_LONGEST_NAME} lower-case letters, digits and single hyphens"
        )
    if (node := yaml.compose(name)) and node.tag != yaml.resolver.Resolver.DEFAULT_SCALAR_TAG:
        raise BadInput(f"YAML reads `{name}` as {node.tag.rpartition(':')[2]} and not as text; choose another name")


def _is_word(word: str) -> bool:
    """Letters and digits of any script, and the marks that combine with them, as Hindi's and Thai's vowels do."""
    return word[:1].isalnum() and all(each.isalnum() or unicodedata.category(each)[0] == "M" for each in word)


def _new_path(graph: SkillGraph, skill: Skill, old: str, name: str) -> str:
    folder = skill.root / skill.path
    if not is_inside(skill.root / skill.file, graph.roots) or folder.resolve() != skill.root.resolve() / skill.path:
        raise BadInput(f"{skill.path} is reached through a link; rename it in the library that holds its files")
    if not _is_text(read_file(skill.root / skill.file)):
        raise BadInput(f"the name in {skill.file} cannot be read; save the file as UTF-8 first")
    for other in graph.skills.values():
        if other is not skill and qualified_name(other.plugin, other.name) == qualified_name(skill.plugin, name):
            raise BadInput(f"the name `{name}` is taken by {other.path}")
    parent, last = posixpath.split(skill.path)
    # A folder that is unlike the name on purpose stays, unless it is what the user named.
    if last == name or skill.path == "." or last not in (skill.name, posixpath.basename(old.rstrip("/"))):
        if name == skill.name:
            raise BadInput(f"{skill.path} is named `{name}` already")
        if not any(field.key == "name" and field.value for field in skill.fields):
            raise BadInput(f"{skill.file} has no `name`, and its folder is the library's root; add a `name` first")
        return skill.path
    target = folder.with_name(name)
    # Where letter case is ignored, the folder is in its own way.
    if os.path.lexists(target) and (target.is_symlink() or not target.samefile(folder)):
        raise BadInput(f"{posixpath.join(parent, name)} exists already")
    return posixpath.join(parent, name)


def _after_renaming(graph: SkillGraph, skill: Skill, name: str, path: str) -> dict[str, Skill]:
    """Every skill as it will be, since those inside the folder move too, and a namesake's id changes."""
    later, move = [], Move(skill.root, skill.path, path)
    for each in graph.skills.values():
        own_name = name if each is skill else each.name
        own_path = move.applied_to(each.root, each.path)
        later.append(replace(each, id=qualified_name(each.plugin, own_name), name=own_name, path=own_path))
    return dict(zip(graph.skills, assign_ids(later, [])[0], strict=True))


class _RenamePlanner:
    def __init__(self, graph: SkillGraph, old: Skill, new: Skill, rewriter: ReferenceRewriter) -> None:
        self._graph, self._old, self._new, self._rewriter = graph, old, new, rewriter
        self._folders = posixpath.basename(old.path), posixpath.basename(new.path)
        stale = {old.name, self._folders[0]} - {new.name, self._folders[1]}
        # `PDF` is seldom the skill `pdf`, but `PDF-Tools` is `pdf-tools`.
        self._stale = [name_pattern(each, re.IGNORECASE if "-" in each else re.NOFLAG) for each in stale]
        # A reference to another skill must change too, if the new name would capture it.
        self._search_terms = [each.encode().lower() for each in {*stale, new.name}]
        self._by_file = {(each.root, each.file): each for each in graph.skills.values()}
        self._by_contract = {(each.root, each.contract.file): each for each in graph.skills.values() if each.contract}

    def changes(self) -> tuple[list[FileChange], list[_Place]]:
        changes, leftovers = [], []
        for root, path in self._files():
            before = read_file(root / path)
            if not any(map(before.lower().__contains__, self._search_terms)):
                continue
            after = self._rewritten(root, path, before) if is_inside(root / path, self._graph.roots) else before
            if after != before:
                changes.append(changed_file(root, path, before, after))
            for number, line in enumerate(split_lines(after), 1):
                if any(pattern.search(line) for pattern in self._stale):
                    leftovers.append((root, path, number))
        # Until its own file changes the skill answers to its old name, so a rename that was cut short can be repeated.
        changes.sort(key=lambda change: (change.root, change.path) == (self._old.root, self._old.file))
        return changes, leftovers

    def _files(self) -> Iterator[tuple[Path, str]]:
        known = [*self._by_file, *self._by_contract]
        others = ((root, path) for root in self._graph.roots for path in _text_files(root))
        seen = set()
        for root, path in (*known, *others):
            real = os.path.realpath(root / path)
            if real not in seen and os.access(real, os.R_OK):
                seen.add(real)
                yield root, path

    def _rewritten(self, root: Path, path: str, data: bytes) -> bytes:
        if not _is_text(data):
            return data
        if skill := self._by_file.get((root, path)):
            return self._own_file(data) if skill is self._old else self._rewriter.skill_file(skill, data)
        if skill := self._by_contract.get((root, path)):
            return self._rewriter.contract_file(skill, data)
        if root == self._old.root and path.lower().endswith(".md"):
            return self._rewriter.markdown_file(self._old, path, data)
        if root == self._old.root and path.endswith(_MANIFESTS):
            return edited(data, self._manifest_edits(path, split_lines(data)), path)
        return data

    def _own_file(self, data: bytes) -> bytes:
        old, name = self._old, self._new.name
        field = next((field for field in old.fields if field.key == "name" and field.value), None)
        if field is None or old.name == name:
            return self._rewriter.skill_file(old, data)
        edits = value_edits(split_lines(data), field.line, old.body_line - 1, field.value, name)
        after = self._rewriter.skill_file(old, data, edits)
        if read_back(after).name != name:
            raise BadInput(
                f"the name in {old.file} is written in a way that cannot be changed safely; put it on one line"
            )
        return after

    def _manifest_edits(self, path: str, lines: list[str]) -> Iterator[Edit]:
        """Renames the folder in a marketplace or plugin manifest, which lists skills by their folders."""
        if (posixpath.dirname(posixpath.dirname(path)) or ".") not in lineage(self._old.path):
            return
        old, new = self._folders
        pattern = re.compile(rf'"\./((?:[^"]*/)?){re.escape(old)}[/"]')
        for number, line in enumerate(lines, 1):
            for match in pattern.finditer(line):
                if f"/{self._old.path}".endswith(f"/{match[1]}{old}"):
                    yield Edit(number, match.end(1), old, new)


def _is_text(data: bytes) -> bool:
    return b"\0" not in data and is_utf8(data)


def _walk(root: Path) -> Iterator[Path]:
    for folder, folders, files in os.walk(root):
        is_environment = "pyvenv.cfg" in files
        folders[:] = sorted(
            each for each in folders if each not in (*SKIPPED_FOLDERS, ".skilllog") and not is_environment
        )
        yield from (Path(folder, name) for name in (*sorted(files), *folders))


def _text_files(root: Path) -> Iterator[str]:
    for file in _walk(root):
        if not file.is_symlink() and file.is_file() and 0 < file.stat().st_size <= _LARGEST_FILE_SEARCHED:
            yield file.relative_to(root).as_posix()


def _links_through(graph: SkillGraph, move: Move) -> Iterator[Move]:
    """The symbolic links whose targets name the folder."""
    folder, seen = (move.root / move.path).resolve(), set()
    for root in graph.roots:
        for link in filter(Path.is_symlink, _walk(root)):
            steps, place = link.readlink().parts, link.parent.resolve() / link.name
            for number, step in enumerate(steps):
                above = link.parent.joinpath(*steps[:number])
                if step == folder.name and os.path.realpath(above) == str(folder.parent) and place not in seen:
                    seen.add(place)
                    target = Path(*steps[:number], posixpath.basename(move.target), *steps[number + 1 :])
                    yield Move(root, link.relative_to(root).as_posix(), target.as_posix())
