"""Walks again only the folders that some changed paths lie in, where that gives what a whole walk would."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from .discovery import SKILL_FILE_NAMES, SKIPPED_FOLDERS, VIRTUAL_ENVIRONMENT_MARK, Discovery, Place, Walk
from .files import valid_unicode
from .folders import list_folder
from .paths import real_path


class Rescan(NamedTuple):
    """A partial walk. `found` has what lies at or below the places, and the listings of the whole library."""

    found: Discovery
    prefixes: dict[Path, tuple[str, ...]]

    def covers(self, root: Path, path: str) -> bool:
        return f"{path}/".startswith(self.prefixes.get(root, ()))


def rescan(roots: Sequence[Path], before: Discovery, changed: Collection[Path]) -> Rescan | None:
    """Walks the changed folders. None if a root, link, manifest, .gitignore or virtual environment changed."""
    real_roots = {root: root.resolve() for root in roots}
    tops = {_top(path, before) for path in changed}
    tops = {top for top in tops if tops.isdisjoint(top.parents)}
    links = [*before.links, *map(real_path, before.links), *(each.real_path for each in before.ignore_files)]
    if _any_within([*map(Path.as_posix, real_roots.values()), *links], tops):
        return None
    walk, places = Walk(roots, before.excluded), []
    listings = dict(before.listings)
    for top in tops:
        holders = [root for root, real in real_roots.items() if top.is_relative_to(real)]
        if len(holders) != 1 or top.is_symlink():
            return None
        inner = top.relative_to(real_roots[holders[0]])
        if top.name == VIRTUAL_ENVIRONMENT_MARK or not SKIPPED_FOLDERS.isdisjoint(inner.parts):
            return None
        places.append(Place(holders[0], valid_unicode(inner.as_posix()), top.as_posix()))
        gone = [top.as_posix()]
        for folder in gone:
            gone += [f"{folder}/{name}" for name, is_folder in listings.pop(folder, {}).items() if is_folder]
        listings[top.parent.as_posix()] = list_folder(top.parent.as_posix())
    found = walk.below([place for place in places if Path(place.real_path).is_dir()])
    if (
        found.links
        or found.ignore_files
        or any(VIRTUAL_ENVIRONMENT_MARK in found.listings.get(top.as_posix(), ()) for top in tops)
    ):
        return None
    found.listings = listings | found.listings
    return Rescan(found, {root: tuple(f"{each.path}/" for each in places if each.root == root) for root in roots})


def _top(path: Path, before: Discovery) -> Path:
    """What to walk for a changed path: the highest folder that is new, or the folder of a skill's own file."""
    while path.parent.as_posix() not in before.listings and path.parent != path:
        path = path.parent
    return path.parent if path.name.lower() in SKILL_FILE_NAMES else path


def _any_within(paths: Iterable[str], tops: Iterable[Path]) -> bool:
    prefixes = tuple(top.as_posix().rstrip("/") + "/" for top in tops)
    return any(f"{path}/".startswith(prefixes) for path in paths)
