"""Exchanges entries with other logs. One that is read may be a stranger's, or be kept for a folder above or below."""

import math
import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skilllog.dsl import BadInput

from .. import log as logs
from ..files.text_files import read_text
from ..log import LogEntry, bare_name
from ..repository import EDGE_TYPES, Skill
from ..workspace.logs import is_url
from ..workspace.session import Session
from .entries import MAX_LABEL_CHARACTERS, MAX_REQUEST_CHARACTERS, Evidence

_MAX_MEBIBYTES = 256
_MAX_DEPTH = 16
_MAX_PATH_CHARACTERS = 4096
_START_BYTES = 4096
_SQLITE_SUFFIXES = (".sqlite", ".sqlite3", ".db")


def holds_log(source: str) -> bool:
    """Whether a path or a URL is for `read_other_log`."""
    path = Path(source)
    is_named_so = path.suffix.lower() in _SQLITE_SUFFIXES and os.path.isfile(path)  # noqa: PTH113 - never raises
    return is_url(source) or is_named_so or _start_of(path).startswith(logs.SQLITE_MAGIC) or is_exported_log(path)


def read_other_log(session: Session, source: str) -> list[logs.LogEntry]:
    path = Path(source)
    if is_url(source):
        name, entries = "the other log", session.open_log(source).entries_from(1)
    elif is_exported_log(path):
        name, entries = source, logs.read_log_text(read_text(path, source, _MAX_MEBIBYTES), source)
    elif path.stat().st_size > _MAX_MEBIBYTES * 2**20:
        raise BadInput(f"{source} is over the file size limit of {_MAX_MEBIBYTES} MiB")
    else:
        name, entries = source, logs.SQLiteLog(path, read_only=True).entries_from(1)
    for entry in entries:
        try:
            _check(entry)
        except BadInput as fault:
            raise BadInput(f"entry {entry.number} of {name} is unsound, so nothing was imported: {fault}") from None
    return entries


def exported_log(session: Session, earlier: Path | None = None) -> str:
    """The log as text, with the ids that it stores. It extends an `earlier` export, and drops no line of it."""
    entries = session.log.entries_from(1)[: session.store.at]
    return logs.log_text(entries, read_text(earlier, str(earlier), _MAX_MEBIBYTES) if earlier else "", str(earlier))


def _check(entry: logs.LogEntry) -> None:
    """Refuses an entry that this skilllog would not write, since nothing that is appended can be taken out again."""
    Evidence(entry.reason, entry.task, entry.trace, entry.actor)
    if entry.action == "run" and len(entry.details.get("request") or "") > MAX_REQUEST_CHARACTERS:
        raise BadInput(f"the request is over the limit of {MAX_REQUEST_CHARACTERS:,} characters")
    for type_ in (entry.type, entry.to):
        if type_ is not None and type_ not in EDGE_TYPES:
            raise BadInput(f"there is no edge type `{type_[:MAX_LABEL_CHARACTERS]}`")
    if entry.to is not None and (entry.action != "retype" or entry.to == entry.type):
        raise BadInput("only `retype` takes a type `to`, and that must be another")
    ends = (entry.source, entry.target, entry.source_path, entry.target_path)
    if "" in ends[:2] or any(len(each or "") > _MAX_PATH_CHARACTERS for each in (entry.time, *ends)):
        raise BadInput("a name, a path or its time is empty or too long")
    if any(isinstance(each, float) and not math.isfinite(each) for each in _leaves(entry.details, 0)):
        raise BadInput("a number is not finite")
    if entry.action == "health" and not 0 <= entry.details["health"] <= 1:
        raise BadInput("its health is not between 0 and 1")


def _leaves(value: object, depth: int) -> Iterator[object]:
    if depth > _MAX_DEPTH:
        raise BadInput(f"it is over the nesting limit of {_MAX_DEPTH} levels")
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each, depth + 1)
    else:
        yield value


def is_exported_log(path: Path) -> bool:
    start = _start_of(path)
    # UTF-16 counts, so that reading it names the encoding.
    text = start.replace(b"\0", b"").decode("ascii", "ignore")
    return not start.startswith(logs.SQLITE_MAGIC) and logs.is_log_text(text)


def _start_of(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_START_BYTES)
    return b""


class _Shift(NamedTuple):
    """What the other log's paths have at their start and this one's lack, or the other way round. It ends in `/`."""

    theirs: str = ""
    ours: str = ""


def placed(entries: Sequence[LogEntry], skills: Collection[Skill]) -> tuple[list[LogEntry], list[str]]:
    """Another log's entries with their paths started where the most of their skills are found, and notes on that."""
    by_name: dict[str, list[Skill]] = defaultdict(list)
    for skill in skills:
        by_name[bare_name(skill.id)].append(skill)
    matches: dict[_Shift, dict[logs.End, Skill]] = defaultdict(dict)
    for logged, path in sorted({(logged, path) for entry in entries for logged, path in entry.ends if logged and path}):
        for skill in by_name.get(bare_name(logged), ()):
            if f"/{path}".endswith(f"/{skill.path}") or skill.path.endswith(f"/{path}"):
                matches[_Shift(path[: -len(skill.path)], skill.path[: -len(path)])][logged, path] = skill
    theirs, ours = shift = max([_Shift(), *matches], key=lambda each: len(matches[each]))
    if shift == _Shift():
        return list(entries), []
    known = matches[_Shift()] | matches[shift]
    taken = {skill.id for skill in skills if not skill.path.startswith(ours)}
    # Only its neighbours tell which plugin a skill is in that is gone, renamed or made by maintenance.
    pairs = Counter((_plugin(str(logged)), _plugin(skill.id)) for (logged, _), skill in known.items())
    plugins = dict(pair for pair, _ in reversed(pairs.most_common()))

    def moved(logged: str | None, path: str | None) -> logs.End:
        if skill := known.get((logged, path)):
            return skill.id, skill.path
        if logged is None or path is None or not f"{path}/".startswith(theirs):
            return logged, path
        name = plugins.get(_plugin(logged), _plugin(logged)) + bare_name(logged)
        path = posixpath.normpath(ours + path[len(theirs) :])
        return f"{name}@{path}" if name in taken or "@" in logged else name, path

    def shifted(entry: LogEntry) -> LogEntry:
        if entry.action != "health":
            return entry.with_ends(moved)
        return entry.with_folder(posixpath.relpath(f"/{ours}{entry.folder}", f"/{theirs}"))

    note = f"paths are taken to start at {ours[:-1]}" if ours else f"folder {theirs[:-1]} is taken to be this library"
    return list(map(shifted, entries)), [f"the other log's {note}"]


def _plugin(skill_id: str) -> str:
    """The `plugin:` that an id starts with, if any."""
    return "".join(skill_id.partition("@")[0].rpartition(":")[:2])
