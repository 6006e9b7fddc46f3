"""Reads every skill under some roots, and reads again only the folders in which files have changed."""

import copy
import gc
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from .contents import read_files
from .discovery import Inventory, Place
from .files import valid_unicode
from .identity import Plugins, Surroundings, assign_ids, qualified_name
from .ignoring import IgnoreRules, ignored_copies
from .model import ParsedLibrary, Problem, Skill
from .paths import folder_of, lineage
from .readers.markdown import MarkdownFile, read_contract_file, read_skill_file
from .rescanning import rescan


class Repository:
    """A parsed library that can be updated in part. `reading` is the result; the rest is what `updated` starts from."""

    def __init__(
        self, roots: Sequence[Path], inventory: Inventory, surroundings: Mapping[Path, Surroundings] | None = None
    ) -> None:
        self._surroundings = surroundings or {}
        self._order = {root: number for number, root in enumerate(dict.fromkeys(roots))}
        self._found, self._problems = replace(inventory.found, skills=[]), [*inventory.found.problems]
        self._settings = {file.real_path: inventory.contents.held(file.real_path) for file in inventory.settings}
        self._ignore_rules = {
            root: IgnoreRules.of({folder_of(file.path): self._settings[file.real_path] for file in files})
            for root in roots
            if (files := [file for file in inventory.found.ignore_files if file.root == root])
        }
        self._real_files: dict[tuple[Path, str], str] = {}
        with _gc_paused():
            self._plugins = Plugins(inventory, self._problems)
            self._skills = self._read(inventory)
            self.reading = self._assembled()

    def updated(self, changed: Collection[Path]) -> "Repository | None":
        """The repository after a change to these real paths, or None where only a whole walk can tell."""
        if not (rescanned := rescan(list(self._order), self._found, changed)):
            return None
        new = copy.copy(self)
        new._found = replace(self._found, listings=rescanned.found.listings)
        new._problems = [each for each in self._problems if not rescanned.covers(each.root, each.file)]
        new._problems += rescanned.found.problems
        new._skills = [each for each in self._skills if not rescanned.covers(each.root, each.path)]
        new._skills += new._read(Inventory(rescanned.found))
        new._skills.sort(key=lambda skill: (self._order[skill.root], skill.path))
        new.reading = new._assembled()
        return new

    def as_surroundings(self) -> Surroundings:
        """This library as a root below its own first one sees it."""
        return Surroundings(next(iter(self._order)), self.reading.skills, self._plugins)

    def _plugin_of(self, place: Place) -> str | None:
        around = self._surroundings.get(place.root)
        return (around and around.plugin_at(around.path_of(*place[:3]))) or self._plugins.of(place)

    def _read(self, inventory: Inventory) -> list[Skill]:
        """Parses an inventory's skills, with their qualified names for ids."""
        folders = inventory.found.skills
        read = partial(read_files, contents=inventory.contents, problems=self._problems)
        files = read(read_skill_file, (each.file for each in folders), report_mark=True)
        contracts = read(read_contract_file, (each.contract for each in folders if each.contract))
        skills = []
        for place, file, contract_file, aliases in folders:
            # A skill whose text cannot be read keeps its place, or every edge to it would be one more finding.
            text, content = files.get(file, ("", MarkdownFile()))
            contract = contracts[contract_file][1] if contract_file in contracts else None
            name, plugin = content.name or place.name, self._plugin_of(place)
            skill = Skill(
                id=qualified_name(plugin, name),
                name=name,
                root=place.root,
                path=place.path,
                file=file.path,
                plugin=plugin,
                description=content.description,
                fields=content.fields,
                edges=content.edges,
                contract=replace(contract, file=contract_file.path) if contract and contract_file else None,
                body=content.body_of(text),
                body_line=content.body_line,
                aliases=tuple(sorted(aliases)),
            )
            skills.append(skill)
            is_link = file.real_path.rpartition("/")[0] != place.real_path
            if is_link and (real := Path(file.real_path)).is_relative_to(real_root := place.root.resolve()):
                self._real_files[place.root, file.path] = valid_unicode(real.relative_to(real_root).as_posix())
        return skills

    def _assembled(self) -> ParsedLibrary:
        skills, problems = self._skills, [*self._problems]
        if left_out := ignored_copies(skills, self._ignore_rules):
            skills = [each for each in skills if not _lies_in(each.root, each.path, left_out)]
            problems = [each for each in problems if not _lies_in(each.root, each.file, left_out)]
        skills, shadowed = assign_ids(skills, problems, self._surroundings)
        problems.sort(key=lambda problem: (self._order[problem.root], problem.file, problem.line))
        found = self._found
        return ParsedLibrary(
            tuple(skills),
            _attribute(problems, skills, shadowed),
            tuple(shadowed),
            found.listings,
            found.links,
            self._settings,
            found.excluded,
            left_out,
            self._real_files,
        )


def _lies_in(root: Path, path: str, folders: Collection[tuple[Path, str]]) -> bool:
    return any((root, folder) in folders for folder in lineage(path))


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Pauses garbage collection: all that reading makes stays, and scanning it takes a sixth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _attribute(problems: list[Problem], skills: list[Skill], shadowed: list[Skill]) -> tuple[Problem, ...]:
    """Names on each problem the skill in whose folder it lies, unless that skill is shadowed."""
    if not problems:
        return ()
    owners: dict[tuple[Path, str], str | None] = {(skill.root, skill.path): None for skill in shadowed}
    owners.update(((skill.root, skill.path), skill.id) for skill in skills)

    def owner(problem: Problem) -> str | None:
        keys = ((problem.root, folder) for folder in lineage(problem.file))
        return next((owners[key] for key in keys if key in owners), None)

    return tuple(problem._replace(skill=owner(problem)) for problem in dict.fromkeys(problems))
