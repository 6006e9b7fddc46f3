"""Gives another log's entries this library's ids and paths, where it was kept for a folder above or below."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..log import LogEntry, bare_name
from ..repository import Skill

_End = tuple[str, str]


class PathShift(NamedTuple):
    """The folder that the other log's paths have at their start and this one's lack, or the other way round."""

    theirs: str = ""
    ours: str = ""

    def path(self, path: str) -> str | None:
        if self.theirs and not f"{path}/".startswith(f"{self.theirs}/"):
            return None
        return posixpath.normpath(posixpath.join(self.ours, path[len(self.theirs) :].lstrip("/")))


def placed(entries: Sequence[LogEntry], skills: Collection[Skill]) -> tuple[list[LogEntry], PathShift]:
    """The entries with the path prefixes changed so that the most of their skills are found. Most often none is."""
    by_name: dict[str, list[Skill]] = defaultdict(list)
    for skill in skills:
        by_name[bare_name(skill.id)].append(skill)
    matches: dict[PathShift, dict[_End, Skill]] = defaultdict(dict)
    for end in sorted({end for entry in entries for end in _ends(entry)}):
        for skill in by_name.get(bare_name(end[0]), ()):
            if (found := _shift_between(end[1], skill.path)) is not None:
                matches[found][end] = skill
    shift = max([PathShift(), *matches], key=lambda each: len(matches[each]))
    if shift == PathShift():
        return list(entries), shift
    known = matches[PathShift()] | matches[shift]
    taken = {skill.id for skill in skills if shift.ours and not skill.path.startswith(f"{shift.ours}/")}
    # Only its neighbours tell which plugin a skill is in that is gone, renamed or made by maintenance.
    pairs = Counter((_plugin(logged), _plugin(skill.id)) for (logged, _), skill in known.items())
    plugins = dict(pair for pair, _ in reversed(pairs.most_common()))

    def moved(logged: str | None, path: str | None) -> tuple[str | None, str | None]:
        if logged is None or path is None:
            return logged, path
        if skill := known.get((logged, path)):
            return skill.id, skill.path
        if (new_path := shift.path(path)) is None:
            return logged, path
        name = plugins.get(_plugin(logged), _plugin(logged)) + bare_name(logged)
        return f"{name}@{new_path}" if name in taken or "@" in logged else name, new_path

    def shifted(entry: LogEntry) -> LogEntry:
        if entry.action == "health":
            theirs = str(entry.details.get("folder") or ".")
            folder = posixpath.relpath(f"/{shift.ours}/{theirs}".replace("//", "/"), f"/{shift.theirs}")
            details = {key: value for key, value in entry.details.items() if key != "folder"}
            return replace(entry, details=details if folder == "." else {**details, "folder": folder})
        source, source_path = moved(entry.source, entry.source_path)
        target, target_path = moved(entry.target, entry.target_path)
        return replace(entry, source=source, source_path=source_path, target=target, target_path=target_path)

    return list(map(shifted, entries)), shift


def _ends(entry: LogEntry) -> list[_End]:
    pairs = ((entry.source, entry.source_path), (entry.target, entry.target_path))
    return [(logged, path) for logged, path in pairs if logged and path]


def _shift_between(theirs: str, ours: str) -> PathShift | None:
    if theirs == ours:
        return PathShift()
    if theirs.endswith(f"/{ours}"):
        return PathShift(theirs=theirs.removesuffix(f"/{ours}"))
    return PathShift(ours=ours.removesuffix(f"/{theirs}")) if ours.endswith(f"/{theirs}") else None


def _plugin(skill_id: str) -> str:
    """The `plugin:` that an id starts with, if any."""
    return "".join(skill_id.partition("@")[0].rpartition(":")[:2])
