"""Finds which of the files that skills hand on a request means: by a path, in its words, or in the user's project."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path

from skilllog.dsl import BadInput

from ...repository import ANY_FORMAT, SKIPPED_FOLDERS, fit_of, folder_roles, type_and_format
from ...search import stems
from ..terms import Kind, name_words
from .parsing import extension_of, owned_nouns

_MAX_SUGGESTED = 3


def kind_of_path(path: str) -> Kind:
    """A path or a pattern as a kind. One with no extension may have any, and a folder stands for its files."""
    pattern = f"{path}*" if path.endswith("/") else path
    type_, format_ = type_and_format(path if extension_of(path) else f"{pattern}.*")
    return Kind(type_ if "/" in type_ else f"./{type_}", format_)


def best_fit(path: str, kinds: Collection[Kind]) -> Kind | None:
    """The kind that a path is of: one with its name before one with a wildcard, then by the most text in common."""
    asked, ranked = kind_of_path(path), []
    for kind in kinds:
        fit = fit_of(asked.type.removeprefix("./"), kind.type.removeprefix("./"))
        if fit and (asked.format == kind.format or ANY_FORMAT in (asked.format, kind.format)):
            is_other_name = asked.type.rpartition("/")[2] != kind.type.rpartition("/")[2]
            ranked.append((is_other_name, -SequenceMatcher(None, asked.type, kind.type).ratio(), kind))
    return min(ranked)[-1] if ranked else None


def nearest(kind: Kind, kinds: Collection[Kind]) -> list[str]:
    return get_close_matches(str(kind), list(map(str, kinds)), _MAX_SUGGESTED, cutoff=0)


def spoken_of(text: str, kinds: Collection[Kind]) -> Iterator[tuple[str, Kind]]:
    """The files that the words say are there, as "my game concept" does of game-concept.md."""
    owned = set(owned_nouns(text))
    for kind in kinds:
        if (words := name_words(kind.type.rpartition("/")[2])) and owned.issuperset(words):
            yield str(kind), kind


def asked_for(text: str, kinds: Collection[Kind]) -> Kind | None:
    """The file to make, where the words start from one file and end at another: "my survey into an estimate"."""
    at_hand, said = {kind for _, kind in spoken_of(text, kinds)}, stems(text)
    ranked = []
    for kind in set(kinds) - at_hand if at_hand and said else ():
        words = stems(" ".join(name_words(kind.type.rpartition("/")[2])))
        if said[-1] in words and set(words) <= set(said):
            ranked.append((-len(words), kind))
    return min(ranked)[1] if ranked else None


def in_project(folder: str, kinds: Collection[Kind]) -> Iterator[tuple[str, Kind]]:
    """Each kind of which the folder has a file at any depth, with that file or, for several, their pattern.

    No file is opened.
    """
    if not Path(folder).is_dir():
        raise BadInput(f"the project {folder} is not a folder")
    by_format = defaultdict(list)
    for path in _project_files(folder):
        by_format[type_and_format(path)[1]].append(path)
    for kind in kinds:
        pattern = re.escape(kind.type.removeprefix("./")).replace(r"\*\*/", "(?:.*/)?").replace(r"\*\*", ".*")
        fits = re.compile("(?:^|/)" + pattern.replace(r"\*", "[^/]*") + r"\.\w+$").search
        paths = (path for format_, own in by_format.items() if kind.format in (format_, ANY_FORMAT) for path in own)
        # A sample or a template has the name of the real thing, in a folder that says so.
        starts = ((path, path[: fit.start()]) for path in paths if (fit := fits(path)))
        if found := [path for path, start in starts if not any(folder_roles(start, in_skill=True))]:
            yield found[0] if len(found) == 1 else str(kind), kind


def _project_files(top: str) -> Iterator[str]:
    """The project's own files, and not those of its skills or of the packages that it has installed."""
    for folder, below, files in os.walk(top):
        inside = Path(folder).relative_to(top)
        if inside.parts and ("SKILL.md" in files or "pyvenv.cfg" in files):
            below.clear()
            continue
        below[:] = sorted(set(below) - SKIPPED_FOLDERS)
        yield from ((inside / name).as_posix() for name in sorted(files))
