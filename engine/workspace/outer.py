"""The library that a run from a folder above the roots sees, and what it calls the roots' skills and files."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from skilllog.dsl import BadInput

from .. import repository
from ..files.cache import Cache, code_version, content_key
from .config import path_from
from .home import Home

if TYPE_CHECKING:
    from ..graph import SkillGraph
    from ..repository import Skill
    from .session import Session

_CACHE_BYTES = 32 * 2**20


class OuterLibrary:
    """The library of `folder`, which holds that of `inner`. A skill is in both where its real folder is the same."""

    def __init__(self, folder: Path, inner: Session) -> None:
        self.folder, self._inner = folder, inner
        self._real_roots = {root: root.resolve() for root in inner.options.roots}
        self._root = self._real_roots[inner.options.roots[0]]
        self._digest_when_read: str | None = None

    @cached_property
    def session(self) -> Session:
        self._digest_when_read = self.digest()
        return self.open()

    def open(self) -> Session:
        """What a run from the folder opens. A root that lies outside the folder is one of its roots too."""
        inner = self._inner
        others = (root for root, real in self._real_roots.items() if not real.is_relative_to(self.folder))
        return type(inner)(replace(inner.options, roots=(self.folder, *others), at=None), inner.typed)

    @cached_property
    def graph(self) -> SkillGraph:
        """Its skills as their files have them, without the cost of its rules and its log."""
        from ..graph import SkillGraph

        return SkillGraph(self.session.options.roots, self.session.reading, lambda: repository.SYMMETRIC_TYPES)

    def digest(self) -> str:
        """A hash of its files outside the roots, as they are now."""
        config, inside = Home((self.folder,)).config, set(map(self._prefix, self._real_roots))
        found = repository.discover([self.folder], lambda path, _: path in inside or config.excludes(path))
        return f"{self.folder} {repository.Inventory(found).digest}"

    def is_stale(self) -> bool:
        """Whether a file outside the roots has changed since it was read. Nothing watches those."""
        return self._digest_when_read is not None and self._digest_when_read != self.digest()

    @cached_property
    def outer_of(self) -> dict[str, Skill]:
        """Each skill of the roots as the folder has it, by its id in the roots."""
        by_folder = {os.path.realpath(skill.root / skill.path): skill for skill in self.graph.filed.values()}
        pairs = ((skill, by_folder.get(os.path.realpath(skill.root / skill.path))) for skill in self._skills)
        return {skill.id: outer for skill, outer in pairs if outer}

    @cached_property
    def inner_of(self) -> dict[str, Skill]:
        """Each skill of the roots, by its id from the folder."""
        return {self.outer_of[skill.id].id: skill for skill in self._skills if skill.id in self.outer_of}

    @cached_property
    def unseen_plugins(self) -> set[str | None]:
        """The plugins whose manifests lie above the roots, so that their names are no part of the roots' ids."""
        return {self.graph.filed[outer_id].plugin for outer_id, skill in self.inner_of.items() if not skill.plugin}

    @cached_property
    def ids(self) -> dict[str, str | None]:
        """Each id from the folder, with that skill's id in the roots. Cached, for a repeated check."""
        cache, key = Cache("ids", _CACHE_BYTES), content_key(repr((self.folder, self._real_roots)))
        files = self._inner.files_digest()
        state = files and content_key(files, self._digest_when_read or self.digest(), code_version())
        saved_state, ids = json.loads(cache.get(key) or "[null, {}]")
        if not state or state != saved_state:
            ids = {each: self.inner_of[each].id if each in self.inner_of else None for each in self.graph.filed}
            cache.put(key, json.dumps([state, ids]).encode())
        return dict(ids)

    def outer_id(self, skill_id: str) -> str:
        return self._outer_ids.get(skill_id, skill_id)

    def inner_id(self, written: str) -> str | None:
        """The id in the roots of the skill that a name means from the folder. Raises where that lies outside them."""
        found = self.graph.resolver.resolve(written)
        if len(found) == 1 and found[0] not in self.inner_of:
            place = self.from_root(self.graph.filed[found[0]].path)
            raise BadInput(f"`{written}` is at {place}, outside the root; to reach it, use -L {self.folder}")
        return self.inner_of[found[0]].id if len(found) == 1 else None

    def outer_path(self, path: str, root: Path | None = None) -> str:
        """The path from the folder of a path from a root, by default the first."""
        return path_from(self.folder, root or self._root, path)

    def inner_path(self, path: str) -> str | None:
        """The path from its root of a path from the folder, or None where it lies in no root."""
        file = self.folder / path
        return next(self._below_roots(file), None) if ".." not in file.parts else None

    def from_root(self, path: str) -> str:
        """The way from the first root to a path from the folder, which may lead up."""
        return Path(os.path.relpath(self.folder / path, self._root)).as_posix()

    @cached_property
    def _outer_ids(self) -> dict[str | None, str]:
        return {inner_id: outer_id for outer_id, inner_id in self.ids.items()}

    @property
    def _skills(self) -> tuple[Skill, ...]:
        return self._inner.reading.skills

    def _below_roots(self, file: Path) -> Iterator[str]:
        return (file.relative_to(real).as_posix() for real in self._real_roots.values() if file.is_relative_to(real))

    def _prefix(self, root: Path) -> str | None:
        real = self._real_roots[root]
        return real.relative_to(self.folder).as_posix() if real.is_relative_to(self.folder) else None
