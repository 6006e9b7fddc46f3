"""Skills' names and ids: twins within a repository, shadowing across roots, and a dependency's owner and version."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .contents import read_files
from .discovery import Inventory, Place
from .files import valid_unicode
from .model import Problem, Skill
from .paths import below, join, lineage, real_path
from .readers.manifests import read_marketplace, read_plugin

_VERSION = re.compile(r"(?<=.)@(?:latest|(?:[~^<>=!*]|v?\d)[^/@]*+)\Z")
_OWNER = re.compile(r"\w[\w.-]*+/(?=[^/.:@][^/:@]*+\Z)(?!(?i:skill\.md)\Z)")


class Plugins:
    """Which plugin a skill's id starts with, by Claude Code's plugin.json and marketplace.json."""

    def __init__(self, inventory: Inventory, problems: list[Problem]) -> None:
        places = {file: place for place, file in inventory.found.manifests}
        own = [file for file in places if file.path.endswith("plugin.json")]
        declared = {(file.root, places[file].path): places[file].name for file in own}
        for file, (_, (plugin,)) in read_files(read_plugin, own, inventory.contents, problems).items():
            declared[file.root, places[file].path] = plugin.name or places[file].name
        self._names: dict[tuple[Path, str], str] = dict(declared)
        marketplaces = [file for file in places if not file.path.endswith("plugin.json")]
        for file, (_, plugins) in read_files(read_marketplace, marketplaces, inventory.contents, problems).items():
            for plugin in plugins:
                source = plugin.source and join(places[file].path, plugin.source.text)
                # A marketplace speaks only for the plugins that have no manifest of their own.
                if source and (file.root, source) not in declared:
                    for path in [each.value for each in plugin.paths if each.key == "skills"] or ["skills"]:
                        self._names.setdefault((file.root, join(source, path)), plugin.name)

    def of(self, place: Place) -> str | None:
        if self._names:
            for folder in lineage(place.path):
                if name := self._names.get((place.root, folder)):
                    return name
        return None


class Surroundings:
    """The skills of a whole repository, which decide the ids in a root below its `top`."""

    def __init__(self, top: Path, skills: Sequence[Skill], plugins: Plugins) -> None:
        self.top, self.skills, self._plugins = top, skills, plugins
        self._real_top = real_path(top)
        self._prefixes: dict[Path, str] = {}
        self._namesakes: dict[str, list[Skill]] = defaultdict(list)
        for skill in skills:
            self._namesakes[qualified_name(skill.plugin, skill.name)].append(skill)

    def plugin_at(self, path: str) -> str | None:
        return self._plugins.of(Place(self.top, path, ""))

    def path_of(self, root: Path, path: str, real_folder: str) -> str:
        """Where a walk from the top finds a root's folder: at its real place, unless that lies outside."""
        inside = below(real_folder, self._real_top)
        return join(self._prefix(root), path) if inside is None else valid_unicode(inside) or "."

    def has_twin_outside(self, skill: Skill) -> bool:
        others = self._namesakes.get(skill.id, ())
        if len(others) == 1 and others[0].path == join(self._prefix(skill.root), skill.path):
            return False
        outside = (each for each in others if below(each.path, self._prefix(skill.root)) is None)
        return any(real_path(self.top / each.file) != real_path(skill.root / skill.file) for each in outside)

    def _prefix(self, root: Path) -> str:
        if root not in self._prefixes:
            self._prefixes[root] = below(real_path(root), self._real_top) or "."
        return self._prefixes[root]


def qualified_name(plugin: str | None, name: str) -> str:
    return name if plugin is None or name.startswith(f"{plugin}:") else f"{plugin}:{name}"


def assign_ids(
    skills: list[Skill], problems: list[Problem], surroundings: Mapping[Path, Surroundings] | None = None
) -> tuple[list[Skill], list[Skill]]:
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
    for number, skill in enumerate(kept):
        around = surroundings.get(skill.root) if surroundings else None
        if len(namesakes[skill.id]) > 1 or (around and around.has_twin_outside(skill)):
            path = around.path_of(skill.root, skill.path, real_path(skill.root / skill.path)) if around else skill.path
            kept[number] = _as_twin(skill, path, taken)
    return kept, shadowed


def _as_twin(skill: Skill, path: str, taken: set[str]) -> Skill:
    twin_id = f"{skill.id}@{path}"
    # Another skill may be named exactly that.
    while twin_id in taken:
        twin_id += "~"
    taken.add(twin_id)
    return replace(skill, id=twin_id)


class DependencyName(NamedTuple):
    """A dependency's name in its parts.

    Joined, the parts are what was written: `owner` ends with its `/`, and `version` starts with its `@`.
    """

    owner: str
    name: str
    version: str


def split_dependency(written: str) -> DependencyName:
    """Splits a dependency by its form alone. A path looks like `owner/slug`, and a twin's id like `name@version`."""
    version = found[0] if (found := _VERSION.search(written)) else ""
    rest = written.removesuffix(version)
    owner = found[0] if (found := _OWNER.match(rest)) else ""
    return DependencyName(owner, rest.removeprefix(owner), version)
