"""Finds the paths that two skills spell nearly alike. It takes no reading, so a check reads only those few skills."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations, product
from typing import NamedTuple

from ..repository.model import Skill
from ..repository.path_patterns import fit_of, is_data_file, type_and_format
from .scanner import ReferenceScanner
from .scanning import Mention

# A name that stands in more folders than this is one that each folder has.
_MAX_SPELLINGS = 3
_SEPARATOR_OR_PLURAL = re.compile(r"[-_ ]|s\b")


class _Path(NamedTuple):
    """`name` is the file's name with no extension, in a form that its other spellings share."""

    written: str
    type: str
    format: str
    folder: str
    name: str


_Paths = dict[_Path, list[Mention]]


def similar_paths(scanner: ReferenceScanner) -> Iterator[tuple[str, str, str, str, str]]:
    """A skill and its path, another skill and a path like it, and what ties the two: a "sentence" or a "folder".

    Neither skill names the other's path. A sentence has the path and the other skill's name. A folder is the first of
    both paths, in one plugin.
    """
    skills = {each.id: each for each in scanner.layout.skills}
    paths = {id_: _paths_of(scanner, each) for id_, each in skills.items()}
    for tie, pairs in ("sentence", _by_sentence(scanner, skills, paths)), ("folder", _by_folder(skills, paths)):
        for skill, path, other, theirs in pairs:
            is_known = _has(paths[other], path) or _has(paths[skill], theirs)
            if not is_known and not _is_named_elsewhere(scanner, skills[other], path, theirs):
                yield skill, path.written, other, theirs.written, tie


def _paths_of(scanner: ReferenceScanner, skill: Skill) -> _Paths:
    """The documents and data files that a skill's own file names, and that are not in the repository."""
    found: _Paths = defaultdict(list)
    present = {each.written for each in scanner.of(skill).files}
    for scan in scanner.scans(skill):
        for hit in scan.hits:
            if hit[2] == "path" and hit[1] not in present and is_data_file(hit[1]):
                type_, format_ = type_and_format(hit[1])
                folder, _, name = type_.rpartition("/")
                path = _Path(hit[1], type_, format_, folder, _SEPARATOR_OR_PLURAL.sub("", name.lower()))
                found[path].append(Mention(scan, hit))
    return found


def _by_sentence(
    scanner: ReferenceScanner, skills: dict[str, Skill], paths: dict[str, _Paths]
) -> Iterator[tuple[str, _Path, str, _Path]]:
    for skill, own in paths.items():
        named = defaultdict(list)
        for each in scanner.of(skills[skill]).skills if own else ():
            named[each.line].append(each)
        for path, mentions in own.items() if named else ():
            for line in (named[each.line] for each in mentions):
                if len({each.target for each in line}) == 1 and any(path.written in each.sentence for each in line):
                    alike = [each for each in paths.get(line[0].target, ()) if _is_like(path, each)]
                    if not any(_has(own, each) for each in alike):
                        yield from ((skill, path, line[0].target, theirs) for theirs in alike)


def _by_folder(skills: dict[str, Skill], paths: dict[str, _Paths]) -> Iterator[tuple[str, _Path, str, _Path]]:
    spellings: dict[object, dict[object, list[tuple[str, _Path]]]] = defaultdict(lambda: defaultdict(list))
    for skill, own in paths.items():
        for path in (each for each in own if each.folder and "*" not in each.name):
            key = skills[skill].plugin, path.folder.partition("/")[0], path.name
            spellings[key][path.type, path.format].append((skill, path))
    for alike in (each.values() for each in spellings.values() if len(each) <= _MAX_SPELLINGS):
        for first, second in permutations(alike, 2):
            yield from ((*one, *other) for one, other in product(first, second))


def _is_like(path: _Path, other: _Path) -> bool:
    """They have one name, or else one folder and one format."""
    if path.type == other.type or "*" in path.name + other.name:
        return path.type == other.type
    return path.name == other.name or (bool(path.folder) and (path.folder, path.format) == (other.folder, other.format))


def _has(paths: _Paths, path: _Path) -> bool:
    return any(each.format == path.format and fit_of(each.type, path.type) for each in paths)


def _is_named_elsewhere(scanner: ReferenceScanner, skill: Skill, path: _Path, theirs: _Path) -> bool:
    """Whether a skill has a path's name in its code or in a file that it bundles, since a script may write it."""
    tree, name = scanner.layout.trees[skill.root], path.written.rpartition("/")[2]
    if name not in theirs.written and name in skill.body:
        return True
    folder, own = f"{tree.from_top(skill.path)}/", tree.from_top(skill.file)
    files = (tree.from_root(each) for each in tree.files if each.startswith(folder) and each != own)
    return any(name in (scanner.layout.text_of(skill.root, each) or "") for each in files)
