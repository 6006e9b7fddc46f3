"""Brings records of usage into the log. Each file's format is told from its content."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from skilllog.dsl import BadInput, plural

from ..edits import Evidence, RunEntries, keeps_requests, observe, request_text
from ..files import read_text
from ..log import LogEntry
from ..repository import SKIPPED_FOLDERS
from ..tool_calls import PENDING_USES
from ..workspace import Session
from .attribution import Attribution
from .transcripts import client_of, transcript_uses
from .uses import Use, hook_use, is_jsonl_run, jsonl_uses, key_of

_LINES_SUFFIXES = (".jsonl", ".ndjson")
_RECORDS_SNIFFED = 20
_MAX_MEBIBYTES = 256
_CLIENTS = "Claude Code, Codex or Gemini CLI"

_Line = tuple[int, dict[str, Any] | None]


def holds_usage(path: Path) -> bool:
    """Whether a file or a folder is for `import_usage`, and no other tool's graph or skills."""
    try:
        if path.is_dir():
            return any(file.suffix.lower() in _LINES_SUFFIXES or _format_of(file) for file in _files(path))
        return path.suffix.lower() in _LINES_SUFFIXES or _format_of(path) is not None
    except (BadInput, OSError):
        return False


def import_usage(
    session: Session, path: Path, actor: str | None, *, prompts: bool = False
) -> tuple[str, list[LogEntry], list[str]]:
    """Logs each use that the log does not hold yet. A fault in a file of runs stops it all.

    What was typed in a transcript becomes a run's request only with `prompts`.
    """
    uses: list[Use] = []
    notes: list[str] = []
    formats = set()
    for file in _files(path) if path.is_dir() else [path]:
        if format_ := _format_of(file):
            formats.add(format_)
            found = _uses(file, format_, notes)
            uses += found if prompts or format_ == "runs" else [use._replace(request=None) for use in found]
        elif file == path:
            _require_empty(file)
        elif file.suffix.lower() in _LINES_SUFFIXES:
            notes.append(f"{file} holds neither runs nor a transcript")
    if any(use.request for use in uses) and not keeps_requests(session):
        uses = [use._replace(request=None) for use in uses]
        notes.append("requests are not kept, so these runs have none")
    remarks: list[str] = []
    entries = observe(session, lambda: _new_entries(session, uses, actor, remarks)) if uses else []
    return ", ".join(sorted(formats)) or "runs", entries, notes + remarks


def log_pending_uses(session: Session) -> None:
    """Logs the uses that hooks have left. Those of skills from outside the library are dropped."""
    folder = session.project.log_folder / PENDING_USES
    if folder.resolve() != folder or not (files := sorted(folder.glob("*.json"))):
        return
    session, uses = session.whole(), list[Use]()
    for file in files:
        with suppress(OSError, BadInput):  # another process has taken it, or no hook wrote it
            uses.append(hook_use(_parsed(read_text(file, file.name, _MAX_MEBIBYTES)) or {}))
    observe(session, lambda: _new_entries(session, uses, None, []))
    for file in files:
        file.unlink(missing_ok=True)


def _new_entries(session: Session, uses: list[Use], actor: str | None, notes: list[str]) -> list[LogEntry]:
    logged = {entry.details.get("key") for entry in session.store.history.entries}
    earlier = logged - {None}
    skill_of = cache(Attribution(session.graph).skill_of)
    runs, entries, repeats = RunEntries(session.store), [], 0
    unknown: Counter[str] = Counter()
    for use in uses:
        skill = skill_of(use.skill, use.folder, use.is_folder_name)
        if use.client and not isinstance(skill, str):  # a hook sees each load, and a skill counts once a task
            use = use._replace(key=key_of(use.task, skill.id))
        is_hooked = use.turn and not isinstance(skill, str) and key_of(use.turn, skill.id) in earlier
        if use.key in logged or use.bare_key in earlier or is_hooked:
            repeats += 1
        elif isinstance(skill, str):
            unknown[skill] += not use.is_guess
        else:
            logged.add(use.key)
            evidence = Evidence("", use.task, use.trace, actor or use.client)
            entry = runs.of(skill, use.outcome, evidence, key=use.key, request=request_text(use.request))
            # One time in the future would make all other runs look old.
            entries.append(replace(entry, time=min(use.time, entry.time)) if use.time else entry)
    notes += [f"the log has {plural(repeats, 'run')} of these already"] if repeats else []
    notes += [f"{why}, so {plural(count, 'run')} left out" for why, count in unknown.most_common() if count]
    return entries


def _uses(file: Path, format_: str, notes: list[str]) -> list[Use]:
    broken: list[int] = []

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, record in _lines(file):
            if record is not None:
                yield number, record
            elif format_ == "runs":
                raise BadInput(f"{file}:{number}: the line is not a JSON object in UTF-8; nothing was imported")
            else:
                broken.append(number)

    if format_ == "runs":
        return list(jsonl_uses(records(), str(file), notes))
    uses = list(transcript_uses(format_, (record for _, record in records())))
    # A transcript that is still being written ends in half a line.
    notes += [f"{file}:{broken[0]}: passed over {plural(len(broken), 'line')} of broken JSON"] if broken else []
    return uses


def _format_of(file: Path) -> str | None:
    records = (record for _, record in islice(_lines(file), _RECORDS_SNIFFED) if record)
    return next(filter(None, ("runs" if is_jsonl_run(each) else client_of(each) for each in records)), None)


def _require_empty(file: Path) -> None:
    for number, record in _lines(file):
        if record is None:
            read_text(file, str(file), _MAX_MEBIBYTES)  # names a wrong encoding
        fault = "is not a JSON object" if record is None else "has no `skill`"
        raise BadInput(f"{file}:{number}: the line {fault}, and the file is no transcript of {_CLIENTS}")


def _lines(file: Path) -> Iterator[_Line]:
    """A file's numbered records, with None for a line that is no object. It also reads one JSON object or list."""
    try:
        if not file.is_file():
            raise BadInput(f"{file} is not a regular file" if file.exists() else f"there is no file {file}")
        with file.open(encoding="utf-8-sig", errors="surrogateescape") as opened:
            lines = ((number, text) for number, text in enumerate(opened, 1) if text.strip())
            first = list(islice(lines, 1))
            if first and _parsed(first[0][1]) is None and (whole := _whole(file)) is not None:
                yield from enumerate(whole, 1)
            else:
                yield from ((number, _parsed(text)) for number, text in chain(first, lines))
    except OSError as fault:
        raise BadInput(f"{file} cannot be read: {fault.strerror}") from None


def _whole(file: Path) -> list[dict[str, Any] | None] | None:
    try:
        data = json.loads(read_text(file, str(file), _MAX_MEBIBYTES))
    except (BadInput, ValueError, RecursionError):
        return None
    return [each if isinstance(each, dict) else None for each in (data if isinstance(data, list) else [data])]


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        record = json.loads(text.lstrip("\ufeff").encode())
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _files(folder: Path) -> Iterator[Path]:
    for inner, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - SKIPPED_FOLDERS)
        files = (Path(inner, name) for name in sorted(names))
        yield from (each for each in files if each.suffix.lower() in (*_LINES_SUFFIXES, ".json") and each.is_file())
