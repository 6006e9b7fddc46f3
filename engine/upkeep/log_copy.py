"""Gives a written library the runs and learnt edges of its skills, so that it knows what the source knew."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..log import DEFAULT_LOG, LogEntry, SQLiteLog
from ..repository import Skill, version_of
from ..workspace import Store


def copy_log(store: Store, placed: Mapping[str, Skill], versions: Mapping[tuple[str, str], str], root: Path) -> None:
    """Writes the new library's log. `versions` gives the new version of each drafted or rewritten skill."""
    if entries := list(_copied_entries(store, placed, versions)):
        with SQLiteLog(root / DEFAULT_LOG, inside=root).writing() as transaction:
            transaction.append([replace(entry, number=number) for number, entry in enumerate(entries, 1)])


def _copied_entries(
    store: Store, placed: Mapping[str, Skill], versions: Mapping[tuple[str, str], str]
) -> Iterator[LogEntry]:
    history = store.history
    for entry in history.entries:
        if entry.undoes or not history.stands(entry) or not (entry.action == "run" or history.edges_of(entry)):
            continue
        ends = history.skills_of(entry)
        if not all(each in placed for each in ends):
            continue
        source, target = placed[ends[0]], placed[ends[-1]]
        if entry.action != "run":
            yield replace(entry, source=source.id, source_path=source.path, target=target.id, target_path=target.path)
            continue
        details, version = dict(entry.details), entry.details.get("version") or ""
        is_of_a_copy = "body" in details and history.before_merges(entry) != ends and version != version_of(source)
        if is_of_a_copy or (ends[0], version) in versions:
            details = {key: value for key, value in details.items() if key not in ("body", "contract")}
        if (ends[0], version) in versions:
            details["version"] = versions[ends[0], version]
        yield replace(entry, source=source.id, source_path=source.path, details=details)
