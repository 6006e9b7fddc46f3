"""A whole library beyond its skills: each root's documents, parts and copies, read when they are first needed."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from ..files.forking import Item, Result, map_forked
from .component_reader import read_components
from .components import Components
from .contents import Contents
from .folders import ListingCache
from .model import Document, ParsedLibrary, Part, Problem, Skill
from .originals import Copy, find_copies
from .paths import folder_of
from .roles import SET_ASIDE, precedence
from .tree import FileTree


class Layout:
    """The documents, parts and copies of all roots.

    `file_id` names a root's file as rules see it. `folders` and `contents` record all that was looked at.
    """

    def __init__(
        self,
        roots: Sequence[Path],
        skills: Collection[Skill],
        reading: ParsedLibrary,
        file_id: Callable[[Path, str], str],
    ) -> None:
        self.roots, self.skills, self.file_id, self._reading = roots, skills, file_id, reading
        self.folders, self.contents = ListingCache(reading.listings), Contents(reading.settings)

    def document_of(self, skill: Skill) -> Document:
        real_file = self._reading.real_files.get((skill.root, skill.file))
        folder = folder_of(real_file) if real_file else skill.path
        said = skill.name, skill.plugin, skill.description, skill.fields, skill.body, skill.body_line
        return Document(skill.id, "skill", skill.root, skill.file, folder, skill.id, skill.path, *said)

    @cached_property
    def trees(self) -> dict[Path, FileTree]:
        return {root: FileTree(root, self._reading, self.folders, self.contents) for root in self.roots}

    @cached_property
    def components(self) -> dict[Path, Components]:
        found = {}
        for root, tree in self.trees.items():
            skills = [(skill, self.document_of(skill)) for skill in self.skills if skill.root == root]
            found[root] = read_components(tree, skills, partial(self.file_id, root))
            tree.ignore_rules  # noqa: B018 - what a forked process reads later is not recorded
        self.contents.release()
        return found

    @cached_property
    def copies(self) -> dict[Path, dict[str, Copy]]:
        return {root: find_copies(each) for root, each in self.components.items()}

    @cached_property
    def documents(self) -> dict[str, Document]:
        """The documents in the roots, by id."""
        return {document.id: document for each in self.components.values() for _, document in each.own()}

    @cached_property
    def parts(self) -> dict[str, Part]:
        """The parts in the roots, by id."""
        parts = (part for each in reversed(self.components.values()) for part in each.parts.values())
        return {part.id: part for part in parts if not part.file.startswith("../")}

    def outer_parts(self) -> Iterator[Part]:
        """The parts of the repository around the roots, less fixtures and translations."""
        for each in self.components.values():
            outer = (part for part in each.parts.values() if part.file.startswith("../"))
            yield from (part for part in outer if precedence(each.tree.from_top(part.file)) < SET_ASIDE)

    @cached_property
    def originals(self) -> list[Skill]:
        """The skills that are no copies."""
        return [skill for skill in self.skills if not self.copy_of(self.documents[skill.id])]

    @property
    def problems(self) -> Iterator[Problem]:
        return (problem for each in self.components.values() for problem in each.problems)

    def map_forked(self, work: Callable[[Item], Result], shares: Sequence[Item]) -> list[Result]:
        """Maps work over several processes, and records what each looked at, since a cached report depends on it."""
        done = map_forked(lambda share: (work(share), self.folders.listed, self.contents.seen), shares)
        for _, listed, seen in done[1:]:
            self.folders.take(listed)
            self.contents.seen = seen | self.contents.seen
        return [result for result, _, _ in done]

    def named(self, name: str) -> list[Part]:
        return [part for each in self.components.values() for part in each.named(name)]

    def withheld(self, path: str | Path) -> str | None:
        """Why a file or folder on disk may not be read out, as in "git ignores it", or None where it may."""
        place = Path(path).absolute()
        for root, tree in self.trees.items():
            for home in (root.absolute(), root.resolve()):
                if place.is_relative_to(home):
                    return tree.withheld(tree.from_top(place.relative_to(home).as_posix()), is_folder=place.is_dir())
        tree = next((each for each in self.trees.values() if place.is_relative_to(each.top)), self.trees[self.roots[0]])
        return tree.withheld(Path(os.path.relpath(place, tree.top)).as_posix(), is_folder=place.is_dir())

    def text_of(self, root: Path, path: str) -> str | None:
        """Any file's text. None where it is not text, or is withheld."""
        tree = self.trees[root]
        with suppress(OSError):
            return tree.text(tree.from_top(path))
        return None

    def copy_of(self, document: Document) -> Copy | None:
        return self.copies[document.root].get(self.trees[document.root].from_top(document.file))
