"""A file of the findings that a team has accepted for now, so that only new ones fail."""

import json
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from skilllog.dsl import BadInput, Invariant

from ..files.text_files import parse_fault, read_text, replace_file
from ..workspace.session import Session
from .baseline_entries import Entries, OuterEntries
from .findings import Report

_FORMAT_KEY = "skilllog_baseline"
_FORMAT = 1
_MOST_MEBIBYTES = 256


def without_baseline(
    session: Session,
    report: Report,
    path: Path,
    checked: Iterable[Invariant] | None = None,
    *,
    count_mended: bool = True,
) -> Report:
    """The report less the baseline's findings. `checked` are the invariants that it covers, if not all."""
    if not os.path.lexists(path):
        raise BadInput(f"there is no baseline {path}; `check --update-baseline` writes one")
    accepted = _read(path)
    if checked is not None:
        prefixes = tuple(f"{each.relation.name}(" for each in checked)
        accepted = {entry for entry in accepted if entry.startswith(prefixes)}
    entries = _entries(session)
    new = tuple(finding for finding in report.findings if accepted.isdisjoint(entries.spellings(finding)))
    mended = entries.mended(accepted, report) if count_mended else ()
    return replace(report, findings=new, baselined=len(report.findings) - len(new), mended=len(mended))


def write_baseline(session: Session, report: Report, path: Path) -> None:
    """Writes the report's findings, and keeps the entries about the rest of the repository."""
    accepted = _read(path) if os.path.lexists(path) else set()  # a file of another kind is not ours to replace
    entries = _entries(session)
    spellings = list(map(entries.spellings, report.findings))
    kept = accepted.difference(entries.mended(accepted, report), *spellings)
    content = {_FORMAT_KEY: _FORMAT, "findings": sorted(kept | {each[0] for each in spellings})}
    replace_file(path, f"{json.dumps(content, indent=2)}\n".encode())


def _entries(session: Session) -> Entries:
    outer = session.outer_of_config()
    return OuterEntries(outer) if outer else Entries()


def _read(path: Path) -> set[str]:
    text = read_text(path, f"the baseline {path}", _MOST_MEBIBYTES)
    if not text.strip():
        return set()
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as fault:
        cure = "mend it, or delete it and write it anew"
        raise BadInput(f"the baseline {path} is not JSON ({parse_fault(fault)}); {cure}") from None
    entries = content.get("findings") if isinstance(content, dict) and content.get(_FORMAT_KEY) == _FORMAT else None
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise BadInput(f"{path} is not a baseline that this version of skilllog writes")
    return set(entries)
